"""From a scene to a frame."""

from collections.abc import Callable
from time import perf_counter

from tyndall.errors import InputError
from tyndall.image import Frame
from tyndall.jit import compiling
from tyndall.jobs.options import check_choice, check_seconds, check_whole
from tyndall.jobs.order import Order
from tyndall.jobs.progress import Interrupted, Progress
from tyndall.jobs.sampling import METHODS, Exposure, start_method
from tyndall.jobs.threads import Threads, usable_cores
from tyndall.scene import Scene
from tyndall.staging import complete

_MOST_SAMPLES = 1 << 24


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
    progress: Callable[[Progress], None] | None = None,
) -> Frame:
    """Render a scene.

    Args:
        scene: What to render.
        spp: Samples for each pixel; by default the scene's.
        time: Instead of `spp`, the seconds to spend on samples. There is always at least one.
        seed: The same seed gives the same picture, on any number of threads.
        size: Width and height, in place of the scene's.
        method: `path`, `whitted` or `forward`.
        device: `auto` or `cpu`.
        threads: By default, one for each core that the process may use.
        progress: Called now and then with how far the render has got.

    Raises:
        InputError: If the scene or an option cannot be used.
        Interrupted: On Ctrl-C. It is a `KeyboardInterrupt` that holds the picture so far.
    """
    if not isinstance(scene, Scene):
        raise InputError(f"`render` takes a Scene, not {scene!r:.80}. Read a file with `tyndall.load` first.")
    check_choice("method", method, tuple(METHODS))
    if device == "cuda":
        raise InputError("This version renders on the CPU only. Leave `device` out.")
    check_choice("device", device, ("auto", "cpu"))
    if spp is not None and time is not None:
        raise InputError("Give either `spp` or `time`, not both.")
    seed = check_whole("seed", seed, 0, 2**32 - 1)
    threads = usable_cores() if threads is None else check_whole("threads", threads, 1, 4096)
    if spp is None:
        spp = _MOST_SAMPLES if time is not None else 1 if method == "whitted" else scene.render.spp
    job = _Job(check_whole("spp", spp, 1, _MOST_SAMPLES), None if time is None else check_seconds(time), progress)
    return job.render(scene if size is None else scene.updated({"render.size": size}), method, seed, threads)


class _Job:
    def __init__(self, spp: int, seconds: float | None, progress: Callable[[Progress], None] | None) -> None:
        self.spp, self.seconds, self.report = spp, seconds, progress or (lambda _: None)
        self.exposure: Exposure | None = None
        self.started = perf_counter()

    def render(self, scene: Scene, name: str, seed: int, threads: int) -> Frame:
        self.report(Progress("loading"))
        interrupted = False
        try:
            with compiling(lambda: self.report(Progress("compiling"))), Threads(threads, self._report) as pool:
                order = Order.of(complete(scene), name, seed)
                method = start_method(order, pool.run)
                self.exposure, self.started, done = Exposure(order), perf_counter(), 0
                while count := self._next_batch(done, self.exposure.batch):
                    self.exposure.add(method, range(done, done + count), pool.run)
                    done += count
                    self._report()
        except KeyboardInterrupt:
            interrupted = True
        if self.exposure is None or not self.exposure.samples.any():
            raise Interrupted(None)
        seconds = perf_counter() - self.started
        frame = self.exposure.develop(seconds=seconds, threads=threads)
        if interrupted:
            raise Interrupted(frame)
        return frame

    def _next_batch(self, done: int, most: int) -> int:
        if self.seconds is not None:
            spent = perf_counter() - self.started
            most = max(min(most, done, round((self.seconds - spent) * done / spent)), done == 0)
        return min(most, self.spp - done)

    def _report(self) -> None:
        if self.exposure is not None:
            samples = self.exposure.samples
            fraction = (
                samples.mean() / self.spp if self.seconds is None else (perf_counter() - self.started) / self.seconds
            )
            self.report(Progress("rendering", min(float(fraction), 1.0), int(samples.min())))
