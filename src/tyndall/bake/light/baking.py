"""A bake of the light that improves step by step."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from tyndall.bake.light.chunks import codes_in, codes_of, encode, extents_of, has_changed
from tyndall.bake.light.field import Field, fit_field
from tyndall.bake.light.layout import Layout, lay_out
from tyndall.bake.light.octree import AIR_KIND, space_of
from tyndall.bake.light.sampling import Sampling
from tyndall.bake.pieces import Baked
from tyndall.bake.store import keep, recall
from tyndall.contents import gather
from tyndall.contents.parts import Contents
from tyndall.jobs.devices import GpuError, choose_device
from tyndall.scene import Scene
from tyndall.staging import complete
from tyndall.trace.passes import Run
from tyndall.world.assembly import assemble
from tyndall.world.lamps import SPOT
from tyndall.world.world import World, build_world

_WORK = 6e6
"""Stretches of paths, at an effort of 1. A bake ends there, or sooner if it is quiet everywhere."""
_FIT_AGAIN = 2
"""The field is fitted whenever the samples have grown by this factor."""


class LightChunk(BaseModel):
    file: str
    level: int
    """From 0, which is one chunk that covers everything; each further level is twice as fine."""
    centre: tuple[float, float, float]
    radius: float


class LightDescription(BaseModel):
    corner: tuple[float, float, float]
    side: float
    """With `corner`, the cube that the octrees divide."""
    slots: int
    chunks: list[LightChunk]


class Chunk(NamedTuple):
    key: str
    level: int
    centre: tuple[float, float, float]
    data: bytes


class LightBake:
    """Call `refine` until it is `done`. It depends on neither the camera nor the number of threads.

    `previous` lends its layout if the surfaces and the fog's bounds are the same, which is quicker but makes the
    result depend on it. Any other finished bake is cached.
    """

    def __init__(
        self, scene: Scene, previous: "LightBake | None" = None, *, effort: float = 1.0, device: str = "auto"
    ) -> None:
        self._scene = complete(scene)
        self._contents, self._effort, self._device = gather(self._scene), effort, device
        self._survey = build_world(self._scene, self._contents)
        self._space = space_of(self._contents, assemble(self._contents.shapes), self._survey.world)
        self._layout: Layout | None = previous._layout if previous and self._fits(previous) else None
        self._borrowed, self._steps = self._layout is not None, self._bake_anywhere()
        self._chunks: dict[str, Chunk] = {}
        self._codes: dict[str, NDArray[np.int32]] = {}
        self.description: LightDescription | None = None
        """None until the first step, and for good if there is no light to bake."""
        self.done, self.progress = not _has_light_to_bake(self._survey.world), 0.0
        if not self.done and (kept := recall(LightDescription, self._scene, effort)):
            self.description, self.done, self.progress = kept.description, True, 1.0
            for listed in kept.description.chunks:
                self._offer(listed, kept.files[listed.file])

    def refine(self, run: Run) -> None:
        """One step, of about a tenth of a second but for the first, which lays the bake out."""
        self._run = run
        if not self.done and next(self._steps, True):
            self.done, self.progress = True, 1.0
            if not self._borrowed and (baked := self.baked()):
                keep(baked, self._scene, self._effort)

    def _offer(self, listed: LightChunk, data: bytes) -> None:
        self._chunks[listed.file] = Chunk(listed.file, listed.level, listed.centre, data)

    def chunks(self) -> list[Chunk]:
        """The light so far, coarse before fine. A chunk is replaced when it has changed enough to be seen."""
        return list(self._chunks.values())

    def baked(self) -> Baked[LightDescription] | None:
        files = {chunk.key: chunk.data for chunk in self.chunks()}
        return Baked(self.description, files) if self.description else None

    def _fits(self, other: "LightBake") -> bool:
        old = other._layout.space if other._layout else other._space
        same_fog = np.array_equal(old.fog_boxes[..., ::2], self._space.fog_boxes[..., ::2])
        inside = abs(old.corner - self._space.corner).max() < 0.01 * old.side
        return other._contents.shapes is self._contents.shapes and same_fog and bool(inside)

    def _bake_anywhere(self) -> Iterator[None]:
        try:
            yield from self._bake()
        except GpuError as error:
            if self._device == "cuda":
                raise
            warnings.warn(f"The CPU bakes the light, as {error}", stacklevel=2)
            self._device = "cpu"
            yield from self._bake()

    def _bake(self) -> Iterator[None]:
        def run(jobs: Iterable[Callable[[], Any]]) -> list[Any]:
            return self._run(jobs)

        surfaces, air = (round(budget * math.sqrt(self._effort)) for budget in _brick_budgets(self._contents))
        layout = self._layout = self._layout or lay_out(self._space, self._survey.world, surfaces, air, run)
        if not len(layout.sites):
            return
        self.description = _describe(layout)
        sampling = Sampling(self._survey, layout, choose_device(self._device, run), run)
        most_work, fitted_at = _WORK * self._effort, 0.0
        yield
        for _ in sampling.passes(most_work):
            self.progress = min(sampling.work / most_work, 1.0)
            if sampling.work > _FIT_AGAIN * fitted_at:
                field, fitted_at = fit_field(layout, sampling.sums), sampling.work
                sampling.expect(field.at_sites)
                self._publish(layout, field, final=False)
            yield
        self._publish(layout, fit_field(layout, sampling.sums), final=True)

    def _publish(self, layout: Layout, field: Field, *, final: bool) -> None:
        assert self.description
        codes = codes_of(layout.bricks, field)
        for listed, extent in zip(self.description.chunks, extents_of(layout.bricks), strict=True):
            own = codes_in(layout.bricks, extent, field.known, codes)
            if final or listed.file not in self._codes or has_changed(self._codes[listed.file], own):
                self._codes[listed.file] = own
                self._offer(listed, encode(layout.bricks, extent, field.known, own))


def _has_light_to_bake(world: World) -> bool:
    lights, fogs = world.lights, [world.fogs.items[index] for index in range(world.fogs.count)]
    wide = lights.has_sky or (lights.lamp_count > 0 and np.asarray(lights.lamps)["kind"][0] != SPOT)
    glowing = any(max(fog.emission.values) > 0 or fog.glow_steps for fog in fogs)
    return wide or glowing or (world.max_bounces > 1 and lights.lamp_count + lights.sun_count > 0)


def _brick_budgets(contents: Contents) -> tuple[int, int]:
    """For surfaces and for air. A grid brings its own light, and clear air needs only enough for reflections."""
    triangles = sum(len(part.mesh.triangles) for part in contents.shapes.parts) + 24 * len(contents.shapes.balls)
    scatters = any(
        volume.grid is None and max(volume.fog.albedo) * max(volume.density) > 0 for volume in contents.volumes
    )
    return min(round(750 + 190 * math.sqrt(triangles)), 10_000), 1500 if scatters else 250


def _describe(layout: Layout) -> LightDescription:
    x, y, z = layout.space.corner.tolist()
    return LightDescription(
        corner=(x, y, z),
        side=layout.space.side,
        slots=len(layout.bricks.kinds) + int((layout.bricks.kinds == AIR_KIND).sum()),
        chunks=[
            LightChunk(file=f"light-{number}.bin", level=extent.level, centre=extent.centre, radius=extent.radius)
            for number, extent in enumerate(extents_of(layout.bricks))
        ],
    )
