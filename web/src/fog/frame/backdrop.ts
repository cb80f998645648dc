/** Fog over a plain background, which three.js only clears and so draws with no material. */

import {
  Color,
  CustomBlending,
  Group,
  OneFactor,
  type Scene,
  ShaderMaterial,
  Vector4,
  type WebGLRenderer,
} from "three";
import { SCREEN, screenMesh } from "./pass";

export class Backdrop {
  readonly #color = new Vector4();
  readonly mesh = screenMesh(
    new ShaderMaterial({
      uniforms: { color: { value: this.#color } },
      defines: { TY_BACKDROP: 1 },
      name: "BackgroundMaterial",
      vertexShader: SCREEN,
      fragmentShader: "uniform vec4 color;void main(){gl_FragColor=color;\n#include <colorspace_fragment>\n}",
      toneMapped: false,
      depthTest: false,
      depthWrite: false,
      blending: CustomBlending,
      blendSrc: OneFactor,
    }),
  );
  readonly #first = new Group().add(this.mesh);

  /** Join the scene for one render, ahead of all else. Returns the way to leave it. */
  join(renderer: WebGLRenderer, { background, children }: Scene): (() => void) | undefined {
    if ((background && !(background as Color).isColor) || children.includes(this.#first)) return;
    const cleared = background || (renderer.autoClear && renderer.autoClearColor && renderer.getClearAlpha() === 1);
    const passesThrough = renderer.xr.isPresenting && renderer.xr.getEnvironmentBlendMode() !== "opaque";
    const { r, g, b } = (background as Color) ?? renderer.getClearColor(new Color());
    // Where the colour behind is not known, the fog is blended over it.
    this.#color.set(r, g, b, 1).multiplyScalar(cleared && !passesThrough ? 1 : 0);
    // Sorted or not, it is drawn first.
    this.#first.renderOrder = -Infinity;
    this.#first.layers.enableAll();
    children.splice(renderer.sortObjects ? children.length : 0, 0, this.#first);
    return () => children.splice(children.indexOf(this.#first), 1);
  }

  dispose(): void {
    this.mesh.geometry.dispose();
    this.mesh.material.dispose();
  }
}
