"""The `path` method as a whole: a pilot run, and then passes that each trace fresh photons and one path a pixel."""

import functools
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from tyndall.jit import rows
from tyndall.trace.film import Band, Film, add_splats
from tyndall.trace.passes import Pass, PhotonStore, Run, splats_of
from tyndall.trace.path import trace_band
from tyndall.trace.pilot import plan_render
from tyndall.trace.state import Visit
from tyndall.world.world import Survey

_NO_VISITS = rows(Visit, 0)
_BATCHES_AT_ONCE = 16


class PathMethod:
    power = None

    def __init__(self, survey: Survey, seed: int, run: Run) -> None:
        self.seed, self.run, self.plan = seed, run, plan_render(survey, seed, run)
        self.passes: list[Pass] = []

    def begin(self, film: Film, samples: range) -> Callable[[Band], object]:
        """Trace the photons of some samples, and return what adds those samples to a band."""
        plan, seed = self.plan, self.seed
        self.passes += [Pass(plan) for _ in samples[len(self.passes) :]]
        prepared = self.run(
            functools.partial(own.prepare, seed, sample) for own, sample in zip(self.passes, samples, strict=False)
        )
        for _, splats in prepared:
            self._add(film, splats)
        others = [
            sample * plan.caustic_batches + batch for sample in samples for batch in range(1, plan.caustic_batches)
        ]
        for first in range(0, len(others), _BATCHES_AT_ONCE):
            for splats in self.run(
                functools.partial(self._splats, batch) for batch in others[first : first + _BATCHES_AT_ONCE]
            ):
                self._add(film, splats)
        pools = [pool for pool, _ in prepared]
        return lambda band: trace_band(plan.world, plan.guide, pools, film, band, seed, _NO_VISITS, 0)

    def _splats(self, batch: int) -> NDArray[Any]:
        return splats_of(
            self.plan, PhotonStore().trace(self.plan.world, self.plan.caustic, self.seed, batch), self.seed, batch
        )

    @staticmethod
    def _add(film: Film, splats: NDArray[Any]) -> None:
        if len(splats):
            add_splats(film, splats, len(splats))
