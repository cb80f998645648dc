/** Steps quality and resolution down or up to hold a frame rate. It is fed times and knows no renderer. */

import type { QualityName } from "../fog";

export interface Step {
  readonly quality: QualityName;
  /** The share of the screen's full width and height to draw at. */
  readonly resolution: number;
}

const STEPS: readonly Step[] = [
  { quality: "lowest", resolution: 0.5 },
  { quality: "lowest", resolution: 0.7 },
  { quality: "low", resolution: 0.85 },
  { quality: "low", resolution: 1 },
  { quality: "medium", resolution: 1 },
  { quality: "high", resolution: 1 },
];
const FIRST = 4;
/** In milliseconds: the frames that are judged together, and the first wait before a step up is tried. */
const WINDOW = 400;
const FIRST_WAIT = 2000;

/**
 * A display's refresh hides how much time is to spare, so a step up is a trial. Each trial that fails doubles the wait
 * for the next. Steps down that win nothing, as under a 30 Hz battery saver, are taken back.
 */
export class Governor {
  #index = FIRST;
  #times: number[] = [];
  #budget: number;
  #calm = 0;
  #wait = FIRST_WAIT;
  #onTrial = false;
  /** The step and the frame time before the present run of steps down. */
  #before?: [number, number];

  constructor(framesPerSecond = 60) {
    this.#budget = 1000 / framesPerSecond;
  }

  get step(): Step {
    return STEPS[this.#index];
  }

  /** Give it the milliseconds between two frames that were drawn back to back. Returns whether `step` has changed. */
  record(milliseconds: number): boolean {
    const times = this.#times;
    times.push(milliseconds);
    const elapsed = times.reduce((sum, time) => sum + time);
    if (elapsed < WINDOW || times.length < 3) return false;
    // The slowest frame is left out: it may have compiled a shader.
    const usual = (elapsed - Math.max(...times)) / (times.length - 1);
    const index = this.#index;
    this.#times = [];
    if (usual > 1.2 * this.#budget) this.#slow(usual);
    else this.#quick(elapsed);
    return index !== this.#index;
  }

  #slow(usual: number): void {
    if (this.#onTrial) this.#wait *= 2;
    this.#onTrial = false;
    this.#calm = 0;
    this.#before ??= [this.#index, usual];
    const [from, took] = this.#before;
    if (this.#index) {
      this.#index--;
    } else if (from && usual > 0.9 * took) {
      [this.#index, this.#budget, this.#before] = [from, usual, undefined];
    }
  }

  #quick(elapsed: number): void {
    this.#before = undefined;
    this.#calm += elapsed;
    if (this.#calm < this.#wait) return;
    this.#calm = 0;
    this.#onTrial = this.#index < STEPS.length - 1;
    if (this.#onTrial) this.#index++;
  }
}
