"""How the picture is made and shown."""

from typing import Annotated

from pydantic import Field

from tyndall.scene import limits
from tyndall.scene.table import Table
from tyndall.scene.values import NoSwitch, PictureSize, WhitePoint, number


class RenderSettings(Table):
    """How the picture is made and shown."""

    size: PictureSize = (1280, 720)
    """Width and height in pixels."""
    spp: Annotated[int, Field(ge=1, le=limits.SAMPLES), NoSwitch] = 64
    """Samples per pixel."""
    exposure: Annotated[float, number(ge=-40, le=60), NoSwitch] | None = None
    """EV100: higher is darker, and a sunny day is 15. Automatic by default."""
    white_balance: WhitePoint | None = None
    """The colour temperature, in kelvins, that is shown as white."""
    max_bounces: Annotated[int, Field(ge=1, le=limits.BOUNCES), NoSwitch] = 1024
    """The most scattering events on a path, not counting thin panes; 1 is direct light only."""
