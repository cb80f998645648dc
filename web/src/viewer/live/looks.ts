/** Tells the server what the visitor is looking at, no more often than it has a use for. */

import type { Viewer } from "../viewer";
import type { Look, Welcome } from "./protocol";

/** Milliseconds without a move before the camera counts as resting. */
const REST = 250;
/** Milliseconds between looks while moving: for frames, and for choosing the nearest light. */
const FOR_FRAMES = 40;
const FOR_LIGHT = 1000;

export class Looks {
  /** Rises with each change to what a picture would have to show. */
  number = 0;
  /** Null while there is no server. */
  welcome: Welcome | null = null;
  mode: Look["mode"] = "hybrid";
  lightIsComing = true;
  private subject = "";
  private isStill = false;
  private last?: Look;
  private restTimer = 0;
  private sendTimer = 0;

  constructor(
    private readonly viewer: Viewer,
    private readonly send: (look: Look) => void,
    private readonly onChange: () => void,
  ) {}

  /** Whether the server's picture of this view should take the place of the device's. */
  get isResting(): boolean {
    if (this.mode === "cloud") return this.isStill && !document.hidden;
    const { settings, standIn, headset, world } = this.viewer;
    const isAltered = settings.technique !== "realtime" || settings.density !== 1 || settings.outlines;
    const isAnimated = headset?.presenting || (settings.drift && world?.fog.grids.drifts);
    return this.isStill && this.mode === "hybrid" && !(document.hidden || standIn || isAltered || isAnimated);
  }

  /** Call whenever anything may have changed. `anew` counts as a change in any case. */
  check(anew = false): void {
    const { viewer } = this;
    if (!viewer.manifest) return;
    const { clientWidth, clientHeight } = viewer.stage;
    const circumstances = [this.mode, viewer.settings, !viewer.standIn, viewer.headset?.presenting, document.hidden];
    const subject = JSON.stringify([viewer.pose(), clientWidth, clientHeight, circumstances], rounded);
    if (subject === this.subject && !anew) return;
    this.subject = subject;
    this.number++;
    this.isStill = false;
    this.onChange();
    clearTimeout(this.restTimer);
    this.restTimer = setTimeout(() => {
      this.isStill = true;
      this.tell();
    }, REST);
    const { last } = this;
    if (!last || last.resting || last.mode !== this.mode || !this.sendTimer) this.tell();
  }

  begin(welcome: Welcome): void {
    this.welcome = welcome;
    this.last = undefined;
    this.subject = "";
  }

  private tell(): void {
    const { viewer, welcome, last, mode, number } = this;
    clearTimeout(this.sendTimer);
    this.sendTimer = 0;
    if (!welcome) return;
    const { technique } = viewer.settings;
    const resting = this.isResting;
    const isSameWish = last && last.mode === mode && last.technique === technique && last.resting === resting;
    if (isSameWish && (last.number === number || !(resting || mode === "cloud" || this.lightIsComing))) return;
    this.last = { type: "look", number, mode, technique, eye: viewer.pose(), size: this.size(welcome), resting };
    this.send(this.last);
    if (!resting) this.sendTimer = setTimeout(() => this.tell(), mode === "cloud" ? FOR_FRAMES : FOR_LIGHT);
  }

  private size({ most_pixels, longest_side }: Welcome): [number, number] {
    const [width, height] = [this.viewer.stage.clientWidth || 1, this.viewer.stage.clientHeight || 1];
    const most = Math.min(Math.sqrt(most_pixels / (width * height)), longest_side / Math.max(width, height));
    const scale = Math.min(devicePixelRatio, 2, most);
    return [Math.floor(width * scale) || 1, Math.floor(height * scale) || 1];
  }
}

/** Setting a pose again, as each edit does, moves it by rounding errors. */
function rounded(_: string, value: unknown): unknown {
  return typeof value === "number" ? value.toFixed(7).replace(/^-(?=[0.]*$)/, "") : value;
}
