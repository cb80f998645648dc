/** The `analytic` technique: a mesh around each volume, whose fragments integrate its fog along their rays. */

import {
  BackSide,
  CustomBlending,
  Group,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  OneFactor,
  type ShaderMaterial,
} from "three";
import type { BakedLight } from "../baked";
import { passMaterial } from "../frame/pass";
import type { Lights } from "../lights/lights";
import { kindOf, type Medium, rowOf, type Volume } from "../medium";
import type { Provider, Technique, Turn } from "../technique";
import { unheld } from "./held";
import vertexShader from "./hull.glsl";
import { hullOf } from "./hulls";
import { LiveLights } from "./live";
import fragmentShader from "./volume.glsl";

interface Sources {
  view: Provider;
  medium: Medium;
  lights: Lights;
  baked: BakedLight;
}

const ATTRIBUTES = [
  "placeX",
  "placeY",
  "placeZ",
  "extinctionAndForm",
  "scatteringAndAnisotropy",
  "ambientAndFade",
  "directedAndAnisotropy",
  "lightFrom",
];
/** Of a quality's steps, how many buy four more nodes for each lamp. */
const STEPS_A_PANEL = 11;

export class Analytic implements Technique {
  readonly #sources: Sources;
  readonly #meshes = new Group();
  readonly #all = new LiveLights();
  readonly #unheld = new LiveLights();
  readonly #panel = { value: 1 };
  #materials = new Map<string, ShaderMaterial>();
  #built = "";

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  draw(turn: Turn): void {
    const { medium, lights, baked } = this.#sources;
    const others = unheld(lights.list, medium.volumes);
    this.#all.set(lights.list, lights.list);
    this.#unheld.set(others, lights.list);
    this.#panel.value = 1 / Math.min(4, Math.ceil(turn.quality.steps / STEPS_A_PANEL));
    const state = JSON.stringify([medium.version, baked.loaded, !others.length, lights.defines]);
    if (state !== this.#built) this.#build(others.length > 0);
    this.#built = state;
    turn.rasterise(this.#meshes);
  }

  dispose(): void {
    this.#clear();
    for (const part of [this.#all, this.#unheld, ...this.#materials.values()]) part.dispose();
    this.#built = "";
  }

  #clear(): void {
    for (const mesh of this.#meshes.children) (mesh as Mesh).geometry.dispose();
    this.#meshes.clear();
  }

  /** Volumes that need the same shader are instances of one mesh. Materials that are still wanted are kept. */
  #build(anyUnheld: boolean): void {
    const { medium, lights, baked } = this.#sources;
    const GREY = medium.volumes.every(({ extinction }) => new Set(extinction).size === 1);
    const batches = new Map<string, Volume[]>();
    for (const volume of medium.volumes) {
      const { light } = volume;
      const DENSE = Math.max(...volume.extinction) > 0;
      const key = JSON.stringify({
        ...medium.defines,
        ...lights.defines,
        KINDS: kindOf(light ? { ...volume, softness: volume.softness || +!DENSE } : volume),
        BOUNDED: volume.bounded,
        DENSE,
        GREY,
        FITTED: !!light,
        SOURCE: !!light?.hasSource,
        AMBIENT: !!light && (!light.hasSource || Math.max(...light.ambient) > 0),
        BOUNCED: !light && baked.loaded,
        LIVE: DENSE && (!light || anyUnheld),
      });
      batches.set(key, [...(batches.get(key) ?? []), volume]);
    }
    const earlier = this.#materials;
    this.#materials = new Map();
    this.#clear();
    for (const [key, volumes] of batches) {
      const material = earlier.get(key) ?? this.#material(JSON.parse(key));
      const mesh = new Mesh(instancesOf(volumes, medium.densityScale), material);
      mesh.frustumCulled = false;
      this.#meshes.add(mesh);
      this.#materials.set(key, material);
      earlier.delete(key);
    }
    for (const material of earlier.values()) material.dispose();
  }

  #material(defines: Record<string, number | boolean>): ShaderMaterial {
    const { view, medium, lights, baked } = this.#sources;
    return passMaterial(fragmentShader, [view, medium, lights, baked, defines.FITTED ? this.#unheld : this.#all], {
      vertexShader,
      defines,
      uniforms: { panel: this.#panel },
      // Back faces cover a volume whether or not the camera is inside it.
      side: BackSide,
      blending: CustomBlending,
      blendSrc: OneFactor,
      blendDst: OneFactor,
    });
  }
}

function instancesOf(volumes: Volume[], scale: number): InstancedBufferGeometry {
  const rows = volumes.flatMap((volume) => {
    const {
      ambient = [0, 0, 0],
      directed = [0, 0, 0],
      from = [0, 0, 0],
      fade = 0,
      anisotropy = 0,
    } = volume.light ?? {};
    const row = rowOf(volume, scale);
    const emission = row.splice(-4);
    const glow = ambient.map((value, channel) => scale * value + (emission[channel] ?? 0));
    return [...row, ...glow, fade, ...directed.map((value) => scale * value), anisotropy, ...from, 0];
  });
  const hull = hullOf((volumes[0] as Volume).type);
  const geometry = new InstancedBufferGeometry()
    .setIndex(hull.index)
    .setAttribute("position", hull.getAttribute("position"));
  const buffer = new InstancedInterleavedBuffer(new Float32Array(rows), 4 * ATTRIBUTES.length);
  for (const [place, name] of ATTRIBUTES.entries())
    geometry.setAttribute(name, new InterleavedBufferAttribute(buffer, 4, 4 * place));
  geometry.instanceCount = volumes.length;
  return geometry;
}
