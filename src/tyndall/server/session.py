"""One viewer's connection.

Nothing is queued for it. Whenever its link has room, it is sent the most urgent thing that it lacks, in the newest
state there is. So a slow viewer skips ahead, and one that has stopped reading costs nothing.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING

from tyndall.bundle.manifest import Technique
from tyndall.errors import InputError
from tyndall.server import limits
from tyndall.server.access import RefusedError
from tyndall.server.editions import Edition
from tyndall.server.flow import Allowance, Window
from tyndall.server.light import LightFeed
from tyndall.server.pictures import Tracer
from tyndall.server.protocol import KeepAlive, Look, Mode, ProblemNews, Read, Slide, Welcome, decoded, encoded

if TYPE_CHECKING:
    from tyndall.server.hub import Hub

_KEEP_ALIVE = 5.0
"""Seconds of silence."""
_LIGHT_MESSAGE = 24_000
"""Bytes. Fewer and larger messages cost the server less."""


class Session:
    def __init__(self, hub: "Hub", *, may_edit: bool) -> None:
        self._hub, self._may_edit = hub, may_edit
        self.window, self._woken = Window(), asyncio.Event()
        self._messages = Allowance(limits.MESSAGES_PER_SECOND, limits.MESSAGES_AT_ONCE)
        self._bytes = Allowance(limits.LIGHT_BYTES_PER_SECOND, limits.LIGHT_BYTES_AT_ONCE)
        self._feed = LightFeed()
        self.tracer = Tracer(hub.darkroom, self.window, self.wake)
        self._look: Look | None = None
        self._edition: Edition | None = None
        self._problem: str | None = None
        self._is_welcomed = self._is_saving_up = False

    @property
    def mode(self) -> Mode:
        return self._hub.mode if self._look is None else self._look.mode

    @property
    def technique(self) -> Technique:
        return "realtime" if self._look is None else self._look.technique

    def wake(self) -> None:
        self._woken.set()

    def follow_edition(self) -> None:
        self.tracer.follow(self._look, self._hub.editor.edition)
        self.wake()

    def follow_light(self) -> None:
        if not self._is_saving_up and self.mode != "cloud":
            self.wake()

    def receive(self, text: str) -> None:
        """Raises `RefusedError` if the viewer breaks the rules."""
        message = decoded(text)
        if isinstance(message, Read):
            self._note_read()
            return
        if self._messages.left() < 1:
            raise RefusedError(f"Too many messages: the most is {limits.MESSAGES_PER_SECOND} a second.")
        self._messages.spend(1)
        if isinstance(message, Look):
            self._note_look(message)
        elif not self._may_edit:
            raise RefusedError("This link is for viewing, and cannot edit.")
        elif isinstance(message, Slide):
            with suppress(InputError):  # The scene has changed, and the viewer's new sliders are on their way.
                self._hub.editor.slide(message.slider, message.value)
        else:
            self._hub.editor.reset()

    async def feed(self, send: Callable[[bytes], Awaitable[None]]) -> None:
        """Until cancelled, or until the viewer has stopped reading for too long."""
        last_sent = monotonic()
        while self.window.seconds_behind() < limits.UNREAD_SECONDS:
            self._woken.clear()
            message = self._most_urgent(is_overdue=monotonic() - last_sent >= _KEEP_ALIVE)
            if message is not None:
                self.window.sent(len(message))
                last_sent = monotonic()
                await send(message)
                continue
            pause = self._bytes.seconds_until(_LIGHT_MESSAGE) if self._is_saving_up else _KEEP_ALIVE
            alarm = asyncio.get_running_loop().call_later(pause, self.wake)
            try:
                await self._woken.wait()
            finally:
                alarm.cancel()
        raise RefusedError("The viewer has stopped reading.")

    def _note_read(self) -> None:
        if not self.window:
            raise RefusedError("Bad message: there was nothing to read.")
        was_full = not self.window.is_open
        self.window.read()
        if was_full:
            self.wake()
        if self.mode == "cloud":
            self._hub.scheduler.wake()

    def _note_look(self, look: Look) -> None:
        last, self._look = self._look, look
        self._hub.extras.ask_for(look.technique)
        if last is None or last.resting or look.resting or look.mode != "hybrid" or last.mode != "hybrid":
            self.follow_edition()
            self._hub.scheduler.wake()

    def _most_urgent(self, *, is_overdue: bool) -> bytes | None:
        self._is_saving_up = False
        if not self.window.is_open:
            return None
        hub = self._hub
        if not self._is_welcomed:
            self._is_welcomed = True
            return encoded(Welcome(mode=hub.mode, may_edit=self._may_edit))
        if (edition := hub.editor.edition) is not self._edition and edition is not None:
            self._edition = edition
            return edition.news_for_editors if self._may_edit else edition.news_for_visitors
        if (problem := hub.problems.text(in_full=self._may_edit)) != self._problem:
            self._problem = problem
            return encoded(ProblemNews(text=problem))
        if (picture := self.tracer.take()) is not None:
            hub.scheduler.wake()
            return picture
        return self._light() or (encoded(KeepAlive()) if is_overdue else None)

    def _light(self) -> bytes | None:
        light, look, edition = self._hub.light.light, self._look, self._edition
        if light is None or look is None or edition is None or look.mode == "cloud":
            return None
        is_refining = light.progress < 1
        if look.mode == "device" and is_refining and self._feed.is_covered(light):
            return None
        is_metered = not look.resting and (is_refining or look.mode == "hybrid")
        if is_metered and self._feed.has_begun(light) and self._bytes.left() < _LIGHT_MESSAGE:
            self._is_saving_up = True
            return None
        eye = [at - origin for at, origin in zip(look.eye.position, edition.bundle.manifest.origin, strict=True)]
        message = self._feed.next(light, edition.number, eye, _LIGHT_MESSAGE)
        if message is not None and is_metered:
            self._bytes.spend(len(message))
        return message
