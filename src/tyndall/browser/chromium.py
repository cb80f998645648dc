"""Finding and starting Chromium."""

from __future__ import annotations

import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Playwright

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
FLAGS = (
    # Without a graphics card, WebGL2 is drawn in software.
    "--enable-unsafe-swiftshader",
    # The pages come from this machine, and the browser has no reason to call any other.
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
)


class BrowserError(OSError):
    """There is no browser, or the viewer failed in it."""


def start_playwright() -> Playwright:
    try:
        from playwright.sync_api import sync_playwright
    except ModuleNotFoundError:
        raise BrowserError(
            "The browser methods need Tyndall's `browser` extra. Install it, or run: pip install playwright"
        ) from None
    return sync_playwright().start()


def find_chromium(playwright: Playwright) -> str:
    """The program that TYNDALL_CHROMIUM names, else a Chromium on PATH, else Playwright's own."""
    if named := os.environ.get("TYNDALL_CHROMIUM"):
        if found := shutil.which(named):
            return found
        raise BrowserError(f"TYNDALL_CHROMIUM is {named!r}, which is not a program")
    if found := next(filter(None, map(shutil.which, NAMES)), None):
        return found
    if Path(playwright.chromium.executable_path).exists():
        return playwright.chromium.executable_path
    raise BrowserError(
        "The browser methods need Chromium, and there is none on PATH. "
        "Install it with your package manager, or run: python -m playwright install chromium"
    )


def launch(playwright: Playwright, *flags: str) -> Browser:
    from playwright.sync_api import Error

    program = find_chromium(playwright)
    try:
        # Ctrl-C is Python's to handle.
        return playwright.chromium.launch(executable_path=program, args=[*FLAGS, *flags], handle_sigint=False)
    except Error:
        raise BrowserError(
            f"{program} would not start. If it lacks libraries, run: python -m playwright install-deps chromium"
        ) from None
