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

export class Shafts implements Technique {
  readonly seen = true;
  readonly #uniforms = {
    tyShaftSources: { value: new Float32Array(16) },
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
    const target = renderer.getRenderTarget();
    setDefines(this.#passes[2], { ...this.#medium.defines, ...this.#lights.defines });
    while (sources.length) {
      this.#uniforms.tyShaftSources.value.fill(0).set(sources.splice(0, 4).flat());
      this.#uniforms.tyShaftMask.value = null;
      this.#masks.forEach((mask, index) => {
        mask.setSize(eye.froxels.x, eye.froxels.y);
        this.#screen.material = this.#passes[index];
        renderer.setRenderTarget(mask);
        renderer.render(this.#screen, eye.camera);
        this.#uniforms.tyShaftMask.value = mask.texture;
      });
      renderer.setRenderTarget(target);
      turn.fill(this.#passes[2]);
    }
  }

  dispose(): void {
    for (const part of [...this.#masks, ...this.#passes, this.#screen.geometry]) part.dispose();
  }
}
