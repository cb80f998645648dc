"""Lamps and the sun, in glTF's units."""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from tyndall.scene.placement import Placed, Rectangle, rotation_matrix, unit
from tyndall.scene.problems import KeyProblem
from tyndall.scene.table import Table
from tyndall.scene.values import DOWN, WHITE, Brightness, Direction, LightColor, NoSwitch, Vector, number


class _Light(Table):
    intensity: Brightness = 1.0
    """Candela for a point or a spot, lux for the sun, nits for a rect."""
    color: LightColor = WHITE
    """Multiplies the intensity."""


class PointLight(_Light, Placed):
    """A lamp that shines equally in every direction."""

    type: Literal["point"] = "point"


class SpotLight(_Light, Placed):
    """A lamp that shines in a cone, and fades toward its edge as glTF's does."""

    alternatives = (("look_at", "direction"),)

    type: Literal["spot"] = "spot"
    look_at: Vector | None = None
    """The point that it is aimed at."""
    direction: Direction = DOWN
    """The way that it shines, before its `rotation`."""
    inner_angle: Annotated[float, number(ge=0, le=90), NoSwitch] = 0.0
    """Degrees from the axis at which it starts to fade."""
    outer_angle: Annotated[float, number(gt=0, le=90), NoSwitch] = 45.0
    """Degrees from the axis at which it is dark. Equal angles give a hard edge."""

    @model_validator(mode="after")
    def _check_cone(self) -> Self:
        if self.look_at == self.position:
            raise KeyProblem("look_at", "is the same point as `position`. Move one of them.")
        if self.inner_angle > self.outer_angle:
            raise KeyProblem("inner_angle", f"should be at most `outer_angle`, which is {self.outer_angle:g}.")
        return self

    @property
    def axis(self) -> NDArray[np.float64]:
        """The unit direction in which it shines."""
        if self.look_at is not None:
            return unit(np.subtract(self.look_at, self.position))
        return rotation_matrix(self.rotation) @ unit(self.direction)


class Sun(_Light):
    """Light from far away."""

    type: Literal["sun"] = "sun"
    direction: Direction = DOWN
    """The way that its light travels."""
    angle: Annotated[float, number(ge=0, le=180), NoSwitch] = 0.0
    """Degrees across its disc: 0 gives sharp shadows, and the real sun is 0.53."""

    @property
    def axis(self) -> NDArray[np.float64]:
        """The unit direction in which its light travels."""
        return unit(self.direction)


class RectLight(_Light, Rectangle):
    """A panel that shines from its front. The camera sees it, and its back is opaque and black."""

    type: Literal["rect"] = "rect"
    direction: Direction = DOWN
    """The way that it shines."""


Light = PointLight | SpotLight | Sun | RectLight
