// Written by `python -m tyndall.server`. Edit the Python models instead.

/** A viewer's camera, in the scene's coordinates. */
export type Eye = {
  type: "perspective" | "orthographic";
  position: [number, number, number];
  look_at: [number, number, number];
  up: [number, number, number];
  fov: number;
  height: number | null;
  shift: [number, number];
};

export type KeepAlive = {
  type: "alive";
};

/** Comes before an edition's light. */
export type LayoutNews = {
  type: "layout";
  edition: number;
  layout: LightDescription | null;
};

export type LightChunk = {
  file: string;
  level: number;
  centre: [number, number, number];
  radius: number;
};

export type LightDescription = {
  corner: [number, number, number];
  side: number;
  slots: number;
  chunks: LightChunk[];
};

/** The payload is chunks of baked light, end to end. */
export type LightNews = {
  type: "light";
  edition: number;
  sizes: number[];
  progress: number;
};

/** What a viewer is looking at, and what it wants from the server. Each replaces the last. */
export type Look = {
  type: "look";
  number: number;
  mode: "hybrid" | "cloud" | "device";
  technique: "realtime" | "analytic" | "froxel" | "voxel" | "shafts" | "billboard";
  eye: Eye;
  size: [number, number];
  resting: boolean;
};

/** The payload is a JPEG. */
export type PictureNews = {
  type: "picture";
  edition: number;
  look: number;
  samples: number;
  final: boolean;
};

/** Why the newest edit is not shown, or None once that is mended. */
export type ProblemNews = {
  type: "problem";
  text: string | null;
};

/** The viewer has dealt with one more of the server's messages. */
export type Read = {
  type: "read";
};

/** Puts every slider back. */
export type Reset = {
  type: "reset";
};

/** A new edition, or more of the same one's bundle. The payload is the manifest, gzipped, which is all that the device needs to change the direct light. */
export type SceneNews = {
  type: "scene";
  edition: number;
  sliders: Slider[];
};

/** Moves one of the sliders that the server offered. A viewer can change nothing else. */
export type Slide = {
  type: "slide";
  slider: string;
  value: number;
};

export type Slider = {
  id: string;
  group: string;
  label: string;
  low: number;
  high: number;
  logarithmic: boolean;
  value: number;
};

/** The first message. */
export type Welcome = {
  type: "welcome";
  mode: "hybrid" | "cloud" | "device";
  may_edit: boolean;
  most_pixels: number;
  longest_side: number;
};

export type ToViewer = Welcome | SceneNews | LayoutNews | LightNews | PictureNews | ProblemNews | KeepAlive;

export type ToServer = Look | Slide | Reset | Read;
