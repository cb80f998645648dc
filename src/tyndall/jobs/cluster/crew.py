"""Keeping a cluster's workers busy, and taking their results in order."""

import contextlib
import threading
import uuid
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from time import monotonic
from typing import Any, NamedTuple

from distributed import KilledWorker
from distributed.comm.core import CommClosedError

from tyndall.jit.cache import sources_key
from tyndall.jobs.cluster.parcels import Parcel
from tyndall.jobs.cluster.worker import Outcome, work

_IN_HAND = 2
"""Tasks for each worker, so that the next is there when one ends."""
_MOST_WAITING = 8
"""Tasks for each worker, counting results that wait there for an earlier one."""
_PATIENCE, _ROLL_CALL = 0.1, 1.0


class Task(NamedTuple):
    function: Callable[..., Any]
    """It gets the worker's `Desk`, what the parcel holds, and the arguments."""
    parcel: Parcel
    arguments: tuple[Any, ...]


class Crew:
    """Workers may come and go. Dask gives the tasks of one that dies to another."""

    def __init__(self, client: Any, while_waiting: Callable[[], None]) -> None:
        self._client, self._while_waiting = client, while_waiting
        self._news, self._counted = threading.Event(), -_ROLL_CALL
        self.workers: list[str] = []

    def in_order(self, supply: Callable[[str], Task | None]) -> Iterator[Outcome]:
        """`supply` gives a worker's next task. The work is over once it has none, and none is left in hand."""
        pending: deque[tuple[Any, str]] = deque()
        try:
            with _clear_errors():
                while True:
                    self._news.clear()
                    self._call_roll()
                    self._hand_out(supply, pending)
                    if pending and pending[0][0].done():
                        yield _reported(pending.popleft()[0].result())
                    elif self.workers and not pending:
                        return
                    elif not self._news.wait(_PATIENCE):
                        self._while_waiting()
        finally:
            for future, _ in pending:
                future.release()

    def _call_roll(self) -> None:
        if self._client.status != "running":
            raise CommClosedError
        if not self.workers or monotonic() - self._counted > _ROLL_CALL:
            self.workers, self._counted = list(self._client.nthreads()), monotonic()

    def _hand_out(self, supply: Callable[[str], Task | None], pending: deque[tuple[Any, str]]) -> None:
        loads = Counter(worker for future, worker in pending if not future.done())
        while self.workers and len(pending) < _MOST_WAITING * len(self.workers):
            worker = min(self.workers, key=loads.__getitem__)
            if loads[worker] >= _IN_HAND or (task := supply(worker)) is None:
                return
            future = self._client.submit(
                work,
                sources_key(),
                task.function,
                *task.parcel,
                *task.arguments,
                key=f"tyndall-{uuid.uuid4().hex}",
                workers=[worker],
                allow_other_workers=True,
            )
            future.add_done_callback(lambda _: self._news.set())
            pending.append((future, worker))
            loads[worker] += 1


def _reported(outcome: Outcome) -> Outcome:
    for message, category in outcome.warnings:
        warnings.warn(message, category, stacklevel=2)
    return outcome


@contextlib.contextmanager
def _clear_errors() -> Iterator[None]:
    try:
        yield
    except KilledWorker:
        raise ConnectionError("one task ended several workers in turn. They may be short of memory.") from None
    except (CancelledError, CommClosedError):
        raise ConnectionError("the cluster's scheduler is gone, or has dropped the work. Resume to go on.") from None
