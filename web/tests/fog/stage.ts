// biome-ignore-all lint/performance/noDynamicNamespaceImportAccess: tests name the classes that they want

/** A small three.js app, as a user of the library would write one, built from plain data. */

import * as THREE from "three";
import { type FogKeys, TyndallFog, type TyndallOptions } from "tyndall";

type Triple = [number, number, number];

export interface Thing {
  shape?: "box" | "plane" | "sphere";
  size?: number[];
  position?: Triple;
  /** The name of a material's class, and its parameters. */
  kind?: string;
  material?: Record<string, unknown>;
  color?: Triple;
}

export interface Lamp {
  type: "point" | "spot" | "sun" | "ambient";
  intensity: number;
  position?: Triple;
  look_at?: Triple;
  angle?: number;
  color?: Triple;
}

export interface Setting {
  size?: [number, number];
  renderer?: THREE.WebGLRendererParameters;
  position?: Triple;
  look_at?: Triple;
  fov?: number;
  /** Makes the camera orthographic. */
  height?: number;
  background?: Triple;
  things?: Thing[];
  lights?: Lamp[];
  fog?: FogKeys | FogKeys[];
  options?: TyndallOptions;
}

export function thing({
  shape = "box",
  size = [1, 1, 1],
  position = [0, 0, 0],
  kind = "MeshBasicMaterial",
  ...rest
}: Thing) {
  const geometry =
    shape === "sphere"
      ? new THREE.SphereGeometry(size[0], 48, 24)
      : new THREE[shape === "box" ? "BoxGeometry" : "PlaneGeometry"](...size);
  const Material = THREE[kind as "MeshBasicMaterial"];
  const mesh = new THREE.Mesh(
    geometry,
    new Material({ color: new THREE.Color(...(rest.color ?? [0, 0, 0])), ...rest.material }),
  );
  mesh.position.set(...position);
  mesh.castShadow = mesh.receiveShadow = true;
  return mesh;
}

export function lamp({
  type,
  intensity,
  position = [0, 0, 0],
  look_at = [0, 0, 0],
  angle = 30,
  color = [1, 1, 1],
}: Lamp) {
  const Light = {
    point: THREE.PointLight,
    spot: THREE.SpotLight,
    sun: THREE.DirectionalLight,
    ambient: THREE.AmbientLight,
  };
  const light = new Light[type](new THREE.Color(...color), intensity) as THREE.SpotLight;
  light.position.set(...position);
  light.castShadow = type !== "ambient";
  if (type === "spot") light.angle = THREE.MathUtils.degToRad(angle);
  light.target?.position.set(...look_at);
  light.target?.updateMatrixWorld();
  return light;
}

export class Stage {
  readonly renderer: THREE.WebGLRenderer;
  readonly scene = new THREE.Scene();
  readonly camera: THREE.PerspectiveCamera | THREE.OrthographicCamera;
  readonly things;
  readonly lights;
  fog?: TyndallFog;

  constructor(setting: Setting, renderer?: THREE.WebGLRenderer) {
    const { size: [width, height] = [32, 32], position = [0, 0, 5], look_at = [0, 0, 0], fov = 50 } = setting;
    this.renderer = renderer ?? new THREE.WebGLRenderer(setting.renderer);
    this.renderer.setSize(width, height);
    const half = (setting.height ?? 0) / 2;
    const aspect = width / height;
    this.camera = half
      ? new THREE.OrthographicCamera(-half * aspect, half * aspect, half, -half, 0.1, 200)
      : new THREE.PerspectiveCamera(fov, aspect, 0.05, 200);
    this.camera.position.set(...position);
    this.camera.lookAt(...look_at);
    if (setting.background) this.scene.background = new THREE.Color(...setting.background);
    if (setting.fog) this.fog = new TyndallFog(this.renderer, this.scene, setting.fog, setting.options);
    this.things = (setting.things ?? []).map(thing);
    this.lights = (setting.lights ?? []).map(lamp);
    for (const object of [...this.things, ...this.lights]) this.scene.add(object);
  }

  /** One frame in nits, as RGBA rows from the bottom. */
  linear(samples = 0): Float32Array {
    const { renderer } = this;
    const { width, height } = renderer.domElement;
    const target = new THREE.WebGLRenderTarget(width, height, {
      type: THREE.FloatType,
      samples,
      magFilter: THREE.NearestFilter,
      minFilter: THREE.NearestFilter,
    });
    const pixels = new Float32Array(4 * width * height);
    renderer.setRenderTarget(target);
    renderer.render(this.scene, this.camera);
    renderer.readRenderTargetPixels(target, 0, 0, width, height, pixels);
    renderer.setRenderTarget(null);
    target.dispose();
    return pixels;
  }

  /** One frame as the canvas shows it. */
  shown(): Uint8Array {
    this.renderer.render(this.scene, this.camera);
    return this.read();
  }

  read(): Uint8Array {
    const gl = this.renderer.getContext();
    const { width, height } = this.renderer.domElement;
    const pixels = new Uint8Array(4 * width * height);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return pixels;
  }
}

let shared: THREE.WebGLRenderer | undefined;

/** Run `use` on a stage. A context is slow to make, so stages that ask for no special one share theirs. */
export async function staged<Result>(setting: Setting, use: (stage: Stage) => Result): Promise<Result> {
  shared ??= new THREE.WebGLRenderer();
  const stage = new Stage(setting, setting.renderer ? undefined : shared);
  try {
    return await use(stage);
  } finally {
    stage.fog?.dispose();
    if (setting.renderer) stage.renderer.dispose();
  }
}
