"""From a scene to a frame, by any method."""

from collections.abc import Callable

from tyndall.errors import InputError
from tyndall.image import Frame
from tyndall.jobs import render as jobs
from tyndall.jobs.options import check_choice
from tyndall.jobs.progress import Progress
from tyndall.jobs.sampling import METHODS
from tyndall.scene import Scene
from tyndall.staging import complete

BROWSER_METHODS = ("realtime", "analytic", "froxel", "voxel", "shafts", "billboard")


def render(
    scene: Scene,
    *,
    method: str = "path",
    size: tuple[int, int] | None = None,
    progress: Callable[[Progress], None] | None = None,
    **options,
) -> Frame:
    """Render a scene."""
    if not isinstance(scene, Scene):
        raise InputError(f"`render` takes a Scene, not {scene!r:.80}. Read a file with `tyndall.load` first.")
    check_choice("method", method, METHODS + BROWSER_METHODS)
    if method in METHODS:
        return jobs.render(scene, method=method, size=size, progress=progress, **options)
    from tyndall import browser

    return browser.render(complete(scene if size is None else scene.updated({"render.size": size})), method, progress)
