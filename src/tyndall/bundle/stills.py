"""What the viewer takes from a path-traced picture of the scene: its exposure, and a poster."""

import io

from PIL import Image

from tyndall.bake.pieces import Baked
from tyndall.bake.store import cached
from tyndall.bundle.description import Description
from tyndall.image import Frame
from tyndall.image.sizes import shrunk
from tyndall.jobs.order import Order
from tyndall.jobs.render import render_order
from tyndall.jobs.request import Request
from tyndall.scene import Scene

_METERED = (128 * 72, 16)
_POSTER = (800 * 450, 8)
"""The most pixels, and their samples."""


class _Metered(Description):
    ev100: float


def exposure_of(scene: Scene) -> float:
    """The EV100 at which its own picture is shown."""
    if scene.render.exposure is not None:
        return scene.render.exposure
    metered = cached(_Metered, scene, _view(scene), lambda: Baked(_Metered(ev100=_traced(scene, *_METERED).ev100), {}))
    return metered.description.ev100


def poster_of(scene: Scene, ev100: float) -> bytes:
    """A WebP."""

    def make() -> Baked[_Metered]:
        file = io.BytesIO()
        Image.fromarray(_traced(scene, *_POSTER).display(exposure=ev100)).save(file, "WEBP", quality=75)
        return Baked(_Metered(ev100=ev100), {"poster.webp": file.getvalue()})

    return cached(_Metered, scene, (_view(scene), ev100), make).files["poster.webp"]


def _view(scene: Scene) -> tuple[str, str]:
    return scene.camera.model_dump_json(), scene.render.model_dump_json()


def _traced(scene: Scene, pixels: int, spp: int) -> Frame:
    # The viewer has no panoramic camera, and a poster shows what the viewer will.
    camera = {"camera.type": "perspective"} if scene.camera.type == "panorama" else {}
    order = Order.of(scene.updated({"render.size": shrunk(scene.render.size, pixels), **camera}))
    return render_order(order, Request(spp=min(spp, scene.render.spp), checkpoint=False))
