"""From what `cluster` names to a Dask client."""

# mypy: disable-error-code="no-untyped-call"

import contextlib
import functools
import logging
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from importlib.util import find_spec
from typing import Any

from tyndall.errors import InputError
from tyndall.jobs.threads import usable_cores

_CONNECT_SECONDS = 8
_MOST_LOCAL_WORKERS = 4
"""Each holds the scene, so more cores are given to them as threads."""


@contextlib.contextmanager
def connected(cluster: Any, threads: int | None = None) -> Iterator[Any]:
    """A client for an address, a scheduler file, "local", or a Dask cluster or client. None stays None.

    What is started here is stopped on leaving. `threads` is for a local cluster, in all.
    """
    if cluster is None:
        yield None
        return
    if find_spec("distributed") is None:
        raise InputError("A cluster needs Dask. Install it: pip install 'tyndall[cluster]'")
    import distributed

    if isinstance(cluster, distributed.Client):
        if cluster.status != "running" or cluster.asynchronous:
            raise InputError("`cluster` is a Dask client that is closed or asynchronous. Give a plain, open one.")
        yield cluster
    elif isinstance(cluster, str) and cluster == "local":
        with (
            _local_cluster(threads or usable_cores()) as local,
            contextlib.closing(distributed.Client(local, set_as_default=False)) as client,
        ):
            yield client
    else:
        with contextlib.closing(_client(cluster)) as client:
            yield client


def _local_cluster(threads: int) -> Any:
    """A Dask port runs anyone's code. These are on loopback, and ask for a key that only this process is given."""
    from distributed import LocalCluster

    workers = max(count for count in range(1, _MOST_LOCAL_WORKERS + 1) if threads % count == 0)
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=threads // workers,
        host="127.0.0.1",
        security=True,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        worker_dashboard_address="127.0.0.1:0",
        memory_limit=None,
        silence_logs=logging.CRITICAL,
    )


def _client(target: Any) -> Any:
    from distributed import Client

    if isinstance(target, str | os.PathLike) and os.fspath(target).endswith(".json"):
        if not os.path.isfile(target):
            raise InputError(f"There is no scheduler file {target}. Start `dask scheduler --scheduler-file` first.")
        where = {"scheduler_file": os.fspath(target)}
    elif (isinstance(target, str) and target.strip()) or hasattr(target, "scheduler_address"):
        where = {"address": target}
    else:
        raise InputError(f'`cluster` should be a scheduler\'s address, "local" or a Dask client, not {target!r}.')
    try:
        return _in_time(functools.partial(Client, **where, timeout=_CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        reason = str(error) or "it does not answer"
        raise InputError(
            f"No Dask scheduler can be reached at {target} ({reason}). Give the address that `dask scheduler` prints, "
            "such as tls://host:8786, or `local`."
        ) from None


def _in_time(connect: Callable[[], Any]) -> Any:
    """Dask's own timeout does not cover a port that takes the connection and then says nothing."""
    outcome: Future[Any] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(connect())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, name="dask connection", daemon=True).start()
    try:
        return outcome.result(1.25 * _CONNECT_SECONDS)
    except BaseException:
        outcome.add_done_callback(lambda late: late.exception() or late.result().close())
        raise
