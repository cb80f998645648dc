"""`tyndall render` for animations: numbered pictures, or a video."""

from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from tyndall.scene import Scene

Frames = Annotated[str | None, Option(metavar="FIRST-LAST", help="Render these frames, as numbered files or an .mp4.")]
Fps = Annotated[float | None, Option(metavar="N", help="Frames per second; by default the scene's, or 24.")]
Tour = Annotated[bool, Option("--tour", help="Glide the camera through the scene's views.")]


def is_wanted(outputs: list[Path] | None, frames: str | None, fps: float | None, tour: bool) -> bool:
    """Whether the options ask for an animation."""
    from tyndall.image.files import is_video

    return any(map(is_video, outputs or ())) or tour or frames is not None or fps is not None


def make(
    scene: "Scene", source: str, job: dict[str, Any], outputs: list[Path] | None, *, quiet: bool, **options: Any
) -> None:
    """Renders with the keywords of `render_frames` in `job` and `options`. With no outputs, makes a new video."""
    from tyndall.cli.arguments import unused_path
    from tyndall.cli.messages import say
    from tyndall.cli.progress import ProgressReport, clock
    from tyndall.jobs.progress import Progress
    from tyndall.series import Tally, render_frames

    outputs = outputs or [unused_path(Path(source).stem.split("#")[0].rstrip("_-. ") or "animation", ".mp4")]
    started, reached = monotonic(), [Tally()]

    def show(tally: Tally) -> None:
        reached[0], now = (
            tally,
            tally.current or Progress("rendering", 0, reached[0].current.samples if reached[0].current else 0),
        )
        if now.stage == "rendering":
            left = max((tally.total or 1) - tally.skipped, 1)
            report.update(now._replace(fraction=(tally.rendered + now.fraction) / left))
        elif not tally.rendered and (now.stage != "resuming" or now.samples):
            report.update(now)

    try:
        with ProgressReport(quiet=quiet) as report:
            tally = render_frames(scene, outputs, progress=show, **job | options)
    except KeyboardInterrupt:
        say(f"Interrupted with {reached[0].rendered + reached[0].skipped} frames finished. Add --resume to go on.")
        raise
    if not quiet:
        skipped = f", and skipped {tally.skipped} finished already" if tally.skipped else ""
        count = "1 frame" if tally.rendered == 1 else f"{tally.rendered} frames"
        say(f"Saved {_names(outputs)}: rendered {count} in {clock(monotonic() - started)}{skipped}.")


def _names(outputs: list[Path]) -> str:
    from tyndall.image.files import is_video
    from tyndall.scene.numbered import as_pattern

    return ", ".join(str(path if is_video(path) else as_pattern(path)) for path in outputs)
