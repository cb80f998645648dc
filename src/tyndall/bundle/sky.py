"""The sky for the viewer: a small picture of the full range, and an ordinary image of the detail that it lacks.

This is only what the camera and mirrors see. The light that the sky gives is in the bake.
"""

import gzip
import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tyndall.bake.pieces import Baked
from tyndall.bundle.description import Description
from tyndall.contents.parts import Backdrop

Picture = NDArray[np.float32]

_BASE_PIXELS = 128 * 64
_DETAIL_SIZE = (2048, 1024)
"""As wide as every WebGL2 device can hold."""
_BRIGHTEST = 2.0**14
_DARKEST = 2.0**-14
"""The range of the small picture, well within a half float's."""


class Sky(Description):
    base: str
    """A gzip stream of RGBA half floats, equirectangular, top row first."""
    width: int
    height: int
    scale: float
    """Takes `base` to nits."""
    detail: str | None
    """A WebP. A level n multiplies `base` by 2 to the power of sinh((n - 128) / 32) / 2."""
    world_from_sky: tuple[float, ...]
    """3 x 3, row by row."""


def bake_sky(sky: Backdrop | None) -> Baked[Sky] | None:
    if sky is None:
        return None
    base, files = sky.image, {}
    if base[..., 0].size > _BASE_PIXELS:
        base, files["sky.webp"] = _split(base)
    unit = float(base.max()) / _BRIGHTEST or 1.0
    halves = np.pad(base / unit, ((0, 0), (0, 0), (0, 1))).astype("<f2")
    description = Sky(
        base="sky.bin",
        width=base.shape[1],
        height=base.shape[0],
        scale=unit * sky.intensity,
        detail=next(iter(files), None),
        world_from_sky=tuple(sky.world_from_sky.ravel().tolist()),
    )
    return Baked(description, {"sky.bin": gzip.compress(halves.tobytes(), mtime=0), **files})


def _split(image: Picture) -> tuple[Picture, bytes]:
    """The base is a geometric mean, so that the sun does not swamp the sky beside it."""
    size = (min(image.shape[1], _DETAIL_SIZE[0]), min(image.shape[0], _DETAIL_SIZE[1]))
    image = _resized(image, size, Image.Resampling.BOX)
    image = np.maximum(image, max(float(image.max()) * _DARKEST / _BRIGHTEST, 1e-30))
    base = np.exp(_resized(np.log(image), (min(size[0], 128), min(size[1], 64)), Image.Resampling.BOX))
    # Three copies side by side, so that it is interpolated across the seam as the viewer does it.
    smooth = _resized(np.tile(base, (1, 3, 1)), (3 * size[0], size[1]), Image.Resampling.BILINEAR)
    levels = 128 + 32 * np.arcsinh(2 * np.log2(image / smooth[:, size[0] : 2 * size[0]]))
    file = io.BytesIO()
    Image.fromarray(np.rint(levels).clip(0, 255).astype(np.uint8)).save(file, "WEBP", quality=88, method=2)
    return base, file.getvalue()


def _resized(image: Picture, size: tuple[int, int], kernel: Image.Resampling) -> Picture:
    planes = [np.asarray(Image.fromarray(image[..., channel]).resize(size, kernel)) for channel in range(3)]
    return np.stack(planes, axis=-1)
