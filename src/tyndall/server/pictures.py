"""Path-traced pictures for one viewer: quick frames while it moves in `cloud` mode, and ever better ones at rest."""

import asyncio
import io
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import NamedTuple

from PIL import Image

from tyndall.jobs.progressive import Progressive
from tyndall.scene import Scene
from tyndall.server.editions import Edition
from tyndall.server.flow import Window
from tyndall.server.pacing import Pace, scaled
from tyndall.server.problems import Problems
from tyndall.server.protocol import Look, PictureNews, encoded
from tyndall.trace.passes import Run

_DRAFT_PIXELS = 240_000
_DRAFT_SAMPLES = (2, 8)
_FULL_SAMPLES = (16, 64, 256)
_QUALITY = 92
_FILMS = 2
"""Of each kind, for all viewers together. A film takes about 100 bytes a pixel."""


class Stage(NamedTuple):
    """One picture to be sent."""

    size: tuple[int, int]
    samples: int
    kind: str
    """`frame`, `draft` or `full`."""


@dataclass
class Darkroom:
    """What all viewers' pictures share."""

    run: Run
    problems: Problems
    tracers: set["Tracer"] = field(default_factory=set)

    def has_film(self, kind: str) -> bool:
        return self._in_use[kind] < _FILMS

    def count(self) -> None:
        """Call before asking which tracers are ready."""
        kinds = [tracer.film_kind for tracer in self.tracers]
        self._in_use = {kind: kinds.count(kind) for kind in ("draft", "full")}
        self.moving = sum(tracer.is_moving for tracer in self.tracers)

    def is_awaited(self, kind: str, by_other_than: "Tracer") -> bool:
        return any(tracer.awaits(kind) for tracer in self.tracers if tracer is not by_other_than)


@dataclass(eq=False)
class _Sitting:
    """The pictures of one look at one edition."""

    look: Look
    edition: Edition
    stages: list[Stage]
    film: Progressive | None = None
    is_stepping: bool = False


