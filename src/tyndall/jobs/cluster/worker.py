"""What runs on a worker. It does one task at a time, with all of its threads."""

import threading
import warnings
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

from tyndall.errors import InputError
from tyndall.jit.cache import sources_key
from tyndall.jobs.cluster.parcels import receive
from tyndall.jobs.threads import Threads


class Outcome(NamedTuple):
    value: Any
    worker: str
    warnings: list[tuple[str, type[Warning]]]


class Desk:
    """What a worker keeps from one task to the next."""

    def __init__(self, threads: int) -> None:
        self.threads, self.lock = threads, threading.Lock()
        self.run = Threads(threads, lambda: None).run
        self.kept: dict[Any, Any] = {}


_desks: "weakref.WeakKeyDictionary[Any, Desk]" = weakref.WeakKeyDictionary()


def work(version: bytes, function: Callable[..., Any], data: bytes, assets: dict[str, Any], *arguments: Any) -> Outcome:
    """Calls `function` with this worker's desk, what the parcel holds, and the arguments."""
    from distributed import get_worker

    worker = get_worker()
    if version != sources_key():
        raise InputError(f"The worker at {worker.address} has another version of Tyndall. Install the same everywhere.")
    desk = _desks.setdefault(worker, Desk(worker.state.nthreads))
    with desk.lock, warnings.catch_warnings(record=True) as said:
        value = function(desk, receive(data, assets), *arguments)
    return Outcome(value, worker.address, [(str(warning.message), warning.category) for warning in said])
