"""From a scene to a frame, by any method, here or on a cluster."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal

from tyndall.errors import InputError
from tyndall.image import Frame
from tyndall.jit import compiling
from tyndall.jobs.checkpoints import Provisional
from tyndall.jobs.cluster.connecting import connected
from tyndall.jobs.options import check_choice
from tyndall.jobs.order import Order
from tyndall.jobs.progress import Interrupted, Progress
from tyndall.jobs.render import Report, render_order
from tyndall.jobs.request import Request
from tyndall.jobs.sampling import METHODS
from tyndall.scene import Scene

BROWSER_METHODS = ("realtime", "analytic", "froxel", "voxel", "shafts", "billboard")


def render(
    scene: Scene,
    *,
    spp: int | None = None,
    time: float | None = None,
    seed: int = 0,
    size: tuple[int, int] | None = None,
    method: str = "path",
    device: str = "auto",
    threads: int | None = None,
    passes: Iterable[str] | str = (),
    cluster: Any = None,
    resume: bool = False,
    checkpoint: str | os.PathLike[str] | Provisional | Literal[False] | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Frame:
    """Render a scene.

    Args:
        scene: What to render.
        spp: Samples for each pixel; by default the scene's.
        time: Instead of `spp`, the seconds to spend on samples. There is always at least one.
        seed: The same seed gives the same picture, on any number of threads or workers.
        size: Width and height, in place of the scene's.
        method: `path`, `whitted` or `forward`. These are drawn by a browser, and ignore `spp`, `time` and `seed`:
            `realtime`, `analytic`, `froxel`, `voxel`, `shafts` and `billboard`.
        device: `cpu`, `cuda`, or `auto` for a GPU if one works. The frame's `device` says which it was.
        threads: By default, one for each core that the process is allotted.
        passes: What the frame's `passes` should hold: `depth`, `distance`, `normal`, `albedo`, `transmittance`, `fog`,
            `clear`, or `all`.
        cluster: A Dask client, a scheduler's address, or `local`.
        resume: Go on from a checkpoint, if there is one. It may be that of a finished render with fewer samples.
        checkpoint: The file for checkpoints. By default a long render has them in the cache, and False means none.
        progress: Called now and then with how far the render has got.

    Raises:
        InputError: If the scene or an option cannot be used.
        Interrupted: On Ctrl-C. It is a `KeyboardInterrupt` that holds the picture so far.
    """
    sampling: dict[str, Any] = {"spp": spp, "time": time, "seed": seed, "size": size, "method": method}
    request = Request(**sampling, device=device, threads=threads, passes=passes, resume=resume, checkpoint=checkpoint)
    request, report = _checked(scene, request, cluster is not None), progress or _ignore
    try:
        report(Progress("loading"))
        if method in BROWSER_METHODS:
            from tyndall import browser

            return browser.render(request.staged(scene), method, progress)
        order = _order(scene, request, report)
        with connected(cluster, request.threads) as client:
            return render_order(order, request, client, report)
    except KeyboardInterrupt as interruption:
        raise Interrupted(getattr(interruption, "frame", None)) from None


def render_each(
    items: Iterable[tuple[Scene, Mapping[str, Any]]],
    *,
    cluster: Any = None,
    threads: int | None = None,
    finish: Callable[[Frame], Any] | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Iterator[Any]:
    """The frame of each scene, rendered with its own keywords for `render`, in order.

    Items are taken only as they are needed. On a cluster each goes whole to one worker, which also applies `finish` to
    the frame, so that what that returns is all that comes back. `threads` are those of a local cluster, in all.
    """
    finish, report = finish or _itself, progress or _ignore
    if cluster is None:
        for scene, options in items:
            yield finish(render(scene, **options, progress=progress))
        return

    def jobs() -> Iterator[tuple[Order, Request]]:
        for scene, options in items:
            request = _checked(scene, Request(**options), True)
            yield _order(scene, request, report), request

    with connected(cluster, threads) as client:
        from tyndall.jobs.cluster.frames import render_orders

        yield from render_orders(client, jobs(), finish, report)


def _checked(scene: Scene, request: Request, on_cluster: bool) -> Request:
    if not isinstance(scene, Scene):
        raise InputError(f"`render` takes a Scene, not {scene!r:.80}. Read a file with `tyndall.load` first.")
    check_choice("method", request.method, METHODS + BROWSER_METHODS)
    request = request.checked()
    if request.method in BROWSER_METHODS and (on_cluster or request.passes):
        wanted = "run on a cluster" if on_cluster else "give passes"
        raise InputError(f"The `{request.method}` method is drawn by a browser, and cannot {wanted}. Use `path`.")
    return request


def _order(scene: Scene, request: Request, report: Report) -> Order:
    with compiling(lambda: report(Progress("compiling"))):
        return request.order(scene)


def _ignore(_: Progress) -> None:
    pass


def _itself(frame: Frame) -> Frame:
    return frame
