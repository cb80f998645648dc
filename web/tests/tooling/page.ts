import { Camera, FloatType, Mesh, PlaneGeometry, ShaderMaterial, WebGLRenderer, WebGLRenderTarget } from "three";
import sum from "./sum.glsl";

export function shade(offset: number): Float32Array {
  const renderer = new WebGLRenderer();
  const target = new WebGLRenderTarget(1, 1, { type: FloatType });
  const material = new ShaderMaterial({ fragmentShader: sum, uniforms: { offset: { value: offset } } });
  renderer.setRenderTarget(target);
  renderer.render(new Mesh(new PlaneGeometry(2, 2), material), new Camera());
  const pixel = new Float32Array(4);
  renderer.readRenderTargetPixels(target, 0, 0, 1, 1, pixel);
  return pixel;
}
