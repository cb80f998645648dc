"""Sparse grids for tracing: bricks of 8³ cells under as shallow a tree as keeps memory in step with their number.

A brick holds all 9³ values that interpolation inside it needs, as 16-bit steps between its least and greatest.
"""

import weakref
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.formats.grid import SparseGrid
from tyndall.jit import (
    Array,
    Quad,
    Record,
    Short,
    Vec,
    device,
    floor,
    from_bits,
    kernel,
    least,
    local,
    maximum,
    minimum,
    rows,
)
from tyndall.optics.elementary import INFINITY

EMPTY = -1
_NEIGHBOURS = np.indices((2, 2, 2)).reshape(3, 8).T
_SMALL_ROOT = 1 << 18
_STEPS = 65535.0
_built: "weakref.WeakKeyDictionary[SparseGrid, BuiltGrid]" = weakref.WeakKeyDictionary()


class Brick(Record):
    least: float
    excess: float
    """The greatest value, less the least."""


class Grid(Record):
    """Its coordinates are voxels, from zero to `extent`."""

    extent: Vec
    low: Vec
    high: Vec
    """With `low`, the box outside which it is empty."""
    root: Array[int]
    nodes: Array[int]
    """512 entries each. An entry is `EMPTY`, a node, or at the last level a brick."""
    bricks: Array[Brick]
    values: Array[Short]
    root_y: int
    root_z: int
    root_shift: int
    """A cell of the root is 2 to this power voxels wide."""


class BuiltGrid(NamedTuple):
    grid: Grid
    world_from_grid: NDArray[np.float64]


class Cell(NamedTuple):
    brick: int
    corner: Vec
    size: float


class _Samples(Record):
    values: Annotated[Array[float], 729]


def build_grid(source: SparseGrid) -> BuiltGrid:
    if source not in _built:
        _built[source] = _build(source)
    return _built[source]


def _build(source: SparseGrid) -> BuiltGrid:
    # Interpolation reaches one voxel back from a block, into the bricks before it.
    first = source.blocks.min(0).astype(np.int64) - 1 if len(source.blocks) else np.zeros(3, np.int64)
    blocks = source.blocks - first
    span = tuple(blocks.max(0, initial=0) + 2)
    keys = np.ravel_multi_index(tuple(blocks.T), span)
    order, steps = np.argsort(keys), np.ravel_multi_index(tuple(_NEIGHBOURS.T), span)
    places = np.unique(keys[:, None] - steps)
    wanted = places[:, None] + steps
    found = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
    sources = np.where(keys[found] == wanted, source.rows[found], EMPTY).astype(np.int32)
    # Bricks inside one constant tile are all alike, and are stored once.
    alike = np.where((sources == sources[:, :1]).all(1), -1 - sources[:, 0], np.arange(len(places)))
    _, distinct, copy_of = np.unique(alike, return_index=True, return_inverse=True)
    bricks, values = rows(Brick, len(distinct)), np.zeros(729 * len(distinct) + 8, np.uint16)
    numbers = np.zeros(len(distinct), np.int32)
    _fill(np.ascontiguousarray(source.values), sources[distinct], len(distinct), bricks, values, numbers)
    entries = numbers[copy_of]
    cells = np.stack(np.unravel_index(places[entries != EMPTY], span), 1)
    low, high = (8.0 * cells.min(0), 8.0 * cells.max(0) + 8) if len(cells) else (np.zeros(3), np.zeros(3))
    if source.clip is not None:
        low, high = np.maximum(low, source.clip[0] - 8 * first), np.minimum(high, source.clip[1] - 8 * first)
    root, nodes, levels = _index(cells, entries[entries != EMPTY], np.array(span))
    grid = Grid(
        extent=Vec.of(8.0 * np.array(span)),
        low=Vec.of(low),
        high=Vec.of(high),
        root=root,
        nodes=nodes,
        bricks=bricks,
        values=values,
        root_y=root.shape[1],
        root_z=root.shape[2],
        root_shift=3 + 3 * levels,
    )
    index_from_grid = np.eye(4)
    index_from_grid[:3, 3] = 8 * first
    return BuiltGrid(grid, source.world_from_index @ index_from_grid)


