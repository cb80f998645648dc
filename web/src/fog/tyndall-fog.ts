import type { Camera, Scene, WebGLRenderer } from "three";
import { BakedLight } from "./baked";
import { Cards } from "./billboard/cards";
import { Frame } from "./frame/frame";
import { listen, type Visit } from "./frame/hooks";
import { Lights, SUN } from "./lights/lights";
import { loadSite } from "./load";
import { type FogKeys, Medium } from "./medium";
import type { Vector } from "./medium/keys";
import { Mix } from "./mix";
import { QUALITIES, type Quality, type QualityName } from "./quality";
import { TECHNIQUES, type TechniqueName } from "./technique";
import { Grids } from "./voxel/grids";

export interface TyndallOptions {
  /** `"realtime"` by default: the best mix for the fog. */
  technique?: TechniqueName;
  /** `"medium"` by default. */
  quality?: QualityName | Quality;
  /** Whether fog dims three.js's lights on their way to a surface, as it does by default. */
  dimLights?: boolean;
}

/** The brightest source in the scene is stored as this, which leaves half floats room above and below. */
const STORED_PEAK = 64;
/** Stands in for the density of a volume that has only light. */
const USUAL_DENSITY = 0.02;

/** Volumetric fog in a three.js scene. It is drawn whenever the renderer draws that scene, until it is disposed of. */
export class TyndallFog {
  /** All the analytic fog, and the scene's lights as the fog sees them. */
  readonly medium = new Medium();
  readonly lights = new Lights();
  /** These take the parts of a bake. */
  readonly baked = new BakedLight();
  readonly grids = new Grids();
  readonly cards = new Cards();
  /** Called when the picture is out of date, for apps that draw on demand. */
  onChange?: () => void;
  dimLights: boolean;
  #technique: TechniqueName = "realtime";
  #quality: QualityName | Quality = "medium";
  #loads = 0;
  readonly #renderer: WebGLRenderer;
  readonly #scene: Scene;
  readonly #frame: Frame;
  readonly #mix: Mix;
  readonly #stopListening: () => void;
  readonly #changed = () => this.onChange?.();
  /** Frees what the next frame can make again. With the context lost, that makes three.js forget the dead objects. */
  readonly #release = () => {
    for (const part of [this.#frame, this.#mix, this.medium, this.lights]) part.dispose();
  };

  /** `fogs` has the keys of a scene file's `[[fog]]` table, or is a list of such. */
  constructor(
    renderer: WebGLRenderer,
    scene: Scene,
    fogs: FogKeys | readonly FogKeys[] = {},
    options: TyndallOptions = {},
  ) {
    checkRenderer(renderer);
    if (!scene?.isScene) throw new Error("Tyndall: the second argument must be a Scene.");
    this.#renderer = renderer;
    this.#scene = scene;
    this.#frame = new Frame(renderer, scene);
    this.#mix = new Mix({ ...this, view: this.#frame.view });
    const { technique = this.technique, quality = this.quality, dimLights = true, ...unknown } = options;
    for (const key in unknown) checkName("an option", key, ["technique", "quality", "dimLights"]);
    this.technique = technique;
    this.quality = quality;
    this.dimLights = dimLights;
    this.setVolumes(fogs);
    this.baked.onChange = this.grids.onChange = this.cards.onChange = this.#changed;
    renderer.domElement.addEventListener("webglcontextlost", this.#release);
    renderer.domElement.addEventListener("webglcontextrestored", this.#changed);
    this.#stopListening = listen(renderer, { scene, begin: (camera) => this.#begin(camera) });
  }

  get technique(): TechniqueName {
    return this.#technique;
  }

  set technique(name: TechniqueName) {
    checkName("technique", name, TECHNIQUES);
    this.#technique = name;
    this.#changed();
  }

  get quality(): QualityName | Quality {
    return this.#quality;
  }

  set quality(quality: QualityName | Quality) {
    const custom = Object.keys(QUALITIES.medium).every((key) => (quality as never)?.[key] >= 1);
    if (!custom) checkName("quality", quality, Object.keys(QUALITIES));
    this.#quality = quality;
    this.#changed();
  }

  /** Multiplies the density of all the fog. */
  get densityScale(): number {
    return this.medium.densityScale;
  }

  set densityScale(scale: number) {
    if (!(Number.isFinite(scale) && scale >= 0))
      throw new Error(`Tyndall: densityScale must be 0 or more, not ${scale}.`);
    for (const fog of [this.medium, this.#mix.fitted, this.#mix.plain, this.grids]) fog.densityScale = scale;
    this.#changed();
  }

  /** Replaces the fog, a loaded site's too; its bounced light stays. Bad keys throw, and leave all as it was. */
  set(fogs: FogKeys | readonly FogKeys[]): void {
    this.setVolumes(fogs);
    this.#loads++;
    this.grids.clear();
    this.cards.clear();
  }

  /** Replaces the analytic fog alone, moved so that `origin` comes to zero. */
  setVolumes(fogs: FogKeys | readonly FogKeys[], origin?: Vector): void {
    this.medium.set(fogs, origin);
    this.#mix.set([fogs].flat(), origin);
    this.#changed();
  }

  /** Replaces the fog by that of a site which `tyndall export` wrote, with its baked light. Parts show as they come. */
  load(site: string | URL): Promise<void> {
    const turn = ++this.#loads;
    return loadSite(this, site, () => turn === this.#loads);
  }

  /** Frees all that the fog holds on the GPU, and leaves the renderer and the materials as they were. */
  dispose(): void {
    this.#loads++;
    this.#stopListening();
    this.#renderer.domElement.removeEventListener("webglcontextrestored", this.#changed);
    this.#renderer.domElement.removeEventListener("webglcontextlost", this.#release);
    this.#release();
    for (const part of [this.baked, this.grids, this.cards]) part.dispose();
    this.#changed();
  }

  #begin(camera: Camera): Visit | undefined {
    const { medium, lights, grids, cards, baked } = this;
    // An override draws normals, depth or the like, which fog would spoil.
    if (this.#scene.overrideMaterial) return;
    // A mirror's render within the main one must not move the shadows under it.
    if (!this.#frame.busy) {
      lights.baked = baked.loaded;
      lights.update(this.#renderer, this.#scene, camera);
    }
    const techniques = this.#mix.choose(this.technique);
    if (!techniques.length) return;
    this.#frame.view.lightScale.value = STORED_PEAK / (this.#brightest() || 1);
    const bounds = medium.bounds.clone().union(grids.bounds).union(cards.bounds);
    const endless = medium.endless || medium.volumes.some((volume) => !volume.bounded);
    // Slices are spread through the fog that reaches furthest.
    const widest = medium.volumes.filter(({ bounded }) => bounded !== endless);
    const densities = widest.map(({ extinction }) => Math.max(...extinction) * this.densityScale || USUAL_DENSITY);
    for (const { light, worldFromLocal } of medium.volumes) {
      if (light) bounds.union(bounds.clone().setFromArray([-1, -1, -1, 1, 1, 1]).applyMatrix4(worldFromLocal));
    }
    return this.#frame.begin(camera, {
      techniques,
      quality: typeof this.quality === "string" ? QUALITIES[this.quality] : this.quality,
      extent: { bounds, endless, freePath: grids.count && !endless ? Infinity : 1 / Math.min(...densities) },
      evenlyLit: lights.list.every((lamp) => lamp.kind === SUN),
      lighting: {
        uniforms: { ...medium.uniforms, ...grids.uniforms, ...baked.uniforms },
        defines: {
          TY_BAKED: baked.loaded,
          ...(this.dimLights && { TY_DIMMING: 1, ...medium.defines, ...grids.defines }),
        },
      },
    });
  }

  /** In nits, lux or candela: only its order of magnitude matters. */
  #brightest(): number {
    const { lights, medium, baked, grids } = this;
    return Math.max(
      ...lights.list.flatMap((lamp) => [...lamp.color]),
      ...lights.uniforms.tyAmbientLight.value.elements,
      ...medium.volumes.flatMap(({ emission, light }) =>
        [emission, light?.ambient ?? [], light?.directed ?? []].flat(),
      ),
      256 * baked.uniforms.tyBakedScale.value.x,
      grids.brightest,
    );
  }
}

function checkRenderer(renderer: WebGLRenderer): void {
  if (!(renderer as { isWebGLRenderer?: boolean })?.isWebGLRenderer) {
    throw new Error("Tyndall: the first argument must be a WebGLRenderer. WebGPURenderer is not supported.");
  }
  const { extensions } = renderer;
  const floats = extensions.has("EXT_color_buffer_float") || extensions.has("EXT_color_buffer_half_float");
  if (!floats && !renderer.getContext().isContextLost())
    throw new Error("Tyndall: this device cannot draw to half floats.");
}

function checkName(what: string, name: unknown, known: readonly string[]): void {
  if (!known.includes(name as string))
    throw new Error(`Tyndall: ${what} must be one of ${known.join(", ")}, not ${JSON.stringify(name)}.`);
}
