"""Turn a tree into a sparse grid of densities."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tyndall.formats import limits
from tyndall.formats.arrays import Array
from tyndall.formats.dense import UNUSABLE_VOXELS, zero_unusable
from tyndall.formats.grid import BLOCK, SparseGrid
from tyndall.formats.vdb.tree import LEAF_VOXELS, Tree
from tyndall.formats.vdb.values import bits

_LEAVES_AT_ONCE = 4096
Density = Callable[[NDArray[np.float32], Array], NDArray[np.float32]]
"""From values, and whether each is active, to densities."""


def sparse_grid(tree: Tree, world_from_index: Array, level_set: bool, ignored: list[str]) -> SparseGrid:
    """The active values of `tree`, or the inside of its level set. The tree's leaves are overwritten."""
    voxel = abs(np.linalg.det(world_from_index)) ** (1 / 3)
    density: Density = partial(_inside, voxel) if level_set else partial(_active, ignored)
    if not level_set and tree.background.any():
        ignored.append(f"A grid's background value, {tree.background[0]:g}, is not used: inactive voxels are empty.")
    leaf_places = _keep_leaves(tree, density)
    tile_places, tile_values, tile_sizes = _tile_blocks(tree, density, len(leaf_places))
    constants, tile_rows = np.unique(tile_values, return_inverse=True)
    leaf_count = len(leaf_places)
    values = tree.values
    # Resizing in place spares a second copy of the grid. No view of the leaves is alive.
    values.resize((leaf_count + len(constants), LEAF_VOXELS), refcheck=False)
    values[leaf_count:] = constants[:, None]
    return SparseGrid(
        np.concatenate([leaf_places, tile_places], dtype=np.int32),
        np.concatenate([np.arange(leaf_count), np.repeat(tile_rows + leaf_count, tile_sizes)], dtype=np.int32),
        values.reshape(-1, BLOCK, BLOCK, BLOCK),
        world_from_index,
    )


def _active(ignored: list[str], values: NDArray[np.float32], active: Array) -> NDArray[np.float32]:
    densities = np.where(active, values, np.float32(0))
    if zero_unusable(densities):
        ignored.append(UNUSABLE_VOXELS)
    return densities


def _inside(voxel: float, distances: NDArray[np.float32], _active: Array) -> NDArray[np.float32]:
    """How much of each voxel lies behind the surface. Deep inside, values are inactive but still negative."""
    return np.fmin(np.fmax(0.5 - distances / np.float32(voxel), 0), 1)


def _keep_leaves(tree: Tree, density: Density) -> Array:
    """Move the leaves that hold fog to the front of `tree.values`, as densities. Returns their places."""
    places, count = [tree.places[:0]], 0
    for start in range(0, len(tree.places), _LEAVES_AT_ONCE):
        some = slice(start, start + _LEAVES_AT_ONCE)
        densities = density(tree.values[some], bits(b"".join(tree.masks[some])).reshape(-1, LEAF_VOXELS))
        occupied = densities.any(axis=1)
        places.append(tree.places[some][occupied])
        tree.values[count : count + len(places[-1])] = densities[occupied]
        count += len(places[-1])
    return np.concatenate(places)


def _tile_blocks(tree: Tree, density: Density, leaf_count: int) -> tuple[Array, Array, Array]:
    """The blocks that tiles of fog cover, each tile's value, and how many of those blocks each tile has."""
    kept = []
    for tiles in tree.tiles:
        densities = density(tiles.values.astype(np.float32), tiles.active)
        kept.append((tiles.width, tiles.places[densities > 0].astype(np.int32), densities[densities > 0]))
    sizes = np.concatenate([np.full(len(places), width**3) for width, places, _ in kept])
    limits.check(leaf_count + int(sizes.sum()), limits.GRID_BLOCKS, "blocks of 8 x 8 x 8 voxels")
    blocks = [
        (places[:, None] + np.indices((width,) * 3, np.int32).reshape(3, -1).T).reshape(-1, 3)
        for width, places, _ in kept
        if len(places)
    ]
    return np.concatenate([tree.places[:0], *blocks]), np.concatenate([values for _, _, values in kept]), sizes
