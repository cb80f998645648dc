/** A three.js app that takes a bake of voxels or cards. */

import type { TyndallFog } from "tyndall";
import type { CardLayout } from "../../src/fog/billboard/cards";
import type { VoxelLayout } from "../../src/fog/voxel/layout";
import { type Setting, staged } from "../fog/stage";

export interface Bake {
  voxels?: VoxelLayout;
  cards?: CardLayout;
  files?: Record<string, number[]>;
  /** The levels to accept, in this order; by default all. */
  levels?: number[];
  time?: number;
  densityScale?: number;
}

export function linear(setting: Setting, { voxels, cards, files = {}, levels, time = 0, densityScale = 1 }: Bake = {}) {
  return staged({ fog: [], ...setting }, async (stage) => {
    const fog = stage.fog as TyndallFog;
    if (cards) await fog.cards.load(cards, new Uint8Array(files[cards.file]));
    if (voxels) {
      fog.grids.setLayout(voxels);
      for (const level of levels ?? voxels.levels.keys()) {
        await fog.grids.accept(level, new Uint8Array(files[voxels.levels[level].file]));
      }
    }
    fog.grids.time = time;
    fog.densityScale = densityScale;
    return stage.linear();
  });
}
