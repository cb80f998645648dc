/** The `billboard` technique: baked light cards that face the eye. */

import { CustomBlending, DoubleSide, type InstancedBufferGeometry, Mesh, OneFactor, type ShaderMaterial } from "three";
import { passMaterial, setDefines } from "../frame/pass";
import type { Medium } from "../medium";
import type { Provider, Technique, Turn } from "../technique";
import card from "./card.glsl";
import type { Cards } from "./cards";
import vertexShader from "./vertex.glsl";

export class Billboard implements Technique {
  readonly seen = true;
  readonly #strength = { value: 1 };
  readonly #mesh: Mesh<InstancedBufferGeometry, ShaderMaterial>;
  readonly #medium: Medium;

  constructor({ view, medium, cards }: { view: Provider; medium: Medium; cards: Cards }) {
    const material = passMaterial(card, [view, medium, cards], {
      vertexShader,
      uniforms: { tyCardStrength: this.#strength },
      side: DoubleSide,
      blending: CustomBlending,
      blendSrc: OneFactor,
      blendDst: OneFactor,
    });
    this.#medium = medium;
    this.#mesh = new Mesh(cards.geometry, material);
    this.#mesh.frustumCulled = false;
  }

  draw(turn: Turn): void {
    this.#strength.value = this.#medium.densityScale;
    setDefines(this.#mesh.material, { ...this.#medium.defines });
    if (this.#mesh.geometry.instanceCount) turn.rasterise(this.#mesh);
  }

  dispose(): void {
    this.#mesh.material.dispose();
  }
}