class Tracer:
    """A task for the scheduler."""

    def __init__(self, room: Darkroom, window: Window, announce: Callable[[], None]) -> None:
        self._room, self._window, self._announce, self._pace = room, window, announce, Pace()
        self._sitting: _Sitting | None = None
        self._in_hand: _Sitting | None = None
        self._picture: bytes | None = None
        self.served = 0.0

    def follow(self, look: Look | None, edition: Edition | None) -> None:
        """Drops whatever is outdated by the viewer's newest look or the newest edition."""
        last = self._sitting
        if last is not None and edition is not None and (last.look, last.edition.number) == (look, edition.number):
            return
        self._sitting = None
        if (
            look is not None
            and edition is not None
            and look.mode != "device"
            and (look.resting or look.mode == "cloud")
        ):
            self._sitting = _Sitting(look, edition, _stages(look, edition.scene, _is_framed(last, look, edition)))
        if not self._is_of_use(last):
            self._picture = None

    def take(self) -> bytes | None:
        """The newest picture that has not been sent."""
        picture, self._picture = self._picture, None
        return picture

    @property
    def film_kind(self) -> str | None:
        sitting = self._sitting
        return sitting.stages[0].kind if sitting and sitting.stages and (sitting.film or sitting.is_stepping) else None

    @property
    def is_moving(self) -> bool:
        return self._sitting is not None and not self._sitting.look.resting

    def awaits(self, kind: str) -> bool:
        sitting = self._sitting
        return bool(sitting and sitting.stages and sitting.stages[0].kind == kind and sitting.film is None)

    def is_ready(self) -> bool:
        sitting = self._sitting
        if sitting is None or not sitting.stages or sitting.is_stepping:
            return False
        if self._picture is not None:
            sitting.film = sitting.film if self._window.seconds_behind() < 5 else None
            return False
        kind = sitting.stages[0].kind
        if kind == "frame":
            return self._pace.has_room(self._window)
        return sitting.film is not None or self._room.has_film(kind)

    def is_outdated(self) -> bool:
        return not self._is_of_use(self._in_hand)

    async def step(self) -> None:
        sitting = self._in_hand = self._sitting
        if sitting is None:
            return
        stage, sitting.is_stepping = sitting.stages[0], True
        jpeg, failed = None, True
        with self._room.problems.catching("picture"):
            if stage.kind == "frame":
                jpeg = await self._frame(sitting)
            else:
                jpeg = await asyncio.to_thread(self._refine, sitting, stage)
            failed = False
        sitting.is_stepping = False
        if self._in_hand is sitting:
            self._in_hand = None
        if failed:
            sitting.stages, sitting.film = [], None
        elif jpeg is not None:
            self._finish(sitting, jpeg)

    def _is_of_use(self, sitting: _Sitting | None) -> bool:
        """A moving camera is always ahead of its frames, so in `cloud` mode those of an earlier look still count."""
        now = self._sitting
        if sitting is None or now is None or sitting.edition.number != now.edition.number:
            return False
        return sitting is now or (now.look.mode == sitting.look.mode == "cloud" and not sitting.look.resting)

    async def _frame(self, sitting: _Sitting) -> bytes:
        size, samples, quality = self._pace.plan(sitting.look.size, self._room.moving, self._window.bytes_per_second)

        started = perf_counter()
        jpeg = await asyncio.to_thread(snapshot, _seen(sitting, size), samples, quality, self._room.run)
        self._pace.learn(perf_counter() - started, len(jpeg))
        return jpeg

    def _refine(self, sitting: _Sitting, stage: Stage) -> bytes | None:
        if sitting.film is None:
            sitting.film = Progressive(_seen(sitting, stage.size), self._room.run)
        elif sitting.film.samples >= stage.samples:
            return _jpeg(sitting.film, _QUALITY)
        else:
            sitting.film.step(self._room.run)
        return None

    def _finish(self, sitting: _Sitting, jpeg: bytes) -> None:
        stage = sitting.stages.pop(0)
        if not sitting.stages or sitting.stages[0].kind != stage.kind or self._room.is_awaited(stage.kind, self):
            sitting.film = None
        if self._is_of_use(sitting):
            final = sitting.look.resting and not sitting.stages
            news = PictureNews(
                edition=sitting.edition.number, look=sitting.look.number, samples=stage.samples, final=final
            )
            self._picture = encoded(news, jpeg)
            self._announce()


def _is_framed(last: _Sitting | None, look: Look, edition: Edition) -> bool:
    """Whether the viewer has a frame of this very view, from just before it came to rest."""
    if last is None or last.look.mode != "cloud" or last.look.resting or (last.stages and not last.is_stepping):
        return False
    return (last.look.eye, last.look.size, last.edition.number) == (look.eye, look.size, edition.number)


def _stages(look: Look, scene: Scene, is_framed: bool) -> list[Stage]:
    stages = [Stage(look.size, 1, "frame")] if look.mode == "cloud" and not (is_framed and look.resting) else []
    if not look.resting:
        return stages
    draft = scaled(look.size, max(_DRAFT_PIXELS, math.prod(look.size) / 4))
    stages += [Stage(draft, samples, "draft") for samples in _DRAFT_SAMPLES]
    counts = sorted({*_FULL_SAMPLES, max(scene.render.spp, _FULL_SAMPLES[-1])})
    return stages + [Stage(look.size, samples, "full") for samples in counts]


def _seen(sitting: _Sitting, size: tuple[int, int]) -> Scene:
    return sitting.edition.scene.updated({"camera": sitting.look.eye.camera(), "render.size": size})


def snapshot(scene: Scene, samples: int, quality: int, run: Run) -> bytes:
    """A JPEG, as quickly as one can be had."""
    film = Progressive(scene, run, quick=True)
    while film.samples < samples:
        film.step(run)
    return _jpeg(film, quality)


def _jpeg(film: Progressive, quality: int) -> bytes:
    file = io.BytesIO()
    shown = film.frame().denoised(fast=True).display()
    Image.fromarray(shown).save(file, "JPEG", quality=quality, subsampling="4:4:4" if quality > 85 else "4:2:0")
    return file.getvalue()
