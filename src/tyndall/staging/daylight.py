"""The sky and sun of a scene that brings no light."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tyndall.scene import Camera, Sky, Sun
from tyndall.staging.rounding import significant, tidy

SUN_LUX = 80_000.0
WHITE_NITS = 25_000.0
"""About how bright a white matte surface is in this daylight."""


def daylight(sunlight: ArrayLike, share: float = 1.0) -> dict[str, Any]:
    """The changes that give a scene a clear day, or that `share` of one, with sunlight travelling as given."""
    sky = Sky(
        color=(0.36, 0.56, 1.0),
        horizon=(1.0, 1.04, 1.12),
        ground=(0.42, 0.42, 0.44),
        intensity=significant(9e3 * share),
    )
    sun = Sun(direction=tidy(sunlight), intensity=significant(SUN_LUX * share), color=(1.0, 0.91, 0.78), angle=0.53)
    return {"sky": sky, "lights": [sun]}


def key_light(camera: Camera, aside: float = 50.0) -> NDArray[np.float64]:
    """The travel of sunlight from above the camera and `aside` degrees to its left, which shows form and colour."""
    right, up, back = camera.frame().T
    turn = np.radians(aside)
    toward_sun = np.cos(turn) * back - np.sin(turn) * right + 0.7 * up
    toward_sun[1] = max(toward_sun[1], 0.5)
    return np.asarray(-toward_sun / np.linalg.norm(toward_sun))
