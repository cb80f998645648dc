/** The `froxel` technique: fog lit by the scene's shadowed lights, in every voxel of the view frustum. */

import { type ShaderMaterial, Vector3 } from "three";
import type { BakedLight } from "../baked";
import { passMaterial, setDefines } from "../frame/pass";
import type { Lights } from "../lights/lights";
import type { Medium } from "../medium";
import type { Provider, Technique, Turn } from "../technique";
import type { Grids } from "../voxel/grids";
import { listLights, MOST_LISTED } from "./cull";
import marchGrids from "./grids.glsl";
import scatter from "./scatter.glsl";

interface Parts {
  view: Provider;
  medium: Medium;
  lights: Lights;
  grids: Grids;
  baked: BakedLight;
}

/** What a `Froxel` draws. `glow` is analytic fog without the direct light, for techniques that supply that. */
export type Subject = "volumes" | "grids" | "glow";

export class Froxel implements Technique {
  readonly noisy = true;
  readonly #uniforms = {
    tyListed: { value: new Int32Array(MOST_LISTED) },
    tyListedSuns: { value: 0 },
    tyListedCount: { value: 0 },
    tyGlowSamples: { value: 1 },
    tyGridBox: { value: [new Vector3(), new Vector3()] },
    tyGridSteps: { value: 1 },
  };
  readonly #material: ShaderMaterial;
  readonly #parts: Parts;
  readonly #subject: Subject;

  constructor(parts: Parts, subject: Subject) {
    const { view, medium, lights, grids, baked } = parts;
    this.#parts = parts;
    this.#subject = subject;
    this.#material = passMaterial(subject === "grids" ? marchGrids : scatter, [view, medium, lights, grids, baked], {
      uniforms: this.#uniforms,
    });
  }

  draw({ eye, quality: { steps }, fill }: Turn): void {
    const { medium, lights, grids, baked } = this.#parts;
    if (this.#subject !== "grids" && !medium.uniforms.tyDenseCount.value) return;
    const uniforms = this.#uniforms;
    const lamps = this.#subject === "glow" ? [] : lights.list;
    const { entries, suns } = listLights(lamps, eye, steps);
    uniforms.tyListed.value.set(entries);
    uniforms.tyListedSuns.value = suns;
    uniforms.tyListedCount.value = entries.length;
    const alone = medium.uniforms.tyDenseCount.value === 1;
    uniforms.tyGlowSamples.value = alone && !baked.loaded ? 1 : Math.ceil(steps / 8 / eye.froxels.z);
    grids.bounds.getCenter(uniforms.tyGridBox.value[0]);
    grids.bounds.getSize(uniforms.tyGridBox.value[1]).divideScalar(2);
    uniforms.tyGridSteps.value = 2 * steps;
    // These go by the whole scene, not by what is in view, so that turning the head compiles nothing.
    setDefines(this.#material, {
      ...medium.defines,
      ...grids.defines,
      ...lights.defines,
      ONE_VOLUME: alone,
      BAKED: baked.loaded,
      SUNS: suns > 0,
      LAMPS: lamps.length > suns,
    });
    fill(this.#material);
  }

  dispose(): void {
    this.#material.dispose();
  }
}
