"""What a comparison finds."""

from dataclasses import dataclass, field

from tyndall.image import Frame


@dataclass(frozen=True)
class Entry:
    """One method."""

    frame: Frame
    error: float
    """In percent, against the path-traced picture."""
    seconds: float
    """For a frame in the browser, or for the whole picture in Python."""
    bytes: int | None = None
    """What a visitor downloads, without the viewer's own script; None for a method that runs in Python."""


@dataclass(frozen=True)
class Comparison:
    truth: Frame
    """Path-traced and denoised."""
    entries: dict[str, Entry] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    """Why each of the other methods cannot draw this scene."""
    devices: set[str] = field(default_factory=set)
    """What the browser drew with."""
