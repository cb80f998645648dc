/** Views all round from within the shiniest objects, and from where the visitor first stands, for all the others. */
import {
  Box3,
  CubeCamera,
  HalfFloatType,
  LinearMipmapLinearFilter,
  type Matrix4,
  type Mesh,
  type Scene,
  Vector3,
  WebGLCubeRenderTarget,
  type WebGLRenderer,
} from "three";
import type { Shiny } from "./survey";

const MOST_PROBES = 8;
const HIDDEN_LAYER = 31;
/** Above this roughness the baked light is sharp enough. */
export const PROBED_ROUGHNESS = 0.6;

export interface Probe {
  target: WebGLCubeRenderTarget;
  centre: Vector3;
  /** The object that it stands in, which it does not see. */
  inside: Mesh[];
  /** Metres from its centre within which it sees neither things nor fog, which may hold a narrow beam. */
  near: number;
  drawn: boolean;
}

export class Probes {
  /** In the order in which they are drawn. */
  #all: Probe[] = [];
  #of = new Map<Mesh, Probe>();
  #stale = new Set<Probe>();
  #drawing?: Probe;

  get busy(): boolean {
    return this.#stale.size > 0;
  }

  /** `detail` is a typical probe's side. Probes that keep their place keep their picture until it is drawn again. */
  place(shiny: readonly Shiny[], scene: Box3, visitor: Vector3, detail: number): void {
    const old = this.#all;
    const glossy = shiny.filter(({ sheen }) => sheen.roughness < PROBED_ROUGHNESS);
    const probeAt = (centre: Vector3, side: number, inside: Mesh[], near = 0): Probe => {
      const kept = old.findIndex((probe) => probe.target.width === side && probe.centre.equals(centre));
      if (kept >= 0) return { ...old.splice(kept, 1)[0], inside, near };
      const options = { type: HalfFloatType, generateMipmaps: true, minFilter: LinearMipmapLinearFilter };
      return { target: new WebGLCubeRenderTarget(side, options), centre, inside, near, drawn: false };
    };
    const sizeOf = (box: Box3) => box.getSize(new Vector3()).length();
    const worth = ({ sheen, bounds }: Shiny) => sheen.strength * (1 - sheen.roughness) * sizeOf(bounds);
    // What surrounds the visitor, or is spread over the scene, has no middle to stand in.
    const compact = ({ mesh, bounds, sheen }: Shiny) =>
      !("isInstancedMesh" in mesh) &&
      !bounds.containsPoint(visitor) &&
      (sheen.refracts || sizeOf(bounds) < sizeOf(scene) / 3) &&
      (sheen.strength > 0.5 || sheen.roughness < 0.2);
    const chosen = glossy.filter(compact).sort((a, b) => worth(b) - worth(a));
    const own = chosen.slice(0, MOST_PROBES - 1).map(({ mesh, bounds, sheen }, rank) => {
      const polished = sheen.strength > 0.5 && sheen.roughness < 0.1;
      const side = polished ? (rank < 2 ? 2 : 1) * detail : detail / 2;
      const near = 0.27 * Math.max(...bounds.getSize(new Vector3()));
      return probeAt(bounds.getCenter(new Vector3()), side, [mesh], near);
    });
    this.#of = new Map(own.map((probe) => [probe.inside[0], probe]));
    const rest = glossy.filter(({ mesh }) => !this.#of.has(mesh));
    const common = rest.length
      ? [probeAt(old.find((probe) => !probe.inside.length)?.centre ?? visitor, detail, [])]
      : [];
    for (const { mesh } of rest) this.#of.set(mesh, common[0]);
    for (const probe of old) probe.target.dispose();
    // The largest comes last, and so shows the others with their own reflections.
    this.#all = [...common, ...own.reverse()];
    this.#stale = new Set(this.#all.filter((probe) => !probe.drawn));
  }

  expire(): void {
    for (const probe of this.#all) this.#stale.add(probe);
  }

  /** A mesh's probe, or another while its own has no picture or is being drawn. */
  of(mesh: Mesh): Probe | undefined {
    const ready = (probe?: Probe) => probe?.drawn && probe !== this.#drawing;
    const own = this.#of.get(mesh);
    return ready(own) ? own : own && this.#all.find(ready);
  }

  /** Draws the probe that has waited longest. */
  drawNext(renderer: WebGLRenderer, scene: Scene, far: number): void {
    const [probe] = this.#stale;
    this.#stale.delete(probe);
    this.#drawing = probe;
    const camera = new CubeCamera(Math.max(probe.near, far / 1e5), far, probe.target);
    for (const face of camera.children) face.userData.mirror = true;
    camera.position.copy(probe.centre);
    // Not `visible`: the object must go on casting its shadow.
    const masks = probe.inside.map((mesh) => mesh.layers.mask);
    for (const mesh of probe.inside) mesh.layers.set(HIDDEN_LAYER);
    camera.update(renderer, scene);
    for (const [index, mesh] of probe.inside.entries()) mesh.layers.mask = masks[index];
    this.#drawing = undefined;
    probe.drawn = true;
  }

  dispose(): void {
    this.place([], new Box3(), new Vector3(), 0);
  }
}

/** Takes a mesh's own box to the cube around a unit ball. */
export function ballFromWorld(mesh: Mesh, result: Matrix4): Matrix4 {
  const box = mesh.geometry.boundingBox!;
  const { x, y, z } = box.getSize(new Vector3()).multiplyScalar(0.5).addScalar(1e-9);
  return result.makeScale(x, y, z).setPosition(box.getCenter(new Vector3())).premultiply(mesh.matrixWorld).invert();
}
