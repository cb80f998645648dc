"""The `path` method on a GPU. The pilot run's plan comes from the CPU, and the film stays on the card."""

import dataclasses
import functools
from collections.abc import Iterator

import numpy as np

from tyndall.jobs.goal import Goal
from tyndall.jobs.gpu.device import Gpu
from tyndall.jobs.gpu.passes import GpuPasses, Room
from tyndall.jobs.sampling import Exposure
from tyndall.trace.film import SUMS, add_splats, blank_film
from tyndall.trace.items import Seen, Share, add_samples, trace_sample
from tyndall.trace.passes import Plan, Run
from tyndall.trace.pool import Pool

_PATHS_AT_ONCE = 1 << 19
_MOST_PASSES = 64


class GpuTracer:
    def __init__(self, gpu: Gpu, plan: Plan, seed: int, run: Run) -> None:
        self.name, self._gpu, self._plan, self._seed, self._run = gpu.name, gpu, plan, seed, run
        self.samples = np.zeros(1, np.int64)
        self._exposure: Exposure | None = None

    def expose(self, exposure: Exposure, goal: Goal) -> Iterator[None]:
        self._gpu.load(trace_sample)
        self._passes, self._seen = GpuPasses(self._gpu, self._plan, self._seed), Room(self._gpu, Seen)
        self._exposure, host = None, exposure.film
        batch = min(max(_PATHS_AT_ONCE // host.pixels, 1), _MOST_PASSES)
        self._staging = blank_film(host.pixels, 1 << (batch - 1).bit_length(), host.splits_fog)
        self._buffers = {name: self._gpu.array(getattr(host, name)) for name in SUMS}
        self._buffers |= {name: self._gpu.array(getattr(self._staging, name)) for name in ("splats", "fog_splats")}
        self._film = dataclasses.replace(self._staging, **self._buffers)  # type: ignore[arg-type]
        self._exposure, self.samples = exposure, exposure.samples.copy()
        goal.start(exposure.done)
        while count := goal.next_count(done := int(self.samples.min()), done, batch):
            self._add(range(done, done + count))
            yield

    def flush(self) -> None:
        if self._exposure is not None and (self._exposure.samples != self.samples).any():
            sums = {name: self._buffers[name].read() for name in SUMS}
            self._exposure.film = dataclasses.replace(self._exposure.film, **sums)  # type: ignore[arg-type]
            self._exposure.samples[:] = self.samples

    def _add(self, samples: range) -> None:
        plan, lens = self._plan, self._plan.world.lens
        pools = self._passes.pools(samples)
        if plan.caustic is not None:
            self._send_splats(samples, pools)
        rows = max(_PATHS_AT_ONCE // (lens.width * len(samples)), 1)
        for first in range(0, lens.height, rows):
            pixels = min(rows, lens.height - first) * lens.width
            share = Share(
                first_pixel=first * lens.width, pixels=pixels, first_sample=samples.start, samples=len(samples)
            )
            seen = self._seen.take(pixels * len(samples))
            self._gpu.launch(trace_sample, *seen.shape, plan.world, plan.guide, pools, share, self._seed, seen)
            # On another thread, where Ctrl-C cannot come between the sums and their count.
            self._run([functools.partial(self._keep, share, seen, slice(first, first + rows))])

    def _keep(self, share: Share, seen: object, rows: slice) -> None:
        self._gpu.launch(add_samples, share.pixels, self._film, share, seen)
        self.samples[rows] += share.samples

    def _send_splats(self, samples: range, pools: list[Pool]) -> None:
        """Many photons may land in one pixel, so the CPU adds them up, in a fixed order."""
        for sample, pool in zip(samples, pools, strict=True):
            for splats in self._passes.splats(sample, pool):
                add_splats(self._staging, splats, len(splats), sample)
        for name in ("splats", "fog_splats"):
            self._buffers[name].write(getattr(self._staging, name))
            getattr(self._staging, name)[...] = 0
