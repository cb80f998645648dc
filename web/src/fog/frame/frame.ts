/**
 * Draws the fog within the app's own render, at its first draw call. By then three.js has posed the eyes, culled the
 * scene and updated the shadow maps, so nothing is a frame late and none of the app's hooks runs twice.
 */

import {
  type ArrayCamera,
  type Camera,
  type Material,
  NoToneMapping,
  type PerspectiveCamera,
  type Scene,
  UnsignedByteType,
  Vector4,
  type WebGLRenderer,
  type WebGLRenderList,
  type WebGLRenderTarget,
} from "three";
import type { Quality } from "../quality";
import type { Provider, Technique } from "../technique";
import { Backdrop } from "./backdrop";
import { DepthPass, hides } from "./depth";
import { type Extent, Eye, EyeUniforms } from "./eye";
import type { Draw, Visit } from "./hooks";
import { Layers } from "./layers";
import { drawFogged, expectHeader, type Graft, isBackground, takesFog } from "./materials";

/** What to draw in one render. */
export interface Plan {
  readonly techniques: Technique[];
  readonly quality: Quality;
  readonly extent: Extent;
  /** False if there are lamps, whose glow does not carry on along a ray as daylight does. */
  readonly evenlyLit: boolean;
  /** What lit.glsl needs. */
  readonly lighting: Provider;
}

/** An eye that has sat out this many renders is freed; sooner in a crowd, such as resizing leaves behind. */
const PATIENCE = 16;
const CROWD = 6;
let frames = 0;

export class Frame {
  readonly view = new EyeUniforms();
  readonly #id = frames++;
  readonly #depth = new DepthPass();
  readonly #layers = new Layers(this.view);
  readonly #backdrop = new Backdrop();
  readonly #output = { tyViewport: { value: new Vector4() }, tyOutput: { value: new Vector4() } };
  /** By their place among the renders in progress and their size, so that mirrors and split screens keep their own. */
  readonly #eyes = new Map<string, Eye>();
  readonly #fogged = new Set<Material>();
  #nesting = 0;
  /** Renders left for which columns stay sliced, though nothing see-through is in view. */
  #sliced = 0;
  /** Materials keep the code for slices once they have needed it, so that it is compiled only once. */
  #everSliced = false;

  readonly #renderer: WebGLRenderer;
  readonly #scene: Scene;

  constructor(renderer: WebGLRenderer, scene: Scene) {
    this.#renderer = renderer;
    this.#scene = scene;
  }

  /** Whether a render of the scene is in progress. */
  get busy(): boolean {
    return this.#nesting > 0;
  }

