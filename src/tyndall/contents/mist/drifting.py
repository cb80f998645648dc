"""The density of a mist at any moment, by Neyret's advected textures.

A pattern that is carried for long is stretched to threads, and a simulation that steps from zero blurs it and has to
be replayed. So two patterns are carried at once, each fading in and out over a short life, and any moment costs the
same.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tyndall.contents.mist import noise
from tyndall.contents.mist.airflow import Airflow, Field
from tyndall.contents.mist.obstacles import Cells
from tyndall.contents.mist.transport import Air, Axes, Lattice, Layer, add_patches, raise_gusts, trace_back
from tyndall.jit import Vec, floats
from tyndall.scene import MistFog
from tyndall.scene.placement import rotation_matrix

Floats = NDArray[np.float64]

_LIFE = 12.0
"""Seconds. It depends on no key, so that keyframes on those cannot make the patterns race."""
_CELLS_PER_STEP = 2.0
_MOST_AIR_CELLS = 64_000
_FLATNESS = 0.55
"""Still, damp air lies in layers: eddies are this much less high than wide."""


def box_sides(mist: MistFog) -> Floats:
    return np.multiply(mist.size, np.abs(mist.scale))


def mist_cells(mist: MistFog) -> Cells:
    return _cells(box_sides(mist), mist.resolution)


def air_cells(mist: MistFog) -> Cells:
    """The wind is smoother than the mist, and has a coarser lattice."""
    choices = (_cells(box_sides(mist), longest) for longest in range(min(mist.resolution, 64), 0, -1))
    return next(cells for cells in choices if math.prod(cells) <= _MOST_AIR_CELLS)


def _cells(sides: Floats, longest: int) -> Cells:
    """Cubes, unless that would leave a thin box too few."""
    x, y, z = np.maximum(np.round(longest * sides / sides.max()), max(longest // 4, 4)).astype(int).tolist()
    return x, y, z


def densities(mist: MistFog, time: float, airflow: Airflow) -> Field:
    """What multiplies the mist's density, indexed [x, y, z]. Its mean is 1 where nothing fades it."""
    return _shaped(*_patches(mist, time, airflow), mist)


