"""Gathering traced lattices into a level: one texture, as fine as asked."""

from dataclasses import dataclass

import numpy as np

from tyndall.bake.voxels.fields import Field, resampled
from tyndall.bake.voxels.lattices import Lattice
from tyndall.bake.voxels.layout import VoxelLattice, VoxelLevel
from tyndall.bake.voxels.medium import Medium
from tyndall.bake.voxels.packing import Atlas

_BRIGHTEST = 2e4
"""In the texture, whose half floats end at 65,504."""
_LOBE_STEPS = (64, 0, 20)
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
        return [self.direct, self.medium.glow, self.scattered]


def pack_level(traced: list[Traced], coarseness: float, name: str) -> tuple[VoxelLevel, bytes]:
    """With cells so many times as long as those that were traced."""
    width, height, _ = np.max([each.lattice.coarser(coarseness).shape for each in traced], 0).tolist()
    brightest = max((float(light.max()) for each in traced for light in each.lights if light is not None), default=0)
    light_unit = brightest / _BRIGHTEST or 1e-20
    atlas = Atlas(width, height, light_unit)
    lattices = [_pack_lattice(atlas, each, coarseness) for each in traced]
    file = atlas.file()
    level = VoxelLevel(
        file=name, bytes=len(file), size=atlas.size, light_unit=light_unit, blocks=atlas.blocks, lattices=lattices
    )
    return level, file


def _pack_lattice(atlas: Atlas, traced: Traced, coarseness: float) -> VoxelLattice:
    def shrunk(field: Field) -> Field:
        return resampled(field, tuple(max(round(count / coarseness), min(count, 2)) for count in field.shape[:3]))

    lattice, medium, density = traced.lattice, traced.medium, shrunk(traced.medium.density)
    first = atlas.add_density(density, [*map(shrunk, traced.columns)], float(medium.extinction.max()))
    direct, glow, scattered = (
        None if light is None else atlas.add_light(shrunk(light), density, steps)
        for light, steps in zip(traced.lights, _LOBE_STEPS, strict=True)
    )
    return VoxelLattice(
        unit_from_world=np.linalg.inv(lattice.world_from_unit).T.ravel().tolist(),
        extinction=medium.extinction.tolist(),
        albedo=medium.albedo.tolist(),
        anisotropy=medium.anisotropy,
        emission=medium.emission.tolist(),
        wind=np.mean([volume.wind for volume in lattice.volumes], 0).tolist(),
        is_grid=lattice.is_grid,
        reach=lattice.reach.tolist(),
        density=first,
        scattered=scattered,
        direct=direct,
        glow=glow,
    )
