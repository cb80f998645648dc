"""The picture that a page shows while it loads. It is traced when first asked for, so it is never out of date."""

import asyncio

from tyndall.image.sizes import shrunk
from tyndall.server.editions import Edition
from tyndall.server.sittings import snapshot
from tyndall.trace.passes import Run

_PIXELS, _SAMPLES, _QUALITY = 480 * 270, 2, 80


class Poster:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._newest: tuple[int, asyncio.Future[bytes]] | None = None

    async def of(self, edition: Edition) -> bytes:
        if self._newest is None or self._newest[0] != edition.number:
            camera = edition.bundle.manifest.camera.model_dump()
            scene = edition.scene.updated({"camera": camera, "render.size": shrunk(edition.scene.render.size, _PIXELS)})
            tracing = asyncio.to_thread(snapshot, scene, _SAMPLES, _QUALITY, self._run)
            self._newest = edition.number, asyncio.ensure_future(tracing)
        return await asyncio.shield(self._newest[1])
