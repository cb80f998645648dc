"""Everything that one server's viewers share. It is touched from the event loop alone; threads only do the work."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tyndall.bundle.manifest import Technique
from tyndall.server.editions import Edition, Editor
from tyndall.server.extras import Extras
from tyndall.server.light import SharedLight
from tyndall.server.pictures import Darkroom
from tyndall.server.poster import Poster
from tyndall.server.problems import Problems
from tyndall.server.protocol import Mode
from tyndall.server.scheduler import Scheduler
from tyndall.server.session import Session
from tyndall.server.sliders import Desk
from tyndall.server.watching import Source, watch
from tyndall.trace.passes import Run


class Status(NamedTuple):
    edition: int
    """How many states of the scene have been shown. It is 0 until the first is built."""
    viewers: int
    light: float
    """How far the newest edit's bounced light has converged, from 0 to 1."""
    problem: str | None
    """Why the newest edit is not shown."""
    is_building: bool
    """Whether an edit has yet to reach the viewers."""


class Hub:
    def __init__(
        self,
        desk: Desk,
        title: str,
        source: Source | None,
        mode: Mode,
        most_viewers: int,
        effort: float,
        threads: int,
        run: Run,
    ) -> None:
        self.source, self.mode, self.most_viewers = source, mode, most_viewers
        self.sessions: set[Session] = set()
        self.has_begun = asyncio.Event()
        """Set once there is an edition, or a reason why not."""
        self.problems = Problems(self._announce_problem)
        self.editor = Editor(desk, title, self.problems, self._announce_edition)
        self.light = SharedLight(run, effort, self.problems, self._is_light_wanted, self._announce_light)
        self.darkroom = Darkroom(run, self.problems)
        self.poster = Poster(run)
        self.scheduler = Scheduler(self.light, self.darkroom.entitled)
        self.extras = Extras(
            self.editor, effort, threads, self.problems, self._techniques, lambda: self.scheduler.is_busy
        )
        self._announced = 0

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for work in (self.editor, self.scheduler, self.extras):
                tasks.create_task(work.run())
            if self.source is not None:
                tasks.create_task(watch(self.source, self.editor, self.problems))
            await self.has_begun.wait()
            if self.editor.edition is not None:
                # The first visitor need not wait for it, nor for the kernels that it loads.
                with self.problems.catching("picture"):
                    await self.poster.of(self.editor.edition)

    @contextmanager
    def session(self, *, may_edit: bool) -> Iterator[Session]:
        session = Session(self, may_edit=may_edit)
        self.sessions.add(session)
        self.darkroom.tracers.add(session.tracer)
        try:
            yield session
        finally:
            session.tracer.follow(None, None)
            self.sessions.remove(session)
            self.darkroom.tracers.remove(session.tracer)
            self.scheduler.wake()

    def status(self) -> Status:
        light, is_behind = self.light.light, self.editor.is_behind
        progress = 0.0 if light is None or is_behind else light.progress
        return Status(self._announced, len(self.sessions), progress, self.problems.text(in_full=True), is_behind)

    def _techniques(self) -> set[Technique]:
        return {"realtime", *(session.technique for session in self.sessions)}

    def _is_light_wanted(self) -> bool:
        """Viewers in `cloud` mode have no use for it."""
        return any(session.mode != "cloud" for session in self.sessions) if self.sessions else self.mode != "cloud"

    def _announce_edition(self, edition: Edition) -> None:
        if edition.number != self._announced:
            self._announced = edition.number
            self.extras.restart()
        self.light.follow(edition)
        for session in self.sessions:
            session.follow_edition()
        self.scheduler.wake()
        self.has_begun.set()

    def _announce_light(self) -> None:
        for session in self.sessions:
            session.follow_light()

    def _announce_problem(self) -> None:
        for session in self.sessions:
            session.wake()
        self.has_begun.set()
