"""Shares the cores among the light and the viewers' pictures, a short step at a time.

The light gets half of the time however many pictures are wanted, and the pictures get equal shares of the rest. Time
that one cannot use goes to the others.
"""

import asyncio
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Protocol

_PATIENCE = 0.03
"""Seconds between checks that a long step is still wanted."""


class Task(Protocol):
    served: float
    """The seconds that it has had, kept by the scheduler."""

    def is_ready(self) -> bool:
        """Whether it has a step to take."""

    def is_outdated(self) -> bool:
        """Whether the step in hand has lost its purpose."""

    async def step(self) -> None: ...


class _Queue:
    """Least served first. Nobody saves up time by asking for none."""

    def __init__(self) -> None:
        self._level = 0.0

    def choose(self, ready: Iterable[Task]) -> Task | None:
        task = min(ready, key=lambda task: task.served, default=None)
        if task is not None:
            self._level = task.served = max(task.served, self._level)
        return task


class Scheduler:
    def __init__(self, light: Task, pictures: Callable[[], Iterable[Task]]) -> None:
        self._light, self._pictures, self._queue = light, pictures, _Queue()
        self._light_is_owed = 0.0
        self._woken = asyncio.Event()
        self._abandoned: asyncio.Future[None] | None = None
        self.is_busy = False

    def wake(self) -> None:
        """Some task may have become ready."""
        self._woken.set()

    async def run(self) -> None:
        while True:
            self._woken.clear()
            light_is_ready = self._light.is_ready()
            picture = self._queue.choose(task for task in self._pictures() if task.is_ready())
            self.is_busy = light_is_ready or picture is not None
            if picture is not None and not (light_is_ready and self._light_is_owed > 0):
                seconds = await self._give_turn(picture)
                self._light_is_owed = self._light_is_owed + seconds if light_is_ready else 0.0
            elif light_is_ready:
                seconds = await self._give_turn(self._light)
                self._light_is_owed = 0.0 if picture is None else self._light_is_owed - seconds
            else:
                await self._woken.wait()

    async def _give_turn(self, task: Task) -> float:
        """A step cannot be stopped, but nobody need wait for one that is outdated. One at most is left to run out."""
        started, step = perf_counter(), asyncio.ensure_future(task.step())
        try:
            while not (await asyncio.wait([step], timeout=_PATIENCE))[0]:
                if task.is_outdated() and (self._abandoned is None or self._abandoned.done()):
                    self._abandoned = step
                    break
            else:
                step.result()
        except asyncio.CancelledError:
            step.cancel()
            raise
        seconds = perf_counter() - started
        task.served += seconds
        return seconds
