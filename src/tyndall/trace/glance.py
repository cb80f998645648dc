"""The pilot run's first step: a tiny picture by backward tracing alone, and the vertices that it lit."""

import dataclasses
import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import joined, rows
from tyndall.trace.film import Band, blank_film
from tyndall.trace.guide import plain_guide
from tyndall.trace.passes import Pass, Plan, Run
from tyndall.trace.path import trace_band
from tyndall.trace.state import Visit
from tyndall.world.world import World

_SAMPLES = 16
_BANDS = 4
_VISITS_PER_PATH = 12


class Glance(NamedTuple):
    world: World
    """With the tiny picture's lens."""
    picture: NDArray[np.float64]
    """Grey."""
    visits: NDArray[Any]
    paths: int


def glance_at(world: World, paths: int, seed: int, run: Run) -> Glance:
    lens = world.lens
    height = max(round(math.sqrt(paths / _SAMPLES * lens.height / lens.width)), 1)
    scale = height / lens.height
    width = min(max(round(lens.width * scale), 1), paths // _SAMPLES)
    small = dataclasses.replace(
        lens, width=width, height=height, pixels_per_unit=lens.pixels_per_unit * scale,
        axis_x=lens.axis_x * scale + (width - lens.width * scale) / 2, axis_y=lens.axis_y * scale,
    )  # fmt: skip
    plan = Plan(dataclasses.replace(world, lens=small), plain_guide())
    film, pools = blank_film(width * height), [Pass(plan).prepare(seed, 0)[0]] * _SAMPLES
    edges = np.linspace(0, height, _BANDS + 1).astype(int).tolist()
    room = _VISITS_PER_PATH * _SAMPLES * width * (height // _BANDS + 1)
    visits = rows(Visit, _BANDS * room).reshape(_BANDS, room)

    def trace(index: int) -> int:
        band = Band(first_row=edges[index], end_row=edges[index + 1], first_sample=0, end_sample=_SAMPLES)
        return trace_band(plan.world, plan.guide, pools, film, band, seed, visits[index], room)

    counts = run(functools.partial(trace, index) for index in range(_BANDS))
    picture = np.reshape(film.light, (height, width, 3)).mean(2) / _SAMPLES
    return Glance(
        plan.world,
        picture,
        joined([own[:count] for own, count in zip(visits, counts, strict=True)]),
        _SAMPLES * width * height,
    )


def references_from(picture: NDArray[np.float64]) -> NDArray[np.float32]:
    """Smoothed, and never far below the whole picture's level, since noise in deep shadow does not show."""
    padded = np.pad(np.minimum(picture, np.quantile(picture, 0.98) + 10 * picture.mean()), 1, "edge")
    smooth = np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).mean((2, 3))
    return np.hypot(smooth, 0.1 * picture.mean()).astype(np.float32)
