"""The sky and sun of a scene that brings no light."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tyndall.scene import Camera, Sky, Sun
from tyndall.staging.rounding import significant, tidy

SUN_LUX = 80_000.0
WHITE_NITS = 25_000.0
"""About how bright a white matte surface is in this daylight."""

_THROUGH_WINDOWS = {"color": (0.16, 0.3, 0.65), "horizon": (0.4, 0.52, 0.72), "ground": (0.18, 0.17, 0.16)}
_BEHIND_THINGS = {"color": (0.5, 0.65, 1.0), "horizon": (0.2, 0.29, 0.46), "ground": (0.07, 0.085, 0.12)}
"""Darker than a real horizon, against which grey models and white smoke would be lost."""


def daylight(sunlight: ArrayLike, share: float = 1.0, *, indoors: bool = False) -> dict[str, Any]:
    """The changes that give a scene a clear day, or that `share` of one, with sunlight travelling as given."""
    sky = Sky(**_THROUGH_WINDOWS if indoors else _BEHIND_THINGS, intensity=significant(9000 * share))
    color = (1.0, 0.85, 0.65) if indoors else (1.0, 0.93, 0.82)
    sun = Sun(direction=tidy(sunlight), intensity=significant(SUN_LUX * share), color=color, angle=0.53)
    return {"sky": sky, "lights": [sun]}


def key_light(camera: Camera, aside: float = 50.0) -> NDArray[np.float64]:
    """The travel of sunlight from above the camera and `aside` degrees to its left, which shows form and colour."""
    right, up, back = camera.frame().T
    turn = np.radians(aside)
    toward_sun = np.cos(turn) * back - np.sin(turn) * right + 0.7 * up
    toward_sun[1] = max(toward_sun[1], 0.5)
    return np.asarray(-toward_sun / np.linalg.norm(toward_sun))
