import type { QualityName } from "../fog";
import type { Manifest } from "./manifest";

export type Technique = Manifest["techniques"][number];

/** What the panel sets. */
export interface Settings {
  readonly technique: Technique;
  /** `auto` steps down and up to hold the frame rate. */
  readonly quality: QualityName | "auto";
  /** Multiplies the density of all fog. */
  readonly density: number;
  readonly outlines: boolean;
  /** Whether fog moves with its wind. */
  readonly drift: boolean;
}

export const MOST_DENSITY = 4;

export const USUAL_SETTINGS: Settings = {
  technique: "realtime",
  quality: "auto",
  density: 1,
  outlines: false,
  drift: false,
};