def _patches(mist: MistFog, time: float, airflow: Airflow) -> tuple[Field, Field]:
    """A Gaussian field that moves with the air, and its variance, which is 1 but where it has mixed away."""
    sides, shape = box_sides(mist), airflow.blockage.shape[:3]
    wind = np.array(mist.wind) @ rotation_matrix(mist.rotation)
    speed, width = float(np.linalg.norm(wind)), mist.eddy_size or float(sides.max()) / 5
    eddy = np.array([width, min(_FLATNESS * width, 0.7 * sides[1]), width]) / airflow.cell
    turbulence = speed / 5 + width / 40 if mist.turbulence is None else mist.turbulence
    swirl = eddy * turbulence / width
    centres = np.moveaxis(floats(np.indices([count + 2 for count in shape])), 0, -1) - 1
    gusts = _gusts(airflow, wind / (speed or 1), 1.5 * width, floats(centres[1:-1, 1:-1, 1:-1]))
    air = Air(
        steady=_lattice(airflow.velocity(wind) / airflow.cell),
        gusts=_lattice(gusts * swirl),
        wind=Vec.of(wind / airflow.cell),
    )
    step = _CELLS_PER_STEP / (np.linalg.norm(wind / airflow.cell) + 2 * swirl.max() + 8 * _CELLS_PER_STEP / _LIFE)
    cells = mist_cells(mist)
    field, variance = np.zeros(cells, np.float32), np.zeros(cells, np.float32)
    newest = math.floor(2 * time / _LIFE)
    for number in (newest - 1, newest):
        age = time - number * _LIFE / 2
        layer, origins = _layer(mist.seed, number, age, eddy, wind / airflow.cell, swirl), _lattice(centres)
        trace_back(air, layer, step, int(2.5 * max(shape) / _CELLS_PER_STEP), origins.values, centres.size // 3)
        _measure_squeeze(np.asarray(origins.values), np.divide(shape, cells))
        # The weights' squares sum to 1, so the contrast does not pulse.
        add_patches(layer.noise, origins, np.array(cells, np.int32), math.sin(math.pi * age / _LIFE), field, variance)
    return field, variance


def _measure_squeeze(origins: Field, cell: Floats) -> None:
    """Sets the fourth channel to the most texels that lie between two mist cells, which are `cell` air cells apart."""
    for axis, side in enumerate(cell.tolist()):
        along = np.moveaxis(origins, axis, 0)
        steps = np.diff(along[..., :3], axis=0)
        texels = np.sqrt(np.einsum("...i,...i", steps, steps)) * side
        for end in (along[:-1, ..., 3], along[1:, ..., 3]):
            np.maximum(end, texels, out=end)


def _shaped(field: Field, variance: Field, mist: MistFog) -> Field:
    """From a Gaussian to a density, in its place."""
    contrast = mist.patchiness / (1.6 - 1.2 * mist.patchiness)
    field *= contrast
    field += 1
    np.square(np.maximum(field, 0, out=field), out=field)
    # A parabola in the variance, through its mean at 0, a half and 1.
    half, whole = (_mean_square(contrast * math.sqrt(share)) - 1 for share in (0.5, 1))
    field /= 1 + variance * (4 * half - whole + (2 * whole - 4 * half) * variance)
    x, y, z = ((np.arange(count) + 0.5) / count for count in field.shape)
    upward = np.exp(-mist.falloff * box_sides(mist)[1] * y) * _faded(2 - 2 * y, mist.softness)
    across, along = (_faded(1 - abs(2 * share - 1), mist.softness) for share in (x, z))
    field *= floats(across)[:, None, None]
    field *= floats(upward[:, None] * along)
    return field


def _mean_square(contrast: float) -> float:
    """The mean of max(1 + contrast x, 0)² for a standard normal x."""
    cut = 1 / max(contrast, 1e-3)
    below, height = (1 + math.erf(cut / math.sqrt(2))) / 2, math.exp(-(cut**2) / 2) / math.sqrt(2 * math.pi)
    return (1 + contrast**2) * below + contrast * height


def _faded(depth: Floats, softness: float) -> Floats:
    """`depth` is 0 at a side and 1 in the middle."""
    share = np.minimum(depth / max(softness, 1e-9), 1)
    return np.asarray(share**2 * (3 - 2 * share))


def _gusts(airflow: Airflow, heading: Floats, wake: float, centres: Field) -> Field:
    blockage, gusts = _lattice(airflow.blockage), floats(np.zeros((*centres.shape[:3], 4)))
    raise_gusts(blockage, floats([-heading * wake / airflow.cell, heading**2]), centres, centres.size // 3, gusts)
    return gusts[..., :3]


def _layer(seed: int, number: int, age: float, eddy: Floats, wind: Floats, swirl: Floats) -> Layer:
    """Each layer sees the one tile of noise from a place and at an angle of its own."""
    words = np.random.SeedSequence([seed, number % 2**32]).generate_state(12).reshape(4, 3) / 2**32
    turn, slide = rotation_matrix(tuple(360 * words[0])), rotation_matrix(tuple(360 * words[1]))[0]
    return Layer(
        noise=_lattice(noise.tile()),
        texels_per_cell=Vec.of(noise.EDDY / eddy),
        turn=_axes(turn),
        unturn=_axes(turn.T),
        patch_offset=Vec.of(noise.SIDE * words[2]),
        eddy_offset=Vec.of(noise.SIDE * words[3]),
        eddy_velocity=Vec.of(wind + swirl * slide),
        age=age,
    )


def _axes(matrix: Floats) -> Axes:
    x, y, z = map(Vec.of, matrix.T)
    return Axes(x=x, y=y, z=z)


def _lattice(field: NDArray[np.floating]) -> Lattice:
    """From an array indexed [x, y, z, channel]. Three channels are copied, and padded to four."""
    values = floats(field if field.shape[3] == 4 else np.pad(field, [(0, 0)] * 3 + [(0, 1)]))
    wide, high, deep, _ = values.shape
    return Lattice(values=values, last=Vec(wide - 1, high - 1, deep - 1), high=high, deep=deep)
