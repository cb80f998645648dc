"""Arrays as skies."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tyndall.errors import InputError
from tyndall.formats import limits
from tyndall.formats.arrays import numbers


def sky_from_array(pixels: ArrayLike) -> NDArray[np.float32]:
    """A copy of a grey, RGB or RGBA panorama as height x width x RGB, with values that a renderer can use.

    NaN and negative values become 0. Infinity, which is how a half float stores a sun too bright for it, becomes the
    largest finite value in the picture.
    """
    given = numbers(pixels, "a sky")
    image = given[..., None] if given.ndim == 2 else given
    if image.ndim != 3 or image.shape[2] not in (1, 3, 4) or image.size == 0:
        raise InputError(f"a sky must be height x width x 3, and this has the shape {given.shape}.")
    limits.check(image.shape[0] * image.shape[1], limits.IMAGE_PIXELS, "pixels")
    sky = np.empty((*image.shape[:2], 3), np.float32)
    with np.errstate(all="ignore"):
        sky[...] = image[..., :3]
        np.fmax(sky, 0, out=sky)
    if np.isinf(sky.max()):
        np.minimum(sky, sky.max(where=np.isfinite(sky), initial=1), out=sky)
    return sky
