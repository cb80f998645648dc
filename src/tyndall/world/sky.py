"""The sky: an equirectangular picture, sampled by its brightness."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.contents.parts import Backdrop
from tyndall.jit import Array, Record, Vec, device, floats, floor, sqrt, where
from tyndall.optics.elementary import PI, atan2, clamp, root, sincos
from tyndall.optics.vectors import Affine, affine, turn, turn_transposed
from tyndall.optics.warps import choose

_MOST_ROWS = 512
_DARK = np.zeros((1, 1, 3), np.float32)
_tables: dict[int, tuple[NDArray[np.float32], NDArray[np.float32], float, float]] = {}


class Sky(Record):
    world_from_sky: Affine
    pixels: Array[Vec]
    row_sums: Array[float]
    column_sums: Array[float]
    """With `row_sums`, running sums of light over a coarser table of `rows` x `columns` cells."""
    intensity: float
    mean_radiance: float
    width: int
    height: int
    rows: int
    columns: int
    smooth: bool
    """Whether it is so even that paths find its light as well as sampling does."""


def sky_record(backdrop: Backdrop | None) -> Sky:
    backdrop = backdrop or Backdrop(_DARK, 0.0, np.eye(3))
    image = backdrop.image
    if id(image) not in _tables:
        _tables[id(image)] = _tabulate(image)
        weakref.finalize(image, _tables.pop, id(image))
    row_sums, column_sums, average, peak = _tables[id(image)]
    return Sky(
        world_from_sky=affine(np.c_[backdrop.world_from_sky, np.zeros(3)]),
        pixels=floats(image),
        row_sums=row_sums,
        column_sums=column_sums,
        intensity=backdrop.intensity,
        mean_radiance=average * backdrop.intensity,
        width=image.shape[1],
        height=image.shape[0],
        rows=column_sums.shape[0],
        columns=column_sums.shape[1] - 1,
        smooth=peak <= 5 * average,
    )


def _tabulate(image: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32], float, float]:
    """The running sums, and the mean and greatest brightness."""
    light = (image[..., 0] + image[..., 1] + image[..., 2]) / 3
    # Interpolation spreads each pixel into its neighbours, and the table must not be dark where the picture is not.
    light = 0.75 * light + 0.125 * (np.roll(light, 1, 1) + np.roll(light, -1, 1))
    light = 0.75 * light + 0.125 * (np.r_[light[:1], light[:-1]] + np.r_[light[1:], light[-1:]])
    for axis, most in enumerate((_MOST_ROWS, 2 * _MOST_ROWS)):
        if light.shape[axis] > most:
            light = _shrunk(light.swapaxes(0, axis), most).swapaxes(0, axis)
    share = -np.diff(np.cos(np.linspace(0, np.pi, len(light) + 1))) / 2
    average = float(light.mean(1) @ share)
    # The floors keep each cell's chance above what float32 sums would lose.
    floored = light + 1e-3 * light.mean(1, keepdims=True) + 1e-3 * average + 1e-30
    columns = np.cumsum(np.pad(np.ascontiguousarray(floored), ((0, 0), (1, 0))), axis=1, dtype=float)
    rows = np.cumsum(np.r_[0, columns[:, -1] * np.maximum(share, 0.1 / len(share))])
    return (
        (rows / rows[-1]).astype(np.float32),
        (columns / columns[:, -1:]).astype(np.float32),
        average,
        float(light.max()),
    )


def _shrunk(light: NDArray[Any], count: int) -> NDArray[Any]:
    """To so many rows. A row that an edge runs through counts toward both sides, so that no bright sliver is lost."""
    edges = np.arange(count + 1) * len(light) // count
    sums = np.add.reduceat(light, edges[:-1], 0)
    straddled = np.flatnonzero(np.arange(1, count + 1) * len(light) % count)
    sums[straddled] += light[edges[1:][straddled]]
    sizes = np.diff(edges) + np.isin(np.arange(count), straddled)
    return np.asarray(sums / sizes[:, None], np.float32)


@device
def _place_in_picture(sky: Sky, direction: Vec) -> tuple[float, float]:
    """From the top left, in [0, 1]. As in three.js, the middle is +X and the right half is toward +Z."""
    own = turn_transposed(sky.world_from_sky, direction)
    across = atan2(own.z, own.x) * (0.5 / PI) + 0.5
    return clamp(across, 0.0, 0.9999999), clamp(atan2(sqrt(own.x * own.x + own.z * own.z), own.y) / PI, 0.0, 0.9999999)


@device
def sky_radiance(sky: Sky, direction: Vec) -> Vec:
    if sky.width * sky.height == 1:
        return sky.pixels[0] * sky.intensity
    across, down = _place_in_picture(sky, direction)
    x, y = across * sky.width - 0.5, clamp(down * sky.height - 0.5, 0.0, sky.height - 1.0)
    left = where(x < 0.0, sky.width - 1, int(x))
    right = where(left + 1 < sky.width, left + 1, 0)
    top, bottom = int(y) * sky.width, min(int(y) + 1, sky.height - 1) * sky.width
    upper = sky.pixels[top + left] + (sky.pixels[top + right] - sky.pixels[top + left]) * (x - floor(x))
    lower = sky.pixels[bottom + left] + (sky.pixels[bottom + right] - sky.pixels[bottom + left]) * (x - floor(x))
    return (upper + (lower - upper) * (y - floor(y))) * sky.intensity


@device
def _row_heights(sky: Sky, row: int) -> tuple[float, float]:
    """The Y of a row's upper edge, and how far below it the lower edge is."""
    sine, cosine = sincos(0.5 * (row + 0.5) / sky.rows)
    half_sine, half_cosine = sincos(0.25 / sky.rows)
    return cosine * half_cosine + sine * half_sine, 2.0 * sine * half_sine


@device
def sample_sky(sky: Sky, u: float, v: float) -> tuple[Vec, float]:
    """A direction toward the sky, and its density per steradian."""
    row, row_chance, u = choose(sky.row_sums, 0, sky.rows, u)
    column, column_chance, v = choose(sky.column_sums, row * (sky.columns + 1), sky.columns, v)
    top, drop = _row_heights(sky, row)
    height = top - u * drop
    sine, cosine = sincos((column + v) / sky.columns - 0.5)
    level = root(1.0 - height * height)
    direction = turn(sky.world_from_sky, Vec(level * cosine, height, level * sine))
    return direction, row_chance * column_chance * sky.columns / (2.0 * PI * drop)


@device
def sky_density(sky: Sky, direction: Vec) -> float:
    """Of `sample_sky`."""
    if sky.rows * sky.columns == 1:
        return 0.25 / PI
    across, down = _place_in_picture(sky, direction)
    row = int(down * sky.rows)
    cell = row * (sky.columns + 1) + int(across * sky.columns)
    chance = (sky.row_sums[row + 1] - sky.row_sums[row]) * (sky.column_sums[cell + 1] - sky.column_sums[cell])
    _, drop = _row_heights(sky, row)
    return chance * sky.columns / (2.0 * PI * drop)
