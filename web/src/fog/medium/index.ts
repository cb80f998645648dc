/** Analytic fog as a table that shaders read. */

import { Box3, Matrix3, Vector3 } from "three";
import { Rows } from "../rows";
import type { FogKeys, Vector } from "./keys";
import { FOG_TYPES, readVolume, type Volume } from "./volume";

export type { BakedLightKeys, FogKeys } from "./keys";
export type { Volume } from "./volume";

const MOST_VOLUMES = 512;
const TEXELS = 6;
/** So many volumes are plain uniforms, which are quicker than a texture and need no texture unit. */
const FEW = 3;
const SOFT = 64;

export class Medium {
  readonly uniforms = {
    tyVolumes: new Rows(TEXELS),
    tyDenseCount: { value: 0 },
    tyFewVolumes: { value: new Float32Array(4 * (TEXELS * FEW + 1)) },
  };
  /** Optional. They fit a shader to the present fog, so one that takes them is rebuilt when they change. */
  defines: Record<string, number> = { TY_FOG_KINDS: 0, TY_FEW_FOGS: 0 };
  /** Those with density, in the order of the table's rows, and then those with only light. */
  volumes: Volume[] = [];
  /** Around the solids that have density. */
  readonly bounds = new Box3();
  /** Whether some fog with density is uniform or height fog, and so goes on past `bounds`. */
  endless = false;
  /** Grows with every change. */
  version = 0;
  #scale = 1;

  /** Replaces the fog, moved so that `origin` comes to zero. Bad keys throw, and leave it as it was. */
  set(fogs: FogKeys | readonly FogKeys[], origin: Vector = [0, 0, 0]): void {
    const list = [fogs].flat();
    if (list.length > MOST_VOLUMES)
      throw new Error(`Tyndall: ${list.length} fogs are over the limit of ${MOST_VOLUMES}.`);
    const volumes = list.map((keys, index) => readVolume(keys, `fog.${index}`, new Vector3(...origin)));
    const dense = volumes.filter((volume) => Math.max(...volume.extinction) > 0);
    this.volumes = [...dense, ...volumes.filter((volume) => volume.light && !dense.includes(volume))];
    this.uniforms.tyDenseCount.value = dense.length;
    this.defines = { TY_FOG_KINDS: dense.reduce((kinds, volume) => kinds | kindOf(volume), 0) };
    if (dense.length <= FEW) this.defines.TY_FEW_FOGS = dense.length;
    if (dense.length === 1) this.defines.TY_ONE_FOG = 1;
    this.endless = dense.some((volume) => !volume.bounded);
    this.bounds.makeEmpty();
    for (const { bounded, worldFromLocal } of dense) {
      if (bounded)
        this.bounds.union(new Box3().expandByPoint(new Vector3()).expandByScalar(1).applyMatrix4(worldFromLocal));
    }
    this.#upload();
  }

  /** Multiplies every density, and the light that volumes carry. */
  get densityScale(): number {
    return this.#scale;
  }

  set densityScale(scale: number) {
    this.#scale = scale;
    this.#upload();
  }

  dispose(): void {
    this.uniforms.tyVolumes.value.dispose();
  }

  #upload(): void {
    const { tyVolumes, tyFewVolumes, tyDenseCount } = this.uniforms;
    const rows = this.volumes.slice(0, tyDenseCount.value).map((volume) => rowOf(volume, this.#scale));
    tyVolumes.write(rows);
    tyFewVolumes.value.set(rows.slice(0, FEW).flat());
    this.version++;
  }
}

/** Its bits among a span's `kinds`. */
export function kindOf(volume: Volume): number {
  return (1 << FOG_TYPES.indexOf(volume.type)) | (volume.softness && SOFT);
}

/** One texel a line, as `medium.glsl` names them. */
export function rowOf(volume: Volume, scale: number): number[] {
  const { worldFromLocal } = volume;
  const inverse = new Matrix3().setFromMatrix4(worldFromLocal).invert().transpose().elements;
  const times = (rgb = [1, 1, 1]) => volume.extinction.map((value, channel) => scale * value * (rgb[channel] ?? 0));
  return [
    ...[0, 1, 2].map((axis) => [...inverse.slice(3 * axis, 3 * axis + 3), worldFromLocal.elements[12 + axis] ?? 0]),
    [...times(), 2 * FOG_TYPES.indexOf(volume.type) + (volume.sunlit ? 1 : volume.softness)],
    [...times(volume.albedo), volume.anisotropy],
    [...times(volume.emission), 0],
  ].flat();
}
