"""Adding samples to the sites, a pass at a time, for as long as they are noisy."""

import functools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tyndall.bake.light.field import COLOR, COUNT, SQUARE
from tyndall.bake.light.layout import Layout
from tyndall.bake.light.measuring import measure
from tyndall.bake.light.planning import SITES_PER_PASS, dimmest_that_counts, orders_for, plan_bake
from tyndall.jobs.devices import Device
from tyndall.trace.passes import Pass, Run
from tyndall.trace.pool import Pool
from tyndall.world.world import Survey

_QUIET_SURFACE, _QUIET_AIR = 0.03, 0.06
"""Relative noise at a site. A node averages several, and a ray through fog many nodes."""
_FEWEST_SAMPLES, _MOST_SAMPLES = 8, 1024
_POOLS_AT_ONCE = 4
_PHOTON_WORK = SITES_PER_PASS / 8
"""What a pass costs however few sites are left."""


class Sampling:
    def __init__(self, survey: Survey, layout: Layout, device: Device, run: Run) -> None:
        self._sites, self._device, self._run = layout.sites, device, run
        self._plan, self._references = plan_bake(survey, layout.sites, run)
        self.sums = np.zeros((len(layout.sites), 8), np.float32)
        self.work = 0.0
        """The stretches of paths traced so far."""

    def passes(self, most_work: float) -> Iterator[None]:
        """Each step is one pass. Every site gets at least one sample."""
        noisy, pools, samples = np.arange(len(self._sites)), self._pools(), 0
        while len(noisy) and self.work < most_work and samples < _MOST_SAMPLES:
            turns = -(-len(noisy) // SITES_PER_PASS)
            for turn in range(turns):
                self._sample(noisy[turn::turns], samples, next(pools))
                yield
            samples += 1
            if samples >= _FEWEST_SAMPLES and samples % 4 == 0:
                noisy = noisy[self._is_noisy()[noisy]]

    def expect(self, brightness: NDArray[np.float32]) -> None:
        """Judge the noise at each site against this from now on."""
        self._references = np.hypot(brightness, dimmest_that_counts(brightness))

    def _pools(self) -> Iterator[Pool]:
        for first in range(0, 1 << 30, _POOLS_AT_ONCE):
            jobs = (functools.partial(Pass(self._plan).prepare, 0, first + at) for at in range(_POOLS_AT_ONCE))
            yield from (pool for pool, _ in self._run(jobs))

    def _sample(self, chosen: NDArray[np.intp], sample: int, pool: Pool) -> None:
        orders, out = orders_for(self._sites, chosen), self._device.array(np.zeros((len(chosen), 8), np.float32))
        orders["sample"], orders["reference"] = sample, self._references[chosen]
        self._device.launch(measure, len(chosen), self._plan.world, self._plan.guide, pool, orders, 0, out)
        found = out.read()
        self.work += max(float(found[:, COUNT].sum()), _PHOTON_WORK)
        found[:, COUNT] = 1
        self.sums[chosen] += found

    def _is_noisy(self) -> NDArray[np.bool_]:
        """For each site, judged by all those in its cube."""
        counts, cubes = self.sums[:, COUNT], self._sites["cube"]
        variances = (self.sums[:, SQUARE] / counts - (self.sums[:, COLOR].mean(1) / counts) ** 2) / counts
        relative = np.bincount(cubes, variances / self._references**2) / np.maximum(np.bincount(cubes), 1)
        return np.asarray(relative[cubes] > np.where(self._sites["normal"].any(1), _QUIET_SURFACE, _QUIET_AIR) ** 2)
