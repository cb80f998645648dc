"""Chosen numbers end up in scene files, where people read them."""

import math

import numpy as np
from numpy.typing import ArrayLike

from tyndall.scene.values import Triple


def tidy(vector: ArrayLike, span: float = 1.0) -> Triple:
    """Rounded to about a thousandth of `span`."""
    digits = 3 - math.floor(math.log10(span))
    x, y, z = (round(value, digits) + 0.0 for value in np.asarray(vector, float).tolist())
    return x, y, z


def significant(value: float, digits: int = 3) -> float:
    return float(f"{value:.{digits}g}")
