"""Rays by the arrayful, for finding one's way about a model."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tyndall.contents import Shapes

Floats = NDArray[np.float64]

_MOST_PANES = 6


class Seen(NamedTuple):
    distance: Floats
    """Infinite where a ray meets nothing."""
    normal: Floats


def first_surface(shapes: Shapes, origins: ArrayLike, directions: ArrayLike, *, through_glass: bool = False) -> Seen:
    """What each ray meets. Origins and unit directions broadcast against each other, with XYZ last."""
    from tyndall.world.probe import cast

    starts, ways = np.broadcast_arrays(np.asarray(origins, float), np.asarray(directions, float))
    shape = starts.shape[:-1]
    starts, ways = starts.reshape(-1, 3), ways.reshape(-1, 3)
    distance, normal = np.zeros(len(starts)), np.zeros_like(starts)
    going = np.arange(len(starts))
    for _ in range(_MOST_PANES):
        if not len(going):
            break
        hits = cast(shapes, starts[going] + distance[going, None] * ways[going], ways[going])
        distance[going] += hits.distance
        normal[going] = hits.normal
        going = going[hits.clear & np.isfinite(hits.distance) & through_glass]
        distance[going] += 1e-4 * distance[going] + 1e-6 * np.abs(starts[going]).max(axis=1)
    return Seen(distance.reshape(shape), normal.reshape(*shape, 3))


def heading(azimuth: ArrayLike, elevation: ArrayLike) -> Floats:
    """Unit vectors from degrees: round from +Z toward +X, and up from level."""
    around, up = np.broadcast_arrays(np.radians(azimuth), np.radians(elevation))
    return np.stack([np.sin(around) * np.cos(up), np.sin(up), np.cos(around) * np.cos(up)], axis=-1)


def all_round(count: int) -> Floats:
    """Directions spread evenly over the sphere, on a Fibonacci spiral."""
    index = np.arange(count)
    return heading(index * 180 * (3 - np.sqrt(5)), np.degrees(np.arcsin((2 * index + 1) / count - 1)))