def _index(
    cells: NDArray[np.int64], entries: NDArray[np.int32], span: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.int32], int]:
    """Gather cells under nodes until a dense root is small. Returns the root, the nodes and their number of levels."""
    nodes, levels = np.zeros((0, 8, 8, 8), np.int32), 0
    while np.prod(span, dtype=float) > max(_SMALL_ROOT, 32 * len(cells)):
        parents, parent_of = np.unique(cells >> 3, axis=0, return_inverse=True)
        level = np.full((len(parents), 8, 8, 8), EMPTY, np.int32)
        level[(parent_of, *(cells & 7).T)] = entries
        cells, entries = parents, np.arange(len(nodes), len(nodes) + len(level), dtype=np.int32)
        nodes, span, levels = np.concatenate([nodes, level]), (span + 7) >> 3, levels + 1
    root = np.full(span, EMPTY, np.int32)
    root[tuple(cells.T)] = entries
    return root, nodes, levels


@kernel
def _fill(
    blocks: Array[float],
    sources: Array[int],
    count: int,
    bricks: Array[Brick],
    values: Array[Short],
    numbers: Array[int],
) -> None:
    """Make a brick from each eight blocks, unless it would be all zero."""
    samples, made = local(_Samples).values, 0
    for index in range(count):
        low, high = INFINITY, 0.0
        for voxel in range(729):
            x, y, z = voxel // 81, voxel // 9 % 9, voxel % 9
            row = sources[8 * index + 4 * (x >> 3) + 2 * (y >> 3) + (z >> 3)]
            samples[voxel] = 0.0 if row == EMPTY else blocks[512 * row + 64 * (x & 7) + 8 * (y & 7) + (z & 7)]
            low, high = min(low, samples[voxel]), max(high, samples[voxel])
        numbers[index] = made if high > 0.0 else EMPTY
        if high > 0.0:
            bricks[made].least, bricks[made].excess = low, high - low
            for voxel in range(729):
                values[729 * made + voxel] = int((samples[voxel] - low) / max(high - low, 1e-37) * _STEPS + 0.5)
            made += 1


@device
def cell_at(grid: Grid, position: Vec) -> Cell:
    """The brick that holds a place, or the largest empty cell that does."""
    voxel = minimum(maximum(position, 0.0), grid.extent - 1.0)
    x, y, z, shift = int(voxel.x), int(voxel.y), int(voxel.z), grid.root_shift
    entry = grid.root[((x >> shift) * grid.root_y + (y >> shift)) * grid.root_z + (z >> shift)]
    while shift > 3 and entry != EMPTY:
        shift -= 3
        entry = grid.nodes[512 * entry + 64 * (x >> shift & 7) + 8 * (y >> shift & 7) + (z >> shift & 7)]
    size = from_bits(127 + shift << 23)
    return Cell(entry, floor(voxel * from_bits(127 - shift << 23)) * size, size)


@device
def fullness(grid: Grid, cell: Cell, position: Vec) -> float:
    """How far the value at a place in a brick is from the brick's least to its greatest."""
    inside = minimum(maximum(position - cell.corner, 0.0), 7.99999)
    part = inside - floor(inside)
    at, values = 729 * cell.brick + 81 * int(inside.x) + 9 * int(inside.y) + int(inside.z), grid.values
    near = Quad(values[at], values[at + 1], values[at + 9], values[at + 10])
    far = Quad(values[at + 81], values[at + 82], values[at + 90], values[at + 91])
    face = near + (far - near) * part.x
    low, high = face.x + (face.y - face.x) * part.z, face.z + (face.w - face.z) * part.z
    return (low + (high - low) * part.y) * (1.0 / _STEPS)


@device
def value_at(grid: Grid, position: Vec) -> float:
    cell = cell_at(grid, position)
    if cell.brick == EMPTY or least(minimum(position - grid.low, grid.high - position)) < 0.0:
        return 0.0
    return grid.bricks[cell.brick].least + grid.bricks[cell.brick].excess * fullness(grid, cell, position)
