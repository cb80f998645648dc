"""The `path` method on a CPU: passes that each trace fresh photons and one path a pixel, by the pilot run's plan."""

import functools
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from tyndall.jit import rows
from tyndall.trace.film import Band, Film, add_splats
from tyndall.trace.passes import Pass, PhotonStore, Plan, Run, splats_of
from tyndall.trace.path import trace_band
from tyndall.trace.state import Visit

_NO_VISITS = rows(Visit, 0)
_BATCHES_AT_ONCE = 16


class PathMethod:
    def __init__(self, plan: Plan, seed: int, run: Run) -> None:
        self.plan, self.seed, self.run = plan, seed, run
        self.passes: list[Pass] = []

    def begin(self, film: Film, samples: range) -> Callable[[Band], object]:
        """Trace the photons of some samples, and return what adds those samples to a band."""
        plan, seed = self.plan, self.seed
        self.passes += [Pass(plan) for _ in samples[len(self.passes) :]]
        prepared = self.run(
            functools.partial(own.prepare, seed, sample) for own, sample in zip(self.passes, samples, strict=False)
        )
        for sample, (_, splats) in zip(samples, prepared, strict=True):
            self._add(film, splats, sample)
        each = plan.caustic_batches
        others = [sample * each + batch for sample in samples for batch in range(1, each)]
        for first in range(0, len(others), _BATCHES_AT_ONCE):
            batches = others[first : first + _BATCHES_AT_ONCE]
            jobs = (functools.partial(self._splats, batch) for batch in batches)
            for batch, splats in zip(batches, self.run(jobs), strict=True):
                self._add(film, splats, batch // each)
        pools = [pool for pool, _ in prepared]
        return lambda band: trace_band(plan.world, plan.guide, pools, film, band, seed, _NO_VISITS, 0)

    def _splats(self, batch: int) -> NDArray[Any]:
        return splats_of(
            self.plan, PhotonStore().trace(self.plan.world, self.plan.caustic, self.seed, batch), self.seed, batch
        )

    @staticmethod
    def _add(film: Film, splats: NDArray[Any], sample: int) -> None:
        if len(splats):
            add_splats(film, splats, len(splats), sample)
