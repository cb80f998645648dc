/** Baked fog as one 3D texture and the uniforms that place it. */

import { Box3, Matrix3, Matrix4, Vector2, Vector3 } from "three";
import source from "./grids.glsl";
import type { VoxelLattice, VoxelLayout, VoxelLevel } from "./layout";
import shadowSource from "./shadow.glsl";
import { gunzip, lengthOf, unpack, volumeTexture } from "./unpack";

export type { VoxelLayout } from "./layout";
export const gridsGlsl: string = source;
export const gridShadowGlsl: string = shadowSource;

const MOST_LATTICES = 4;
/** The share of a lattice's longest side that fog drifts before it starts again. */
const DRIFT = 0.25;
const BRIGHTEST_TEXEL = 2e4;
const NONE = [0, 0, 0];

export class Grids {
  readonly uniforms = {
    tyVoxels: { value: volumeTexture(new Uint16Array(4), [1, 1, 1]) },
    tyUnitFromWorld: { value: new Float32Array(16 * MOST_LATTICES) },
    tyLattices: { value: new Float32Array(24 * MOST_LATTICES) },
    tyLatticeReach: { value: new Float32Array(6 * MOST_LATTICES) },
    tyGridFields: { value: new Float32Array(27 * MOST_LATTICES) },
    tyKeyLights: { value: new Float32Array(8) },
    tyGridState: { value: new Vector2() },
  };
  /** With no grid, the GLSL compiles to nothing. */
  readonly defines: Record<string, number | boolean> = {};
  /** Around the fog that is shown. */
  readonly bounds = new Box3();
  /** Of the level that is shown. */
  layout?: VoxelLayout;
  /** Grows with every change. */
  version = 0;
  /** Called when a level has arrived or gone. */
  onChange?: () => void;
  private level?: VoxelLevel;
  private awaited?: VoxelLayout;
  private scale = 1;

  /** The number of lattices that are shown. */
  get count(): number {
    return this.level?.lattices.length ?? 0;
  }

  /** Whether they hold the analytic fog too. */
  get whole(): boolean {
    return this.layout?.whole ?? false;
  }

  /** Whether any has a wind. */
  get drifts(): boolean {
    return this.level?.lattices.some(({ wind }) => wind.some(Boolean)) ?? false;
  }

  /** The greatest baked light, in lux or nits. */
  get brightest(): number {
    const { lattices = [], light_unit = 0 } = this.level ?? {};
    return Math.max(BRIGHTEST_TEXEL * light_unit, ...lattices.flatMap((lattice) => lattice.emission));
  }

  /** The seconds for which the wind has blown. */
  get time(): number {
    return this.uniforms.tyGridState.value.x;
  }

  set time(seconds: number) {
    this.uniforms.tyGridState.value.x = seconds;
    this.version++;
  }

  get densityScale(): number {
    return this.scale;
  }

  set densityScale(scale: number) {
    this.scale = scale;
    this.place();
  }

  /** Announces a bake. What is shown stays until one of its levels is accepted. */
  setLayout(layout: VoxelLayout): void {
    if ((layout.format ?? 1) !== 1) throw new Error(`Tyndall: voxel format ${layout.format} is not known.`);
    this.awaited = layout;
  }

  /** Shows a level from its file, unless a finer one or a newer bake has come first. */
  async accept(index: number, file: BlobPart): Promise<void> {
    const layout = this.awaited;
    const level = layout?.levels[index];
    if (!level) throw new Error(`Tyndall: the voxel bake has no level ${index}.`);
    const bytes = await gunzip(file, level.file, lengthOf(level));
    if (layout !== this.awaited || layout.levels.indexOf(this.level as VoxelLevel) > index) return;
    this.show(unpack(level, bytes), layout, level);
  }

  clear(): void {
    this.awaited = undefined;
    this.show(volumeTexture(new Uint16Array(4), [1, 1, 1]));
  }

  dispose(): void {
    this.awaited = undefined;
    this.uniforms.tyVoxels.value.dispose();
  }

  private show(texture: ReturnType<typeof unpack>, layout?: VoxelLayout, level?: VoxelLevel): void {
    this.uniforms.tyVoxels.value.dispose();
    this.uniforms.tyVoxels.value = texture;
    this.layout = layout;
    this.level = level;
    this.place();
    this.onChange?.();
  }

  private place(): void {
    const { uniforms, level } = this;
    const { lattices = [], blocks = [], light_unit = 0 } = level ?? {};
    const pack = (rows: (lattice: VoxelLattice) => readonly (readonly number[])[]) => lattices.flatMap(rows).flat();
    this.defines.TY_GRIDS = lattices.filter((lattice) => lattice.is_grid).length || false;
    this.defines.TY_GLOW = lattices.some((lattice) => lattice.glow !== null);
    this.defines.TY_DRIFT = this.drifts;
    this.bounds.makeEmpty();
    for (const { reach, unit_from_world } of lattices) {
      const box = new Box3().setFromArray(reach.flat());
      this.bounds.union(box.applyMatrix4(new Matrix4().fromArray(unit_from_world).invert()));
    }
    uniforms.tyGridState.value.y = light_unit;
    uniforms.tyKeyLights.value.fill(0).set(this.layout?.keys.flatMap((key) => key.place) ?? []);
    uniforms.tyUnitFromWorld.value.set(pack((lattice) => [lattice.unit_from_world]));
    uniforms.tyLatticeReach.value.set(pack((lattice) => lattice.reach));
    uniforms.tyLattices.value.set(
      pack((lattice) => [
        [...lattice.extinction.map((value) => value * this.scale), 0],
        [...lattice.albedo, lattice.anisotropy],
        [...lattice.emission, 0],
        driftOf(lattice),
        [...blocks[lattice.density].corner, 0],
        [...blocks[lattice.density].size, 0],
      ]),
    );
    uniforms.tyGridFields.value.set(
      pack(({ scattered, direct, glow }) =>
        [scattered, direct, glow].flatMap((at) =>
          at === null ? [NONE, NONE, NONE] : [blocks[at].size, blocks[at].corner, blocks[at + 1]?.corner ?? NONE],
        ),
      ),
    );
    this.version++;
  }
}

/** How far the wind carries fog in one cycle, in the lattice's own space, and the cycles in a second. */
function driftOf({ wind, unit_from_world }: VoxelLattice): number[] {
  const linear = new Matrix3().setFromMatrix4(new Matrix4().fromArray(unit_from_world));
  const pace = new Vector3().fromArray(wind).applyMatrix3(linear);
  const rate = pace.length() / DRIFT;
  return [...pace.setLength(DRIFT), rate];
}
