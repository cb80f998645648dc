/** A voxel bake's description, which `bake/voxels/layout.py` documents. */

type Numbers = readonly number[];

export interface VoxelBlock {
  kind: "density" | "color" | "lobe";
  corner: Numbers;
  size: Numbers;
  planes: readonly { scale: number; rate: number }[];
}

export interface VoxelLattice {
  unit_from_world: Numbers;
  reach: readonly Numbers[];
  fog: readonly Numbers[];
  fields: readonly Numbers[];
}

export interface VoxelLevel {
  file: string;
  bytes: number;
  unzipped_bytes: number;
  size: Numbers;
  light_unit: number;
  blocks: readonly VoxelBlock[];
  lattices: readonly VoxelLattice[];
}

export interface VoxelLight {
  place: Numbers;
  aim: Numbers;
  color: Numbers;
}

export interface VoxelLayout {
  format?: number;
  grids: number;
  whole: boolean;
  glows: boolean;
  drifts: boolean;
  brightest: number;
  bounds: readonly Numbers[];
  thin: boolean;
  keys: readonly VoxelLight[];
  held: readonly VoxelLight[];
  levels: readonly VoxelLevel[];
}
