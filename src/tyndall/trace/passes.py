"""The photons of one pass: tracing them, and the memory that holds them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import rows
from tyndall.trace.emission import Source
from tyndall.trace.film import Splat
from tyndall.trace.guide import Guide
from tyndall.trace.photons import Photon, trace_photons
from tyndall.trace.pool import BLOCKS, Candidates, Choice, Pool, Slot, Weight, fill_pool
from tyndall.trace.splats import splat_caustics
from tyndall.world.world import World

Run = Callable[[Iterable[Callable[[], Any]]], list[Any]]
"""Does independent jobs, on any number of threads, and returns their results in order."""


@dataclass(frozen=True, eq=False)
class Plan:
    """How every pass of a render is traced."""

    world: World
    guide: Guide
    ordinary: Source | None = None
    caustic: Source | None = None
    caustic_batches: int = 1
    """In a pass. All go to the film, and the first also to the pool."""


class PhotonStore:
    """Memory that is used again for batch after batch."""

    def __init__(self) -> None:
        self.memory = rows(Photon, 0)

    def trace(self, world: World, source: Source | None, seed: int, batch: int) -> NDArray[Any]:
        if source is None:
            return self.memory[:0]
        needed = 4 * source.paths
        while True:
            if len(self.memory) < needed:
                self.memory = rows(Photon, needed * 3 // 2)
            needed = trace_photons(world, source, seed, batch, self.memory, len(self.memory))
            if needed <= len(self.memory):
                return self.memory[:needed]


class Pass:
    """Prepares the pool for one sample after another."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.ordinary, self.caustic = plan, PhotonStore(), PhotonStore()
        clusters = plan.guide.clusters
        self.candidates, self.slots = rows(Candidates, BLOCKS * clusters), rows(Slot, 8 * BLOCKS * clusters)

    def prepare(self, seed: int, sample: int) -> tuple[Pool, NDArray[Any]]:
        """The pool, which lasts until the next call, and the splats of the first batch of caustic photons."""
        plan = self.plan
        ordinary = self.ordinary.trace(plan.world, plan.ordinary, seed, sample)
        caustic = self.caustic.trace(plan.world, plan.caustic, seed, sample * plan.caustic_batches)
        buckets = 1 << len(caustic).bit_length()
        pool = Pool(
            candidates=self.candidates,
            slots=self.slots,
            flux=np.zeros(2 * plan.guide.clusters, np.float32),
            ordinary=ordinary,
            caustic=caustic,
            buckets=np.empty(buckets, np.int32),
            links=np.empty(len(caustic), np.int32),
            bucket_mask=buckets - 1,
        )
        if plan.guide.joins:
            weights, choices = rows(Weight, len(ordinary) + len(caustic)), rows(Choice, len(self.slots))
            fill_pool(plan.guide, pool, weights, choices, len(ordinary), len(caustic), seed, sample)
        return pool, splats_of(plan, caustic, seed, sample * plan.caustic_batches)


def splats_of(plan: Plan, photons: NDArray[Any], seed: int, batch: int) -> NDArray[Any]:
    splats = rows(Splat, len(photons))
    if len(photons):
        splat_caustics(0, len(photons), plan.world, plan.guide, photons, 1 / plan.caustic_batches, seed, batch, splats)
    return splats
