/** Draws the depth at which an eye's columns end, from the list of things that three.js is about to draw. */

import {
  type BatchedMesh,
  type Camera,
  Material,
  type Mesh,
  MeshBasicMaterial,
  type MeshStandardMaterial,
  type RenderItem,
  type Scene,
  type WebGLRenderer,
} from "three";
import type { Eye } from "./eye";
import type { Draw } from "./hooks";

export class DepthPass {
  /** For each `side`, a stand-in for the materials that draw a mesh just where its vertices are. */
  readonly #plain = ([0, 1, 2] as const).map((side) => new MeshBasicMaterial({ side, fog: false, precision: "highp" }));

  /** `draw` must give a material the program that it has in the picture itself, or it would be compiled twice. */
  draw(renderer: WebGLRenderer, scene: Scene, camera: Camera, eye: Eye, items: RenderItem[], draw: Draw): void {
    renderer.setRenderTarget(eye.depth);
    renderer.state.buffers.depth.setMask(true);
    renderer.clearDepth();
    for (const item of items) {
      const { object, geometry, material, group } = item;
      if (!geometry || !hides(item) || !object.layers.test(camera.layers)) continue;
      const drawn = (object as Mesh).isMesh && isPlain(material) ? this.#plain[material.side] : material;
      // A batch culls its instances here.
      if ((object as BatchedMesh).isBatchedMesh)
        object.onBeforeRender(renderer, scene, camera, geometry, material, group as never);
      object.modelViewMatrix.multiplyMatrices(camera.matrixWorldInverse, object.matrixWorld);
      const { colorWrite } = drawn;
      drawn.colorWrite = false;
      draw(camera, scene, geometry, drawn, object, group as never);
      drawn.colorWrite = colorWrite;
    }
  }

  dispose(): void {
    for (const material of this.#plain) material.dispose();
  }
}

/** Whether an opaque thing ends the columns that meet it. Points and lines are sized in pixels, and would swell. */
export function hides({ object, material }: RenderItem): boolean {
  return material.depthWrite && material.depthTest && !("isPoints" in object || "isLine" in object);
}

function isPlain(material: Material): boolean {
  const { displacementMap, wireframe, isShaderMaterial } = material as MeshStandardMaterial & {
    isShaderMaterial?: true;
  };
  const cut = material.alphaTest || material.alphaHash || material.clippingPlanes || displacementMap || wireframe;
  const custom = isShaderMaterial || material.onBeforeCompile !== Material.prototype.onBeforeCompile;
  return !cut && (!custom || material.userData.plainDepth);
}
