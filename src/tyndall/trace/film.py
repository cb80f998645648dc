"""Where samples add up."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import Array, Double, Record, Vec, accumulate, device, kernel, minimum, total, where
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
    fog: Array[Double]
    """The part of `light` that the fog in front of the first surface sent. It is kept only if `splits_fog`."""
    albedo: Array[Vec]
    normal: Array[Vec]
    nearness: Array[float]
    """One over the distance to the first surface."""
    unlit: Array[Vec]
    ledger: Array[Double]
    """For `forward`: the lumens that met each fate, and last the number of samples."""
    splats: Array[Vec]
    """Light from photons, which waits here for the rest of its sample: a picture for each sample of a batch."""
    fog_splats: Array[Vec]
    pixels: int
    layers: int
    """Of `splats`. It is a power of two."""
    splits_fog: bool


SUMS = ("light", "fog", "albedo", "normal", "nearness", "unlit", "ledger")
"""The fields that add up from one range of samples to another."""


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
    fog: Vec
    """The part of its light that the fog in front of the first surface sent."""
    nearness: float


class Splat(Record):
    """Light that a photon brought to a pixel."""

    light: Vec
    pixel: int
    from_fog: bool


def blank_film(pixels: int, layers: int = 1, splits_fog: bool = False) -> Film:
    def colors(count: int) -> NDArray[Any]:
        return np.zeros((count, 3), np.float32)

    return Film(
        light=np.zeros(3 * pixels),
        fog=np.zeros(3 * pixels * splits_fog),
        albedo=colors(pixels),
        normal=colors(pixels),
        nearness=np.zeros(pixels, np.float32),
        unlit=colors(pixels),
        ledger=np.zeros(6),
        splats=colors(layers * pixels),
        fog_splats=colors(layers * pixels * splits_fog),
        pixels=pixels,
        layers=layers,
        splits_fog=splits_fog,
    )


@device
def start_pixel(sampler: Sampler, world: World, seed: int, x: int, y: int, sample: int) -> None:
    start(sampler, world.sobol, seed, y * world.lens.width + x, sample)


@device
def clear_glimpse(glimpse: Glimpse) -> None:
    glimpse.albedo = glimpse.normal = glimpse.unlit = glimpse.fog = Vec(0.0)
    glimpse.nearness = 0.0


@device
def _waiting_place(film: Film, pixel: int, sample: int) -> int:
    return (sample & (film.layers - 1)) * film.pixels + pixel


@device
def _add_light(sums: Array[Double], pixel: int, light: Vec, splats: Array[Vec], place: int) -> None:
    if total(splats[place]) > 0.0:
        light, splats[place] = light + splats[place], Vec(0.0)
    for channel in range(3):
        accumulate(sums, 3 * pixel + channel, light[channel])


@device
def add_sample(film: Film, pixel: int, sample: int, light: Vec, glimpse: Glimpse) -> None:
    place = _waiting_place(film, pixel, sample)
    _add_light(film.light, pixel, light + glimpse.unlit, film.splats, place)
    if film.splits_fog:
        _add_light(film.fog, pixel, glimpse.fog, film.fog_splats, place)
    if total(glimpse.unlit) > 0.0:
        film.unlit[pixel] += glimpse.unlit
    if sample < GUIDE_SAMPLES:
        film.albedo[pixel] += glimpse.albedo
        film.normal[pixel] += glimpse.normal
        film.nearness[pixel] += glimpse.nearness


@kernel
def add_splats(film: Film, splats: Array[Splat], count: int, sample: int) -> None:
    for index in range(count):
        splat = splats[index]
        place = _waiting_place(film, splat.pixel, sample)
        film.splats[place] += splat.light
        if film.splits_fog and splat.from_fog:
            film.fog_splats[place] += splat.light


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
