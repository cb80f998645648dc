"""A scene's lights, as the viewer places them."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from tyndall import scene
from tyndall.bundle.description import Description, Triple


class Light(Description):
    type: Literal["point", "spot", "sun", "rect"]
    color: Triple
    """Times the intensity: candela for a point or a spot, lux for the sun, nits for a rect."""
    position: Triple
    direction: Triple
    """The way that it shines, as a unit vector."""
    inner_angle: float
    outer_angle: float
    """In degrees from the axis: a spot's edge, or the rim of the sun's disc."""
    sides: tuple[Triple, Triple] | None
    """A rect's two edges."""


def describe_lights(lights: Sequence[scene.Light], origin: ArrayLike) -> list[Light]:
    """With `origin` moved to zero."""
    return [_described(light, np.asarray(origin, float)) for light in lights]


def _described(light: scene.Light, origin: np.ndarray) -> Light:
    inner_angle, outer_angle, sides = 0.0, 0.0, None
    if light.type == "spot":
        inner_angle, outer_angle = light.inner_angle, light.outer_angle
    elif light.type == "sun":
        outer_angle = light.angle / 2
    elif light.type == "rect":
        first, second, third, _ = light.corners()
        sides = (_triple(second - first), _triple(third - second))
    return Light(
        type=light.type,
        color=_triple(np.multiply(light.color, light.intensity)),
        position=(0, 0, 0) if light.type == "sun" else _triple(light.position - origin),
        direction=(0, -1, 0) if light.type == "point" else _triple(light.axis),
        inner_angle=inner_angle,
        outer_angle=outer_angle,
        sides=sides,
    )


def _triple(values: np.ndarray) -> Triple:
    x, y, z = values.tolist()
    return x, y, z
