"""The parts of a bundle that take seconds or minutes. They follow an edit, and the next edit cancels them."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from tyndall.bundle.building import SlowPart
from tyndall.bundle.manifest import Technique
from tyndall.server.editions import Editor, bundle_of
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
        problems: Problems,
        in_use: Callable[[], set[Technique]],
        cores_are_busy: Callable[[], bool],
    ) -> None:
        self._editor, self._problems, self._in_use, self._cores_are_busy = editor, problems, in_use, cores_are_busy
        self._effort = effort
        self._wanted, self._cancelled = asyncio.Event(), threading.Event()
        self._techniques: set[Technique] = {"realtime"}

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
        edition = self._editor.edition
        if edition is None or (
            job.part == "fit" and not ("analytic" in self._techniques and edition.bundle.manifest.has_grids)
        ):
            return

        def pause(making: str) -> None:
            gives_way = job.gives_way and making == job.part and self._cores_are_busy()
            if cancelled.wait(_GIVING_WAY if gives_way else 0):
                raise _CancelledError

        options = {"title": edition.bundle.manifest.title, "effort": job.effort * self._effort, "progress": pause}
        fuller = await asyncio.to_thread(
            bundle_of, edition.scene, self._techniques, edition.bundle, job.part, **options
        )
        if fuller.manifest != edition.bundle.manifest:
            self._editor.supplement(edition, fuller)
