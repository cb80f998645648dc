// biome-ignore-all lint/performance/noDynamicNamespaceImportAccess: tests name the classes that they want

/** Asks the GLSL of `Lights` about given points, in a scene built from plain data. */
import * as THREE from "three";
import { Lights } from "../../src/fog/lights/lights";
import shadowGlsl from "../../src/fog/lights/shadow.glsl";

type Triple = [number, number, number];
type Keys = Record<string, unknown>;

/** A light's class, or a mesh's shape, with properties to set. */
interface Item {
  light?: string;
  shape?: "Box" | "Plane" | "Sphere";
  size?: number[];
  position?: Triple;
  look_at?: Triple;
  color?: Triple;
  material?: Keys;
  /** RGBA bytes of a texture one texel high. */
  map?: number[];
  instances?: Triple[];
  skinned?: boolean;
  layer?: number;
  set?: Keys;
}

const renderers = new Map<string, THREE.WebGLRenderer>();
const camera = new THREE.PerspectiveCamera();
const lights = new Lights();
let renderer: THREE.WebGLRenderer;
let scene: THREE.Scene;

function meshOf(item: Item): THREE.Mesh {
  const geometry = new THREE[`${item.shape!}Geometry`](...(item.size ?? []));
  const map = item.map && new THREE.DataTexture(new Uint8Array(item.map), item.map.length / 4, 1);
  if (map) map.needsUpdate = true;
  const material = new THREE.MeshPhysicalMaterial({ map: map ?? null, ...item.material });
  if (item.color) material.color.setRGB(...item.color);
  if (item.instances) {
    const mesh = new THREE.InstancedMesh(geometry, material, item.instances.length);
    for (const [index, place] of item.instances.entries())
      mesh.setMatrixAt(index, new THREE.Matrix4().makeTranslation(...place));
    return mesh;
  }
  if (!item.skinned) return new THREE.Mesh(geometry, material);
  const { count } = geometry.attributes.position;
  geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(new Uint16Array(4 * count), 4));
  geometry.setAttribute("skinWeight", new THREE.Float32BufferAttribute(Array(count).fill([1, 0, 0, 0]).flat(), 4));
  const mesh = new THREE.SkinnedMesh(geometry, material).add(new THREE.Bone());
  mesh.bind(new THREE.Skeleton(mesh.children as THREE.Bone[]));
  return mesh;
}

function objectOf(item: Item): THREE.Object3D {
  const object = item.light ? new THREE[item.light as "SpotLight"]() : meshOf(item);
  if (item.light && item.color) (object as THREE.Light).color.setRGB(...item.color);
  object.position.set(...(item.position ?? [0, 0, 0]));
  object.castShadow = true;
  object.layers.set(item.layer ?? 0);
  if ("target" in object) {
    object.target.position.set(...(item.look_at ?? [0, 0, 0]));
    object.target.updateMatrixWorld();
  } else if (item.look_at) object.lookAt(...item.look_at);
  return Object.assign(object, item.set);
}

/** `limit` stands in for a device's largest texture. */
export function build(items: Item[], parameters: THREE.WebGLRendererParameters = {}, limit = 2048, resolution = 256) {
  const key = JSON.stringify(parameters);
  if (!renderers.has(key)) renderers.set(key, new THREE.WebGLRenderer(parameters));
  renderer = renderers.get(key)!;
  renderer.capabilities.maxTextureSize = limit;
  scene = new THREE.Scene().add(...items.map(objectOf));
  camera.position.set(0, 0, 0);
  lights.dispose();
  lights.resolution = resolution;
}

/** Of an item, or of its first bone or instance, or of the camera. */
export function move(index: number | null, to: Triple) {
  const object = index === null ? camera : scene.children[index];
  if (object instanceof THREE.InstancedMesh) {
    object.setMatrixAt(0, new THREE.Matrix4().makeTranslation(...to));
    object.instanceMatrix.needsUpdate = true;
  } else (object.children[0] ?? object).position.set(...to);
}

export function update() {
  scene.updateMatrixWorld();
  camera.updateMatrixWorld();
  const before = renderer.info.render.frame;
  lights.update(renderer, scene, camera);
  const { width, height } = lights.uniforms.tyShadowAtlas.value!.image as ImageData;
  return { tiles: renderer.info.render.frame - before, count: lights.list.length, atlas: [width, height] };
}

const asking = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), new THREE.ShaderMaterial());
asking.frustumCulled = false;

/** A GLSL `expression` of `light`, `p`, `n`, `toLight` and `reach`, for rows of a point, a light's number and a vector. */
export function ask(expression: string, rows: number[][], fitted = false): Float32Array {
  update();
  const data = new Float32Array(rows.flatMap((row) => [...row, 0]));
  const questions = new THREE.DataTexture(data, 2, rows.length, THREE.RGBAFormat, THREE.FloatType);
  questions.needsUpdate = true;
  asking.material = new THREE.ShaderMaterial({
    defines: fitted ? { ...lights.defines, TY_SMOOTH_SHADOWS: true } : {},
    uniforms: { ...lights.uniforms, questions: { value: questions } },
    vertexShader: "void main() { gl_Position = vec4(position.xy, 0.5, 1); }",
    fragmentShader: `${shadowGlsl}
      uniform highp sampler2D questions;
      void main() {
        vec4 first = texelFetch(questions, ivec2(0, gl_FragCoord.y), 0);
        vec3 p = first.xyz, n = texelFetch(questions, ivec2(1, gl_FragCoord.y), 0).xyz, toLight;
        float reach;
        TyLight light = tyLightAt(int(first.w));
        gl_FragColor = vec4(${expression}, 1);
      }`,
  });
  const target = new THREE.WebGLRenderTarget(1, rows.length, { type: THREE.FloatType, depthBuffer: false });
  const answers = new Float32Array(4 * rows.length);
  renderer.setRenderTarget(target);
  renderer.render(asking, camera);
  renderer.readRenderTargetPixels(target, 0, 0, 1, rows.length, answers);
  renderer.setRenderTarget(null);
  target.dispose();
  questions.dispose();
  return answers;
}

export async function loseContext() {
  const after = (name: string) =>
    new Promise((done) => renderer.domElement.addEventListener(name, done, { once: true }));
  const extension = renderer.getContext().getExtension("WEBGL_lose_context")!;
  const lost = after("webglcontextlost");
  extension.loseContext();
  await lost;
  lights.dispose();
  await new Promise((done) => setTimeout(done));
  const restored = after("webglcontextrestored");
  extension.restoreContext();
  await restored;
}

/** The textures and programs that the lights hold after they are disposed of. */
export function leftAfterDisposal() {
  const held = () => renderer.info.memory.textures + renderer.info.programs!.length;
  lights.dispose();
  const before = held();
  update();
  const during = held() - before;
  lights.dispose();
  return [during, held() - before];
}

/** An environment that is one colour above the horizon, and black below. */
export function surround(color: Triple, intensity: number) {
  const texels = new Float32Array(
    Array(64 * 32)
      .fill([...color, 1])
      .flat(),
  );
  texels.fill(0, 0, texels.length / 2);
  const texture = new THREE.DataTexture(texels, 64, 32, THREE.RGBAFormat, THREE.FloatType);
  Object.assign(texture, { mapping: THREE.EquirectangularReflectionMapping, needsUpdate: true });
  scene.environment = texture;
  scene.environmentIntensity = intensity;
}
