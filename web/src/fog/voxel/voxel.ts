/** The `voxel` technique: baked fog and light, ray-marched. */

import type { ShaderMaterial } from "three";
import { passMaterial, setDefines } from "../frame/pass";
import type { Lights } from "../lights/lights";
import type { Provider, Technique, Turn } from "../technique";
import type { Grids } from "./grids";
import { liveLights, MOST_LIVE } from "./live";
import march from "./march.glsl";

/** At this many steps for a quality, a step is one cell long. */
const STEPS_FOR_ONE_CELL = 56;

export class Voxel implements Technique {
  /** Shafts in thin fog are worth smoothing, but a cloud's edge is not. */
  noisy = false;
  readonly #uniforms = {
    tyLiveLights: { value: new Int32Array(MOST_LIVE) },
    tyLiveCount: { value: 0 },
    tyMarchStride: { value: 1 },
  };
  readonly #providers: Provider[];
  readonly #grids: Grids;
  readonly #lights: Lights;
  readonly #material: ShaderMaterial;

  constructor({ view, medium, lights, grids }: { view: Provider; medium: Provider; lights: Lights; grids: Grids }) {
    this.#providers = [view, medium, lights, grids];
    this.#grids = grids;
    this.#lights = lights;
    this.#material = passMaterial(march, this.#providers, { uniforms: this.#uniforms });
  }

  draw(turn: Turn): void {
    const { layout, count } = this.#grids;
    if (!layout) return;
    const { live, holds, onlyKeys } = liveLights(this.#lights.list, layout);
    this.#uniforms.tyLiveLights.value.set(live);
    this.#uniforms.tyLiveCount.value = live.length;
    this.#uniforms.tyMarchStride.value = Math.min(STEPS_FOR_ONE_CELL / turn.quality.steps, 4);
    const defines = Object.assign({}, ...this.#providers.map((provider) => provider.defines), {
      TY_LATTICES: count,
      TY_LIVE: live.length > 0,
      TY_HELD: holds && layout.held.length > 0,
      TY_ONLY_KEYS: onlyKeys,
    });
    setDefines(this.#material, defines);
    this.noisy = layout.thin && live.length > 0;
    turn.fill(this.#material);
  }

  dispose(): void {
    this.#material.dispose();
  }
}
