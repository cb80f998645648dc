"""Sharing independent jobs among threads. Kernels release the GIL, so these run side by side."""

import contextlib
import contextvars
import functools
import math
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, Self

_CONTROL_GROUPS = Path("/sys/fs/cgroup")
_PATIENCE = 0.1
"""Seconds between looks at the progress, and on Windows at Ctrl-C."""


def usable_cores() -> int:
    """Those that this process may run on, within what a container's quota or SLURM allots it."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    allotted = os.environ.get("SLURM_CPUS_PER_TASK", "")
    return max(min(cores, int(allotted) if allotted.isdecimal() else cores, _quota(_CONTROL_GROUPS) or cores), 1)


@functools.cache
def _quota(root: Path) -> int | None:
    """In cores, by either version of Linux's control groups."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with contextlib.suppress(OSError, ValueError):
            quota, period = (int(word) for name in names for word in (root / name).read_text().split())
            return math.ceil(quota / period) if quota > 0 else None
    return None


class Threads:
    """A pool, to be used in a `with` block. On leaving it, jobs in hand are finished and the rest dropped."""

    def __init__(self, count: int, while_waiting: Callable[[], None]) -> None:
        self._count, self._while_waiting = count, while_waiting
        self._pool, self._closed = ThreadPoolExecutor(count, "tyndall"), threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._pool.shutdown()

    def run(self, jobs: Iterable[Callable[[], Any]]) -> list[Any]:
        """The jobs' results, in order."""
        numbered = list(enumerate(jobs))
        queue, results = iter(numbered), [None] * len(numbered)

        def work() -> None:
            for index, job in queue:
                if not self._closed.is_set():
                    results[index] = job()

        workers = [self._pool.submit(contextvars.copy_context().run, work) for _ in numbered[: self._count]]
        while wait(workers, _PATIENCE).not_done:
            self._while_waiting()
        for worker in workers:
            worker.result()
        return results
