/** Takes in the bounced light as the server refines it. */

import type { Viewer } from "../viewer";
import type { LayoutNews, LightNews } from "./protocol";

/** Milliseconds between the frames that show new light, at the least. */
const INTERVAL = 150;

export class StreamedLight {
  /** How far the newest light has converged and arrived. */
  progress = 0;
  private readonly announce?: () => void;
  private isUnseen = false;
  private isPausing = false;

  constructor(
    private readonly viewer: Viewer,
    private readonly isCovered: () => boolean,
  ) {
    if (!viewer.baked) return;
    this.announce = viewer.baked.onChange;
    viewer.baked.onChange = () => {
      this.isUnseen = true;
      void this.reveal();
    };
  }

  begin({ layout }: LayoutNews): void {
    this.progress = 0;
    if (layout) this.viewer.baked?.setLayout(layout);
    else this.viewer.baked?.clear();
  }

  async accept({ sizes, progress }: LightNews, payload: Uint8Array<ArrayBuffer>): Promise<void> {
    let end = 0;
    const chunks = sizes.map((size) => {
      end += size;
      return payload.subarray(end - size, end);
    });
    await Promise.all(chunks.map((chunk) => this.viewer.baked?.accept(chunk)));
    this.progress = progress;
  }

  /** A frame for each chunk would leave a slow device no time to take in the next, so it draws a third of the time. */
  async reveal(): Promise<void> {
    if (this.isPausing) return;
    this.isPausing = true;
    while (this.isUnseen && !this.isCovered()) {
      const start = performance.now();
      this.isUnseen = false;
      this.viewer.world?.shading.changed();
      this.announce?.();
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
      const pause = Math.min(Math.max(2 * (performance.now() - start), INTERVAL), 5000);
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
    this.isPausing = false;
  }
}
