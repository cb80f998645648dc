"""Colour science, in linear RGB with the primaries and white point of sRGB."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

RGB_FROM_XYZ = np.array(
    [[3.2404542, -1.5371385, -0.4985314], [-0.9692660, 1.8760108, 0.0415560], [0.0556434, -0.2040259, 1.0572252]]
)
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])

_NANOMETRES = np.arange(380.0, 781.0, 5.0)
_SECOND_RADIATION_CONSTANT = 1.4388e7  # hc/k, in nanometre kelvins


def linear_from_srgb(encoded: ArrayLike) -> NDArray[np.float64]:
    """Undoes the sRGB transfer curve; both sides run from 0 to 1."""
    value = np.asarray(encoded, np.float64)
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def srgb_from_linear(linear: NDArray[np.float32]) -> NDArray[np.float32]:
    """Applies the sRGB transfer curve; both sides run from 0 to 1."""
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055).astype(np.float32)


def blackbody_xyz(kelvin: float) -> NDArray[np.float64]:
    """A black body's CIE XYZ by Planck's law. Y is its luminance in nits."""
    watts_per_nanometre = 1.191043e20 / _NANOMETRES**5 / np.expm1(_SECOND_RADIATION_CONSTANT / (_NANOMETRES * kelvin))
    xyz: NDArray[np.float64] = 683.0 * 5.0 * _observer() @ watts_per_nanometre
    return xyz


def blackbody_color(kelvin: float) -> NDArray[np.float64]:
    """A black body's colour, of luminance 1."""
    rgb = np.maximum(RGB_FROM_XYZ @ blackbody_xyz(kelvin), 0.0)
    return np.asarray(rgb / (LUMINANCE @ rgb), np.float64)


def _observer() -> NDArray[np.float64]:
    """The CIE 1931 matching functions, as fitted with skewed Gaussians by Wyman, Sloan and Shirley (2013)."""

    def lobe(peak: float, width_below: float, width_above: float) -> NDArray[np.float64]:
        return np.exp(-0.5 * ((_NANOMETRES - peak) / np.where(peak > _NANOMETRES, width_below, width_above)) ** 2)

    return np.array(
        [
            1.056 * lobe(599.8, 37.9, 31.0) + 0.362 * lobe(442.0, 16.0, 26.7) - 0.065 * lobe(501.1, 20.4, 26.2),
            0.821 * lobe(568.8, 46.9, 40.5) + 0.286 * lobe(530.9, 16.3, 31.1),
            1.217 * lobe(437.0, 11.8, 36.0) + 0.681 * lobe(459.0, 26.0, 13.8),
        ]
    )
