"""Turn a temperature grid into the light that it gives off."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tyndall.colorimetry import blackbody_color
from tyndall.formats import SparseGrid

USUAL_KELVIN = 1800.0
"""The hottest part of a wood or oil fire."""
USUAL_GLOW = 10_000.0
"""In nits, about as bright as a candle's flame."""

_LEAST_IN_KELVIN = 500.0
"""Simulators that do not work in kelvin stay far below this: Blender runs from 0 to 3, and Houdini to about 5."""
_DRAPER_POINT = 798.0
"""Nothing cooler is seen to glow."""
_MOST_KELVIN = 40_000.0
_STEPS = 64


def heat_of(temperature: SparseGrid) -> tuple[SparseGrid, float]:
    """The grid scaled to run up to 1, and the value that 1 stands for."""
    hottest = float(temperature.values.max(initial=0))
    heat = replace(temperature, values=temperature.values / np.float32(hottest)) if hottest > 0 else temperature
    return heat, hottest


def own_kelvin(hottest: float) -> float:
    """The temperature that a grid's hottest value stands for, when the scene does not say."""
    return hottest if hottest >= _LEAST_IN_KELVIN else USUAL_KELVIN


def glow_table(kelvin: float, nits: float, reach: float = 1.0) -> NDArray[np.float32]:
    """Emission at even steps of temperature from zero to `reach` x `kelvin`. At `kelvin` its luminance is `nits`.

    The colour is a black body's. The brightness follows its total power, T⁴, less that at the Draper point. Visible
    light alone grows so much faster, some 200 times from 1500 K to 2200 K, that only the hottest voxels would show.
    """
    temperatures = np.minimum(np.linspace(0, reach * kelvin, _STEPS), _MOST_KELVIN)
    dark = min(_DRAPER_POINT, kelvin / 2)
    power = np.maximum(temperatures**4 - dark**4, 0) / (kelvin**4 - dark**4)
    colors = np.array([blackbody_color(max(temperature, _DRAPER_POINT)) for temperature in temperatures])
    return np.asarray(nits * power[:, None] * colors, np.float32)
