"""Arithmetic on fields: arrays indexed [x, y, z, channel], with values at the centres of cells that fill one box."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.bake.voxels.lattices import Lattice
from tyndall.jit import Record, Vec, device
from tyndall.optics.vectors import Affine, affine, inverse_about_origin, place
from tyndall.trace.passes import Run

Field = NDArray[np.float32]

_DOUBT = 3.0
"""A photon may cross a cell several times, so the noise is more than its tracks alone suggest."""


class Cells(Record):
    """A lattice, for kernels. Its own space counts cells from its low corner."""

    world_from_cells: Affine
    cells_from_world: Affine
    extent: Vec
    y: int
    z: int
    samples: int


def cells_of(lattice: Lattice) -> Cells:
    matrix = lattice.world_from_unit / [*lattice.shape, 1]
    return Cells(
        world_from_cells=affine(matrix),
        cells_from_world=affine(inverse_about_origin(matrix)),
        extent=Vec.of(lattice.shape),
        y=lattice.shape[1],
        z=lattice.shape[2],
        samples=lattice.samples,
    )


@device
def position_in(cells: Cells, x: int, index: int, offset: Vec) -> Vec:
    """A place in one cell of the slice at `x`. Each part of the offset is from 0 to 1."""
    return place(cells.world_from_cells, Vec(x, index // cells.z, index % cells.z) + offset)


def filled(lattice: Lattice, channels: int, fill_slice: Callable[[Cells, int, Field], None], run: Run) -> Field:
    """A field that a kernel fills, one slice across X at a time."""
    field, cells = np.zeros((*lattice.shape, channels), np.float32), cells_of(lattice)
    run(functools.partial(fill_slice, cells, x, field[x]) for x in range(len(field)))
    return field


def resampled(field: Field, shape: tuple[int, ...]) -> Field:
    """Averaged where the cells grow, and interpolated where they shrink."""
    for axis, count in enumerate(shape):
        if count != field.shape[axis]:
            field = np.moveaxis(np.tensordot(_weights(field.shape[axis], count), field, (1, axis)), 0, axis)
    return np.ascontiguousarray(field)


def _weights(before: int, after: int) -> Field:
    """The overlap of each new cell, at least as wide as an old one, with each old cell."""
    centres, half = (np.arange(after)[:, None] + 0.5) * before / after, max(before / after, 1) / 2
    overlap = np.minimum(centres + half, np.arange(before) + 1) - np.maximum(centres - half, np.arange(before))
    overlap = overlap.clip(0)
    return np.asarray(overlap / overlap.sum(1, keepdims=True), np.float32)


def spread(field: NDArray[Any]) -> NDArray[Any]:
    """The greatest value among each cell and its 26 neighbours."""
    for axis in range(3):
        source = field.swapaxes(0, axis)
        result = source.copy("K")
        np.maximum(result[1:], source[:-1], out=result[1:])
        np.maximum(result[:-1], source[1:], out=result[:-1])
        field = result.swapaxes(0, axis)
    return field


def smoothed(field: Field, variance: Field, noise: float) -> Field:
    """Blur light that was measured by tracks, level by level (pull-push).

    A level's detail is kept where it stands out from its noise, or that is below the share `noise` of the light
    (Wiener). The cells around decide, so that a cell's own luck hardly biases it.
    """
    shape = field.shape[:3]
    if max(shape) <= 2:
        return field
    half = tuple((count + 1) // 2 for count in shape)
    around = resampled(variance, half)
    # A cell twice as wide is crossed by four times as many tracks.
    coarse = resampled(smoothed(resampled(field, half), around / np.float32(4), noise), shape)
    detail, variance = field - coarse, resampled(around, shape)
    squares = resampled(resampled(detail[..., :3].mean(3, keepdims=True) ** 2, half), shape)
    signal = (squares - _DOUBT * variance).clip(0) + (noise * coarse[..., :3].mean(3, keepdims=True)) ** 2
    return np.asarray(coarse + detail * (signal / (signal + variance + 1e-30)), np.float32)
