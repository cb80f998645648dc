"""Time: the clock of a scene, and keyframes on its values."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, WithJsonSchema, model_validator

from tyndall.scene import limits
from tyndall.scene.problems import KeyProblem
from tyndall.scene.table import Table
from tyndall.scene.values import FrameRange, NoSwitch, Seconds, number, plain


def _rate(value: Any) -> Any:
    """Broadcast rates are fractions, such as "30000/1001"."""
    above, slash, below = value.partition("/") if isinstance(value, str) else ("", "", "")
    return int(above) / int(below) if slash and above.isdecimal() and below.isdecimal() and int(below) else value


class Animation(Table):
    """The scene's clock. Frame 1 is at 0 seconds."""

    fps: Annotated[float, number(ge=0.01, le=limits.FPS), NoSwitch, BeforeValidator(_rate)] = 24.0
    """Frames per second."""
    frames: FrameRange | None = None
    """The first and the last frame, such as "1-120". By default, as long as anything moves."""
    time: Seconds | None = None
    """The moment that a single picture shows. By default 0, with models at rest."""

    def time_of(self, frame: float) -> float:
        return (frame - 1) / self.fps

    def frame_at(self, time: float) -> int:
        """The frame that is on the screen at that time."""
        return int((time * self.fps + 1e-6) // 1) + 1


def _listed(values: Any) -> tuple[Any, ...]:
    """What they must be depends on the key, which only the scene can look up."""
    if not isinstance(values := plain(values), list | tuple):
        raise ValueError(f"should be a list with a value for each keyframe, not {values!r:.60}.")
    items = [tuple(map(plain, item)) if isinstance(item, list | tuple) else item for item in map(plain, values)]
    for item in items:
        if not all(isinstance(part, int | float | str) for part in (item if isinstance(item, tuple) else [item])):
            raise ValueError(f"should hold numbers, vectors or colours, not {item!r:.60}.")
    return tuple(items)


_Moments = Annotated[tuple[Seconds, ...], BeforeValidator(plain), Field(min_length=1)]


class Keyframes(Table):
    """The course of one number or vector. It holds its first value before it starts, and its last after it ends."""

    alternatives = (("times", "frames"),)

    key: str
    """What changes, written as for --set: "camera.position", "fog.0.density"."""
    times: _Moments | None = None
    """In seconds, rising."""
    frames: _Moments | None = None
    """Instead of times: frame numbers, rising."""
    values: Annotated[tuple[Any, ...], PlainValidator(_listed), WithJsonSchema({"type": "array"})]
    """The key's value at each."""
    interpolation: Literal["smooth", "linear", "step"] = "smooth"
    """A smooth curve eases in and out, and never overshoots. A step holds each value until the next."""

    @model_validator(mode="after")
    def _check_moments(self) -> Self:
        name, moments = ("times", self.times) if self.frames is None else ("frames", self.frames)
        if moments is None:
            raise KeyProblem("times", "is missing. Give the `times` in seconds, or the `frames`, of the values.")
        if len(moments) != len(self.values):
            raise KeyProblem("values", f"should be as many as the {len(moments)} `{name}`, not {len(self.values)}.")
        for earlier, later in pairwise(moments):
            if later <= earlier:
                raise KeyProblem(name, f"should rise, but {later:g} follows {earlier:g}.")
        return self

    def seconds(self, clock: Animation) -> tuple[float, ...]:
        """The time of each value."""
        return self.times or tuple(map(clock.time_of, self.frames or ()))
