"""The steps of `timing.py`. Each gets ready for an input of some size, yields the work to time, and then tidies up."""

import contextlib
import itertools
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import timing_inputs as inputs
from processes import run_tyndall
from timing_inputs import file, saved, village

import tyndall
from tyndall import formats

EFFORT = 0.05
"""Of every bake and fit. Their tracing takes time in proportion to it; the rest of their work does not shrink."""
BROWSER_PIXELS, PIXELS, FULL_PIXELS = 160 * 90, 640 * 360, 1280 * 720
BROWSER_METHODS = ("realtime", "analytic", "froxel", "voxel", "shafts", "billboard")
_fresh_names = (f"output-{number}" for number in itertools.count())


class Step(NamedTuple):
    ready: Callable
    usual: int
    unit: str
    """Empty if the step has no input that grows."""
    cold: bool
    """Whether it starts with no bakes in the cache. The others share theirs."""


STEPS = {}


def step(name, usual=1, unit="village", *, cold=True, each=(None,)):
    """With `each`, there is a step for each of those, which the function takes first."""

    def register(function):
        ready = contextlib.contextmanager(function)
        for kind in each:
            STEPS[name.format(kind)] = Step(ready if kind is None else partial(ready, kind), usual, unit, cold)
        return function

    return register


def command(*arguments, **variables):
    return partial(run_tyndall, ".", *arguments, **variables)


@step("start.help.cli", unit="")
def start_help(_):
    yield command("--help")


@step("start.{}.cli", unit="", each=("warm", "cold"))
def start_cli(kernels, _):
    cache = {"TYNDALL_CACHE": next(_fresh_names)} if kernels == "cold" else {}
    yield command("render", "hall", "--size", "64x64", "--spp", 16, "-o", "start.png", **cache)


@step("start.warm.python", unit="")
def start_python(_):
    program = "import tyndall; tyndall.render(tyndall.load('hall'), size=(64, 64), spp=16)"
    yield partial(subprocess.run, [sys.executable, "-c", program], check=True)


@step("read.{}.python", 100_000, "triangles", each=("glb", "obj", "ply", "stl", "npz"))
@step("read.{}.python", 500, "parts", each=["parts.glb"])
def read_model(kind, size):
    yield partial(formats.read_model, file(kind, size))


@step("read.{}.python", 1_000_000, "voxels", each=("vdb", "vol", "npy"))
def read_volume(kind, size):
    yield partial(formats.read_volume, file(kind, size))


@step("read.{}.python", 1024 * 512, "pixels", each=("hdr", "exr"))
def read_sky(kind, size):
    yield partial(formats.read_sky, file(kind, size))


@step("read.toml.python", 500, "objects")
def read_scene(size):
    yield partial(tyndall.load, saved(village(0, objects=size)))


@step("info.{}.cli", 100_000, "triangles", each=["glb"])
@step("info.{}.cli", 1_000_000, "voxels", each=["vdb"])
def info(kind, size):
    yield command("info", file(kind, size))


@step("bare.{}.cli", 100_000, "triangles", each=["glb"])
@step("bare.{}.cli", 500, "parts", each=["parts.glb"])
@step("bare.{}.cli", 1_000_000, "voxels", each=["vdb"])
def bare_file(kind, size):
    """It is read, framed, lit and built."""
    yield command("render", file(kind, size), "--size", "32x18", "--spp", 1, "-o", "bare.exr")


@step("build.{}.python", 500, "objects", each=["objects"])
@step("build.{}.python", 100, "lights", each=["lights"])
@step("build.{}.python", 25, "volumes", each=["fogs"])
@step("build.{}.python", 100_000, "triangles", each=["triangles"])
@step("build.{}.python", 1_000_000, "voxels", each=["voxels"])
def build(key, size):
    yield partial(tyndall.render, village(0.1, **{key: size}), size=(32, 18), spp=1)


@step("build.sky.python", 1024 * 512, "pixels")
def build_sky(size):
    yield partial(tyndall.render, village(0.1).updated({"sky": {"file": file("exr", size)}}), size=(32, 18), spp=1)


@step("build.mist.python", 64**3, "cells")
def build_mist(size):
    mist = tyndall.MistFog(position=(0, 10, 0), size=20, wind=(1, 0, 0.3), time=2, resolution=round(size ** (1 / 3)))
    yield partial(tyndall.render, village(0.1).updated({"fog": [mist]}), size=(32, 18), spp=1)


@step("method.{}.python", PIXELS, "pixels", each=("path", "whitted", "forward"))
def traced(method, size):
    yield partial(tyndall.render, village(), method=method, size=inputs.picture_size(size), spp=1)


@step("method.path.cli")
def traced_cli(scale):
    yield command("render", saved(village(scale)), "-o", "village.png")


def _shooting(scene, method):
    from tyndall.browser.rendering import shoot
    from tyndall.bundle import build

    build(scene, [method], effort=EFFORT, without=["poster"] if method == "analytic" else ["poster", "fit"])
    return partial(shoot, scene, method, effort=EFFORT)


