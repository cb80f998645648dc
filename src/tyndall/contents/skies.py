"""A scene's sky as one picture."""

import numpy as np
from numpy.typing import NDArray

from tyndall import formats
from tyndall.contents.cache import Cache, Same
from tyndall.contents.parts import Backdrop
from tyndall.scene import Sky
from tyndall.scene.values import Triple

_ROWS, _COLUMNS = 256, 4


def gather_sky(sky: Sky, cache: Cache) -> Backdrop:
    file, pixels, colors = sky.file, sky.image, (sky.color, sky.horizon, sky.ground)
    if file is not None:
        image = cache.get(("sky", file), lambda: formats.read_sky(file), file)
    elif pixels is not None:
        image = cache.get(("sky", Same(pixels)), lambda: formats.sky_from_array(pixels))
    else:
        image = cache.get(("sky", colors), lambda: _gradient(*colors))
    return Backdrop(image, sky.intensity, sky.matrix())


def _gradient(zenith: Triple, horizon: Triple | None, ground: Triple | None) -> NDArray[np.float32]:
    """The horizon's colour hugs it, as haze does, and fades into the zenith's above and the ground's below."""
    if horizon is None and ground is None:
        return np.array([[zenith]], np.float32)
    horizon = horizon or zenith
    height = np.cos(np.pi * (np.arange(_ROWS) + 0.5) / _ROWS)[:, None]
    haze = (1 - np.abs(height)) ** np.where(height > 0, 4, 8)
    rows = haze * horizon + (1 - haze) * np.where(height > 0, zenith, ground or horizon)
    return np.repeat(rows[:, None], _COLUMNS, axis=1).astype(np.float32)
