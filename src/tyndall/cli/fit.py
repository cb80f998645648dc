"""The `fit` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tyndall.cli.options import Camera, Changes, Fog, Quiet, Source, Up

if TYPE_CHECKING:
    from tyndall.fitting import Fit, FitProgress


def fit(
    scene: Source,
    output: Annotated[
        Path | None,
        Option(
            "-o",
            "--output",
            metavar="FILE",
            help="A scene file, or .json for three.js; by default a new NAME-fitted.toml.",
        ),
    ] = None,
    volumes: Annotated[
        int | None, Option(metavar="N", help="At most this many volumes; by default 64, or 256 with --error.")
    ] = None,
    error: Annotated[
        float | None, Option(metavar="PERCENT", help="Use the fewest volumes that come this close.")
    ] = None,
    fog: Fog = None,
    camera: Camera = None,
    up: Up = None,
    changes: Changes = None,
    effort: Annotated[float, Option(metavar="SHARE", help="Work to spend: 0.1 is a quick look.")] = 1.0,
    seed: Annotated[int, Option(metavar="N", help="Another seed gives another fit.")] = 0,
    quiet: Quiet = False,
) -> None:
    """Replace a scene's fog by a few analytic volumes that look like it from anywhere.

    Draw the result with --method analytic. Ctrl-C saves the best fit so far.
    """
    from tyndall.cli import arguments
    from tyndall.cli.messages import say
    from tyndall.fitting import Fit, FitInterrupted, fit_with_report

    path = output or arguments.unused_path(f"{Path(scene).stem}-fitted", ".toml")
    Fit.check_path(path)
    staged = arguments.scene(scene, None, fog, camera, up, changes)
    try:
        made = fit_with_report(
            staged, volumes, error=error, seed=seed, effort=effort, progress=None if quiet else _tell
        )
    except FitInterrupted as stop:
        if stop.fit is None:
            say("Stopped before there was a fit to save.")
        else:
            if path.exists():
                path = arguments.unused_path(f"{path.with_suffix('')}.partial", path.suffix)
            stop.fit.save(path)
            say(f"Stopped. {_summary(stop.fit, path)}")
        raise
    made.save(path)
    if not quiet:
        say(_summary(made, path))


def _tell(progress: "FitProgress") -> None:
    from tyndall.cli.messages import say

    if progress.stage == "tracing":
        say("Tracing the scene's light...")
    elif progress.stage == "compiling":
        say("Compiling for this machine. Later runs skip this.")
    else:
        label = f"Fitting {progress.stage}"
        say(f"{label:15} {progress.fraction:4.0%}  volumes {progress.volumes:3}  error {progress.error:5.1f}%")


def _summary(made: "Fit", path: Path) -> str:
    count = len(made.scene.fog)
    error = "no light fitted yet" if made.error is None else f"{made.error:.1f}% error on views that were not fitted"
    sizes = f"The fog took {made.bytes_before:,} bytes, and now takes {made.bytes_after:,}."
    return f"Saved {path}: {count} volume{'s' * (count != 1)}, {error}. {sizes}"
