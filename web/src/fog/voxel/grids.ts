/** Baked fog as one 3D texture and the uniforms that place it. */

import { Box3 } from "three";
import type { VoxelLattice, VoxelLayout, VoxelLevel } from "./layout";
import { gunzip, unpack, volumeTexture } from "./unpack";

export type { VoxelLayout } from "./layout";

export class Grids {
  /** The seconds for which the wind has blown. */
  time = 0;
  densityScale = 1;
  /** Of the level that is shown. */
  layout?: VoxelLayout;
  /** The number of lattices that are shown. */
  count = 0;
  /** Whether they hold the analytic fog too. */
  whole?: boolean;
  /** Whether any has a wind. */
  drifts?: boolean;
  /** The greatest baked light, in lux or nits. */
  brightest = 0;
  /** Called when a level has arrived or gone. */
  onChange?: () => void;
  readonly bounds = new Box3();
  /** With no grid, the GLSL compiles to nothing. */
  defines: Record<string, number | boolean> = {};
  readonly uniforms;
  #level?: VoxelLevel;
  #awaited?: VoxelLayout;

  constructor() {
    const grids = this;
    this.uniforms = {
      tyVoxels: { value: volumeTexture() },
      tyUnitFromWorld: { value: new Float32Array(64) },
      tyLatticeReach: { value: new Float32Array(24) },
      tyLattices: { value: new Float32Array(96) },
      tyGridFields: { value: new Float32Array(108) },
      tyKeyLights: { value: new Float32Array(8) },
      tyGridState: {
        get value() {
          return [grids.time, grids.#level?.light_unit ?? 0, grids.densityScale];
        },
      },
    };
  }

  /** Announces a bake. What is shown stays until one of its levels is accepted. */
  setLayout(layout: VoxelLayout): void {
    this.#awaited = layout;
  }

  /** Shows a level from its file, unless a finer one or a newer bake has come first. */
  async accept(index: number, file: BlobPart): Promise<void> {
    const layout = this.#awaited as VoxelLayout;
    const level = layout.levels[index];
    const bytes = await gunzip(file, level.file, level.unzipped_bytes);
    if (layout !== this.#awaited || layout.levels.indexOf(this.#level as VoxelLevel) > index) return;
    this.#show(unpack(level, bytes), layout, level);
  }

  clear(): void {
    this.#awaited = undefined;
    if (this.layout) this.#show(volumeTexture());
  }

  dispose(): void {
    this.#awaited = undefined;
    this.uniforms.tyVoxels.value.dispose();
  }

  #show(texture: ReturnType<typeof unpack>, layout?: VoxelLayout, level?: VoxelLevel): void {
    const { uniforms } = this;
    const { grids, whole, glows = false, drifts = false, brightest = 0, bounds = [], keys = [] } = layout ?? {};
    const lattices = level?.lattices ?? [];
    const rows = (key: keyof VoxelLattice) => lattices.map((lattice) => lattice[key]).flat(2) as number[];
    uniforms.tyVoxels.value.dispose();
    uniforms.tyVoxels.value = texture;
    uniforms.tyUnitFromWorld.value.set(rows("unit_from_world"));
    uniforms.tyLatticeReach.value.set(rows("reach"));
    uniforms.tyLattices.value.set(rows("fog"));
    uniforms.tyGridFields.value.set(rows("fields"));
    uniforms.tyKeyLights.value.fill(0).set(keys.flatMap((key) => key.place));
    this.defines = { TY_GRIDS: grids || false, TY_GLOW: glows, TY_DRIFT: drifts };
    this.bounds.setFromArray(bounds.flat());
    this.#level = level;
    Object.assign(this, { layout, count: lattices.length, whole, drifts, brightest });
    this.onChange?.();
  }
}
