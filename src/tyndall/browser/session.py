"""One Chromium for the life of the process.

It is driven from a thread of its own, since Playwright's calls cannot be made where an event loop runs, as in a
notebook, nor from more than one thread.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import os
import threading
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from tyndall.browser.chromium import BrowserError, launch, start_playwright
from tyndall.browser.hosting import FileHost

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page, Playwright

_SECONDS_TO_CLOSE = 5


class Session:
    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._page: Page | None = None
        self._key: Hashable = None
        self._faults: list[str] = []
        self._host = FileHost()
        self._files: dict[str, bytes] = {}
        self._address = self._host.publish(self._files)
        self._process = os.getpid()
        threading.Thread(target=self._work, name="tyndall-browser", daemon=True).start()
        atexit.register(self.close)

    def start(self) -> None:
        """Raises `BrowserError` if there is no browser."""
        self._submit(self._started).result()

    def evaluate(self, files: Mapping[str, bytes], key: Hashable, script: str, argument: Any) -> Any:
        """Call a script in the site's `index.html`. A page stays open for as long as the `key` stays the same."""
        return self._submit(functools.partial(self._evaluate, files, key, script, argument)).result()

    def close(self) -> None:
        if os.getpid() == self._process:
            with contextlib.suppress(TimeoutError):
                self._submit(self._stop).result(_SECONDS_TO_CLOSE)

    def _submit(self, call: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._calls.put((call, future))
        return future

    def _work(self) -> None:
        while True:
            call, future = self._calls.get()
            try:
                future.set_result(call())
            except Exception as error:
                future.set_exception(error)

    def _started(self) -> Browser:
        self._playwright = self._playwright or start_playwright()
        if self._browser is None or not self._browser.is_connected():
            self._browser, self._page = launch(self._playwright, "--enable-gpu"), None
        return self._browser

    def _evaluate(self, files: Mapping[str, bytes], key: Hashable, script: str, argument: Any) -> Any:
        browser = self._started()
        from playwright.sync_api import Error

        self._files.clear()
        self._files.update(files)
        self._faults.clear()
        last_key, self._key = self._key, None
        try:
            if self._page is None or key != last_key:
                self._page = self._page if self._page and last_key is not None else self._new_page(browser)
                self._page.goto(self._address, timeout=0)
            result = self._page.evaluate(script, argument)
        except Error as error:
            self._faults.append(error.message)
        if self._faults:
            raise BrowserError(f"The viewer failed in Chromium: {self._faults[0]}")
        self._key = key
        return result

    def _new_page(self, browser: Browser) -> Page:
        for context in browser.contexts:
            context.close()
        page = browser.new_page(viewport={"width": 64, "height": 64})
        # A shader that does not compile would otherwise leave a wrong picture and no word.
        page.on("console", lambda message: self._faults.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: self._faults.append(error.message))
        return page

    def _stop(self) -> None:
        if self._browser:
            self._browser.close()
        if self._playwright:
            self._playwright.stop()
        self._playwright = self._browser = self._page = None


_sessions: dict[int, Session] = {}
_lock = threading.Lock()


def session() -> Session:
    """This process's: a forked child has none of its parent's threads."""
    with _lock:
        if os.getpid() not in _sessions:
            _sessions[os.getpid()] = Session()
        return _sessions[os.getpid()]
