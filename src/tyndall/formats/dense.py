"""Dense arrays as sparse grids."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tyndall.errors import InputError
from tyndall.formats import limits
from tyndall.formats.arrays import Array, numbers
from tyndall.formats.grid import BLOCK, GridInfo, SparseGrid, VolumeData, VolumeListing


def grid_from_array(values: ArrayLike) -> VolumeData:
    """An array indexed [x, y, z] as a grid whose cells fill the cube of side 1 about the origin."""
    density, ignored = fill_box(numbers(values, "a grid"), np.full(3, -0.5), np.full(3, 0.5))
    return VolumeData(density, placed=False, ignored=ignored)


def fill_box(values: Array, low: Array, high: Array) -> tuple[SparseGrid, tuple[str, ...]]:
    """A grid whose cells fill a box, with values at their centres, and what was wrong with those values.

    The outermost values hold as far as the box's faces: each is copied one voxel outwards, and the grid is clipped
    halfway there. The array is read a slab at a time, so a memory-mapped one is never held whole.
    """
    values = _three_axes(values)
    shape = np.array(values.shape)
    block_counts = -(-(shape + 2) // BLOCK)
    limits.check(int(block_counts.astype(object).prod()), limits.GRID_BLOCKS, "blocks of 8 x 8 x 8 voxels")
    # Voxel i + 1 of the grid is cell i of the array.
    xs, ys, zs = (np.clip(np.arange(n * BLOCK) - 1, 0, size - 1) for n, size in zip(block_counts, shape, strict=True))
    blocks, rows, faults = [], [], 0
    for x, slab_xs in enumerate(xs.reshape(-1, BLOCK)):
        with np.errstate(all="ignore"):
            slab = values[slab_xs].astype(np.float32)
        faults += zero_unusable(slab)
        slab = slab.take(ys, axis=1).take(zs, axis=2).reshape(BLOCK, -1, BLOCK, block_counts[2], BLOCK)
        slab = slab.transpose(1, 3, 0, 2, 4)
        occupied = slab.any(axis=(2, 3, 4))
        blocks.append(np.insert(np.argwhere(occupied), 0, x, axis=1))
        rows.append(slab[occupied])
    cell = (high - low) / shape
    world_from_index = np.diag([*cell, 1.0])
    world_from_index[:3, 3] = low - cell / 2
    where = np.concatenate(blocks).astype(np.int32)
    clip = np.array([np.full(3, 0.5), shape + 0.5])
    grid = SparseGrid(where, np.arange(len(where), dtype=np.int32), np.concatenate(rows), world_from_index, clip)
    return grid, (UNUSABLE_VOXELS,) if faults else ()


UNUSABLE_VOXELS = "Voxels that are negative, infinite or NaN count as empty."


def zero_unusable(values: NDArray[np.float32]) -> bool:
    """Set to 0, in place, each value that cannot be a density. Returns whether there was one."""
    if values.size == 0 or (values.min() >= 0 and values.max() < np.inf):
        return False
    values[~((values >= 0) & (values < np.inf))] = 0
    return True


def list_dense(values: Array, voxel_size: tuple[float, float, float] | None = None) -> VolumeListing:
    """The table of contents of a file that holds one array."""
    info = GridInfo("density", values.dtype.name, True, active_voxels=_three_axes(values).size, voxel_size=voxel_size)
    return VolumeListing((info,), info.name)


def _three_axes(values: Array) -> Array:
    if values.ndim == 4 and values.shape[3] == 1:
        values = values[..., 0]
    if values.ndim != 3 or values.size == 0:
        raise InputError(f"a grid needs three axes, [x, y, z], none of them empty; this has the shape {values.shape}.")
    return values
