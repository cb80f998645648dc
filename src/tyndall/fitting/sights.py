"""The rays that a fit is held to, and how the fog dims what lies along each."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import Array, Record, Vec, Wide, device, kernel, least, local, maximum, minimum, rows
from tyndall.optics.fog_profiles import column
from tyndall.optics.vectors import BLACK, WHITE, Ray
from tyndall.world.fog import Fogs
from tyndall.world.stretch import Stretch, find_stretch

Floats = NDArray[Any]
"""Of 32 bits where kernels read them, and else of 64."""
Sights = NDArray[Any]
"""A table of `Sight`."""

FARTHEST = 1e5
"""Metres: where a ray that meets nothing ends."""
_KNOTS = 28
_OPAQUE = 7.0
"""The optical depth behind which nothing is seen."""


class Sight(Record):
    origin: Vec
    direction: Vec
    wanted: Vec
    """What the volumes should add up to along it."""
    behind: Vec
    """The rest of what an error is relative to."""
    depth: Vec
    """Optical, of its whole length."""
    tint: Vec
    """Each colour's optical depth over the clearest's."""
    length: float
    first: float
    last: float
    """With `first`, the part in which the fog dims anything."""
    even: bool
    knots: Annotated[Array[float], _KNOTS + 1]
    """The clearest colour's optical depth, at even steps over that part."""


def clear_sights(origins: Floats, directions: Floats, lengths: Floats) -> Sights:
    """Rays along which nothing dims."""
    sights = rows(Sight, len(origins))
    sights["origin"], sights["direction"], sights["tint"], sights["even"] = origins, directions, 1, True
    sights["length"] = sights["last"] = np.minimum(lengths, FARTHEST)
    return sights


def points_on(sights: Sights, distances: Floats) -> Floats:
    return np.asarray(sights["origin"] + sights["direction"] * distances[:, None], np.float64)


@device
def _depth_to(fogs: Fogs, stretch: Stretch, distance: float) -> Vec:
    depth = BLACK
    for index in range(stretch.count):
        span = stretch.spans[index]
        if distance > span.start:
            depth += fogs.items[span.fog].density * column(span, min(distance, span.end) - span.start)
    return depth


@device
def _distance_to(fogs: Fogs, stretch: Stretch, depth: float, length: float) -> float:
    low, high = 0.0, length
    for _ in range(22):
        middle = 0.5 * (low + high)
        low, high = (middle, high) if least(_depth_to(fogs, stretch, middle)) < depth else (low, middle)
    return high


@kernel
def dim_sights(fogs: Fogs, sights: Array[Sight], first: int, end: int) -> None:
    """Note how analytic fog dims clear sights, and cut each where it has become opaque."""
    stretch = local(Stretch)
    for index in range(first, end):
        sight = sights[index]
        find_stretch(fogs, Ray(sight.origin, sight.direction), sight.length, stretch)
        sight.depth = _depth_to(fogs, stretch, sight.length)
        clearest = least(sight.depth)
        if not clearest > 1e-6:
            continue
        sight.tint = maximum(sight.depth / clearest, WHITE)
        sight.first = _distance_to(fogs, stretch, 1e-3 * min(clearest, 1.0), sight.length)
        sight.last = _distance_to(fogs, stretch, min(0.999 * clearest, _OPAQUE), sight.length)
        sight.length = sight.last if clearest > _OPAQUE else sight.length
        for knot in range(_KNOTS + 1):
            distance = sight.first + (sight.last - sight.first) * knot / _KNOTS
            sight.knots[knot] = least(_depth_to(fogs, stretch, distance))
        for knot in range(_KNOTS):
            sight.even = sight.even and abs(sight.knots[knot] - sight.knots[_KNOTS] * knot / _KNOTS) < 0.01


@device
def _between_knots(sight: Sight, place: float) -> float:
    knot = int(place)
    return sight.knots[knot] + (sight.knots[knot + 1] - sight.knots[knot]) * (place - knot)


@device
def depths_at(sight: Sight, distances: Wide) -> Wide:
    """Of the clearest colour."""
    shares = minimum(maximum((distances - sight.first) / max(sight.last - sight.first, 1e-20), 0.0), 0.99999)
    if sight.even:
        return shares * sight.knots[_KNOTS]
    at = shares * float(_KNOTS)
    return Wide(
        _between_knots(sight, at[0]),
        _between_knots(sight, at[1]),
        _between_knots(sight, at[2]),
        _between_knots(sight, at[3]),
        _between_knots(sight, at[4]),
        _between_knots(sight, at[5]),
        _between_knots(sight, at[6]),
        _between_knots(sight, at[7]),
    )
