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
  extinction: Numbers;
  albedo: Numbers;
  anisotropy: number;
  emission: Numbers;
  wind: Numbers;
  is_grid: boolean;
  reach: readonly Numbers[];
  density: number;
  scattered: number | null;
  direct: number | null;
  glow: number | null;
}

export interface VoxelLevel {
  file: string;
  bytes: number;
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
  whole: boolean;
  thin: boolean;
  keys: readonly VoxelLight[];
  held: readonly VoxelLight[];
  levels: readonly VoxelLevel[];
}
