"""The pictures of one view: a quick frame in `cloud` mode, and at rest small drafts and then ever cleaner ones."""

import io
import math
from typing import Literal, NamedTuple

from PIL import Image

from tyndall.image.sizes import shrunk
from tyndall.jobs.progressive import Progressive
from tyndall.scene import Scene
from tyndall.server.editions import Edition
from tyndall.server.protocol import Look
from tyndall.trace.passes import Run

_DRAFT_PIXELS = 240_000
"""Or a quarter of the view's, if that is more."""
_DRAFT_SAMPLES = (1, 2, 8)
_FULL_SAMPLES = (16, 64, 256)
_QUALITY = 92


class Stage(NamedTuple):
    """One picture to be sent."""

    kind: Literal["frame", "draft", "full"]
    size: tuple[int, int]
    samples: int


class Sitting:
    def __init__(self, look: Look, edition: Edition, *, with_frame: bool) -> None:
        self.look, self.edition = look, edition
        self.stages = [Stage("frame", look.size, 1)] if with_frame else []
        """Those still to come."""
        if look.resting:
            draft = shrunk(look.size, max(_DRAFT_PIXELS, math.prod(look.size) / 4))
            # A single sample is better than a frame, but no better than the device's own picture.
            self.stages += [Stage("draft", draft, samples) for samples in _DRAFT_SAMPLES[look.mode != "cloud" :]]
            counts = sorted({*_FULL_SAMPLES, max(edition.scene.render.spp, _FULL_SAMPLES[-1])})
            self.stages += [Stage("full", look.size, samples) for samples in counts]
        self.film: Progressive | None = None
        self.is_stepping = False

    @property
    def paths_left(self) -> int:
        """Until the next picture."""
        stage = self.stages[0]
        return math.prod(stage.size) * (stage.samples - (self.film.samples if self.film else 0))

    def scene(self, size: tuple[int, int]) -> Scene:
        return self.edition.scene.updated({"camera": self.look.eye.camera(), "render.size": size})

    def refine(self, run: Run) -> bytes | None:
        """One step toward the next picture. The last gives its JPEG."""
        stage = self.stages[0]
        if self.film is None:
            self.film = Progressive(self.scene(stage.size), run)
        elif self.film.samples < stage.samples:
            self.film.step(run)
        else:
            return _jpeg(self.film, _QUALITY)
        return None

    def finish_stage(self) -> None:
        done = self.stages.pop(0)
        if not self.stages or self.stages[0].size != done.size:
            self.film = None


def snapshot(scene: Scene, samples: int, quality: int, run: Run) -> bytes:
    """A JPEG, as quickly as one can be had."""
    film = Progressive(scene, run, quick=True)
    while film.samples < samples:
        film.step(run)
    return _jpeg(film, quality)


def _jpeg(film: Progressive, quality: int) -> bytes:
    file = io.BytesIO()
    shown = film.frame().denoised(fast=True).display()
    Image.fromarray(shown).save(file, "JPEG", quality=quality, subsampling="4:4:4" if quality > 85 else "4:2:0")
    return file.getvalue()
