"""How bright a picture is shown: EV100, and the light meter that chooses it."""

import math

import numpy as np
from numpy.typing import NDArray

from tyndall.colorimetry import LUMINANCE

Values = NDArray[np.float64]

_ZONES_ACROSS = 64
_MIDDLE_GREY = 0.1
"""Darker than a grey card, since fog is seen best against the dark."""
_HIGHLIGHT = 2.0
"""The exposed value that the tone curve shows as a white that still has detail."""
_HIGHLIGHT_SAY = 0.7
"""The highlights' share in the decision."""
_BRIGHT = 0.93
"""The quantile of the bright tones, which is too low for a lamp or a glint to reach."""
_BLACK = 1e-4
"""What is this much darker than the bright tones is a black background, and is not metered."""
_GLARE = 3.5
"""Lamps and glints burn out at any exposure. They count as no more than this many stops above the bright tones."""
_MIDDLE_RANGE = (0.025, 0.5)
"""The darkest and the brightest that the middle tones are ever exposed."""


def gain_from_ev100(ev100: float) -> float:
    """What nits are multiplied by. By ISO 12232 a sensor saturates at 1.2 x 2^EV100 nits."""
    return 1 / (1.2 * math.pow(2, ev100))


def meter(pixels: NDArray[np.float32], distance: NDArray[np.float32] | None = None) -> float:
    """The EV100 that shows a picture well, whatever its units.

    The middle tones ask to be grey, the highlights to be white, and the meter settles between the two. So a
    picture of little contrast (a cloud, dense fog) comes out bright, and a few beams in the dark keep their dark.
    """
    light = pixels @ LUMINANCE.astype(np.float32)
    luminance = np.nan_to_num(_zones(np.add, light) / _zones(np.add, np.ones_like(light)), posinf=0)
    if not (luminance > 0).any():
        return 0.0
    lit = luminance > _BLACK * np.quantile(luminance[luminance > 0], _BRIGHT)
    stops = np.log2(luminance[lit])
    weight = np.ones_like(stops) if distance is None else _weights(stops, _zones(np.maximum, distance)[lit])
    middle = _quantiles(stops, weight, np.linspace(0.2, 0.7, 11)).mean()
    bright, *brightest = _quantiles(stops, weight, np.array([_BRIGHT, *1 - np.geomspace(0.03, 0.0003, 9)]))
    contrast = 2 ** (np.minimum(brightest, bright + _GLARE).mean() - middle)
    exposed_middle = _MIDDLE_GREY ** (1 - _HIGHLIGHT_SAY) * (_HIGHLIGHT / contrast) ** _HIGHLIGHT_SAY
    gain = np.clip(exposed_middle, *_MIDDLE_RANGE) / 2**middle
    return math.log2(gain_from_ev100(0) / gain)


def _weights(stops: Values, distance: Values) -> Values:
    """Next to nothing for windows: a lesser part of the picture that is far beyond the rest, and far brighter."""
    beyond = distance > 2.5 * np.median(distance)
    above = stops - np.median(stops)
    return np.where(beyond, np.interp(above, (1.5, 3.5), (1, 1e-6)), 1.0)


def _quantiles(values: Values, weight: Values, shares: Values) -> Values:
    order = np.argsort(values)
    below = np.cumsum(weight[order]) - weight[order] / 2
    return np.asarray(np.interp(shares * weight.sum(), below, values[order]))


def _zones(combine: np.ufunc, plane: NDArray[np.floating]) -> Values:
    """One value for each small square, so that neither noise nor the picture's size sways the meter."""
    side = max(1, round(math.sqrt(plane.size) / _ZONES_ACROSS))
    rows, columns = (np.arange(0, length, side) for length in plane.shape)
    return np.asarray(combine.reduceat(combine.reduceat(plane, columns, 1), rows, 0), np.float64).ravel()
