"""What a render reports while it runs, and when it is interrupted."""

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from tyndall.image import Frame


class Progress(NamedTuple):
    stage: Literal["compiling", "loading", "resuming", "waiting", "rendering"]
    """`resuming` comes once, with the samples that were found. `waiting` is for a cluster's first worker."""
    fraction: float = 0.0
    samples: int = 0
    """For each pixel, so far."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a render. `frame` is the picture so far, if there is one."""

    def __init__(self, frame: "Frame | None") -> None:
        super().__init__()
        self.frame = frame
