"""Running a fit: its size or its wanted error, progress and Ctrl-C."""

import functools
import math
import warnings
from collections.abc import Callable
from typing import Literal, NamedTuple

from tyndall.errors import InputError, InputWarning
from tyndall.fitting.fitter import Fitter, Step
from tyndall.fitting.result import Fit, fog_bytes
from tyndall.jit import compiling
from tyndall.jobs.options import check_number, check_whole
from tyndall.jobs.threads import Threads, usable_cores
from tyndall.scene import Scene
from tyndall.staging import settled

USUAL_VOLUMES, MOST_VOLUMES = 64, 256
_CLOSE_ENOUGH = 0.12
"""The search for the fewest volumes ends within this share of them."""


class FitProgress(NamedTuple):
    stage: Literal["compiling", "tracing", "density", "light"]
    fraction: float = 0.0
    volumes: int = 0
    error: float = math.nan
    """In percent: of the optical depth in the `density` stage, and then of the picture."""


class FitInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped a fit. `fit` is the best so far, if there is one."""

    def __init__(self, fit: Fit | None) -> None:
        super().__init__()
        self.fit = fit


def fit(
    scene: Scene,
    volumes: int | None = None,
    *,
    error: float | None = None,
    seed: int = 0,
    effort: float = 1.0,
    progress: Callable[[FitProgress], None] | None = None,
) -> Scene:
    """The scene with its fog replaced by at most so many analytic volumes, 64 by default.

    With `error`, in percent, it has the fewest that reach that, up to `volumes` or 256. `effort` scales the work.
    """
    return fit_with_report(scene, volumes, error=error, seed=seed, effort=effort, progress=progress).scene


def fit_with_report(
    scene: Scene,
    volumes: int | None = None,
    *,
    error: float | None = None,
    seed: int = 0,
    effort: float = 1.0,
    progress: Callable[[FitProgress], None] | None = None,
) -> Fit:
    """As `fit`, with its error and size."""
    if not isinstance(scene, Scene):
        raise InputError(f"`scene` should be a Scene, not {type(scene).__name__}. `tyndall.load` reads one.")
    usual = USUAL_VOLUMES if error is None else MOST_VOLUMES
    most = check_whole("volumes", usual if volumes is None else volumes, 1, MOST_VOLUMES)
    seed = check_whole("seed", seed, 0, 2**63 - 1)
    check_number("effort", effort, 0.01, 10)
    if error is not None:
        check_number("error", error, 0.1, 100)
    # A camera or daylight that is left open would be chosen afresh for the new fog, and miss the baked light.
    scene = settled(scene)
    session = _Session(scene, progress or (lambda _: None))
    try:
        with (
            compiling(functools.cache(lambda: session.tell(FitProgress("compiling")))),
            Threads(usable_cores(), lambda: None) as threads,
        ):
            session.tell(FitProgress("tracing"))
            fitter = Fitter(scene, threads.run, seed, effort)
            session.before = fog_bytes(fitter.volumes)
            return session.report(session.grow(fitter, most) if error is None else session.search(fitter, most, error))
    except KeyboardInterrupt:
        raise FitInterrupted(session.best and session.report(session.best)) from None


class _Session:
    def __init__(self, scene: Scene, tell: Callable[[FitProgress], None]) -> None:
        self.scene, self.tell, self.before = scene, tell, 0
        self.best: Step | None = None

    def grow(self, fitter: Fitter, count: int) -> Step:
        for step in fitter.steps(count):
            if self.best is None or (step.stage == "density", step.error) <= (
                self.best.stage == "density",
                self.best.error,
            ):
                self.best = step
            self.tell(FitProgress(step.stage, step.fraction, len(step.tables), step.error))
        return step

    def search(self, fitter: Fitter, most: int, error: float) -> Step:
        """Doubles the volumes until they are enough, and then halves the doubt."""
        too_few, count = 0, 1
        while (found := self.grow(fitter, count)).error > error:
            # A fit that leaves most of its room unused would do no better with more.
            if count == most or 4 * len(found.tables) < count:
                assert self.best is not None
                message = (
                    f"No fit of up to {most} volumes reaches {error:g}% error. This one has {self.best.error:.1f}%."
                )
                warnings.warn(message, InputWarning, stacklevel=4)
                return self.best
            too_few, count = count, min(2 * count, most)
        while len(found.tables) - too_few > max(1, _CLOSE_ENOUGH * len(found.tables)):
            count = (too_few + len(found.tables)) // 2
            tried = self.grow(fitter, count)
            too_few, found = (too_few, tried) if tried.error <= error else (count, found)
        return found

    def report(self, step: Step) -> Fit:
        error = step.error if step.stage == "light" else None
        return Fit(self.scene.updated({"fog": step.tables}), error, self.before, step.tables)
