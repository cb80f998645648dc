import type { IUniform, Material, Object3D, WebGLRenderer } from "three";
import type { Eye } from "./frame/eye";
import type { Quality } from "./quality";

export const TECHNIQUES = ["realtime", "analytic", "froxel", "voxel", "shafts", "billboard"] as const;
export type TechniqueName = (typeof TECHNIQUES)[number];

export type Uniforms = Record<string, IUniform>;

/** Whatever supplies GLSL functions with their data. Uniform objects keep their identity; defines may change. */
export interface Provider {
  readonly uniforms: Uniforms;
  readonly defines?: Record<string, string | number | boolean>;
}

/** One technique's turn at one eye's frustum. Its froxels start out zero. */
export interface Turn {
  readonly renderer: WebGLRenderer;
  readonly eye: Eye;
  readonly quality: Quality;
  /** Run a material made by `passMaterial` once for every froxel. */
  fill(material: Material): void;
  /** Rasterise meshes from the eye's camera, once for each slice. They bring their own blending. */
  rasterise(meshes: Object3D): void;
}

/**
 * A way to draw fog. The frustum is cut into columns, one ray each, that end at the nearest opaque surface, and each
 * column into slices. A technique gives every froxel the light that leaves it toward the eye and its optical depth,
 * both of the technique's own fog alone: see `tyRay` and `tyWrite` in frame/froxel.glsl. The frame then mixes the
 * techniques within each froxel and sums the slices front to back.
 */
export interface Technique {
  /** True if the light is already as the eye sees it, so that no fog should dim it further. */
  readonly seen?: boolean;
  /** True if the light is sampled with `tyJitter` and written by `tyWriteNoisy`, to be evened out among columns. */
  readonly noisy?: boolean;
  draw(turn: Turn): void;
  dispose(): void;
}
