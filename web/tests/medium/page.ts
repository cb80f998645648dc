import {
  Camera,
  DataTexture,
  FloatType,
  Mesh,
  PlaneGeometry,
  RGBAFormat,
  ShaderMaterial,
  WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import { type FogKeys, Medium } from "../../src/fog/medium";
import fragmentShader from "./probe.glsl";

const renderer = new WebGLRenderer();
const medium = new Medium();
const material = new ShaderMaterial({ fragmentShader, uniforms: { ...medium.uniforms, rays: { value: null } } });
const screen = new Mesh(new PlaneGeometry(2, 2), material);

/** Four rows of answers for the rays, as `probe.glsl` gives them, from a shader that is `fitted` to the fog or fits any. */
export function probe(fogs: FogKeys[], origin: number[], fitted: boolean, rays: number[]): Float32Array {
  const count = rays.length / 8;
  const table = new DataTexture(new Float32Array(rays), 2, count, RGBAFormat, FloatType);
  const target = new WebGLRenderTarget(count, 4, { type: FloatType });
  const answers = new Float32Array(16 * count);
  table.needsUpdate = true;
  Object.assign(material.uniforms.rays ?? {}, { value: table });
  medium.set(fogs, origin);
  Object.assign(material, { defines: fitted ? medium.defines : {}, needsUpdate: true });
  renderer.setRenderTarget(target);
  renderer.render(screen, new Camera());
  renderer.readRenderTargetPixels(target, 0, 0, count, 4, answers);
  return answers;
}

/** The error for some keys, and how many volumes are left of the one that was there. */
export function refusal(keys: FogKeys): [string, number] {
  const own = new Medium();
  own.set({ type: "sphere" });
  try {
    own.set(keys);
  } catch (error) {
    return [(error as Error).message, own.volumes.length];
  }
  return ["", own.volumes.length];
}
