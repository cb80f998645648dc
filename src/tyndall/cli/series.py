"""`tyndall render` for animations: numbered pictures, or a video."""

from pathlib import Path
from typing import Annotated

from typer import Option

Frames = Annotated[str | None, Option(metavar="FIRST-LAST", help="Render these frames, as numbered files or an .mp4.")]
Fps = Annotated[float | None, Option(metavar="N", help="Frames per second; by default the scene's, or 24.")]
Tour = Annotated[bool, Option("--tour", help="Glide the camera through the scene's views.")]


def is_wanted(outputs: list[Path] | None, frames: str | None, fps: float | None, tour: bool) -> bool:
    """Whether the options ask for an animation."""
    video = any(path.suffix.lower() == ".mp4" for path in outputs or ())
    return video or tour or frames is not None or fps is not None
