"""The photons of some passes, on a GPU: one thread for each path, photon or slot.

Every path is traced twice, first only to count its photons. So each has a place of its own to write to, and the
photons lie in the very order that one CPU thread gives.
"""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import rows
from tyndall.jit.memory import dtype_of
from tyndall.jobs.gpu.device import Gpu, GpuBuffer
from tyndall.trace.emission import Source
from tyndall.trace.film import Splat
from tyndall.trace.passes import Plan
from tyndall.trace.photons import Photon, trace_photon_path
from tyndall.trace.pool import BLOCKS, Candidates, Choice, Pool, Slot, Weight, deal_photons, fill_slot, weigh_photon
from tyndall.trace.splats import splat_caustics

_BATCHES_AT_ONCE = 8


class Room:
    """Memory for records that is used again and again, and grows as needed."""

    def __init__(self, gpu: Gpu, kind: type) -> None:
        self._gpu, self._buffer = gpu, gpu.zeros(dtype_of(kind), 0)

    def take(self, count: int) -> GpuBuffer:
        if self._buffer.shape[0] < count:
            dtype = self._buffer.dtype
            self._buffer = self._gpu.zeros(dtype, 0)  # The old memory goes first.
            self._buffer = self._gpu.zeros(dtype, count * 9 // 8)
        return self._buffer.part(0, count)


class GpuPasses:
    def __init__(self, gpu: Gpu, plan: Plan, seed: int) -> None:
        self._gpu, self._plan, self._seed = gpu, plan, seed
        self._ordinary, self._caustic, self._others = (Room(gpu, Photon) for _ in range(3))
        self._candidates, self._slots = Room(gpu, Candidates), Room(gpu, Slot)
        self._weights, self._splats = Room(gpu, Weight), Room(gpu, Splat)

    def pools(self, samples: range) -> list[Pool]:
        """One for each sample. They last until the next call."""
        plan, each, blocks = self._plan, self._plan.caustic_batches, BLOCKS * self._plan.guide.clusters
        ordinary = self._trace(plan.ordinary, samples, self._ordinary)
        caustic = self._trace(plan.caustic, range(samples.start * each, samples.stop * each, each), self._caustic)
        candidates, slots = self._candidates.take(blocks * len(samples)), self._slots.take(8 * blocks * len(samples))
        return [
            self._pool(
                sample,
                ordinary[index],
                caustic[index],
                candidates.part(blocks * index, blocks * (index + 1)),
                slots.part(8 * blocks * index, 8 * blocks * (index + 1)),
            )
            for index, sample in enumerate(samples)
        ]

    def splats(self, sample: int, pool: Any) -> Iterator[NDArray[Any]]:
        """Of each of a sample's caustic batches in turn. Its pool holds the photons of the first."""
        batches = range(sample * self._plan.caustic_batches, (sample + 1) * self._plan.caustic_batches)
        yield self._splat(pool.caustic, batches[0])
        for first in range(1, len(batches), _BATCHES_AT_ONCE):
            some = batches[first : first + _BATCHES_AT_ONCE]
            yield from map(self._splat, self._trace(self._plan.caustic, some, self._others), some)

    def _trace(self, source: Source | None, batches: range, room: Room) -> list[GpuBuffer]:
        """The photons of each batch."""
        if source is None:
            return [room.take(0)] * len(batches)
        gpu, paths = self._gpu, source.paths * len(batches)
        shared, counts = (self._plan.world, source, self._seed, batches.start, batches.step), gpu.zeros(np.int32, paths)
        gpu.launch(trace_photon_path, paths, *shared, gpu.zeros(np.int32, paths + 1), counts, room.take(0))
        starts = np.r_[0, counts.read().cumsum()].astype(np.int32)
        photons = room.take(int(starts[-1]))
        gpu.launch(trace_photon_path, paths, *shared, starts, counts, photons)
        edges = starts[:: source.paths].tolist()
        return list(map(photons.part, edges[:-1], edges[1:]))

    def _pool(self, sample: int, ordinary: GpuBuffer, caustic: GpuBuffer, eights: GpuBuffer, slots: GpuBuffer) -> Pool:
        gpu, guide, (first_caustic,), (caustics,) = self._gpu, self._plan.guide, ordinary.shape, caustic.shape
        buckets, nothing = 1 << caustics.bit_length(), np.zeros(0, np.int32)
        pool = Pool(
            candidates=eights,
            slots=slots,
            flux=nothing.view(np.float32),
            ordinary=ordinary,
            caustic=caustic,
            buckets=nothing,
            links=nothing,
            bucket_mask=buckets - 1,
        )
        if not guide.joins:
            return pool
        weights, choices = self._weights.take(first_caustic + caustics), rows(Choice, slots.shape[0])
        gpu.launch(weigh_photon, weights.shape[0], guide, pool, weights, first_caustic, sample)
        pool = dataclasses.replace(
            pool,
            flux=np.zeros(2 * guide.clusters, np.float32),
            buckets=np.empty(buckets, np.int32),
            links=np.empty(caustics, np.int32),
        )
        deal_photons(guide, pool, weights.read(), choices, first_caustic, caustics, self._seed, sample)
        gpu.launch(fill_slot, len(choices), guide, pool, choices, first_caustic)
        return pool

    def _splat(self, photons: GpuBuffer, batch: int) -> NDArray[Any]:
        plan, splats = self._plan, self._splats.take(photons.shape[0])
        scale = 1 / plan.caustic_batches
        self._gpu.launch(
            splat_caustics, *splats.shape, plan.world, plan.guide, photons, scale, self._seed, batch, splats
        )
        return splats.read()
