"""The parts of a bundle that take seconds or minutes. They follow an edit, and the next edit cancels them."""

import asyncio
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from tyndall.bundle import Bundle
from tyndall.bundle.building import SlowPart
from tyndall.bundle.manifest import Technique
from tyndall.jobs.threads import Threads
from tyndall.server.editions import Edition, Editor, bundle_of
from tyndall.server.problems import Problems

_SETTLING = 0.2
"""Seconds without an edit before they begin."""
_GIVING_WAY = 1.0
"""Seconds that they pause after each step while viewers need the cores."""


class _Job(NamedTuple):
    part: SlowPart
    effort: float = 1.0
    gives_way: bool = False


_JOBS = (_Job("voxels", 0.05), _Job("cards"), _Job("fit"), _Job("voxels"), _Job("views", gives_way=True))


class _CancelledError(Exception):
    pass


class Extras:
    def __init__(
        self,
        editor: Editor,
        effort: float,
        threads: int,
        problems: Problems,
        in_use: Callable[[], set[Technique]],
        cores_are_busy: Callable[[], bool],
    ) -> None:
        self._editor, self._problems, self._in_use, self._cores_are_busy = editor, problems, in_use, cores_are_busy
        self._effort, self._threads = effort, threads
        self._wanted, self._cancelled = asyncio.Event(), threading.Event()
        self._techniques: set[Technique] = {"realtime"}
        self._has_full_voxels: object = None
        """For which light and techniques. A quick bake must not take their place."""

    def restart(self) -> None:
        self._techniques = self._in_use()
        self._cancelled.set()
        self._wanted.set()

    def ask_for(self, technique: Technique) -> None:
        """A technique's data is baked only once some viewer has chosen it."""
        if technique not in self._techniques:
            earlier = self._techniques
            self.restart()
            self._techniques |= earlier

    async def run(self) -> None:
        try:
            while await self._wanted.wait():
                self._wanted.clear()
                await asyncio.sleep(_SETTLING)
                if not self._wanted.is_set():
                    self._cancelled = threading.Event()
                    with self._problems.catching("bundle"), suppress(_CancelledError):
                        for job in _JOBS:
                            await self._do(job, self._cancelled)
        finally:
            self._cancelled.set()

    async def _do(self, job: _Job, cancelled: threading.Event) -> None:
        edition, techniques = self._editor.edition, self._techniques
        assert edition is not None
        voxels = edition.lighting, "voxel" in techniques
        if job.effort < 1 and voxels == self._has_full_voxels:
            return
        manifest = edition.bundle.manifest
        # A fit is made once a viewer needs it, and from then on follows the edits.
        if job.part == "fit" and not (manifest.fit or "analytic" in techniques):
            return
        fuller = await asyncio.to_thread(self._bake, job, edition, techniques, cancelled)
        if job.part == "voxels":
            self._has_full_voxels = voxels if job.effort == 1 else None
        if fuller.manifest != manifest:
            self._editor.supplement(edition, fuller)

    def _bake(self, job: _Job, edition: Edition, techniques: set[Technique], cancelled: threading.Event) -> Bundle:
        """On threads of its own, since its steps are too long for the scheduler."""

        def pause(making: str = "") -> None:
            gives_way = job.gives_way and making == job.part and self._cores_are_busy()
            if cancelled.wait(_GIVING_WAY if gives_way else 0):
                raise _CancelledError

        with Threads(self._threads, pause) as pool:

            def run(jobs: Iterable[Callable[[], Any]]) -> list[Any]:
                pause()
                return pool.run(jobs)

            title, effort = edition.bundle.manifest.title, job.effort * self._effort
            options = {"title": title, "effort": effort, "progress": pause, "run": run}
            return bundle_of(edition.scene, techniques, edition.bundle, job.part, **options)
