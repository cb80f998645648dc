/** Which lamps reach where, so that a surface pays only for those that light it. */
import { Box3, DataTexture, RedIntegerFormat, UnsignedIntType, Vector3, Vector4 } from "three";
import { type Lamp, SUN } from "../../fog/lights/lights";

const CELLS = 1 << 15;
const ROW = 1024;
/** The share of the lamps' light that may be left out, were all of it to fall squarely and through no fog. */
const LOSS = 0.06;
/** Exposed illuminance over this always counts, however much brighter the other lamps are. */
const VISIBLE = 0.03;

const strengthOf = (lamp: Lamp) => Math.max(...lamp.color);

export class Reach {
  readonly uniforms = {
    reachBits: { value: null as DataTexture | null },
    reachCorner: { value: new Vector4() },
    reachCells: { value: new Int32Array(4) },
    faintest: { value: 0 },
  };

  /** `lamps` are in the order of the light table, and `scene` holds every surface. */
  build(lamps: readonly Lamp[], scene: Box3, gain: number): void {
    const placed = lamps.filter((lamp) => lamp.kind !== SUN);
    const faintest = Math.max(Math.min(negligible(placed, scene), VISIBLE / gain), 1e-30);
    const rangeOf = (lamp: Lamp) => (lamp.kind === SUN ? Infinity : Math.sqrt(strengthOf(lamp) / faintest));
    const boxOf = (lamp: Lamp) => new Box3().expandByPoint(lamp.position).expandByScalar(rangeOf(lamp));
    const lit = placed.reduce((box, lamp) => box.union(boxOf(lamp)), new Box3()).intersect(scene);
    if (lit.isEmpty()) lit.set(new Vector3(), new Vector3());
    const size = lit.getSize(new Vector3());
    let side = size.length() / 256 || 1;
    const cellsOf = () => size.clone().divideScalar(side).floor().addScalar(1);
    while ([...cellsOf()].reduce((product, count) => product * count) > CELLS) side *= 1.1;
    const cells = cellsOf();
    const words = Math.ceil(lamps.length / 32);
    const rows = Math.ceil((cells.x * cells.y * cells.z * words) / ROW);
    const bits = new Uint32Array(ROW * rows);
    const last = cells.clone().subScalar(1);
    const cellAt = (point: Vector3) => point.sub(lit.min).divideScalar(side).floor().clamp(new Vector3(), last);
    const centre = new Vector3();
    lamps.forEach((lamp, index) => {
      const { min, max } = boxOf(lamp);
      const [low, high, range] = [cellAt(min), cellAt(max), rangeOf(lamp)];
      for (let z = low.z; z <= high.z; z++)
        for (let y = low.y; y <= high.y; y++)
          for (let x = low.x; x <= high.x; x++) {
            centre.set(x, y, z).addScalar(0.5).multiplyScalar(side).add(lit.min);
            if (!reaches(lamp, range, centre, (side * Math.sqrt(3)) / 2)) continue;
            bits[((z * cells.y + y) * cells.x + x) * words + (index >> 5)] |= 1 << (index & 31);
          }
    });
    this.dispose();
    const { uniforms } = this;
    uniforms.reachBits.value = new DataTexture(bits, ROW, rows, RedIntegerFormat, UnsignedIntType);
    uniforms.reachBits.value.needsUpdate = true;
    uniforms.reachCorner.value.set(lit.min.x, lit.min.y, lit.min.z, 1 / side);
    uniforms.reachCells.value.set([...cells, words]);
    uniforms.faintest.value = faintest;
  }

  dispose(): void {
    this.uniforms.reachBits.value?.dispose();
  }
}

const offset = new Vector3();

/** Whether a lamp's range and cone touch a ball. */
function reaches(lamp: Lamp, range: number, centre: Vector3, radius: number): boolean {
  const distance = offset.subVectors(centre, lamp.position).length();
  if (lamp.kind === SUN || distance <= radius) return true;
  return distance - radius < range && offset.angleTo(lamp.axis) - Math.asin(radius / distance) <= lamp.angle;
}

/** The illuminance under which lamps may be dropped, judged at points spread about them. */
function negligible(lamps: readonly Lamp[], scene: Box3): number {
  const around = new Box3().setFromPoints(lamps.map((lamp) => lamp.position));
  around.expandByScalar(around.getSize(new Vector3()).length() / 8).intersect(scene);
  const size = around.getSize(new Vector3());
  const shares: [lux: number, share: number][] = [];
  const points = 64;
  for (let count = 1; count <= points && !around.isEmpty(); count++) {
    // Roberts' sequence covers a box evenly.
    const point = new Vector3((0.8191725 * count) % 1, (0.6710436 * count) % 1, (0.5497005 * count) % 1);
    point.multiply(size).add(around.min);
    const arriving = lamps
      .filter((lamp) => reaches(lamp, Infinity, point, 0))
      .map((lamp) => strengthOf(lamp) / point.distanceToSquared(lamp.position));
    const total = arriving.reduce((sum, lux) => sum + lux, 0);
    for (const lux of arriving) shares.push([lux, lux / total / points]);
  }
  let lost = 0;
  for (const [lux, share] of shares.sort((a, b) => a[0] - b[0])) {
    lost += share;
    // Lamps fade out between this and twice this.
    if (lost > LOSS * Math.min(1, shares.length / points)) return lux / 2;
  }
  return 0;
}
