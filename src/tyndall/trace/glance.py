"""A quick look at a scene, for the pilot run: a small picture, drawn twice so that its noise shows."""

import dataclasses
import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import joined, rows
from tyndall.trace.film import Band, blank_film
from tyndall.trace.passes import Pass, Plan, Run
from tyndall.trace.path import trace_band
from tyndall.trace.state import Visit
from tyndall.world.camera import Lens

Floats = NDArray[np.float64]
_VISITS_PER_PATH = 12


class Glance(NamedTuple):
    lens: Lens
    pictures: Floats
    """Two, in grey."""
    visits: NDArray[Any]

    @property
    def paths(self) -> int:
        return self.pictures.size

    def noise(self, references: NDArray[np.float32]) -> Floats:
        """The variance of one sample at each pixel, over the square of its reference."""
        return np.asarray(((self.pictures[0] - self.pictures[1]) / references) ** 2 / 2)


def small_lens(lens: Lens, pixels: int) -> Lens:
    """The same view, in about so many pixels."""
    height = max(round(math.sqrt(pixels * lens.height / lens.width)), 1)
    scale = height / lens.height
    width = min(max(round(lens.width * scale), 1), pixels)
    return dataclasses.replace(
        lens,
        width=width,
        height=height,
        pixels_per_unit=lens.pixels_per_unit * scale,
        axis_x=lens.axis_x * scale + (width - lens.width * scale) / 2,
        axis_y=lens.axis_y * scale,
    )


def glance_at(plan: Plan, lens: Lens, with_visits: bool, seed: int, run: Run) -> Glance:
    world = dataclasses.replace(plan.world, lens=lens)
    room = _VISITS_PER_PATH * lens.width * lens.height * with_visits

    def draw(index: int) -> tuple[Floats, NDArray[Any]]:
        film, visits = blank_film(lens.width * lens.height), rows(Visit, room)
        band = Band(first_row=0, end_row=lens.height, first_sample=0, end_sample=1)
        pool, _ = Pass(plan).prepare(seed + index, 0)
        count = trace_band(world, plan.guide, [pool], film, band, seed + index, visits, room)
        return np.asarray(film.light).reshape(lens.height, lens.width, 3).mean(2), visits[:count]

    pictures, visits = zip(*run(functools.partial(draw, index) for index in range(2)), strict=True)
    return Glance(lens, np.array(pictures), joined(list(visits)))


def blurred(picture: Floats, reach: int) -> Floats:
    for _ in range(2):
        sums = np.pad(picture, ((reach + 1, reach), (0, 0)), "symmetric").cumsum(0)
        picture = (sums[2 * reach + 1 :] - sums[: -2 * reach - 1]).T / (2 * reach + 1)
    return np.maximum(picture, 0)


def references_from(picture: Floats) -> NDArray[np.float32]:
    """Smoothed, and never far below the whole picture's level, since noise in deep shadow does not show."""
    smooth = blurred(blurred(np.minimum(picture, np.quantile(picture, 0.98) + 10 * picture.mean()), 3), 2)
    return np.ascontiguousarray(np.hypot(smooth, 0.1 * picture.mean()), np.float32)


def steadied(noise: Floats) -> Floats:
    """Without the few wild values that would otherwise decide everything."""
    return np.asarray(np.minimum(noise, np.quantile(noise, 0.997)))


def repeats_from(noise: Floats) -> NDArray[np.int32]:
    """Paths for each sample of each pixel. Noise is least for the work when they go as its standard deviation."""
    noise = steadied(noise)
    deviation = np.sqrt(0.6 * blurred(blurred(noise, 2), 2) + 0.4 * blurred(blurred(noise, 5), 4))
    return np.ascontiguousarray(np.floor(1.4 * deviation / max(deviation.mean(), 1e-2) + 0.2).clip(1, 8), np.int32)
