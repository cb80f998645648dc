"""The random fields of turbulence, as one tile that repeats."""

import functools

import numpy as np
from numpy.typing import NDArray

SIDE = 64
EDDY = 8
"""Texels across a large eddy."""


@functools.cache
def tile() -> NDArray[np.float32]:
    """65 x 65 x 65 x 4, ending as it starts: a velocity with no divergence, and a scalar.

    Once interpolated, the speed and the scalar each have a mean square of 1.
    """
    turns = np.fft.fftfreq(SIDE)
    waves = np.stack(np.meshgrid(turns, turns, np.fft.rfftfreq(SIDE), indexing="ij")) * 2 * EDDY
    squared = (waves**2).sum(axis=0)
    white = np.fft.rfftn(np.random.RandomState(1979).standard_normal((4, SIDE, SIDE, SIDE)), axes=(1, 2, 3))
    # Von Karman's spectrum: Kolmogorov's below the large eddies, and flat above them.
    spectrum = (1 + squared) ** (-11 / 12) * (squared > 0)
    curl = 1j * np.cross(waves, white[:3], axis=0) / np.sqrt(1 + squared) * np.exp(-squared / 8)
    coefficients = spectrum * np.concatenate([curl, white[3:] * np.exp(-squared / 24)])
    fields = np.moveaxis(np.fft.irfftn(coefficients, (SIDE,) * 3, axes=(1, 2, 3)), 0, -1)
    # Trilinear interpolation loses some variance: along each axis, a third of what neighbours do not share.
    smoothed = fields
    for axis in range(3):
        smoothed = (4 * smoothed + np.roll(smoothed, 1, axis) + np.roll(smoothed, -1, axis)) / 6
    variances = (fields * smoothed).mean(axis=(0, 1, 2))
    fields = fields / np.sqrt([*[variances[:3].sum()] * 3, variances[3]])
    return np.ascontiguousarray(np.pad(fields, [(0, 1)] * 3 + [(0, 0)], "wrap"), np.float32)
