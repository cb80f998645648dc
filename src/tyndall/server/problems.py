"""What is wrong at present. A failed edit or step is reported, and the server goes on with what it has."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tyndall.errors import InputError

log = logging.getLogger("tyndall.server")

_FOLDERS = re.compile(r"(?:[A-Za-z]:)?[^\s`'\"]*[/\\](?:[^/\\\n`'\":]*[/\\])*")


class Problems:
    def __init__(self, announce: Callable[[], None]) -> None:
        self._announce = announce
        self._texts: dict[str, str] = {}

    def text(self, *, in_full: bool) -> str | None:
        """Visitors are shown neither this machine's folders nor lines of its files."""
        texts = [text if in_full else _FOLDERS.sub("", text.partition("\n")[0]) for text in self._texts.values()]
        return "\n".join(dict.fromkeys(texts)) or None

    @contextmanager
    def catching(self, topic: str) -> Iterator[None]:
        """An exception becomes the topic's problem, until some work on that topic succeeds."""
        try:
            yield
        except InputError as error:
            self._set(topic, str(error))
        except Exception as error:
            # Python closes its thread pools as it exits, while the server's own thread is still at work.
            if "cannot schedule new futures" not in str(error):
                log.debug("The %s failed", topic, exc_info=True)
                self._set(topic, f"The {topic} failed: {type(error).__name__}: {error}")
        else:
            if self._texts.pop(topic, None) is not None:
                self._announce()

    def _set(self, topic: str, text: str) -> None:
        if text not in self._texts.values():
            log.error("%s", text)
        self._texts[topic] = text
        self._announce()