  begin(camera: Camera, plan: Plan): Visit {
    const { lighting } = plan;
    const graft = { header: "", uniforms: { ...this.view.uniforms, ...this.#output, ...lighting.uniforms } };
    const cameras = (camera as ArrayCamera).cameras ?? [camera];
    const leave = this.#backdrop.join(this.#renderer, this.#scene);
    const nesting = this.#nesting++;
    let eyes: Eye[] | undefined;
    const visit: Visit = {
      draw: (plain, ...call) => {
        const [seer, , , , object] = call;
        const draw: Draw = (...call) => this.#drawObject(graft, plain, call);
        const list = visit.list as WebGLRenderList;
        if (!eyes) {
          const slices = this.#slicesFor(list, plan);
          const defines = Object.entries<unknown>({
            TY_FRAME: this.#id,
            TY_SLICED: this.#everSliced,
            ...lighting.defines,
          });
          graft.header = defines.map(([name, value]) => (value === false ? "" : `#define ${name} ${value}\n`)).join("");
          eyes = this.#drawEyes(cameras, nesting, slices, list, plan, draw);
          object.modelViewMatrix.multiplyMatrices(seer.matrixWorldInverse, object.matrixWorld);
        }
        const eye = eyes[Math.max(0, cameras.indexOf(seer as PerspectiveCamera))];
        // A sky that the app draws itself covers the backdrop.
        if (object === this.#backdrop.mesh && list.opaque.some(({ material }) => material.userData.sky)) return;
        this.view.show(eye);
        this.#describeOutput(seer, plan);
        draw(...call);
      },
      end: () => {
        this.#nesting--;
        leave?.();
        for (const [key, eye] of this.#eyes) {
          if (nesting || eye.idle++ < (this.#eyes.size > CROWD ? CROWD : PATIENCE)) continue;
          eye.dispose();
          this.#eyes.delete(key);
        }
      },
    };
    return visit;
  }

  dispose(): void {
    // Disposing of a material frees its programs, and three.js builds it a plain one when it is next drawn.
    for (const material of this.#fogged) material.dispose();
    for (const held of [this.#depth, this.#layers, this.#backdrop, ...this.#eyes.values()]) held.dispose();
    this.#eyes.clear();
  }

  #drawEyes(cameras: Camera[], nesting: number, slices: number, list: WebGLRenderList, plan: Plan, draw: Draw): Eye[] {
    const renderer = this.#renderer;
    const scene = this.#scene;
    const target = renderer.getRenderTarget();
    const viewport = renderer.getCurrentViewport(new Vector4());
    const { xr, info, autoClear } = renderer;
    const place = [renderer.getActiveCubeFace(), renderer.getActiveMipmapLevel()];
    const flags = [xr.enabled, info.autoReset, autoClear];
    xr.enabled = info.autoReset = renderer.autoClear = false;
    try {
      return cameras.map((camera, index) => {
        const size = camera.viewport ?? viewport;
        const key = [nesting, index, size.width, size.height].join();
        const eye = this.#eyes.get(key) ?? new Eye();
        this.#eyes.set(key, eye);
        eye.idle = 0;
        eye.resize(size, plan.quality, slices, renderer.capabilities.maxTextureSize);
        reverseIfNeeded(renderer, camera);
        eye.follow(camera, renderer);
        eye.span(plan.extent);
        eye.startAtNearPlane(nesting > 0 || !!camera.userData.mirror);
        this.view.show(eye);
        // A target that claims to be WebXR's gets the screen's tone mapping and colour space, and so its programs.
        Object.assign(eye.depth, { isXRRenderTarget: isShown(target) });
        eye.depth.texture.colorSpace = target ? target.texture.colorSpace : renderer.outputColorSpace;
        this.#depth.draw(renderer, scene, camera, eye, list.opaque, draw);
        this.#layers.draw(renderer, eye, plan.quality, plan.techniques);
        return eye;
      });
    } finally {
      [xr.enabled, info.autoReset, renderer.autoClear] = flags;
      renderer.setRenderTarget(target, ...place);
      renderer.state.viewport(viewport);
      // A tiled GPU may forget a headset's cleared depth while other targets are drawn.
      if (target && isShown(target) && autoClear) {
        renderer.state.buffers.depth.setMask(true);
        renderer.clearDepth();
      }
    }
  }

  /** A column needs slices only if something stands part of the way along it, or techniques must be interleaved. */
  #slicesFor({ opaque, transparent, transmissive }: WebGLRenderList, { techniques, quality }: Plan): number {
    const ghosts = opaque.some((item) => !hides(item) && takesFog(item.material) && !isBackground(item.material));
    const mixed = techniques.filter((technique) => !technique.seen).length > 1;
    this.#sliced = mixed || ghosts || transparent.length || transmissive.length ? 100 : this.#sliced - 1;
    this.#everSliced ||= this.#sliced > 0;
    return this.#sliced > 0 ? quality.slices : 1;
  }

  #describeOutput(camera: Camera, { evenlyLit }: Plan): void {
    const renderer = this.#renderer;
    const { tyViewport, tyOutput } = this.#output;
    if (camera.viewport) tyViewport.value.copy(camera.viewport);
    else renderer.getCurrentViewport(tyViewport.value);
    const { 10: scale, 14: offset } = camera.projectionMatrix.elements;
    const [stretch, shift] = camera.reversedDepth ? [1, 0] : [2, -1];
    const target = renderer.getRenderTarget();
    const bytes = isShown(target) && (!target || target.texture.type === UnsignedByteType);
    tyOutput.value.set(-stretch / scale, (offset - shift) / scale, bytes ? 0.98 / 255 : 0, evenlyLit ? 1 : 0.2);
  }

  #drawObject(graft: Graft, plain: Draw, call: Parameters<Draw>): void {
    const renderer = this.#renderer;
    const material = call[3];
    if (!takesFog(material)) {
      expectHeader(material);
      plain(...call);
      return;
    }
    if (!this.#fogged.has(material)) {
      this.#fogged.add(material);
      material.addEventListener("dispose", this.#forget);
    }
    const toneMapping = isShown(renderer.getRenderTarget()) ? renderer.toneMapping : NoToneMapping;
    drawFogged(renderer, material, graft, toneMapping, () => plain(...call));
  }

  readonly #forget = ({ target }: { target: Material }) => {
    this.#fogged.delete(target);
    target.removeEventListener("dispose", this.#forget);
  };
}

/** Whether a target is the screen or a headset, for which materials tone-map their colours. */
function isShown(target: WebGLRenderTarget | null): boolean {
  return !target || !!(target as { isXRRenderTarget?: boolean }).isXRRenderTarget;
}

/** three.js reverses a camera's projection only on first drawing with it, which is too late for its eye. */
function reverseIfNeeded(renderer: WebGLRenderer, camera: Camera): void {
  if (camera.reversedDepth !== false || !renderer.state.buffers.depth.getReversed()) return;
  Object.assign(camera as PerspectiveCamera, { _reversedDepth: true }).updateProjectionMatrix();
}
