"""A box of cells that fog is baked into."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tyndall.contents.parts import Volume
from tyndall.contents.placing import transformed
from tyndall.scene import HeightFog

Floats = NDArray[np.float64]

LONGEST_SIDE = 512
_FAR = 1000.0
_UNIT_CORNERS = np.array(list(itertools.product((0.0, 1.0), repeat=3)))


@dataclass(frozen=True, eq=False)
class Lattice:
    """A box of cells, with values at their centres, and the fogs that it stands for."""

    volumes: tuple[Volume, ...]
    world_from_unit: Floats
    """Places the cube from 0 to 1, relative to the world's origin."""
    shape: tuple[int, int, int]
    samples: int = 1
    """Along each side of a cell, to average what is finer."""

    @property
    def is_grid(self) -> bool:
        return self.volumes[0].grid is not None

    @property
    def sides(self) -> Floats:
        """In metres."""
        return np.asarray(np.linalg.norm(self.world_from_unit[:3, :3], axis=0))

    @property
    def corners(self) -> Floats:
        return transformed(_UNIT_CORNERS, self.world_from_unit)

    @property
    def cell_volume(self) -> float:
        return float(abs(np.linalg.det(self.world_from_unit)) / np.prod(self.shape))

    @property
    def reach(self) -> Floats:
        """The fog's low and high corners in the cube's space, which for endless fog lie far outside it."""
        fogs = [volume.fog for volume in self.volumes if volume.fog.type in ("uniform", "height")]
        corners = np.repeat([[-_FAR], [_FAR]] if fogs else [[0.0], [1.0]], 3, 1)
        if all(isinstance(fog, HeightFog) and fog.falloff > 0 for fog in fogs):
            corners[1, self.world_from_unit[1, :3].argmax()] = 1
        return corners

    @property
    def bounds(self) -> Floats:
        """Points around all of `reach`, in the world."""
        low, high = self.reach
        return transformed(low + _UNIT_CORNERS * (high - low), self.world_from_unit)

    @property
    def wind(self) -> Floats:
        return np.asarray(np.mean([volume.wind for volume in self.volumes], 0))

    def coarser(self, factor: float) -> "Lattice":
        """The same box, in cells so many times as long."""
        x, y, z = (max(round(count / factor), min(count, 2)) for count in self.shape)
        return replace(self, shape=(x, y, z), samples=min(int(np.ceil(self.samples * factor - 1e-6)), 4))

    def within(self, cells: float) -> "Lattice":
        return self.coarser(max(np.cbrt(np.prod(self.shape, dtype=float) / cells), max(self.shape) / LONGEST_SIDE, 1))
