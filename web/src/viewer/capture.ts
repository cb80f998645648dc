/** The viewer's picture in nits, for `tyndall.render`. */

import { Color, FloatType, type Mesh, type MeshBasicMaterial, WebGLRenderTarget } from "three";
import type { Manifest } from "./manifest";
import type { Viewer } from "./viewer";

/** As many as browsers give an antialiased canvas. */
const SAMPLES = 4;

export interface Captured {
  /** RGBA floats in base 64, bottom row first. */
  pixels: string;
  /** Likewise, the part that comes from unlit materials. */
  unlit: string | null;
  seconds: number[];
  files: string[];
  device: string;
}

/** Loads a bundle, draws it, and then times some more frames. */
export async function capture(viewer: Viewer, manifest: Manifest, frames: number): Promise<Captured> {
  const { renderer, world, eye } = viewer;
  if (!renderer || !world) throw new Error("it has no WebGL2.");
  world.shading.linear = true;
  const loading = viewer.show(manifest);
  viewer.setPose(manifest.camera);
  await loading;
  if (viewer.failure) throw new Error(viewer.failure);

  const [width, height] = manifest.size;
  const target = new WebGLRenderTarget(width, height, { type: FloatType, samples: SAMPLES });
  const read = (columns: number, rows: number) => {
    const pixels = new Float32Array(4 * columns * rows);
    renderer.readRenderTargetPixels(target, 0, 0, columns, rows, pixels);
    return pixels;
  };
  const draw = () => {
    const start = performance.now();
    eye.aspect = width / height;
    eye.update();
    renderer.setRenderTarget(target);
    world.shading.beforeFrame(eye.camera);
    renderer.render(world.scene, eye.camera);
    // Reading waits until the frame is done.
    read(1, 1);
    return (performance.now() - start) / 1000;
  };

  const seconds = [draw()];
  const pixels = read(width, height);
  const unlit = whileUnlitIsBlack(world.surfaces!.children as Mesh[], () => {
    draw();
    return read(width, height).map((lit, at) => pixels[at] - lit);
  });
  for (let frame = 0; frame < frames; frame++) {
    // A moving camera, so that nothing can be kept from the frame before.
    eye.position.add(eye.axis(1e-3 * eye.span, 0, 0));
    seconds.push(draw());
  }
  renderer.setRenderTarget(null);
  target.dispose();
  const gl = renderer.getContext();
  if (gl.isContextLost()) throw new Error("the graphics card ran out of memory or time. Try a smaller size.");
  if (viewer.failure) throw new Error(viewer.failure);
  return {
    pixels: await base64(pixels),
    unlit: unlit && (await base64(unlit)),
    seconds,
    files: viewer.queue.files,
    device: gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER),
  };
}

/** Null if no mesh is unlit. */
function whileUnlitIsBlack<Result>(meshes: Mesh[], work: () => Result): Result | null {
  const unlit = meshes.filter((mesh) => mesh.userData.material.unlit).map((mesh) => mesh.material as MeshBasicMaterial);
  const colors = new Map(unlit.map((material) => [material, material.color]));
  for (const material of colors.keys()) material.color = new Color(0);
  const result = colors.size ? work() : null;
  for (const [material, color] of colors) material.color = color;
  return result;
}

function base64(values: Float32Array<ArrayBuffer>): Promise<string> {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).split(",")[1]);
    reader.readAsDataURL(new Blob([values]));
  });
}
