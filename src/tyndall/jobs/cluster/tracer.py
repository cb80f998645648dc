"""One picture on a cluster: each task takes a range of samples, and their sums are added in order."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tyndall.jobs.cluster.crew import Crew, Task
from tyndall.jobs.cluster.parcels import send
from tyndall.jobs.cluster.worker import Desk
from tyndall.jobs.goal import Goal
from tyndall.jobs.order import Order
from tyndall.jobs.progress import Progress
from tyndall.jobs.sampling import Exposure, Sums
from tyndall.jobs.tracers import start_tracer
from tyndall.trace.passes import Run

_SHORTEST, _LONGEST = 0.1, 10.0
"""Seconds for a task. They are long at first, to send few films, and short at last, for all to end together."""


class _Taken(NamedTuple):
    sums: Sums
    samples: range
    seconds: float
    device: str


def _take(desk: Desk, order: Order, device: str, first: int, end: int) -> _Taken:
    if (order, device) not in desk.kept:
        desk.kept.clear()
        desk.kept[order, device] = start_tracer(order, device, desk.run)
    tracer, exposure, goal = desk.kept[order, device], Exposure(order), Goal(end)
    exposure.samples[:] = first
    for _ in tracer.expose(exposure, goal):
        pass
    tracer.flush()
    return _Taken(exposure.sums(), range(first, end), goal.spent, tracer.name)


class ClusterTracer:
    def __init__(self, client: Any, order: Order, device: str, run: Run, report: Callable[[Progress], None]) -> None:
        self._client, self._order, self._device, self._run, self._report = client, order, device, run, report
        self._seconds_per_sample: dict[str, float] = {}
        self._devices: set[str] = set()
        self.samples = np.zeros(1, np.int64)

    @property
    def name(self) -> str:
        count = len(self._seconds_per_sample)
        return f"{count} worker{'s' * (count != 1)}: {', '.join(sorted(self._devices))}"

    def expose(self, exposure: Exposure, goal: Goal) -> Iterator[None]:
        self.samples, begun, parcel = exposure.samples, exposure.done, send(self._client, self._order)
        crew = Crew(self._client, lambda: None if crew.workers else self._report(Progress("waiting")))

        def supply(worker: str) -> Task | None:
            nonlocal begun
            count = goal.next_count(begun, exposure.done, self._share(worker, goal, begun, len(crew.workers)))
            begun += count
            return Task(_take, parcel, (self._device, begun - count, begun)) if count else None

        for taken, worker, _ in crew.in_order(supply):
            if not self._devices:
                goal.start(exposure.done, taken.seconds)
            self._seconds_per_sample[worker] = max(taken.seconds, 1e-6) / len(taken.samples)
            self._devices.add(taken.device)
            # On another thread, where Ctrl-C cannot come between the sums and their count.
            self._run([functools.partial(exposure.merge, taken.sums, taken.samples.stop)])
            yield

    def flush(self) -> None:
        """Sums are added to the exposure as they come."""

    def _share(self, worker: str, goal: Goal, begun: int, workers: int) -> int:
        """The samples for a worker's next task."""
        if (pace := self._seconds_per_sample.get(worker)) is None:
            return 1
        left = (goal.spp - begun) * pace / workers if goal.seconds is None else goal.seconds - goal.spent
        return max(int(min(max(left / 4, _SHORTEST), _LONGEST) / pace), 1)
