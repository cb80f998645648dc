/** Gathers a scene's three.js lights into one table, and their shadows into one atlas. */
import { type Camera, type Light, Matrix4, type Mesh, type Scene, Vector3, type WebGLRenderer } from "three";
import { Rows } from "../rows";
import { addAmbient, Environment } from "./ambient";
import { Atlas } from "./atlas";
import { Casters } from "./casters";
import { type Lamp, lampOf, POINT, RECT } from "./lamp";
import { blockOf, pack, type Tile, tilesOf } from "./tiles";

export { type Lamp, POINT, RECT, SPOT, SUN } from "./lamp";

/** The texels in a light's row. */
const FIELDS = 11;
/** The range of a light that has none, in GLSL. */
const ENDLESS = 1e9;

export class Lights {
  /** In the table's order, rect lights last. With `baked`, those lie beyond `tyLightCount` and are not listed. */
  list: Lamp[] = [];
  /** The side of a spot's shadow and of a sun's levels, in texels, while there is room. */
  resolution = 1024;
  /** Whether a bake holds the light of the rect lights and of all that shines from all round, which are then left out. */
  baked = false;
  /** Where the sun's shadows are sharpest, if not at the camera. */
  focus?: Vector3;
  /** Keeps the lights and shadows as they are, whatever the scene does. */
  frozen = false;
  /** Optional, and quicker: they fit the GLSL to the lights of the last update. */
  readonly defines: Record<string, number | boolean> = {};
  #atlas = new Atlas();
  #casters = new Casters();
  #environment = new Environment();
  readonly uniforms = {
    tyLightTable: new Rows(FIELDS),
    tyLightCount: { value: 0 },
    tyAmbientLight: { value: new Matrix4() },
    ...this.#atlas.uniforms,
  };

  /** Call it once the scene's matrices are up to date. */
  update(renderer: WebGLRenderer, scene: Scene, camera: Camera): void {
    if (this.frozen || renderer.getContext().isContextLost()) return;
    const lamps: Lamp[] = [];
    const meshes: Mesh[] = [];
    const ambient = this.uniforms.tyAmbientLight.value.elements.fill(0);
    scene.traverseVisible((object) => {
      if (!object.layers.test(camera.layers)) return;
      if ((object as Mesh).isMesh && object.castShadow) meshes.push(object as Mesh);
      if (!(object as Light).isLight) return;
      const lamp = lampOf(object as Light);
      if (lamp) lamps.push(lamp);
      else if (!this.baked) addAmbient(object as never, ambient);
    });
    if (!this.baked) this.#environment.add(renderer, scene, ambient);
    lamps.sort((a, b) => +(a.kind === RECT) - +(b.kind === RECT));
    this.list = this.baked ? lamps.filter((lamp) => lamp.kind !== RECT) : lamps;
    this.uniforms.tyLightCount.value = this.list.length;
    Object.assign(this.defines, {
      TY_LIGHT_KINDS: lamps.reduce((kinds, lamp) => kinds | (1 << lamp.kind), 0),
      TY_INVERSE_SQUARE: lamps.every((lamp) => lamp.decay === 2 && lamp.range > ENDLESS),
    });

    const shadowed = lamps.filter((lamp) => lamp.source.castShadow);
    this.#casters.gather(shadowed.length ? meshes : []);
    const casters = this.#casters.list.filter(({ bounds }) => Number.isFinite(bounds.min.distanceTo(bounds.max)));
    const blocks = casters.length ? shadowed.map((lamp) => blockOf(lamp, casters, this.resolution)) : [];
    const size = pack(blocks, Math.min(3 * this.resolution, renderer.capabilities.maxTextureSize));
    const viewer = this.focus ?? new Vector3().setFromMatrixPosition(camera.matrixWorld);
    const shadows = new Map(blocks.map((block) => [block.lamp, tilesOf(block, viewer)]));
    this.uniforms.tyLightTable.write(
      lamps.map((lamp) => [...rowOf(lamp), ...(shadows.get(lamp)?.fields ?? [0, 0, 0, 0, ...lamp.across])]),
    );
    const tiles: Tile[] = [...shadows.values()].flatMap((shadow) => shadow.tiles);
    this.#atlas.draw(renderer, tiles, this.#casters, ...size);
  }

  /** The next update makes all anew, as after a lost context. */
  dispose(): void {
    this.#atlas.dispose();
    this.#casters.gather([]);
    this.uniforms.tyLightTable.value.dispose();
  }
}

/** Fields 0 to 3, as `tyLightAt` reads them. */
function rowOf({ kind, position, color, axis, decay, shape, range }: Lamp): number[] {
  const plain = kind === POINT && decay === 2 && range > ENDLESS;
  return [...position, kind, ...color, +!plain, ...axis, decay, ...shape, Math.min(range, ENDLESS)];
}
