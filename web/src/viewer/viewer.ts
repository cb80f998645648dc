import { type Scene, Vector3, WebGLRenderer } from "three";
import { Controls } from "./controls/controls";
import { Eye } from "./controls/eye";
import { Queue } from "./loading/queue";
import type { Manifest, Pose } from "./manifest";
import { Pacing } from "./pacing";
import { byId, element } from "./page/elements";
import { Panel } from "./page/panel";
import { Status } from "./page/status";
import { type Settings, USUAL_SETTINGS } from "./settings";
import { Headset } from "./vr";
import { World } from "./world/world";

const NO_WEBGL =
  "This is a still picture: to move through it takes WebGL2, which this browser lacks or has turned off.";
const NO_SHADER = "This device cannot compile one of the scene's shaders. Another technique may work.";
const CONTEXT_LOST = "The browser has taken the graphics card from this page. The scene returns when it is given back.";
/** A longer pause between two frames moves things no further. */
const LONGEST_STEP = 0.25;

/**
 * The page's picture, and all that steers it. It draws only when something has changed.
 *
 * Events: `manifest`, `settings`, `move` (the camera or the size has changed, before that frame), `frame` (drawn),
 * `failed` (`failure` says why) and `overloaded` (even the lowest quality is too slow).
 */
export class Viewer extends EventTarget {
  readonly stage = byId("stage");
  readonly canvas = element("canvas", {
    tabIndex: 0,
    ariaLabel: "The scene. Drag, or use the arrow keys, to look around.",
  });
  readonly eye = new Eye();
  readonly controls = new Controls(
    this.eye,
    this.canvas,
    () => this.moved(),
    () => this.emit("settings"),
  );
  readonly queue = new Queue(
    this.eye.position,
    () => this.refresh(),
    (error) => this.fail(error.message),
  );
  readonly status = new Status(() => this.retry());
  /** These are absent without WebGL2. */
  readonly renderer = createRenderer(this.canvas);
  readonly world = this.renderer && new World(this.renderer);
  readonly headset = this.renderer && new Headset(this, this.renderer);
  readonly panel: Panel;
  manifest?: Manifest;
  settings = USUAL_SETTINGS;
  failure: string | null = null;
  /** While set, frames are drawn only by those who call the renderer themselves. */
  held = false;
  private readonly pacing = new Pacing(
    () => this.plan(),
    () => this.emit("overloaded"),
  );
  private standing: Scene | null = null;
  private hasMoved = true;
  private stale = true;
  private request = 0;
  /** When the last frame began, if it was in motion. */
  private lastTime: number | null = null;

  constructor() {
    super();
    this.stage.prepend(this.canvas);
    this.panel = new Panel(this);
    if (this.world) this.world.fog.onChange = () => this.invalidate();
    else queueMicrotask(() => this.fail(NO_WEBGL));
    if (this.renderer) {
      this.renderer.debug.onShaderError = (gl, program, ...shaders) => {
        console.error(gl.getProgramInfoLog(program), ...shaders.map((shader) => gl.getShaderInfoLog(shader)));
        this.fail(NO_SHADER);
      };
    }
    new ResizeObserver(() => this.moved()).observe(this.stage);
    document.addEventListener("visibilitychange", () => {
      this.lastTime = null;
      this.invalidate();
    });
    this.canvas.addEventListener("webglcontextlost", () => this.fail(CONTEXT_LOST));
    this.canvas.addEventListener("webglcontextrestored", () => this.retry());
  }

  get drawable(): boolean {
    return !!this.world;
  }

  get camera() {
    return this.eye.camera;
  }

  get baked() {
    return this.world?.fog.baked;
  }

  get densityScale(): number {
    return this.settings.density;
  }

  get paused(): boolean {
    return this.queue.paused;
  }

  /** While paused, nothing is drawn or fetched, but the camera can still be moved. */
  set paused(paused: boolean) {
    this.queue.paused = paused;
    this.queue.advance();
    this.invalidate();
  }

  get standIn(): Scene | null {
    return this.standing;
  }

  /** A scene that is drawn in place of the world. */
  set standIn(scene: Scene | null) {
    this.standing = scene;
    this.invalidate();
  }

  /** In the scene's own coordinates. */
  pose(): Pose {
    return this.eye.pose;
  }

  setPose(pose: Partial<Pose>): void {
    this.eye.pose = pose;
    this.moved();
  }

  /** Back to the scene's own camera. An upright screen sees more than it, lest the picture be a slit. */
  home(): void {
    const { camera, size } = this.manifest!;
    const { clientWidth, clientHeight } = this.stage;
    const widening = Math.max(1, (Math.min(0.75, size[0] / size[1]) * clientHeight) / clientWidth || 1);
    const fov = (360 / Math.PI) * Math.atan(widening * Math.tan((camera.fov * Math.PI) / 360));
    this.setPose(widening > 1 ? { ...camera, fov, height: camera.height && camera.height * widening } : camera);
  }

