"""A scene's named views, path-traced all round."""

import hashlib
import io
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import BaseModel

from tyndall.bake.pieces import Baked
from tyndall.bake.store import cached
from tyndall.image import Frame
from tyndall.image.denoiser import denoise
from tyndall.image.exposure import gain_from_ev100
from tyndall.jobs.progressive import Progressive
from tyndall.jobs.threads import Threads, usable_cores
from tyndall.scene import Camera, Scene
from tyndall.staging import complete
from tyndall.trace.passes import Run

_WIDEST = 4096
"""The largest texture that every phone takes."""
_FEWEST_SAMPLES = 4
_STRIP, _MARGIN = 1024, 96
"""Pixels. The denoiser looks no further than the margin."""
_QUALITY = 90


class Panorama(BaseModel):
    view: str
    """The name of the view at whose position it stands."""
    file: str
    """Equirectangular, in sRGB as it is to be shown. -Z is in the middle, +X to the right of that, and +Y on top."""


class Panoramas(BaseModel):
    pictures: list[Panorama]


def bake_panoramas(
    scene: Scene, ev100: float, progress: Callable[[float], object] | None = None, run: Run | None = None
) -> Baked[Panoramas]:
    """One for each view that has a viewpoint, which an orthographic one has not.

    A panorama takes as many paths as the scene's own picture, and is three times as wide. `progress` is told the
    fraction that is done, and may raise to stop.
    """
    if run is None:
        with Threads(usable_cores(), lambda: None) as pool:
            return bake_panoramas(scene, ev100, progress, pool.run)
    views = [view for view in scene.views if view.type != "orthographic"]
    files: dict[str, bytes] = {}
    pictures, report = [], progress or (lambda _: None)
    for index, view in enumerate(views):
        position = complete(scene.updated({"camera": view})).camera.position
        assert position is not None

        def report_one(done: float, before: int = index) -> None:
            report((before + done) / len(views))

        baked = _bake(_all_round(scene, position, ev100), run, report_one)
        pictures.append(Panorama(view=view.name, file=baked.description.file))
        files |= baked.files
    return Baked(Panoramas(pictures=pictures), files)


def _all_round(scene: Scene, position: tuple[float, float, float], ev100: float) -> Scene:
    x, y, z = position
    width, height = scene.render.size
    rows = max(min(3 * max(width, height), _WIDEST) // 2, 2)
    samples = max(round(scene.render.spp * width * height / (2 * rows * rows)), _FEWEST_SAMPLES)
    camera = Camera(type="panorama", position=position, look_at=(x, y, z - 1 if z > 0 else z * 1.001 - 1))
    settings = {"render.size": (2 * rows, rows), "render.spp": samples, "render.exposure": ev100}
    return scene.updated({"camera": camera, "views": (), **settings})


def _bake(scene: Scene, run: Run, report: Callable[[float], object]) -> Baked[Panorama]:
    def make() -> Baked[Panorama]:
        file = io.BytesIO()
        shown = _denoised(_traced(scene, run, lambda done: report(0.7 * done)), lambda done: report(0.7 + 0.3 * done))
        Image.fromarray(shown.display()).save(file, "WEBP", quality=_QUALITY)
        name = f"view-{hashlib.sha256(file.getbuffer()).hexdigest()[:16]}.webp"
        return Baked(Panorama(view="", file=name), {name: file.getvalue()})

    return cached(Panorama, scene, (scene.camera.position, scene.render.model_dump_json()), make)


def _traced(scene: Scene, run: Run, report: Callable[[float], object]) -> Frame:
    film = Progressive(scene, run)
    while film.samples < scene.render.spp:
        report(film.samples / scene.render.spp)
        film.step(run)
    return film.frame()


def _denoised(frame: Frame, report: Callable[[float], object]) -> Frame:
    """In strips whose margins wrap round, so that no seam shows where the picture's ends meet."""
    width, gain = frame.size[0], gain_from_ev100(frame.ev100)
    unlit = 0 if frame.unlit is None else frame.unlit
    lit = np.maximum(frame.pixels - unlit, 0)
    clean = np.empty_like(lit)
    for first in range(0, width, _STRIP):
        report(first / width)
        end = min(first + _STRIP, width)
        columns = np.arange(first - _MARGIN, end + _MARGIN) % width
        strip = denoise(lit[:, columns], _of(frame.albedo, columns), _of(frame.normal, columns), gain)
        clean[:, first:end] = strip[:, _MARGIN:-_MARGIN]
    return replace(frame, pixels=clean + unlit, clean=True)


def _of(guide: NDArray[np.floating] | None, columns: NDArray[np.int_]) -> NDArray[np.floating] | None:
    return None if guide is None else guide[:, columns]
