"""Where the picture is taken from."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from tyndall.errors import InputError
from tyndall.scene.placement import Matrix, looking_along
from tyndall.scene.problems import KeyProblem
from tyndall.scene.table import Table
from tyndall.scene.values import Direction, Length, NoSwitch, NotNegative, Offset, Vector, number


class Camera(Table):
    """A point of view. What it leaves out is found from the scene's contents."""

    type: Literal["perspective", "orthographic", "panorama"] = "perspective"
    """The projection. A panorama is equirectangular, and sees all round."""
    name: str = ""
    """What `--camera` calls it."""
    position: Vector | None = None
    """Where it stands."""
    look_at: Vector | None = None
    """The point in the middle of the picture."""
    up: Direction = (0.0, 1.0, 0.0)
    """Which way is up in the picture."""
    fov: Annotated[float, number(gt=0, lt=180), NoSwitch] = 50.0
    """The vertical field of view, in degrees."""
    height: Length | None = None
    """How many metres an orthographic picture spans, from top to bottom."""
    aperture: NotNegative = 0.0
    """The lens's diameter in metres; 0 keeps everything sharp."""
    focus_distance: Length | None = None
    """Metres to the plane that is sharp; by default, to `look_at`."""
    shift: Offset = (0.0, 0.0)
    """Slides the picture right and up, in picture heights, without tilting the camera."""

    @model_validator(mode="after")
    def _check_aim(self) -> Self:
        if self.position is not None and self.position == self.look_at:
            raise KeyProblem("look_at", "is the same point as `position`. Move one of them.")
        return self

    def frame(self) -> Matrix:
        """3 x 3, columns right, up and back."""
        if self.position is None or self.look_at is None:
            raise InputError("This camera has no direction yet. Give it a `position` and a `look_at`.")
        return looking_along(np.subtract(self.look_at, self.position), self.up)
