"""Smooth random fields, for ground and cloud."""

import numpy as np
from numpy.typing import NDArray


def fractal(
    shape: tuple[int, ...], wavelength: float, octaves: int, random: np.random.Generator
) -> NDArray[np.float32]:
    """Value noise of about unit size. Each octave has half the wavelength, in cells, and half the weight."""
    total = np.zeros(shape, np.float32)
    for octave in range(octaves):
        step = wavelength / 2**octave
        field = random.standard_normal([int(side / step) + 3 for side in shape], np.float32)
        for axis, side in enumerate(shape):
            cell, within = np.divmod(np.arange(side) / step + random.random(), 1)
            ease = (within**2 * (3 - 2 * within)).astype(np.float32).reshape(-1, *[1] * (len(shape) - axis - 1))
            below, above = (field.take(cell.astype(int) + offset, axis) for offset in (0, 1))
            field = below + ease * (above - below)
        total += field / 2**octave
    return total
