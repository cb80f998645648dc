/** A three.js app that takes a bake of voxels or cards. */

import { WebGLRenderer } from "three";
import type { TyndallFog } from "tyndall";
import type { CardLayout } from "../../src/fog/billboard/cards";
import type { VoxelLayout } from "../../src/fog/voxel/layout";
import { type Setting, Stage } from "../fog/stage";

export interface Bake {
  voxels?: VoxelLayout;
  cards?: CardLayout;
  files?: Record<string, number[]>;
  /** The levels to accept, in this order; by default all. */
  levels?: number[];
  time?: number;
  densityScale?: number;
}

const renderer = new WebGLRenderer();
/** It is kept until the next has been drawn, so that the programs that they share are compiled once. */
let previous: TyndallFog | undefined;

export async function linear(setting: Setting, bake: Bake = {}) {
  const { voxels, cards, files = {}, levels, time = 0, densityScale = 1 } = bake;
  const stage = new Stage({ fog: [], ...setting }, renderer);
  const fog = stage.fog as TyndallFog;
  try {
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
  } finally {
    previous?.dispose();
    previous = fog;
  }
}
