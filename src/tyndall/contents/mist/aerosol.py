"""How damp, dusty air scatters: the rural model of Shettle and Fenn (1979, AFGL-TR-79-0214).

Its particles swell with water, so that they stop more light, absorb less of it, and send more of it forward.
"""

from typing import NamedTuple

import numpy as np

from tyndall.scene.values import Triple

WAVELENGTHS = (0.61, 0.55, 0.465)
"""The micrometres that stand for red, green and blue."""
DRY_DENSITY = 1.8
"""Of the particles, in grams per cubic centimetre."""

# By Mie theory from the model's sizes and refractive indices. Extinction is in square metres for each cubic
# centimetre of dry particles.
_TABLE = np.array([
    # humidity, extinction,      albedo,              mean cosine
    (0.00, 2.52, 2.84, 3.41,     0.939, 0.941, 0.947, 0.648),
    (0.50, 2.61, 2.95, 3.54,     0.941, 0.943, 0.949, 0.653),
    (0.70, 2.81, 3.18, 3.81,     0.945, 0.946, 0.952, 0.664),
    (0.80, 3.89, 4.37, 5.20,     0.958, 0.959, 0.963, 0.700),
    (0.90, 5.94, 6.64, 7.81,     0.972, 0.972, 0.975, 0.731),
    (0.95, 7.48, 8.32, 9.72,     0.977, 0.977, 0.979, 0.744),
    (0.98, 10.59, 11.66, 13.43,  0.983, 0.983, 0.984, 0.761),
    (0.99, 13.94, 15.24, 17.35,  0.987, 0.987, 0.988, 0.772),
])  # fmt: skip


class Aerosol(NamedTuple):
    density: Triple
    """Extinction per metre."""
    albedo: Triple
    anisotropy: float


def aerosol(dust: float, humidity: float) -> Aerosol:
    """For `dust` in milligrams per cubic metre. The model ends at a humidity of 0.99, and is held from there."""
    # Swelling is nearly a power of the dryness, and so nearly straight between logarithms.
    wetness, steps = -np.log(1 - min(humidity, _TABLE[-1, 0])), -np.log(1 - _TABLE[:, 0])
    row = np.exp([np.interp(wetness, steps, column) for column in np.log(_TABLE[:, 1:].T)])
    red, green, blue = (row[:3] * dust / 1000 / DRY_DENSITY).tolist()
    return Aerosol((red, green, blue), tuple(row[3:6].tolist()), float(row[6]))
