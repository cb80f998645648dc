/** Lights a bundle's surfaces and sky as the path tracer does, and develops them for the screen. */
import {
  Box3,
  type BufferGeometry,
  type Camera,
  MathUtils,
  Matrix3,
  PerspectiveCamera,
  type Scene,
  type Material as ThreeMaterial,
  Vector3,
  type WebGLRenderer,
} from "three";
import type { TyndallFog } from "../../fog";
import { RECT, SUN } from "../../fog/lights/lights";
import type { Light, Material, Sky } from "../manifest";
import { albedoTable } from "./albedo";
import { Lamps } from "./lamps";
import { type SurfaceMaterial, surfaceMaterial, type Textures, type Uniforms } from "./materials";
import { Reach } from "./reach";
import { Reflections } from "./reflections";
import { type FetchBytes, SkyMesh } from "./sky";
import { Solids } from "./solids";
import { survey } from "./survey";

export interface Look {
  ev100: number;
  /** 3 x 3, row by row. */
  white_balance: readonly number[];
  max_bounces: number;
}

/** As output.glsl numbers them. */
const [SCREEN, RAW, REFLECTION] = [0, 1, 2];
/** With more lamps than this, each surface looks up which of them reach it. */
const FEW_LAMPS = 2;
const PROBE_MILLISECONDS = 1000;
/** The qualities that do without mirrored views. */
const LEAN: unknown[] = ["lowest", "low"];
/** Those that get finer probes. */
const RICH: unknown[] = ["high", "highest"];

