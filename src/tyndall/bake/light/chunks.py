"""Baked light as files: runs of neighbouring bricks, coarse before fine. `docs/baked-light.md` gives the format."""

import gzip
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.bake.light.field import COLOR, FLOW, Field
from tyndall.bake.light.layout import Bricks
from tyndall.bake.light.octree import AIR_KIND
from tyndall.bake.light.sites import CELLS

_FIRST_BRICKS = 400
"""At most so many make up the first chunk, which covers everything."""
_BRICKS_PER_CHUNK = 256
_STEPS_PER_OCTAVE, _HUE_STEPS_PER_OCTAVE = 48, 32
_HUE_OCTAVES = 12
_LOWEST_OCTAVE = -100
_STEPS_PER_COSINE = 32


class Extent(NamedTuple):
    """Which bricks a chunk holds, and where they are."""

    bricks: slice
    level: int
    centre: tuple[float, float, float]
    radius: float


def extents_of(bricks: Bricks) -> list[Extent]:
    ends = np.cumsum(np.bincount(bricks.levels))
    ends = ends[max(int(np.searchsorted(ends, _FIRST_BRICKS, "right")) - 1, 0) :]
    extents = []
    for level, (first, end) in enumerate(zip([0, *ends], ends, strict=False)):
        for run in np.array_split(np.arange(first, end), -(-(end - first) // _BRICKS_PER_CHUNK) if level else 1):
            low, high = bricks.corners[run].min(0), (bricks.corners[run] + CELLS * bricks.cell_sizes[run, None]).max(0)
            x, y, z = np.round((low + high).astype(float) / 2, 3).tolist()
            extents.append(
                Extent(slice(run[0], run[-1] + 1), level, (x, y, z), round(float(np.linalg.norm(high - low)) / 2, 3))
            )
    return extents


def codes_of(bricks: Bricks, field: Field) -> NDArray[np.int32]:
    """Six whole numbers for each node: logarithms of its green and its hue, and in the air its light's direction."""
    color = field.values[:, COLOR]
    # No channel lies so far below the strongest that it would cost many bits, so only black is out of range.
    logarithms = np.log2(np.maximum(color, color.max(1, keepdims=True) * 2.0**-_HUE_OCTAVES + 2.0**_LOWEST_OCTAVE))
    green = _STEPS_PER_OCTAVE * (logarithms[:, 1] - _LOWEST_OCTAVE)
    red, _, blue = _HUE_STEPS_PER_OCTAVE * (logarithms - logarithms[:, 1:2]).T
    direction = np.zeros_like(color)
    air = bricks.nodes[bricks.kinds == AIR_KIND].ravel()
    flow = field.values[air, FLOW]
    direction[air] = (
        flow / np.maximum(np.maximum(color[air].mean(1), np.linalg.norm(flow, axis=1) / 0.95), 1e-30)[:, None]
    )
    return np.asarray(np.rint(np.c_[red, green, blue, _STEPS_PER_COSINE * direction]), np.int32)


def codes_in(bricks: Bricks, extent: Extent, known: NDArray[np.bool_], codes: NDArray[np.int32]) -> NDArray[np.int32]:
    nodes = bricks.nodes[extent.bricks]
    return codes[nodes[known[nodes]]]


def encode(bricks: Bricks, extent: Extent, known: NDArray[np.bool_], own_codes: NDArray[np.int32]) -> bytes:
    """Each node goes as its difference from the one before."""
    steps = np.diff(own_codes.T, axis=1, prepend=0)
    zigzag = (steps << 1 ^ steps >> 31).astype("<u2")
    own = extent.bricks
    parts = [
        np.array([own.stop - own.start, len(own_codes)], "<u4"),
        np.c_[bricks.kinds[own], bricks.levels[own], bricks.places[own]].astype("<u2"),
        known[bricks.nodes[own]],
        np.moveaxis(bricks.cuts[own], 2, 0),
        np.stack([zigzag & 255, zigzag >> 8], 1).astype(np.uint8),
    ]
    return gzip.compress(b"".join(part.tobytes() for part in parts), 6, mtime=0)


def has_changed(old: NDArray[np.int32], new: NDArray[np.int32]) -> bool:
    """Whether the brightness differs by more than about 2% on average."""
    return bool(np.minimum(abs(new[:, 1] - old[:, 1]), _STEPS_PER_OCTAVE).mean() > 1.5)
