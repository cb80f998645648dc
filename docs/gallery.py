"""Make the manual's pictures in docs/images: all of them, or those named on the command line."""

import argparse
import io
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw

import tyndall
from tyndall import bundle
from tyndall.browser.chromium import launch, start_playwright
from tyndall.browser.hosting import FileHost
from tyndall.examples import EXAMPLES

IMAGES = Path(__file__).parent / "images"
SIZE = (800, 450)
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
LOADED = """async () => {
  const pause = () => new Promise((go) => setTimeout(go, 1000));
  while (!window.viewer?.manifest) await pause();
  await viewer.queue.settled();
  do await pause(); while (viewer.request);
}"""
COVER = "cover"


def on_a_phone(name: str) -> Image.Image:
    """A screenshot of the exported page, once all has loaded."""
    with tempfile.TemporaryDirectory() as folder:
        made = tyndall.export(tyndall.load(name).updated({"views": ()}), folder, techniques="realtime", title=name)
    playwright, host = start_playwright(), FileHost()
    page = launch(playwright).new_context(**PHONE).new_page()
    page.goto(host.publish(made.files | bundle.page_files(made.manifest)) + "#quality=medium")
    page.evaluate(LOADED)
    shot = Image.open(io.BytesIO(page.screenshot(timeout=120_000)))
    playwright.stop()
    host.close()
    return shot


def cover(name: str) -> Image.Image:
    """An example's path-traced picture, beside its page on a phone."""
    width, height = SIZE
    phone, bezel, gap = (height // 2, height), 7, 16
    picture = Image.new("RGB", (width + gap + phone[0], height), "#101114")
    picture.paste(Image.open(IMAGES / f"{name}.jpg"))
    screen = on_a_phone(name).resize((phone[0] - 2 * bezel, phone[1] - 2 * bezel), Image.Resampling.LANCZOS)
    mask = Image.new("L", screen.size)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *screen.size), 18, fill=255)
    picture.paste(screen, (width + gap, bezel), mask)
    return picture


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*EXAMPLES, COVER], help=", ".join([*EXAMPLES, COVER]))
    parser.add_argument("--spp", type=int, help="samples per pixel, in place of each example's own")
    arguments = parser.parse_args()
    for name in arguments.names:
        path = IMAGES / f"{name}.jpg"
        if name == COVER:
            cover("hall").save(path, quality=92)
        else:
            tyndall.render(tyndall.load(name), size=SIZE, spp=arguments.spp).save(path)
        print(path)
