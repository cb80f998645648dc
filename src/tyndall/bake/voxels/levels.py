"""Gathering traced lattices into a level: one texture, as fine as asked."""

from dataclasses import dataclass

import numpy as np

from tyndall.bake.voxels.fields import Field, resampled
from tyndall.bake.voxels.lattices import Lattice
from tyndall.bake.voxels.layout import Cells, VoxelLattice, VoxelLevel
from tyndall.bake.voxels.medium import Medium
from tyndall.bake.voxels.packing import Atlas

_BRIGHTEST = 2e4
"""In the texture, whose half floats end at 65,504."""
_DRIFT = 0.25
"""The share of its box that fog drifts across before it starts again."""
_LOBE_STEPS = (20, 64, 0)
"""For each of `Traced.lights`. Direct light has a narrow peak, so its direction matters more."""


@dataclass(frozen=True, eq=False)
class Traced:
    """A lattice with its fields, each of which may have its own number of cells."""

    lattice: Lattice
    medium: Medium
    columns: list[Field]
    direct: Field | None
    scattered: Field | None

    @property
    def lights(self) -> list[Field | None]:
        return [self.scattered, self.direct, self.medium.glow]

    @property
    def brightest(self) -> float:
        return max(float(light.max()) for light in [*self.lights, self.medium.emission] if light is not None)


def pack_level(traced: list[Traced], coarseness: float, name: str) -> tuple[VoxelLevel, bytes]:
    """With cells so many times as long as those that were traced."""
    width, height, _ = np.max([each.lattice.coarser(coarseness).shape for each in traced], 0).tolist()
    light_unit = max(each.brightest for each in traced) / _BRIGHTEST or 1e-20
    atlas = Atlas(width, height, light_unit)
    lattices = [_pack_lattice(atlas, each, coarseness) for each in traced]
    file = atlas.file()
    level = VoxelLevel(
        file=name,
        bytes=len(file),
        unzipped_bytes=atlas.length,
        size=atlas.size,
        light_unit=light_unit,
        blocks=atlas.blocks,
        lattices=lattices,
    )
    return level, file


def _pack_lattice(atlas: Atlas, traced: Traced, coarseness: float) -> VoxelLattice:
    def shrunk(field: Field) -> Field:
        return resampled(field, tuple(max(round(count / coarseness), min(count, 2)) for count in field.shape[:3]))

    lattice, medium, density = traced.lattice, traced.medium, shrunk(traced.medium.density)
    block = atlas.add_density(density, [*map(shrunk, traced.columns)], float(medium.extinction.max()))
    fields: list[Cells] = []
    for light, steps in zip(traced.lights, _LOBE_STEPS, strict=True):
        own = [] if light is None else atlas.add_light(shrunk(light), density, steps)
        fields += [own[0].size, own[0].corner, own[-1].corner] if own else [(0, 0, 0)] * 3
    unit_from_world = np.linalg.inv(lattice.world_from_unit)
    pace = unit_from_world[:3, :3] @ lattice.wind
    cycles = np.linalg.norm(pace) / _DRIFT
    rows = [medium.extinction, medium.albedo, medium.emission, pace / (cycles or 1), block.corner, block.size]
    return VoxelLattice(
        unit_from_world=unit_from_world.T.ravel().tolist(),
        reach=lattice.reach.tolist(),
        fog=np.c_[rows, [0, medium.anisotropy, 0, cycles, 0, 0]].tolist(),
        fields=fields,
    )
