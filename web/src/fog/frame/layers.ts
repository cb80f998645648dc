/** Gives each technique its turn at an eye, then mixes and sums what they drew. */

import type { Material, Texture, WebGLRenderer, WebGLRenderTarget } from "three";
import type { Quality } from "../quality";
import type { Technique } from "../technique";
import type { Eye, EyeUniforms } from "./eye";
import { passMaterial, screenMesh, setDefines } from "./pass";
import smooth from "./smooth.glsl";
import sum from "./sum.glsl";

export class Layers {
  readonly #uniforms = {
    tyNoisy: { value: null as Texture | null },
    tyLayers: { value: [] as Texture[] },
    tySeen: { value: null as Texture | null },
  };
  readonly #smooth;
  readonly #sum;
  readonly #screen = screenMesh();

  constructor(view: EyeUniforms) {
    this.#smooth = passMaterial(smooth, [view, { uniforms: this.#uniforms }]);
    this.#sum = passMaterial(sum, [view, { uniforms: this.#uniforms }]);
  }

  draw(renderer: WebGLRenderer, eye: Eye, quality: Quality, techniques: Technique[]): void {
    const { tyNoisy, tyLayers, tySeen } = this.#uniforms;
    const fill = (target: WebGLRenderTarget, material: Material) => {
      this.#screen.material = material;
      renderer.setRenderTarget(target);
      renderer.render(this.#screen, eye.camera);
    };
    tyLayers.value = [];
    tySeen.value = null;
    techniques.forEach((technique, index) => {
      const target = eye.layer(2 * index);
      clear(renderer, target);
      technique.draw({
        renderer,
        eye,
        quality,
        fill: (material) => fill(target, material),
        rasterise(meshes) {
          const { x: across, y: down, z: slices } = eye.froxels;
          for (let slice = 0; slice < slices; slice++) {
            target.viewport.set(0, slice * down, across, down);
            renderer.setRenderTarget(target);
            renderer.render(meshes, eye.camera);
          }
          target.viewport.set(0, 0, across, slices * down);
        },
      });
      let [light, depth] = target.textures;
      if (technique.noisy) {
        const smoothed = eye.layer(2 * index + 1, 1);
        tyNoisy.value = light;
        fill(smoothed, this.#smooth);
        light = smoothed.texture;
      }
      if (technique.seen) tySeen.value = light;
      else tyLayers.value.push(light, depth);
    });
    setDefines(this.#sum, { TY_LAYERS: tyLayers.value.length / 2, TY_SEEN: tySeen.value ? 1 : 0 });
    fill(eye.summed, this.#sum);
  }

  dispose(): void {
    for (const held of [this.#smooth, this.#sum, this.#screen.geometry]) held.dispose();
  }
}

/** To zero, whatever the app's clear colour. */
function clear(renderer: WebGLRenderer, target: WebGLRenderTarget): void {
  const gl = renderer.getContext() as WebGL2RenderingContext;
  renderer.setRenderTarget(target);
  renderer.state.buffers.color.setMask(true);
  for (const attachment of [0, 1]) gl.clearBufferfv(gl.COLOR, attachment, [0, 0, 0, 0]);
}
