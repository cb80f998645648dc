"""Exposed linear light to the 8-bit sRGB of a screen."""

import numpy as np
from numpy.typing import NDArray

from tyndall.colorimetry import RGB_FROM_XYZ, blackbody_xyz, srgb_from_linear

Picture = NDArray[np.float32]

_CONTRAST = 1.5
_GREY = 0.18
"""The value that the curve leaves as it is."""
_CROSSTALK = 0.06
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_ROWS_AT_ONCE = 64


def white_balance_matrix(kelvin: float | None) -> NDArray[np.float64]:
    """3 x 3: takes the colour of a black body at `kelvin` to a white of equal luminance, by Bradford adaptation."""
    if kelvin is None:
        return np.eye(3)
    cones_from_rgb = _BRADFORD @ np.linalg.inv(RGB_FROM_XYZ)
    lamp = blackbody_xyz(kelvin)
    gains = cones_from_rgb.sum(axis=1) / (_BRADFORD @ lamp / lamp[1])
    balance: NDArray[np.float64] = np.linalg.inv(cones_from_rgb) @ np.diag(gains) @ cones_from_rgb
    return balance


def tone_curve(exposed: Picture) -> Picture:
    """Linear in, linear out, from 0 to 1: the Naka-Rushton curve x^c / (x^c + k) on each channel.

    As in film, the channels first take a little of their mean, so that even a pure colour burns to white. That is
    taken out again afterwards, which leaves the darker tones their saturation.
    """
    mixed = exposed + _CROSSTALK * (_mean(exposed) - exposed)
    raised = (mixed / _GREY) ** _CONTRAST
    toned = np.asarray(raised / (raised + (1 / _GREY - 1)), np.float32)
    leak = _CROSSTALK**_CONTRAST
    return np.asarray(np.clip((toned - leak * _mean(toned)) / (1 - leak), 0, 1), np.float32)


def developed(pixels: Picture, gain: float, white_balance: float | None, unlit: Picture | None) -> NDArray[np.uint8]:
    """Exposes, balances, tone-maps and dithers `pixels`, and lays the `unlit` colours over them as they are."""
    exposed_from_nits = (gain * white_balance_matrix(white_balance)).astype(np.float32)
    shown = np.empty(pixels.shape, np.uint8)
    noise = np.random.default_rng(0)
    for top in range(0, len(pixels), _ROWS_AT_ONCE):
        rows = slice(top, top + _ROWS_AT_ONCE)
        with np.errstate(over="ignore", invalid="ignore"):
            exposed = np.nan_to_num(np.minimum(pixels[rows], 1e6 / gain) @ exposed_from_nits.T)
        toned = tone_curve(np.maximum(exposed, 0))
        if unlit is not None:
            toned += np.clip(unlit[rows], 0, 1) * (1 - toned)
        shown[rows] = _dithered(255 * srgb_from_linear(toned), noise)
    return shown


def _mean(rgb: Picture) -> Picture:
    return rgb @ np.full((3, 1), 1 / 3, np.float32)


def _dithered(levels: Picture, noise: np.random.Generator) -> NDArray[np.uint8]:
    """Rounds up or down by chance, which keeps the mean, so that smooth fog shows no bands."""
    chance = noise.random((*levels.shape[:2], 1), np.float32)
    return np.asarray(np.clip(levels + chance, 0, 255), np.uint8)
