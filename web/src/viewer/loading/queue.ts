import type { Box3, Vector3 } from "three";
import { fetchFile } from "./fetching";

const AT_ONCE = 4;

/** Nothing of a rank is fetched until all of the ranks before it has come. */
export const Rank = { first: 0, coarse: 1, finer: 2 } as const;

/** One file that the picture wants. */
export interface Download {
  readonly file: string;
  readonly size: number;
  readonly rank: number;
  /** Where it matters. Within a rank, the nearest comes first. */
  readonly place?: Box3;
  accept(content: Uint8Array<ArrayBuffer>): unknown;
}

/** Fetches what is wanted, in order. A download is known by its object, and is accepted once. */
export class Queue {
  paused = false;
  private wanted: readonly Download[] = [];
  private readonly running = new Set<Download>();
  private readonly done = new WeakSet<Download>();
  private failed = new WeakSet<Download>();
  private waiting: (() => void)[] = [];

  constructor(
    private readonly eye: Vector3,
    private readonly onProgress: () => void,
    private readonly onFailure: (error: Error) => void,
  ) {}

  /** Takes the place of all that was wanted before. */
  want(downloads: readonly Download[]): void {
    this.wanted = downloads;
    this.advance();
  }

  retry(): void {
    this.failed = new WeakSet();
    this.advance();
  }

  has(downloads: readonly Download[]): boolean {
    return downloads.every((download) => this.done.has(download));
  }

  get hasFirstPicture(): boolean {
    return this.has(this.wanted.filter(({ rank }) => rank === Rank.first));
  }

  get files(): string[] {
    return this.wanted.map(({ file }) => file);
  }

  /** The share of the wanted bytes that are here. */
  get progress(): number {
    const bytes = (downloads: readonly Download[]) => downloads.reduce((sum, { size }) => sum + size, 1);
    return bytes(this.wanted.filter((download) => this.done.has(download))) / bytes(this.wanted);
  }

  /** Resolves once nothing more will come. */
  settled(): Promise<void> {
    return new Promise((resolve) => {
      this.waiting.push(resolve);
      this.advance();
    });
  }

  advance(): void {
    const distance = ({ place }: Download) => place?.distanceToPoint(this.eye) ?? 0;
    // Only a first picture cannot do without one of its files.
    const missing = this.wanted.filter(
      (one) => !this.done.has(one) && (one.rank === Rank.first || !this.failed.has(one)),
    );
    const rank = Math.min(...missing.map((one) => one.rank));
    const next = missing
      .filter((one) => one.rank === rank && !(this.paused || this.running.has(one) || this.failed.has(one)))
      .sort((a, b) => distance(a) - distance(b));
    for (const download of next.slice(0, AT_ONCE - this.running.size)) void this.run(download);
    if (this.running.size === 0) for (const resolve of this.waiting.splice(0)) resolve();
  }

  private async run(download: Download): Promise<void> {
    this.running.add(download);
    try {
      const content = await fetchFile(download.file, download.size);
      if (this.wanted.includes(download)) {
        await accept(download, content);
        this.done.add(download);
        this.onProgress();
      }
    } catch (error) {
      if (this.wanted.includes(download)) {
        this.failed.add(download);
        this.onFailure(error as Error);
      }
    }
    this.running.delete(download);
    this.advance();
  }
}

async function accept(download: Download, content: Uint8Array<ArrayBuffer>): Promise<void> {
  try {
    await download.accept(content);
  } catch (cause) {
    throw new Error(`${download.file} could not be read: ${(cause as Error).message}`, { cause });
  }
}
