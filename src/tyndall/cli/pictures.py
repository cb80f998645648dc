"""`tyndall render`: from a scene to its picture files."""

import sys
from pathlib import Path
from typing import Any, NoReturn

from tyndall.cli.messages import INTERRUPTED, say
from tyndall.cli.progress import ProgressReport, clock
from tyndall.errors import InputError
from tyndall.image import Frame
from tyndall.image.files import check_picture_path, files_for, is_raw
from tyndall.jobs.checkpoints import Provisional, beside
from tyndall.jobs.progress import Interrupted
from tyndall.rendering import render
from tyndall.scene import Scene


def make(scene: Scene, source: str, job: dict[str, Any], outputs: list[Path], *, denoise: bool, quiet: bool) -> None:
    """Renders with the keywords in `job`, and saves to every output."""
    files = files_for(outputs, job["passes"])
    for path, _ in files:
        check_picture_path(path, scene.render.size)
        if scene.sky and scene.sky.file and path.exists() and path.samefile(scene.sky.file):
            raise InputError(f"{path}: is this scene's sky, and would be lost. Choose another name for the picture.")
    job = job | {"checkpoint": job["checkpoint"] or Provisional(beside(outputs[0]))}
    with ProgressReport(quiet=quiet) as report:
        try:
            frame = render(scene, progress=report.update, **job)
        except Interrupted as interruption:
            report.stop()
            _save_partial(interruption.frame, outputs, denoise=denoise)
        except InputError as error:
            raise InputError(str(error) if source in str(error) else f"{source}: {error}") from None
        report.saving()
        for index, (path, clear) in enumerate(files):
            try:
                (frame.clear if clear else frame).save(path, denoise=denoise)
            except KeyboardInterrupt:
                report.stop()
                _save_partial(frame, [path for path, clear in files[index:] if not clear] or outputs, denoise=False)
    if not frame.pixels.any():
        say("Warning: the picture is black: no light reaches the camera. `tyndall info` shows where things are.")
    if not quiet:
        say(_summary(frame, [path for path, _ in files]))


def _save_partial(frame: Frame | None, outputs: list[Path], *, denoise: bool) -> NoReturn:
    if frame is None:
        say("Interrupted before there was a picture to save.")
        sys.exit(INTERRUPTED)
    say("Interrupted; --resume goes on from here. Saving the picture so far; press Ctrl-C again to drop it.")
    partials = [path.with_suffix(f".partial{path.suffix}") for path in outputs]
    for path in partials:
        frame.save(path, denoise=denoise)
    say(_summary(frame, partials))
    sys.exit(INTERRUPTED)


def _summary(frame: Frame, paths: list[Path]) -> str:
    width, height = frame.size
    exposure = "" if all(map(is_raw, paths)) else f", exposure {frame.ev100:.1f}"
    work = f"{frame.spp} spp in {clock(frame.seconds)} on {frame.device}" if frame.spp else clock(frame.seconds)
    lines = [f"Saved {', '.join(map(str, paths))}: {width} x {height}, {work}{exposure}."]
    for fate, lumens in (frame.power or {}).items():
        share = lumens / frame.power["emitted"] if frame.power and frame.power["emitted"] else 0.0
        lines.append(f"  {fate.replace('_', ' '):<21}{lumens:>11.5g} lm {share:>7.1%}")
    return "\n".join(lines)
