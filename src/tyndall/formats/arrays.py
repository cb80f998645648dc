"""Small array operations that several readers share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tyndall.colorimetry import linear_from_srgb
from tyndall.errors import InputError

Array = NDArray[Any]


def numbers(values: ArrayLike, what: str) -> Array:
    """`values` as an array of real numbers."""
    try:
        array = np.asarray(values)
    except (ValueError, TypeError):
        raise InputError(f"{what} must be a rectangular array of numbers.") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must hold real numbers, and this holds {array.dtype}.")
    return array


def as_fractions(values: Array) -> NDArray[np.float32]:
    """Integers divided by the largest of their type, as glTF's `normalized` means it; floats as they are."""
    fractions = values.astype(np.float32)
    if values.dtype.kind in "iu":
        fractions /= np.iinfo(values.dtype).max
        np.maximum(fractions, -1, out=fractions)
    return fractions


def linear_colors(encoded: Array) -> NDArray[np.float32]:
    """Rows of sRGB, as fractions or as integers that fill their type, made linear. An alpha is kept as it is."""
    colors = np.clip(as_fractions(encoded), 0, 1)
    for channel in range(3):
        colors[:, channel] = linear_from_srgb(colors[:, channel])
    return colors


def flipped_uvs(uvs: Array) -> Array:
    """UVs whose V runs up the image, as in OBJ and PLY, with V running down it."""
    return np.stack([uvs[:, 0], 1 - uvs[:, 1]], axis=1)


def ranks(counts: Array) -> Array:
    """0 to count - 1 for each of `counts`, end to end: [2, 3] gives [0, 1, 0, 1, 2]."""
    ends = np.cumsum(counts)
    ranked: Array = np.arange(ends[-1] if len(ends) else 0) - np.repeat(ends - counts, counts)
    return ranked
