"""The viewer's picture of a scene, as linear floats."""

import base64
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.browser.session import session
from tyndall.bundle import Bundle, Manifest, build, page_files
from tyndall.bundle.building import SlowPart
from tyndall.errors import InputError
from tyndall.image import Frame
from tyndall.jobs.progress import Progress
from tyndall.scene import Scene

_LONGEST_SIDE = 8192
_MOST_PIXELS = 4096 * 2304
_CAPTURE = "async ([manifest, frames]) => (await window.capturing)(JSON.parse(manifest), frames)"
_PER_PICTURE = {"camera", "size", "views", "title"}
"""What may change in a manifest without a fresh page."""


class Shot(NamedTuple):
    frame: Frame
    frame_seconds: list[float]
    """How long each frame took that was drawn after the first."""
    fetched: dict[str, int]
    """The bytes of each file that the viewer asked for."""
    device: str
    """What the browser draws with."""
    manifest: Manifest


def render(scene: Scene, method: str, progress: Callable[[Progress], None] | None = None) -> Frame:
    """The exported viewer's first frame once all is loaded, at the default quality and the scene's size."""
    return shoot(scene, method, progress).frame


def shoot(
    scene: Scene, method: Any, progress: Callable[[Progress], None] | None = None, frames: int = 0, effort: float = 1.0
) -> Shot:
    """`render`, which then times that many more `frames`."""
    report = progress or (lambda _: None)
    _check(scene)
    session().start()
    bundle = build(
        scene, [method], effort=effort, without=_unseen(method), progress=lambda _: report(Progress("loading"))
    )
    taken = _capture(bundle, frames)
    frame = Frame(
        _pixels(taken["pixels"], scene.render.size),
        unlit=_pixels(taken["unlit"], scene.render.size) if taken["unlit"] else None,
        exposure=bundle.manifest.look.ev100,
        white_balance=scene.render.white_balance,
        spp=1,
        seconds=taken["seconds"][0],
        clean=True,
    )
    return Shot(
        frame,
        taken["seconds"][1:],
        {name: len(bundle.files[name]) for name in taken["files"]},
        taken["device"],
        bundle.manifest,
    )


def _check(scene: Scene) -> None:
    width, height = scene.render.size
    if max(width, height) > _LONGEST_SIDE or width * height > _MOST_PIXELS:
        raise InputError(
            f"A browser method draws at most {_MOST_PIXELS / 1e6:.1f} million pixels, and {_LONGEST_SIDE} along a "
            f"side; {width} x {height} is more. Choose a smaller size, or the `path` method."
        )
    if scene.camera.type == "panorama":
        raise InputError("The viewer has no panoramic camera. Choose another camera `type`, or the `path` method.")


def _unseen(method: str) -> list[SlowPart]:
    """The parts that play no part in a loaded viewer's picture."""
    return ["poster", "views"] if method == "analytic" else ["poster", "views", "fit"]


def _capture(bundle: Bundle, frames: int) -> Any:
    manifest = bundle.manifest
    site = bundle.files | page_files(manifest, capture=True)
    key = manifest.model_dump_json(exclude=_PER_PICTURE | {"look"}), manifest.look.max_bounces
    return session().evaluate(site, key, _CAPTURE, [manifest.model_dump_json(), frames])


def _pixels(encoded: str, size: tuple[int, int]) -> NDArray[np.float32]:
    rgba = np.frombuffer(base64.b64decode(encoded), np.float32).reshape(size[1], size[0], 4)
    return rgba[::-1, :, :3].copy()
