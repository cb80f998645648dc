"""Pages for browser tests: a TypeScript entry, bundled, served on loopback and opened in one shared Chromium.

    page = pages.open("froxel/page.ts")          # under web/tests/; `pages` is a fixture
    pixels = page.call("draw", {"density": 0.1})   # an exported function; typed arrays come back as NumPy's

Outside pytest: `with Pages() as pages: ...`.
"""

import base64
import functools
import subprocess
from pathlib import Path

import numpy as np

from tyndall.browser.chromium import launch, start_playwright
from tyndall.browser.hosting import FileHost

WEB = Path(__file__).parents[2] / "web"
INDEX = b'<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body style="margin:0">'
SOURCE = ("tyndall=./src/fog/index.ts",)
"""A swap, for the library with its own names rather than as it is packed."""
CALL = """async ([name, args]) => {
  const pack = (value) => {
    if (ArrayBuffer.isView(value)) {
      const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
      let text = "";
      for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
      return { typedArray: value.constructor.name, base64: btoa(text) };
    }
    if (Array.isArray(value)) return value.map(pack);
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, pack(item)]));
  };
  return pack(await window.entry[name](...args));
}"""


@functools.cache
def bundled(entry, swaps=()):
    """The script of an entry with all that it imports. `swaps` are like "three=three-oldest"."""
    command = ["node", WEB / "tools" / "build.js", "page", WEB / "tests" / entry, *swaps]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def unpacked(value):
    if isinstance(value, list):
        return [unpacked(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "typedArray" in value:
        kind = value["typedArray"].removesuffix("Array").removesuffix("Clamped").lower()
        return np.frombuffer(base64.b64decode(value["base64"]), kind)
    return {key: unpacked(item) for key, item in value.items()}


class Page:
    """An open page. What it does not define is Playwright's: `evaluate`, `screenshot`, `mouse`, `locator`..."""

    def __init__(self, page):
        self.page = page
        self.errors = []
        self.warnings = []
        self.requests = []
        page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))
        page.on("console", self._note)
        page.on("request", lambda request: self.requests.append(request.url))

    def _note(self, message):
        # Chromium reports a misuse of WebGL as a mere warning.
        if message.type == "error" or "INVALID_" in message.text:
            self.errors.append(message.text)
        elif message.type == "warning":
            self.warnings.append(message.text)

    def __getattr__(self, name):
        return getattr(self.page, name)

    def call(self, name, *args):
        """Await a function that the entry exports. Any error in the console, a shader's too, fails the call."""
        try:
            return unpacked(self.page.evaluate(CALL, [name, list(args)]))
        finally:
            errors, self.errors = self.errors, []
            assert not errors, "\n".join(errors)

    def close(self):
        self.page.context.close()


class Pages:
    def __init__(self, *flags):
        self.playwright = start_playwright()
        self.browser = launch(self.playwright, *flags)
        self.host = FileHost()

    def visit(self, address, size=(320, 180), before=None, **context):
        """Open an address. `before` is a script to run ahead of the page's own; `context` is Playwright's."""
        page = Page(self.browser.new_context(viewport={"width": size[0], "height": size[1]}, **context).new_page())
        page.set_default_timeout(120_000)
        if before:
            page.add_init_script(before)
        page.goto(address)
        return page

    def open(self, entry, files=None, swaps=(), **visiting):
        """Open an entry under web/tests/, or at an absolute path. It can fetch `files` (bytes by name)."""
        site = {"index.html": INDEX, "entry.js": bundled(entry, tuple(swaps)), **(files or {})}
        page = self.visit(self.host.publish(site), **visiting)
        page.evaluate("async () => { window.entry = await import('./entry.js') }")
        return page

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.browser.close()
        self.playwright.stop()
        self.host.close()
