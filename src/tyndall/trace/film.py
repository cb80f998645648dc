"""Where samples add up."""

import numpy as np

from tyndall.jit import Array, Double, Record, Vec, accumulate, device, floats, kernel, minimum, total, where
from tyndall.optics.layers import CLEAR_ALPHA
from tyndall.optics.point import Point
from tyndall.optics.sampler import Sampler, start
from tyndall.optics.vectors import mean
from tyndall.world.world import World

GUIDE_SAMPLES = 32
"""The denoiser's guides come from this many of a pixel's first samples."""


class Film(Record):
    """Sums over samples, a row of the picture after another."""

    light: Array[Double]
    splats: Array[Vec]
    """Light from photons, which waits here until its rows have the rest of the same samples."""
    albedo: Array[Vec]
    normal: Array[Vec]
    nearness: Array[float]
    """One over the distance to the first surface."""
    unlit: Array[Vec]


class Band(Record):
    """Some rows of the picture, and the samples to add to each of their pixels."""

    first_row: int
    end_row: int
    first_sample: int
    end_sample: int


class Glimpse(Record):
    """What one sample saw, beside its light."""

    albedo: Vec
    normal: Vec
    unlit: Vec
    nearness: float


class Splat(Record):
    """Light that a photon brought to a pixel."""

    light: Vec
    pixel: int


def blank_film(pixels: int) -> Film:
    splats, albedo, normal, unlit = (floats(np.zeros((pixels, 3), np.float32)) for _ in range(4))
    return Film(
        light=np.zeros(3 * pixels),
        splats=splats,
        albedo=albedo,
        normal=normal,
        nearness=np.zeros(pixels, np.float32),
        unlit=unlit,
    )


@device
def start_pixel(sampler: Sampler, world: World, seed: int, x: int, y: int, sample: int) -> None:
    start(sampler, world.sobol, seed, y * world.lens.width + x, sample)


@device
def clear_glimpse(glimpse: Glimpse) -> None:
    glimpse.albedo = glimpse.normal = glimpse.unlit = Vec(0.0)
    glimpse.nearness = 0.0


@device
def add_sample(film: Film, pixel: int, sample: int, light: Vec, glimpse: Glimpse) -> None:
    if total(film.splats[pixel]) > 0.0:
        light, film.splats[pixel] = light + film.splats[pixel], Vec(0.0)
    for channel in range(3):
        accumulate(film.light, 3 * pixel + channel, light[channel] + glimpse.unlit[channel])
    if total(glimpse.unlit) > 0.0:
        film.unlit[pixel] += glimpse.unlit
    if sample < GUIDE_SAMPLES:
        film.albedo[pixel] += glimpse.albedo
        film.normal[pixel] += glimpse.normal
        film.nearness[pixel] += glimpse.nearness


@kernel
def add_splats(film: Film, splats: Array[Splat], count: int) -> None:
    for index in range(count):
        film.splats[splats[index].pixel] += splats[index].light


@device
def glimpse_surface(glimpse: Glimpse, point: Point, weight: Vec, unlit: Vec, distance: float) -> None:
    """A mirror or clear glass leaves the guides to what is seen in it."""
    glimpse.unlit += weight * unlit
    glimpse.nearness += 1.0 / distance
    albedo = point.matte + unlit + minimum(point.emission, 1.0)
    if point.finished:
        rough = point.finish.alpha > CLEAR_ALPHA
        albedo = (albedo + where(rough, point.finish.head_on + point.finish.glass, Vec(0.0))) * point.finish.coverage
    glimpse.albedo += weight * albedo
    glimpse.normal += point.shading * (mean(weight) * (min(4.0 * total(albedo), 1.0) if point.finished else 1.0))
