import type { QualityName } from "../fog";
import { Governor } from "./governor";
import type { Settings } from "./settings";

/** For each quality: the most device pixels for a CSS pixel, and the most in all. */
const SHARPNESS: Record<QualityName, [number, number]> = {
  lowest: [1, 1e6],
  low: [1.5, 1.5e6],
  medium: [2, 2.2e6],
  high: [2, 4e6],
  highest: [3, 9e6],
};
/** Milliseconds after the last movement, when one frame is drawn at the full resolution. */
const REST = 300;
/** Frames that take longer than this, in milliseconds and on the last step, are too slow to use. */
const UNUSABLE = 125;
const PATIENCE = 3000;

/** Holds the frame rate while the picture moves. */
export class Pacing {
  private governor = new Governor();
  private rate?: number;
  private resting = true;
  private timer = 0;
  private suffered = 0;

  constructor(
    private readonly onStep: () => void,
    private readonly onOverload: () => void,
  ) {}

  get quality(): QualityName {
    return this.governor.step.quality;
  }

  pixelRatio(cssPixels: number, quality: Settings["quality"]): number {
    const [ratio, pixels] = SHARPNESS[quality === "auto" ? "medium" : quality];
    const share = quality === "auto" && !this.resting ? this.governor.step.resolution : 1;
    return share * Math.min(devicePixelRatio, ratio, Math.sqrt(pixels / cssPixels));
  }

  /** Takes the milliseconds between two frames in a row. A headset has a `rate` of its own. */
  record(interval: number, rate?: number): void {
    if (rate !== this.rate) [this.governor, this.rate] = [new Governor(rate), rate];
    this.resting = false;
    if (this.governor.record(interval)) this.onStep();
    this.suffered = interval > UNUSABLE ? this.suffered + Math.min(interval, PATIENCE / 6) : 0;
    if (this.suffered > PATIENCE && this.quality === "lowest") {
      this.suffered = 0;
      this.onOverload();
    }
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.rest(), REST + interval);
  }

  private rest(): void {
    this.resting = true;
    if (this.governor.step.resolution < 1) this.onStep();
  }
}
