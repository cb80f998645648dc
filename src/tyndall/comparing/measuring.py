"""Drawing a scene by each method, and measuring the results."""

import gzip
import os
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path

from tyndall.atomic import check_writable, replacing
from tyndall.browser.rendering import shoot
from tyndall.browser.session import session
from tyndall.bundle import TECHNIQUES
from tyndall.comparing.report import report
from tyndall.comparing.results import Comparison, Entry
from tyndall.errors import InputError
from tyndall.image.difference import mean_error
from tyndall.image.sizes import shrunk
from tyndall.jobs.options import check_choice, check_effort
from tyndall.rendering import render
from tyndall.scene import Scene
from tyndall.staging import complete

METHODS = (*TECHNIQUES, "whitted", "forward")
_WIDTH = 640
_SAMPLES = 256
_TIMED_FRAMES = 5


def compare(
    scene: Scene,
    output: str | os.PathLike[str] | None = None,
    *,
    methods: str | Sequence[str] = METHODS,
    size: tuple[int, int] | None = None,
    spp: int = _SAMPLES,
    title: str = "Tyndall",
    effort: float = 1.0,
    progress: Callable[[str], object] | None = None,
) -> Comparison:
    """Draw a scene by each method, and measure it against the path-traced picture.

    Args:
        scene: What to draw.
        output: An `.html` file for the report, which holds all of its pictures.
        methods: By default, all but `path`.
        size: Width and height; by default the scene's, scaled down to 640 pixels along its longer side.
        spp: Samples for each pixel of the path-traced picture.
        title: The report's.
        effort: The share of the usual time that baking takes.
        progress: Told each method before it is drawn.
    """
    if not isinstance(scene, Scene):
        raise InputError(f"`compare` takes a Scene, not {scene!r:.80}. Read a file with `tyndall.load` first.")
    chosen = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    for method in chosen:
        check_choice("method", method, METHODS)
    check_effort(effort)
    if output is not None:
        _check_output(Path(output))
    if set(chosen) & set(TECHNIQUES):
        session().start()
    tell = progress or (lambda _: None)
    scene = complete(scene.updated({"render.size": size or _modest(scene.render.size)}))

    tell("path")
    found = Comparison(render(scene, spp=spp).denoised())
    scene = scene.updated({"render.exposure": found.truth.ev100})
    for method in chosen:
        tell(method)
        try:
            found.entries[method] = _measured(scene, method, effort, found)
        except InputError as error:
            found.refusals[method] = str(error)
    if output is not None:
        with replacing(Path(output)) as draft:
            draft.write_text(report(found, title), encoding="utf-8")
    return found


def _measured(scene: Scene, method: str, effort: float, found: Comparison) -> Entry:
    if method not in TECHNIQUES:
        frame = render(scene, method=method).denoised()
        return Entry(frame, mean_error(frame, found.truth), frame.seconds)
    shot = shoot(scene, method, frames=_TIMED_FRAMES, effort=effort)
    found.devices.add(shot.device)
    downloaded = sum(shot.fetched.values()) + len(gzip.compress(shot.manifest.model_dump_json().encode()))
    return Entry(shot.frame, mean_error(shot.frame, found.truth), statistics.median(shot.frame_seconds), downloaded)


def _check_output(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: the report is a web page, so its name should end in .html.")
    check_writable(path)


def _modest(size: tuple[int, int]) -> tuple[int, int]:
    return shrunk(size, _WIDTH**2 * min(size) / max(size))