export class Shading {
  /** Whether to write raw nits, for a float target, and to finish all reflections before each frame. */
  linear = false;
  #own = {
    tyExposedFromNits: { value: new Matrix3() },
    outputKind: { value: SCREEN },
    gain: { value: 1 },
    bounces: { value: 1 },
    scatters: { value: 1 },
    sunSpread: { value: 0 },
    albedos: { value: albedoTable() },
    rectRows: { value: [0, 0] },
  };
  #shared: Uniforms;
  #materials = new Set<SurfaceMaterial>();
  #lamps = new Lamps();
  #solids = new Solids();
  #reach = new Reach();
  #reflections: Reflections;
  #sky: SkyMesh;
  #bounds = new Box3();
  #rects = 0;
  /** The side of a typical probe. It never falls, so that a quality which wavers draws none again. */
  #detail = 128;
  #surveyed = false;
  #versions = "";
  #defines = {};
  #adopted = "";
  #context?: unknown;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(
    private renderer: WebGLRenderer,
    private scene: Scene,
    private fog: TyndallFog,
  ) {
    const providers = [fog.lights, fog.medium, fog.grids, fog.baked, this.#reach];
    this.#shared = Object.assign({}, ...providers.map((provider) => provider.uniforms), this.#own);
    this.#sky = new SkyMesh(this.#shared);
    this.#reflections = new Reflections(renderer, scene);
    scene.add(this.#lamps, this.#sky);
  }

  /** It serves any geometry with the same attributes. Call `changed` once its meshes are in the scene. */
  material(description: Material, textures: Textures, geometry: BufferGeometry): ThreeMaterial {
    const { maxTextures } = this.renderer.capabilities;
    const material = surfaceMaterial(description, textures, geometry, this.#shared, maxTextures);
    this.#materials.add(material);
    // The fog disposes of every material when the context is lost, and those are drawn again.
    material.addEventListener("dispose", () => {
      if (!this.renderer.getContext().isContextLost()) this.#materials.delete(material);
    });
    this.changed();
    return material;
  }

  setLights(lights: readonly Light[]): void {
    this.#lamps.set(lights, this.#shared);
    this.#sky.setSuns(lights);
    this.#rects = lights.filter((light) => light.sides && light.color.some(Boolean)).length;
    const rims = lights.map((light) => (light.type === "sun" ? light.outer_angle : 0));
    this.#own.sunSpread.value = MathUtils.degToRad(Math.max(0, ...rims)) / 2;
    this.changed();
  }

  /** Resolves when all of it has arrived. */
  setSky(sky: Sky | null, fetchBytes: FetchBytes): Promise<void> {
    return this.#sky.load(sky, fetchBytes, () => {
      this.changed();
      this.fog.onChange?.();
    });
  }

  setLook({ ev100, white_balance, max_bounces }: Look): void {
    const gain = 1 / (1.2 * 2 ** ev100);
    this.#own.gain.value = gain;
    this.#own.tyExposedFromNits.value.fromArray(white_balance).transpose().multiplyScalar(gain);
    this.#own.bounces.value = +(max_bounces > 1);
    this.changed();
  }

  /** Says that meshes have come, gone or moved. Changes of light and fog are noticed without it. */
  changed(): void {
    this.#surveyed = false;
  }

  /** Call it before each `render`, with the target set. Returns whether reflections need more frames to be whole. */
  beforeFrame(camera: Camera): boolean {
    const { renderer, fog } = this;
    camera.updateMatrixWorld();
    const visitor = new Vector3().setFromMatrixPosition(camera.matrixWorld);
    fog.lights.focus = visitor;
    if (RICH.includes(fog.quality) && this.#detail < 256) [this.#detail, this.#surveyed] = [256, false];
    if (!this.#surveyed) this.#survey(visitor);
    const versions = [fog.medium.version, fog.baked.version, fog.grids.count, fog.grids.densityScale].join();
    if (!this.#surveyed || versions !== this.#versions || renderer.properties !== this.#context) {
      this.#prepare(camera);
      this.#expireProbes();
    }
    [this.#surveyed, this.#versions, this.#context] = [true, versions, renderer.properties];
    const defines = { ...fog.medium.defines, ...fog.grids.defines, ...fog.lights.defines, ...this.#defines };
    const key = JSON.stringify(defines);
    if (key !== this.#adopted) {
      for (const material of [...this.#materials, ...this.#lamps.materials]) {
        material.adopt(defines);
      }
      this.#sky.material.adopt({});
    }
    this.#adopted = key;

    const { outputKind, scatters, bounces } = this.#own;
    const flat = camera instanceof PerspectiveCamera && !renderer.xr.isPresenting && !LEAN.includes(fog.quality);
    // The fog's hook would draw the shadows from within the first probe, without the object that it stands in.
    fog.lights.frozen = false;
    if (this.#reflections.probes.busy) fog.lights.update(renderer, this.scene, camera);
    fog.lights.frozen = this.#reflections.probes.busy;
    [outputKind.value, scatters.value] = [REFLECTION, bounces.value];
    this.#solids.face();
    this.#reflections.draw(this.linear, flat ? camera : undefined);
    // The margin is for the near plane, which may cut into a body, and for a headset's eyes.
    if (camera instanceof PerspectiveCamera)
      this.#solids.face(visitor, 3 * camera.near + (renderer.xr.isPresenting ? 0.5 : 0));
    [outputKind.value, scatters.value] = [this.linear ? RAW : SCREEN, 1];
    fog.lights.frozen = false;
    return this.#reflections.probes.busy;
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#own.albedos.value.dispose();
    this.scene.remove(this.#lamps, this.#sky);
    for (const part of [...this.#materials, this.#lamps, this.#sky, this.#reach, this.#reflections]) part.dispose();
  }

  /** Light may stream in for minutes, and a probe costs six views, so they follow it at their own pace. */
  #expireProbes(): void {
    const { probes } = this.#reflections;
    if (this.linear) probes.expire();
    else
      this.#timer ??= setTimeout(() => {
        this.#timer = undefined;
        probes.expire();
        if (probes.busy) this.fog.onChange?.();
      }, PROBE_MILLISECONDS);
  }

  #survey(visitor: Vector3): void {
    const found = survey(this.scene, this.#sky);
    this.#bounds = found.bounds;
    this.#solids.set(found.opaque);
    this.#reflections.arrange(found, visitor, this.#detail);
    this.#adopted = "";
  }

  /** Fits the shaders to the lights. */
  #prepare(camera: Camera): void {
    const { lights, baked } = this.fog;
    lights.baked = baked.loaded;
    lights.update(this.renderer, this.scene, camera);
    const pointlike = lights.list.filter((lamp) => lamp.kind !== RECT).length;
    this.#own.rectRows.value = [pointlike, pointlike + this.#rects];
    const CULLED = lights.list.filter((lamp) => lamp.kind !== SUN).length > FEW_LAMPS;
    if (CULLED) this.#reach.build(lights.list, this.#bounds, this.#own.gain.value);
    this.#defines = { CULLED, LIT: lights.list.length > 0, RECTS: this.#rects > 0, TY_SMOOTH_SHADOWS: true };
  }
}
