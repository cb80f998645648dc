"""The world-space light, refined once for everyone, and what of it each viewer still lacks."""

import asyncio
import math
from collections.abc import Callable, Hashable, Sequence
from time import perf_counter
from typing import NamedTuple

from tyndall.bake.light import LightBake, LightDescription
from tyndall.bundle.building import needs_light
from tyndall.contents import gather
from tyndall.server.editions import Edition
from tyndall.server.problems import Problems
from tyndall.server.protocol import LayoutNews, LightNews, encoded
from tyndall.trace.passes import Run

_STEP = 0.1
"""Seconds."""
_SENDS_PER_LEVEL = 2
"""A chunk is sent this many times before the next level's first, so that neither noise nor blur is left waiting."""


class Chunk(NamedTuple):
    level: int
    centre: tuple[float, ...]
    data: bytes
    stamp: int


class Light(NamedTuple):
    """The bake at one moment. Viewers share these bytes, and hold no copy."""

    layout: LightDescription | None
    chunks: dict[str, Chunk]
    progress: float
    """1 when it has converged."""
    lighting: Hashable


class SharedLight:
    """A task for the scheduler."""

    def __init__(
        self, run: Run, effort: float, problems: Problems, is_wanted: Callable[[], bool], announce: Callable[[], None]
    ) -> None:
        self._run, self._problems, self._is_wanted, self._announce = run, problems, is_wanted, announce
        self._effort = effort
        self._edition: Edition | None = None
        self._lighting: Hashable = None
        self._bake: LightBake | None = None
        self._newest: Light | None = None
        self._has_failed = False
        self.served = 0.0

    @property
    def light(self) -> Light | None:
        """That of the present edition, if there is any yet."""
        return self._newest if self._newest and self._newest.lighting is self._lighting else None

    def follow(self, edition: Edition) -> None:
        if edition.lighting != self._lighting:
            self._lighting, self._has_failed = edition.lighting, False
        self._edition = edition

    def is_ready(self) -> bool:
        light = self.light
        unfinished = self._edition is not None and (light is None or light.progress < 1)
        return unfinished and not self._has_failed and self._is_wanted()

    def is_outdated(self) -> bool:
        return False

    async def step(self) -> None:
        assert self._edition is not None
        self._has_failed = True
        with self._problems.catching("bake"):
            self._newest = await asyncio.to_thread(self._refine, self._edition, self._lighting, self.light is None)
            self._has_failed = False
            self._announce()

    def _refine(self, edition: Edition, lighting: Hashable, afresh: bool) -> Light:
        if not needs_light(gather(edition.scene)):
            return Light(None, {}, 1.0, lighting)
        until = perf_counter() + _STEP
        if afresh or self._bake is None:
            self._bake = LightBake(edition.scene, previous=self._bake, effort=self._effort)
        bake = self._bake
        while not bake.done and (bake.description is None or perf_counter() < until):
            bake.refine(self._run)
        chunks = {
            chunk.key: Chunk(chunk.level, tuple(map(float, chunk.centre)), chunk.data, hash(chunk.data))
            for chunk in bake.chunks()
        }
        return Light(bake.description, chunks, 1.0 if bake.done else min(bake.progress, 0.99), lighting)


class LightFeed:
    """What one viewer has of the light. Nothing is queued: each message is chosen from the newest bake."""

    def __init__(self) -> None:
        self._lighting: Hashable = None
        self._held: dict[str, tuple[int, int]] = {}
        """Each chunk's stamp, and how often it has been sent."""
        self.has_converged = False

    def has_begun(self, light: Light) -> bool:
        return self._lighting is light.lighting

    def is_covered(self, light: Light) -> bool:
        return self.has_begun(light) and self._held.keys() >= light.chunks.keys()

    def next(self, light: Light, edition: int, eye: Sequence[float], room: float) -> bytes | None:
        """About `room` bytes of what has changed: coarse levels first, and within a level the nearest to `eye`."""
        if not self.has_begun(light):
            self._lighting, self._held, self.has_converged = light.lighting, {}, False
            return encoded(LayoutNews(edition=edition, layout=light.layout))
        if self.has_converged:
            return None
        lacking = []
        for key, chunk in light.chunks.items():
            stamp, sends = self._held.get(key, (None, 0))
            if stamp != chunk.stamp:
                lacking.append((sends + _SENDS_PER_LEVEL * chunk.level, math.dist(eye, chunk.centre), key, sends))
        lacking.sort(key=lambda entry: entry[:2])
        payload: list[bytes] = []
        for _, _, key, sends in lacking:
            chunk = light.chunks[key]
            if payload and len(chunk.data) > room:
                break
            payload.append(chunk.data)
            self._held[key], room = (chunk.stamp, sends + 1), room - len(chunk.data)
        self.has_converged = light.progress == 1 and len(payload) == len(lacking)
        if not payload and not self.has_converged:
            return None
        progress = 1.0 if self.has_converged else min(round(light.progress, 2), 0.99)
        return encoded(LightNews(edition=edition, sizes=list(map(len, payload)), progress=progress), *payload)
