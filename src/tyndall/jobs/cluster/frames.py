"""Many pictures on a cluster: each task is a whole frame."""

# mypy: disable-error-code="no-untyped-call"

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

from distributed.protocol import pickle

from tyndall.image import Frame
from tyndall.jobs.cluster.crew import Crew, Task
from tyndall.jobs.cluster.parcels import send
from tyndall.jobs.cluster.worker import Desk
from tyndall.jobs.order import Order
from tyndall.jobs.progress import Progress
from tyndall.jobs.render import Report, render_order
from tyndall.jobs.request import Request


def _render(desk: Desk, job: tuple[Order, Request], finish: bytes) -> Any:
    order, request = job
    return pickle.loads(finish)(render_order(order, dataclasses.replace(request, threads=desk.threads)))


def render_orders(
    client: Any, jobs: Iterator[tuple[Order, Request]], finish: Callable[[Frame], Any], report: Report
) -> Iterator[Any]:
    """What `finish` makes of each frame, in order. If `jobs` raises, the frames before are still given."""
    failures: list[Exception] = []
    packed_finish = pickle.dumps(finish)

    def supply(_: str) -> Task | None:
        try:
            order, request = next(jobs)
        except StopIteration:
            return None
        except Exception as error:
            failures.append(error)
            return None
        # A file on this machine means nothing there, so a worker's checkpoints go to its own cache.
        request = dataclasses.replace(request, checkpoint=False if request.checkpoint is False else None)
        return Task(_render, send(client, (order, request)), (packed_finish,))

    crew = Crew(client, lambda: None if crew.workers else report(Progress("waiting")))
    for outcome in crew.in_order(supply):
        yield outcome.value
    if failures:
        raise failures[0]
