"""Check what a visitor downloads, and what their graphics card holds, against the budgets.

    python benchmarks/site_sizes.py [scripts] [interior] [EXAMPLE ...] [--screenshots FOLDER]

Each scene is exported with the defaults and opened in Chromium. Text counts gzipped, as file hosts send it. "Walkable"
is all that the page has asked for when it can first draw; "complete" is all that it ever asks for. GPU memory is the
sum of the page's WebGL allocations on a phone's screen, with the canvas. The exit status is 1 if a budget is passed.
"""

import argparse
import gzip
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import heavy_interior

import tyndall
from tyndall import bundle, examples
from tyndall.bundle.scripts import built_viewer

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from support.pages import Pages  # noqa: E402

PHONE = {"size": (390, 844), "device_scale_factor": 3, "is_mobile": True, "has_touch": True}
DESKTOP = {"size": (1280, 720)}
WATCH = (Path(__file__).parent / "site_watch.js").read_text()


def sent(name, content):
    return len(gzip.compress(content)) if name.endswith((".js", ".css", ".html", ".json")) else len(content)


def scripts():
    size = ["node", ROOT / "web/tools/build.js", "size", ROOT / "web/src/fog/index.ts"]
    yield "library, kB", int(subprocess.check_output(size).split()[0]) / 1e3, 30
    yield "whole viewer, kB", sum(sent(*file) for file in built_viewer().items()) / 1e3, 230


def visit(pages, files, screen, screenshot):
    address = pages.host.publish(files)
    page = pages.visit(address + "#quality=medium", before=WATCH, **screen)
    page.set_default_timeout(900_000)
    walkable, complete, gpu_bytes = page.evaluate("watched")
    if screenshot:
        page.wait_for_timeout(800)
        page.screenshot(path=screenshot)
    assert not page.errors, page.errors
    page.close()
    names = ({"index.html", *(url.removeprefix(address) for url in urls)} for urls in (walkable, complete))
    return *(sum(sent(name, files[name]) for name in some) for some in names), gpu_bytes


def site(pages, name, scene, limits, screenshots):
    start = time.perf_counter()
    made = bundle.build(scene, ["realtime"], title=name, without=["views"])
    print(f"{name}: bundled in {time.perf_counter() - start:.0f} s", flush=True)
    files = made.files | bundle.page_files(made.manifest)
    measured = visit(pages, files, PHONE, screenshots and screenshots / f"{name}-phone.png")
    if screenshots:
        visit(pages, files, DESKTOP, screenshots / f"{name}-desktop.png")
    for label, value, limit in zip(("walkable", "complete", "GPU memory"), measured, limits, strict=True):
        yield f"{name} {label}, MB", value / 1e6, limit


def figures(names, screenshots):
    with Pages() as pages, tempfile.TemporaryDirectory() as folder:
        for name in names:
            if name == "scripts":
                yield from scripts()
            elif name == "interior":
                yield from site(pages, name, heavy_interior.scene(Path(folder)), (5, None, 256), screenshots)
            else:
                yield from site(pages, name, tyndall.load(name), (0.5, 3, 256), screenshots)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=["scripts", *examples.EXAMPLES, "interior"])
    parser.add_argument("--screenshots", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    over = False
    for label, value, limit in figures(options.names, options.screenshots):
        over |= (passed := limit is not None and value > limit)
        print(f"{'OVER' if passed else 'ok  '} {label}: {value:.3g}" + f" of {limit}" * bool(limit), flush=True)
    sys.exit(over)


if __name__ == "__main__":
    main()