  /** Shows a bundle, or an edit of the last, fetching only what differs. Resolves when nothing more will come. */
  show(manifest: Manifest): Promise<void> {
    const { eye } = this;
    const pose = this.manifest && eye.pose;
    this.manifest = manifest;
    eye.origin.set(...manifest.origin);
    eye.bounds.setFromArray(manifest.bounds?.flat() ?? []);
    if (pose) this.setPose(pose);
    else this.home();
    this.controls.pace = paceIn(manifest, eye);
    if (!pose || !manifest.techniques.includes(this.settings.technique)) {
      this.settings = { ...this.settings, technique: manifest.techniques[0] };
    }
    this.emit("manifest");
    this.plan();
    return this.queue.settled();
  }

  change(settings: Partial<Settings>): void {
    this.settings = { ...this.settings, ...settings };
    this.plan();
    this.emit("settings");
  }

  /** Asks for a frame. */
  invalidate(): void {
    this.stale = true;
    this.requestFrame();
  }

  /** Shows a notice, or takes it away. */
  say(text: string | null): void {
    this.status.say(text);
  }

  hidePoster(): void {
    this.status.poster = false;
  }

  /** Brings back the poster, and says why. */
  fail(reason: string): void {
    this.failure = reason;
    const mayGoOn = reason !== CONTEXT_LOST && !!this.world?.surfaces;
    this.status.fail(reason, this.drawable && reason !== CONTEXT_LOST, mayGoOn ? () => this.recover() : undefined);
    this.emit("failed");
  }

  /** Moves things on to a time in milliseconds, and draws. */
  frame(time: number): void {
    const interval = this.lastTime === null ? null : time - this.lastTime;
    const seconds = Math.min((interval ?? 16) / 1000, LONGEST_STEP);
    const steered = this.controls.step(seconds);
    const { world } = this;
    const drifting = this.settings.drift && !!world?.fog.grids.drifts && !this.standing && !this.paused;
    if (drifting) world.fog.grids.time += seconds;
    const moving = this.hasMoved || steered;
    const lively = moving || drifting || !!this.headset?.presenting;
    this.hasMoved = false;
    this.eye.aspect = this.stage.clientWidth / this.stage.clientHeight || 1;
    this.eye.update();
    if (moving && this.manifest) this.emit("move");
    const drawn = (lively || this.stale) && this.draw();
    // A frame is timed by when the next can begin, so one more is asked for, even if it will draw nothing.
    if (lively) this.requestFrame();
    this.lastTime = lively ? time : null;
    const fair = drawn && lively && interval !== null && this.queue.progress === 1;
    if (fair && this.settings.quality === "auto") this.pacing.record(interval, this.headset?.frameRate);
  }

  private requestFrame(): void {
    if (this.request || this.held || document.hidden || this.headset?.presenting) return;
    this.request = requestAnimationFrame((time) => {
      this.request = 0;
      if (!this.headset?.presenting) this.frame(time);
    });
  }

  private draw(): boolean {
    const { renderer, world, camera, stage } = this;
    if (!renderer || !world || this.paused) return false;
    // A headset shows no poster, and must never freeze.
    if (this.failure && !this.standing && !renderer.xr.isPresenting) return false;
    if (!this.standing && !world.surfaces) return false;
    if (!renderer.xr.isPresenting) {
      const ratio = this.pacing.pixelRatio(stage.clientWidth * stage.clientHeight, this.settings.quality);
      const [width, height] = [stage.clientWidth, stage.clientHeight].map((side) => Math.ceil(side * ratio) || 1);
      if (width !== this.canvas.width || height !== this.canvas.height) renderer.setSize(width, height, false);
    }
    this.stale = false;
    if (!this.standing && world.shading.beforeFrame(camera)) this.invalidate();
    renderer.render(this.standing ?? world.scene, camera);
    if (this.standing || (this.queue.hasFirstPicture && !this.failure)) this.hidePoster();
    this.emit("frame");
    return true;
  }

  private plan(): void {
    const { world, manifest, settings } = this;
    if (!world || !manifest) return;
    this.queue.want(
      world.plan(manifest, settings, settings.quality === "auto" ? this.pacing.quality : settings.quality),
    );
    this.refresh();
  }

  private refresh(): void {
    this.world?.refresh(this.settings, (downloads) => this.queue.has(downloads));
    this.status.progress = this.queue.progress;
    this.invalidate();
  }

  private moved(): void {
    this.hasMoved = true;
    this.invalidate();
  }

  retry(): void {
    if (!this.manifest) location.reload();
    this.recover();
    this.queue.retry();
  }

  recover(): void {
    this.failure = null;
    this.say(null);
    this.invalidate();
  }

  private emit(type: string): void {
    this.dispatchEvent(new Event(type));
  }
}

/** Metres each second: a walk, but quicker toward a far subject, and slower round a small one. */
function paceIn({ camera }: Manifest, { bounds }: Eye): number {
  const distance = new Vector3(...camera.position).distanceTo(new Vector3(...camera.look_at));
  return Math.max(distance / 6, Math.min(1.5, bounds.min.distanceTo(bounds.max) / 10));
}

function createRenderer(canvas: HTMLCanvasElement): WebGLRenderer | undefined {
  const context = canvas.getContext("webgl2", { antialias: true, alpha: false });
  return context ? new WebGLRenderer({ canvas, context, antialias: true }) : undefined;
}
