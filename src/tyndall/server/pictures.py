"""Traces each viewer's pictures, within the memory that all of them share."""

import asyncio
from collections.abc import Callable
from time import perf_counter

from tyndall.server.editions import Edition
from tyndall.server.flow import Window
from tyndall.server.pacing import Pace
from tyndall.server.problems import Problems
from tyndall.server.protocol import Look, PictureNews, encoded
from tyndall.server.sittings import Sitting, snapshot
from tyndall.trace.passes import Run

_FILMS = 2
"""For drafts, and as many for full pictures. A film takes about 100 bytes a pixel."""


class Darkroom:
    def __init__(self, run: Run, problems: Problems) -> None:
        self.run, self.problems = run, problems
        self.tracers: set[Tracer] = set()

    @property
    def moving(self) -> int:
        """How many viewers want frames."""
        return sum(not tracer.sitting.look.resting for tracer in self.tracers if tracer.sitting)

    def entitled(self) -> list["Tracer"]:
        """Those that may trace now.

        A free film goes to whoever is nearest to a picture. A film is given up to one that is less than half as far.
        Full pictures pause while anyone waits for a draft.
        """
        wanting = [(tracer, sitting) for tracer in self.tracers if (sitting := tracer.wish())]
        entitled = [tracer for tracer, sitting in wanting if sitting.stages[0].kind == "frame"]
        are_drafts_waiting = False
        for kind in ("draft", "full"):
            queue = [(tracer, sitting) for tracer, sitting in wanting if sitting.stages[0].kind == kind]
            queue.sort(key=lambda pair: (pair[1].paths_left / (2 if pair[1].film else 1), pair[0].served))
            if not are_drafts_waiting:
                entitled += [tracer for tracer, _ in queue[:_FILMS]]
            are_drafts_waiting = len(queue) > _FILMS
            for _, sitting in queue[_FILMS:]:
                sitting.film = None
        return entitled


class Tracer:
    """One viewer's task for the scheduler."""

    def __init__(self, room: Darkroom, window: Window, announce: Callable[[], None]) -> None:
        self._room, self._window, self._announce, self._pace = room, window, announce, Pace()
        self.sitting: Sitting | None = None
        self._in_hand: Sitting | None = None
        self._picture: bytes | None = None
        self.served = 0.0

    def follow(self, look: Look | None, edition: Edition | None) -> None:
        """Drops whatever is outdated by the viewer's newest look or the newest edition."""
        last = self.sitting
        if last and edition and (last.look, last.edition.number) == (look, edition.number):
            return
        self.sitting = None
        if look and edition and (look.mode == "cloud" or (look.mode == "hybrid" and look.resting)):
            self.sitting = Sitting(look, edition, with_frame=look.mode == "cloud" and not _framed(last, look, edition))
        if not self._is_of_use(last):
            self._picture = None

    def take(self) -> bytes | None:
        """The newest picture that has not been sent."""
        picture, self._picture = self._picture, None
        return picture

    def wish(self) -> Sitting | None:
        """What it would work on. A viewer that has no room for pictures gets none, and holds no film."""
        sitting = self.sitting
        if sitting is None or not sitting.stages or sitting.is_stepping:
            return None
        if self._picture is not None and not self._window.is_open:
            sitting.film = None
            return None
        return sitting

    def is_ready(self) -> bool:
        sitting = self.wish()
        return sitting is not None and (sitting.stages[0].kind != "frame" or self._pace.has_room(self._window))

    def is_outdated(self) -> bool:
        return not self._is_of_use(self._in_hand)

    async def step(self) -> None:
        sitting = self._in_hand = self.wish()
        if sitting is None:
            return
        sitting.is_stepping = True
        with self._room.problems.catching("picture"):
            try:
                await self._advance(sitting)
            except Exception:
                sitting.stages, sitting.film = [], None
                raise
        sitting.is_stepping = False
        if self._in_hand is sitting:
            self._in_hand = None

    async def _advance(self, sitting: Sitting) -> None:
        samples, jpeg = sitting.stages[0].samples, None
        if sitting.stages[0].kind == "frame":
            size, samples, quality = self._pace.plan(
                sitting.look.size, self._room.moving, self._window.bytes_per_second
            )
            started = perf_counter()
            jpeg = await asyncio.to_thread(snapshot, sitting.scene(size), samples, quality, self._room.run)
            self._pace.learn(perf_counter() - started, len(jpeg))
        elif (jpeg := await asyncio.to_thread(sitting.refine, self._room.run)) is None:
            return
        sitting.finish_stage()
        if self._is_of_use(sitting):
            look, final = sitting.look, sitting.look.resting and not sitting.stages
            news = PictureNews(edition=sitting.edition.number, look=look.number, samples=samples, final=final)
            self._picture = encoded(news, jpeg)
            self._announce()

    def _is_of_use(self, sitting: Sitting | None) -> bool:
        """A moving camera is always ahead of its frames, so in `cloud` mode those of an earlier look still count."""
        now = self.sitting
        if sitting is None or now is None or sitting.edition.number != now.edition.number:
            return False
        return sitting is now or (now.look.mode == sitting.look.mode == "cloud" and not sitting.look.resting)


def _framed(last: Sitting | None, look: Look, edition: Edition) -> bool:
    """Whether the viewer has a frame of this very view, from just before it came to rest."""
    if last is None or last.look.resting or not look.resting or (last.stages and not last.is_stepping):
        return False
    return (last.look.eye, last.look.size, last.edition.number) == (look.eye, look.size, edition.number)
