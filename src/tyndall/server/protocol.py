"""The messages on the WebSocket. The viewer's types are generated from these.

A viewer sends JSON as text. The server sends bytes: a length (32 bits, little-endian), that much JSON, and a payload.
Each state of the scene is an *edition*. Light and pictures name theirs, so that none is shown after a later one.
"""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from tyndall.bake.light import LightDescription
from tyndall.bundle.manifest import Technique
from tyndall.bundle.typescript import typescript
from tyndall.scene import Camera
from tyndall.server import limits
from tyndall.server.access import RefusedError
from tyndall.server.sliders import Slider

Mode = Literal["hybrid", "cloud", "device"]
_Count = Annotated[int, Field(ge=0, lt=2**53)]
_Point = tuple[float, float, float]


class _Message(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, json_schema_serialization_defaults_required=True
    )


class Welcome(_Message):
    """The first message."""

    type: Literal["welcome"] = "welcome"
    mode: Mode
    """The one to start in."""
    may_edit: bool
    most_pixels: int = limits.PICTURE_PIXELS
    longest_side: int = limits.PICTURE_SIDE


class SceneNews(_Message):
    """A new edition, or more of the same one's bundle.

    The payload is the manifest, gzipped, which is all that the device needs to change the direct light.
    """

    type: Literal["scene"] = "scene"
    edition: int
    sliders: list[Slider]


class LayoutNews(_Message):
    """Comes before an edition's light."""

    type: Literal["layout"] = "layout"
    edition: int
    layout: LightDescription | None
    """None if the scene has no bounced light."""


class LightNews(_Message):
    """The payload is chunks of baked light, end to end."""

    type: Literal["light"] = "light"
    edition: int
    sizes: list[int]
    progress: float
    """1 once the light has converged and the viewer has it all."""


class PictureNews(_Message):
    """The payload is a JPEG."""

    type: Literal["picture"] = "picture"
    edition: int
    look: int
    """The number of the `Look` that it answers."""
    samples: int
    final: bool


class ProblemNews(_Message):
    """Why the newest edit is not shown, or None once that is mended."""

    type: Literal["problem"] = "problem"
    text: str | None


class KeepAlive(_Message):
    type: Literal["alive"] = "alive"


class Eye(_Message):
    """A viewer's camera, in the scene's coordinates."""

    type: Literal["perspective", "orthographic"] = "perspective"
    position: _Point
    look_at: _Point
    up: _Point = (0, 1, 0)
    fov: float = 50
    height: float | None = None
    shift: tuple[float, float] = (0, 0)

    def camera(self) -> Camera:
        return Camera(**self.model_dump())

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.camera()
        return self


class Look(_Message):
    """What a viewer is looking at, and what it wants from the server. Each replaces the last."""

    type: Literal["look"] = "look"
    number: _Count
    mode: Mode
    technique: Technique = "realtime"
    eye: Eye
    size: tuple[_Count, _Count]
    resting: bool

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        width, height = self.size
        if not 0 < width * height <= limits.PICTURE_PIXELS or max(self.size) > limits.PICTURE_SIDE:
            raise ValueError(
                f"a picture has 1 to {limits.PICTURE_PIXELS:,} pixels, at most {limits.PICTURE_SIDE} a side."
            )
        return self


class Slide(_Message):
    """Moves one of the sliders that the server offered. A viewer can change nothing else."""

    type: Literal["slide"] = "slide"
    slider: str
    value: float


class Reset(_Message):
    """Puts every slider back."""

    type: Literal["reset"] = "reset"


class Read(_Message):
    """The viewer has dealt with one more of the server's messages."""

    type: Literal["read"] = "read"


News = Welcome | SceneNews | LayoutNews | LightNews | PictureNews | ProblemNews | KeepAlive
ToViewer = Annotated[News, Field(discriminator="type")]
ToServer = Annotated[Look | Slide | Reset | Read, Field(discriminator="type")]

_to_server = TypeAdapter[ToServer](ToServer)


def encoded(news: News, *payload: bytes) -> bytes:
    header = news.model_dump_json().encode()
    return b"".join((len(header).to_bytes(4, "little"), header, *payload))


def decoded(text: str) -> Look | Slide | Reset | Read:
    try:
        return _to_server.validate_json(text, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        raise RefusedError(f"Bad message: {'.'.join(map(str, first['loc']))}: {cause}") from None


def protocol_types() -> str:
    return typescript({"ToViewer": ToViewer, "ToServer": ToServer}, "python -m tyndall.server")
