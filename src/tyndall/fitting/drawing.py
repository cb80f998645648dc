"""Many solids along many sights: their sum, each one's part in it, and the gradient of the error."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.fitting.crossing import Crossing, Slope, add_slope, find_crossing
from tyndall.fitting.sights import Floats, Sight, Sights
from tyndall.fitting.solids import Solid, Solids, packed
from tyndall.jit import Array, Vec, device, kernel, local, rows, sqrt
from tyndall.optics.vectors import BLACK, mean

Run = Callable[[Iterable[Callable[[], Any]]], list[Any]]

_PARTS = 4
"""Work is cut up alike on any number of cores, so that its sums are the same."""
_TOLERANT = 0.6
"""The relative error beyond which a ray pulls no harder."""


def in_parts(run: Run, work: Callable[[int, int], Any], count: int) -> list[Any]:
    return run(functools.partial(work, count * part // _PARTS, count * (part + 1) // _PARTS) for part in range(_PARTS))


def draw(run: Run, solids: Solids, sights: Sights) -> Floats:
    """Sights x 3."""
    light = np.zeros((len(sights), 3, 1), np.float32)
    in_parts(run, functools.partial(_draw, packed(solids), len(solids), sights, light, 1), len(sights))
    return light[..., 0]


def draw_each(run: Run, solids: Solids, sights: Sights) -> Floats:
    """Sights x 3 x solids."""
    light = np.zeros((len(sights), 3, len(solids)), np.float32)
    in_parts(run, functools.partial(_draw, packed(solids), len(solids), sights, light, len(solids)), len(sights))
    return light


def slopes(run: Run, solids: Solids, sights: Sights) -> NDArray[Any]:
    """A table of `Slope`, summed over the sights."""
    table = packed(solids)

    def part(first: int, end: int) -> NDArray[Any]:
        sums = rows(Slope, len(table))
        _add_slopes(table, len(table), sights, rows(Crossing, len(table)), sums, first, end)
        return sums

    parts = in_parts(run, part, len(sights))
    return np.asarray(np.sum([each.view(np.float32) for each in parts], axis=0).view(parts[0].dtype))


@kernel
def _draw(
    solids: Array[Solid], count: int, sights: Array[Sight], light: Array[float], columns: int, first: int, end: int
) -> None:
    crossing = local(Crossing)
    for index in range(first, end):
        for which in range(count):
            solid = solids[which]
            if find_crossing(solid, sights[index], crossing):
                own = solid.ambient * crossing.ambient + solid.directed * crossing.directed
                for channel in range(3):
                    light[(3 * index + channel) * columns + min(which, columns - 1)] += own[channel]


@kernel
def _add_slopes(
    solids: Array[Solid],
    count: int,
    sights: Array[Sight],
    crossings: Array[Crossing],
    sums: Array[Slope],
    first: int,
    end: int,
) -> None:
    for index in range(first, end):
        sight, light, crossed = sights[index], BLACK, 0
        for which in range(count):
            solid, crossing = solids[which], crossings[crossed]
            if find_crossing(solid, sight, crossing):
                light += solid.ambient * crossing.ambient + solid.directed * crossing.directed
                crossing.solid, crossed = which, crossed + 1
        pull = _pull(light, sight)
        for which in range(crossed):
            crossing = crossings[which]
            add_slope(solids[crossing.solid], sight, crossing, pull, sums[crossing.solid])


@device
def _pull(light: Vec, sight: Sight) -> Vec:
    """Errors are relative to the drawn light, not to the traced: weights that shared its noise would bias the fit."""
    scale = 1.0 / (light + sight.behind)
    error = (light - sight.wanted) * scale
    return error * scale / sqrt(1.0 + mean(error * error) * (1.0 / (_TOLERANT * _TOLERANT)))
