import {
  BufferAttribute,
  BufferGeometry,
  Camera,
  FloatType,
  Points,
  ShaderMaterial,
  WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import { BakedLight, type LightLayout } from "../../src/fog/baked";
import bakedGlsl from "../../src/fog/baked/baked.glsl";

const WIDTH = 256;
const renderer = new WebGLRenderer();
const baked = new BakedLight();

export async function load(layout: LightLayout, files: number[][]) {
  baked.setLayout(layout);
  for (const file of files) await baked.accept(new Uint8Array(file));
}

/** Evaluates a GLSL expression of `p` and `direction` for each of some points. */
export function evaluate(expression: string, points: number[], directions: number[]) {
  const count = points.length / 3;
  const height = Math.ceil(count / WIDTH);
  const geometry = new BufferGeometry();
  geometry.setAttribute("position", new BufferAttribute(new Float32Array(points), 3));
  geometry.setAttribute("normal", new BufferAttribute(new Float32Array(directions), 3));
  const varyings = "flat varying vec3 p; flat varying vec3 direction;";
  const material = new ShaderMaterial({
    uniforms: baked.uniforms,
    vertexShader: `${varyings} void main() {
      p = position; direction = normal; gl_PointSize = 1.0;
      vec2 pixel = vec2(gl_VertexID % ${WIDTH}, gl_VertexID / ${WIDTH}) + 0.5;
      gl_Position = vec4(2.0 * pixel / vec2(${WIDTH}, ${height}) - 1.0, 0.0, 1.0); }`,
    fragmentShader: `${varyings} ${bakedGlsl} void main() { gl_FragColor = vec4(${expression}, 1.0); }`,
  });
  const cloud = new Points(geometry, material);
  cloud.frustumCulled = false;
  const target = new WebGLRenderTarget(WIDTH, height, { type: FloatType });
  renderer.setRenderTarget(target);
  renderer.render(cloud, new Camera());
  const pixels = new Float32Array(4 * WIDTH * height);
  renderer.readRenderTargetPixels(target, 0, 0, WIDTH, height, pixels);
  return pixels.slice(0, 4 * count);
}
