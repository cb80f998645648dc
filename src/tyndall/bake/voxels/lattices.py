"""Choosing the boxes of cells that a scene's fog is baked into."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tyndall.contents.extent import fog_outline, shape_outlines
from tyndall.contents.parts import Contents, Volume
from tyndall.contents.placing import transformed
from tyndall.formats.grid import BLOCK, SparseGrid
from tyndall.scene import HeightFog, PointLight, SpotLight

Floats = NDArray[np.float64]

MOST_LATTICES = 4
LONGEST_SIDE = 512
_GRID_CELLS = 2_000_000
_ANALYTIC_CELLS = 500_000
_MOST_CELLS = 16_000_000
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

    def coarser(self, factor: float) -> "Lattice":
        """The same box, in cells so many times as long."""
        x, y, z = (max(round(count / factor), min(count, 2)) for count in self.shape)
        return replace(self, shape=(x, y, z), samples=min(int(np.ceil(self.samples * factor - 1e-6)), 4))

    def within(self, cells: float) -> "Lattice":
        return self.coarser(max(np.cbrt(np.prod(self.shape, dtype=float) / cells), max(self.shape) / LONGEST_SIDE, 1))


def plan_lattices(contents: Contents, origin: Floats, resolution: int | None, whole: bool) -> list[Lattice]:
    """Each grid keeps its own voxels where they fit. The nearest share a lattice when there are too many."""
    volumes = [volume for volume in contents.volumes if max(volume.density) > 0]
    groups = [[volume] for volume in volumes if volume.grid is not None and volume.grid.values.any()]
    analytic = analytic_lattice(contents, origin, resolution) if whole else None
    while len(groups) + bool(analytic) > MOST_LATTICES:
        first, second = min(itertools.combinations(groups, 2), key=lambda pair: _extent(pair[0] + pair[1]))
        groups = [*(group for group in groups if group is not first and group is not second), first + second]
    lattices = [_own_lattice(group[0]) if len(group) == 1 else _shared_lattice(group) for group in groups]
    if resolution is None:
        lattices = [lattice.within(_GRID_CELLS / len(lattices)) for lattice in lattices]
    else:
        lattices = [lattice.coarser(max(max(lattice.shape) / resolution, 1)) for lattice in lattices]
    lattices = [_tidied(lattice, origin) for lattice in lattices] + ([analytic] if analytic else [])
    return [lattice.within(_MOST_CELLS / len(lattices)) for lattice in lattices]


def analytic_lattice(contents: Contents, origin: Floats, resolution: int | None = None) -> Lattice | None:
    """One for all the fog that is no grid, if there is any."""
    volumes = [volume for volume in contents.volumes if max(volume.density) > 0 and volume.grid is None]
    if not volumes:
        return None
    low, high = _analytic_box(volumes, contents)
    cell = np.cbrt(np.prod(high - low) / _ANALYTIC_CELLS) if resolution is None else (high - low).max() / resolution
    return _tidied(_upright(volumes, low, high, max(cell, (high - low).max() / LONGEST_SIDE)), origin)


def _tidied(lattice: Lattice, origin: Floats) -> Lattice:
    """Moved, and with its longest side first, so that lattices stack in a texture with little waste."""
    x, y, z = order = np.argsort(np.negative(lattice.shape), kind="stable").tolist()
    matrix = lattice.world_from_unit[:, [*order, 3]]
    matrix[:3, 3] -= origin
    return replace(lattice, world_from_unit=matrix, shape=(lattice.shape[x], lattice.shape[y], lattice.shape[z]))


def _box_matrix(low: Floats, high: Floats) -> Floats:
    return np.r_[np.c_[np.diag(high - low), low], [[0, 0, 0, 1]]]


def _occupied(grid: SparseGrid) -> tuple[Floats, Floats]:
    """In index space, the outer faces of the voxels that interpolation needs: all that hold fog, and one more."""
    filled = grid.values > 0
    spans = np.stack([filled.any(axis=others) for others in ((2, 3), (1, 3), (1, 2))], axis=1)[grid.rows]
    used = spans[:, 0].any(axis=1)
    low = (grid.blocks[used] * BLOCK + spans[used].argmax(axis=2)).min(0) - 1.5
    high = ((grid.blocks[used] + 1) * BLOCK - spans[used, :, ::-1].argmax(axis=2)).max(0) + 0.5
    return (low, high) if grid.clip is None else (np.maximum(low, grid.clip[0]), np.minimum(high, grid.clip[1]))


def _own_lattice(volume: Volume) -> Lattice:
    assert volume.grid is not None
    low, high = _occupied(volume.grid)
    x, y, z = (max(round(side), 1) for side in high - low)
    return Lattice(
        (volume,), volume.world_from_local @ volume.grid.world_from_index @ _box_matrix(low, high), (x, y, z)
    )


def _extent(volumes: list[Volume]) -> float:
    return float(np.ptp(np.concatenate([_own_lattice(volume).corners for volume in volumes]), axis=0).sum())


def _shared_lattice(volumes: list[Volume]) -> Lattice:
    own = [_own_lattice(volume) for volume in volumes]
    corners = np.concatenate([lattice.corners for lattice in own])
    return _upright(volumes, corners.min(0), corners.max(0), min(np.cbrt(lattice.cell_volume) for lattice in own))


def _upright(volumes: list[Volume], low: Floats, high: Floats, cell: float) -> Lattice:
    x, y, z = (max(round(side / cell), 2) for side in high - low)
    return Lattice(tuple(volumes), _box_matrix(low, high), (x, y, z), 2)


def _analytic_box(volumes: list[Volume], contents: Contents) -> tuple[Floats, Floats]:
    """Around the fog. Endless fog is baked around the rest of the scene, and as far up as it matters."""
    points = np.concatenate([fog_outline(volume) for volume in volumes])
    endless = [volume for volume in volumes if volume.fog.type in ("uniform", "height")]
    if not endless:
        return points.min(0), points.max(0)
    lamps = [[light.position] for light in contents.lights if isinstance(light, PointLight | SpotLight)]
    points = np.concatenate([*map(fog_outline, contents.volumes), *shape_outlines(contents.shapes), *lamps])
    points = points if len(points) else np.zeros((1, 3))
    free_path = 1 / max(max(volume.density) for volume in endless)
    margin = max(0.15 * np.ptp(points, axis=0).max(), min(0.5 * free_path, 10))
    low, high = points.min(0) - margin, points.max(0) + margin
    for volume in endless:
        if isinstance(fog := volume.fog, HeightFog) and fog.falloff > 0:
            low[1] = min(low[1], fog.base_height)
            high[1] = max(
                high[1], fog.base_height + np.log(max(300 * max(volume.density) / fog.falloff, 3)) / fog.falloff
            )
    return low, high
