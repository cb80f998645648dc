/** How much work a frame may take. */
export interface Quality {
  /** The side of a column in pixels, on a large screen. */
  readonly cell: number;
  /** The fewest columns that a small screen gets, if it has as many pixels. */
  readonly columns: number;
  /** Slices in a column when something must be fogged part of the way along it. */
  readonly slices: number;
  /** Samples along a whole column, for the sun or a grid; lamps share as many. */
  readonly steps: number;
}

export const QUALITIES = {
  lowest: { cell: 10, columns: 5_000, slices: 4, steps: 10 },
  low: { cell: 7, columns: 14_000, slices: 6, steps: 16 },
  medium: { cell: 5, columns: 37_000, slices: 8, steps: 32 },
  high: { cell: 3, columns: 80_000, slices: 12, steps: 48 },
  highest: { cell: 2, columns: 150_000, slices: 16, steps: 96 },
} as const satisfies Record<string, Quality>;

export type QualityName = keyof typeof QUALITIES;
