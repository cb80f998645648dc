"""Choosing the lattices for a scene's fog."""

import itertools
from dataclasses import replace

import numpy as np

from tyndall.bake.voxels.lattices import LONGEST_SIDE, Floats, Lattice
from tyndall.contents.extent import fog_outline, shape_outlines
from tyndall.contents.parts import Contents, Volume
from tyndall.formats.grid import BLOCK, SparseGrid
from tyndall.scene import HeightFog, PointLight, SpotLight

MOST_LATTICES = 4
_GRID_CELLS = 2_000_000
_ANALYTIC_CELLS = 500_000
_MOST_CELLS = 16_000_000
_NARROWEST_GAP = 16
"""In blocks."""
_SMALL_FIRE = 150_000


def plan_lattices(contents: Contents, origin: Floats, resolution: int | None, whole: bool) -> list[Lattice]:
    """Grids first. Each keeps its own voxels where they fit, and the nearest share a lattice if there are too many."""
    volumes = [volume for volume in contents.volumes if max(volume.density) > 0]
    groups = [[volume] for volume in volumes if volume.grid is not None and volume.grid.values.any()]
    analytic = [volume for volume in volumes if whole and volume.grid is None]
    room = MOST_LATTICES - bool(analytic)
    while len(groups) < room and len(parted := _with_one_parted(groups)) > len(groups):
        groups = parted
    while len(groups) > room:
        first, second = min(itertools.combinations(groups, 2), key=lambda pair: _extent(pair[0] + pair[1]))
        groups = [*(group for group in groups if group is not first and group is not second), first + second]
    lattices = [_own_lattice(group[0]) if len(group) == 1 else _shared_lattice(group) for group in groups]
    if resolution is None:
        lattices = [lattice.within(_GRID_CELLS / len(lattices)) for lattice in lattices]
    else:
        lattices = [lattice.coarser(max(max(lattice.shape) / resolution, 1)) for lattice in lattices]
    clusters = _clusters(analytic, MOST_LATTICES - len(lattices)) if analytic else []
    lattices += [_analytic_lattice(each, contents, resolution, _ANALYTIC_CELLS / len(clusters)) for each in clusters]
    return [_tidied(lattice.within(_MOST_CELLS / len(lattices)), origin) for lattice in lattices]


def analytic_lattice(contents: Contents, origin: Floats) -> Lattice | None:
    """One for all the fog that is no grid, if there is any."""
    volumes = [volume for volume in contents.volumes if max(volume.density) > 0 and volume.grid is None]
    return _tidied(_analytic_lattice(volumes, contents, None, _ANALYTIC_CELLS), origin) if volumes else None


def _analytic_lattice(volumes: list[Volume], contents: Contents, resolution: int | None, cells: float) -> Lattice:
    low, high = _analytic_box(volumes, contents)
    cell = np.cbrt(np.prod(high - low) / cells) if resolution is None else (high - low).max() / resolution
    return _upright(volumes, low, high, max(cell, (high - low).max() / LONGEST_SIDE))


def _clusters(volumes: list[Volume], most: int) -> list[list[Volume]]:
    """Analytic fogs, parted where a gap takes up much of their length."""
    outlines = [fog_outline(volume) for volume in volumes]
    if min(most, len(volumes)) < 2 or not all(map(len, outlines)):
        return [volumes]
    lows, highs = np.array([(points.min(0), points.max(0)) for points in outlines]).swapaxes(0, 1)
    order = lows.argsort(0)
    gaps = np.sort(lows, 0)[1:] - np.maximum.accumulate(np.take_along_axis(highs, order, 0))[:-1]
    if gaps.max() < (highs.max(0) - lows.min(0)).max() / 3:
        return [volumes]
    last, axis = np.unravel_index(gaps.argmax(), gaps.shape)
    ordered = [volumes[index] for index in order[:, axis]]
    before = _clusters(ordered[: last + 1], most - 1)
    return before + _clusters(ordered[last + 1 :], most - len(before))


def _tidied(lattice: Lattice, origin: Floats) -> Lattice:
    """Moved, and with its longest side first, so that lattices stack in a texture with little waste."""
    x, y, z = order = np.argsort(np.negative(lattice.shape), kind="stable").tolist()
    matrix = lattice.world_from_unit[:, [*order, 3]]
    matrix[:3, 3] -= origin
    return replace(lattice, world_from_unit=matrix, shape=(lattice.shape[x], lattice.shape[y], lattice.shape[z]))


def _box_matrix(low: Floats, high: Floats) -> Floats:
    return np.vstack([np.c_[np.diag(high - low), low], [0, 0, 0, 1]])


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
    # A fire's light grows steeply with its heat, so interpolating it between large voxels would be too bright.
    fineness = 2 if volume.glow is not None and np.prod(high - low) < _SMALL_FIRE else 1
    x, y, z = (max(round(side), 1) * fineness for side in high - low)
    return Lattice(
        (volume,), volume.world_from_local @ volume.grid.world_from_index @ _box_matrix(low, high), (x, y, z)
    )


def _with_one_parted(groups: list[list[Volume]]) -> list[list[Volume]]:
    """Cut a sparse grid in two where a gap takes up most of its length, which would otherwise cost it detail."""
    for index, (volume,) in enumerate(groups):
        assert volume.grid is not None
        grid = volume.grid
        used = grid.values.max(axis=(1, 2, 3))[grid.rows] > 0
        for places in grid.blocks.T:
            layers = np.unique(places[used])
            gaps = np.diff(layers)
            if gaps.max(initial=0) > max(np.ptp(layers) / 3, _NARROWEST_GAP):
                before = places <= layers[gaps.argmax()]
                parts = (replace(grid, blocks=grid.blocks[own], rows=grid.rows[own]) for own in (before, ~before))
                return [*groups[:index], *groups[index + 1 :], *([replace(volume, grid=part)] for part in parts)]
    return groups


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