def _sized_village(pixels):
    return village().updated({"render.size": inputs.picture_size(pixels)})


@step("start.browser", cold=False)
def first_frame(scale):
    """From finished bakes: loading the page, compiling its shaders and drawing."""
    yield _shooting(village(scale), "realtime")


@step("method.{}.browser", BROWSER_PIXELS, "pixels", cold=False, each=BROWSER_METHODS)
def drawn(method, size):
    """In a page that the warm-up has loaded."""
    yield _shooting(_sized_village(size), method)


@step("denoise.python", PIXELS, "pixels")
def denoise(size):
    yield inputs.frame(size).denoised


@step("save.{}.python", FULL_PIXELS, "pixels", each=("png", "jpg", "webp", "exr", "npz"))
def save_picture(kind, size):
    yield partial(inputs.frame(size, clean=True).save, f"saved.{kind}")


@step("save.toml.python", 500, "objects")
def save_scene(size):
    yield partial(village(0, objects=size).save, "saved.toml")


@step("video.cli", 10, "frames")
def video(size):
    rise = tyndall.Keyframes(key="objects.1.position.1", times=(0, 5), values=(2, 4))
    scene = saved(village(0.1).updated({"keyframes": [rise]}))
    options = "--frames", f"1-{max(size, 2)}", "--size", "64x36", "--spp", 1
    yield command("render", scene, *options, "-o", f"{next(_fresh_names)}.mp4")


@step("dataset.python", 10, "items")
def data_set(size):
    scene = village(0.1)
    items = (scene.updated({"fog.0.density": (1 + number) / size}) for number in range(size))
    yield partial(tyndall.render_many, items, next(_fresh_names), size=(64, 36), spp=1, passes=["depth", "clear"])


@step("bake.{}.python", each=("light", "voxels", "cards"))
def bake(kind, scale):
    from tyndall.bake import cards, light, voxels

    bakers = {"light": partial(light.bake_light, effort=EFFORT), "cards": cards.bake_cards}
    yield partial(bakers.get(kind, partial(voxels.bake_voxels, effort=EFFORT)), village(scale))


@step("fit.python")
def fit(scale):
    yield partial(tyndall.fit, village(scale), volumes=16, effort=EFFORT)


@step("fit.cli")
def fit_cli(scale):
    yield command("fit", saved(village(scale)), "--volumes", 16, "--effort", EFFORT, "-o", "fitted.toml")


@step("export.cli")
def export_cli(scale):
    yield command("export", saved(village(scale)), "--technique", "realtime", "--effort", EFFORT, "-o", "site")


def _exporting(scale):
    return partial(tyndall.export, village(scale), "site", techniques="realtime", effort=EFFORT)


@step("export.python")
def export(scale):
    yield _exporting(scale)


@step("export.again.python", cold=False)
def export_again(scale):
    _exporting(scale)()
    yield _exporting(scale)


@step("export.browser", cold=False)
def visit_site(scale):
    """Until all is loaded and drawn."""
    from support.pages import Pages

    _exporting(scale)()
    site = Path("site")
    files = {path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*") if path.is_file()}
    with Pages() as pages:
        yield partial(_visit, pages, pages.host.publish(files))


def _visit(pages, address):
    from support.viewers import canvas_pixels, wait

    page = pages.visit(address, inputs.SMALL_PICTURE)
    wait(page, "(viewer.held = true) && viewer.world.surfaces && viewer.queue.progress === 1")
    page.evaluate("() => { viewer.held = false }")
    canvas_pixels(page)


@step("compare.{}", BROWSER_PIXELS, "pixels", cold=False, each=("python", "cli"))
def compare(interface, size):
    """Of one method in each place, from finished bakes."""
    scene, methods = _sized_village(size), ["realtime", "whitted"]
    _shooting(scene, "realtime")
    if interface == "cli":
        chosen = (f"--method={method}" for method in methods)
        yield command("compare", saved(scene), *chosen, "--spp", 4, "--effort", EFFORT, "-o", "report.html")
    else:
        yield partial(tyndall.compare, scene, "report.html", methods=methods, spp=4, effort=EFFORT)


@step("serve.{}", each=("cli", "python"))
def serve(interface, scale):
    """Until a viewer has been told of the scene."""
    from support.viewers import Viewer

    def start():
        if interface == "python":
            address = running.enter_context(tyndall.serve(scene, effort=EFFORT)).url
        else:
            arguments = [sys.executable, "-m", "tyndall", "serve", scene, "--port=0", f"--effort={EFFORT}"]
            server = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True)
            running.enter_context(server)
            running.callback(server.terminate)
            address = server.stdout.readline().split()[-1]
        running.enter_context(Viewer(address)).next("scene")

    scene = saved(village(scale))
    with contextlib.ExitStack() as running:
        yield start


@step("serve.browser")
def visit_server(scale):
    """Once the light has converged: until all is loaded and drawn."""
    from support.pages import Pages
    from support.viewers import until

    with tyndall.serve(village(scale), effort=EFFORT) as server, Pages() as pages:
        until(lambda: server.status.light == 1)
        yield partial(_visit, pages, server.url)
