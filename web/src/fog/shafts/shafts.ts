/** The `shafts` technique: extract a light's open pixels, blur them toward it, and blend the result back. */

import { CustomBlending, OneFactor, type ShaderMaterial, type Texture } from "three";
import { halfTarget, passMaterial, screenMesh, setDefines } from "../frame/pass";
import type { Lights } from "../lights/lights";
import type { Provider, Technique, Turn } from "../technique";
import blend from "./blend.glsl";
import blur from "./blur.glsl";
import extract from "./extract.glsl";
import { shaftSources } from "./sources";

const ADDING = { blending: CustomBlending, blendSrc: OneFactor, blendDst: OneFactor };
/** For the three passes of the blur. Their 512 taps go 95% of the way to the light. */
const ZOOMS = [1, 8, 64].map((taps) => 0.05 ** (taps / 512));

export class Shafts implements Technique {
  readonly seen = true;
  readonly #uniforms = {
    tyShaftSources: { value: new Float32Array(16) },
    tyShaftZoom: { value: 0 },
    tyShaftMask: { value: null as Texture | null },
  };
  readonly #masks = [halfTarget(1), halfTarget(1)];
  readonly #screen = screenMesh();
  readonly #passes: ShaderMaterial[];
  readonly #medium: Provider;
  readonly #lights: Lights;

  constructor({ view, medium, lights }: { view: Provider; medium: Provider; lights: Lights }) {
    this.#medium = medium;
    this.#lights = lights;
    const providers = [view, medium, lights, { uniforms: this.#uniforms }];
    this.#passes = [extract, blur, blend].map((pass) => passMaterial(pass, providers, pass === blend ? ADDING : {}));
  }

  draw(turn: Turn): void {
    const { renderer, eye, quality } = turn;
    const sources = shaftSources(this.#lights.list, eye.camera, 4 * Math.ceil(quality.steps / 8));
    setDefines(this.#passes[2], { ...this.#medium.defines, ...this.#lights.defines });
    while (sources.length) {
      this.#uniforms.tyShaftSources.value.fill(0).set(sources.splice(0, 4).flat());
      this.#uniforms.tyShaftMask.value = null;
      ZOOMS.forEach((zoom, index) => {
        const mask = this.#masks[index % 2];
        mask.setSize(eye.froxels.x, eye.froxels.y);
        this.#screen.material = this.#passes[Math.min(index, 1)];
        renderer.setRenderTarget(mask);
        renderer.render(this.#screen, eye.camera);
        this.#uniforms.tyShaftMask.value = mask.texture;
        this.#uniforms.tyShaftZoom.value = zoom;
      });
      turn.fill(this.#passes[2]);
    }
  }

  dispose(): void {
    for (const part of [...this.#masks, ...this.#passes, this.#screen.geometry]) part.dispose();
  }
}
