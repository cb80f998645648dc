"""Sharing independent jobs among threads. Kernels release the GIL, so these run side by side."""

import contextvars
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, Self

_PATIENCE = 0.1
"""Seconds between looks at the progress, and on Windows at Ctrl-C."""


def usable_cores() -> int:
    """Those that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
