"""A bake of the light that improves step by step."""

import functools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from tyndall.bake.light.chunks import Extent, codes_in, codes_of, encode, extents_of, has_changed
from tyndall.bake.light.field import COLOR, COUNT, SQUARE, fit_field
from tyndall.bake.light.layout import Layout, lay_out
from tyndall.bake.light.measuring import measure
from tyndall.bake.light.octree import AIR_KIND, space_of
from tyndall.bake.light.planning import SITES_PER_PASS, dimmest_that_counts, orders_for, plan_bake
from tyndall.bake.pieces import Baked
from tyndall.bake.store import keep, recall
from tyndall.contents import gather
from tyndall.contents.parts import Contents
from tyndall.jobs.devices import choose_device
from tyndall.scene import Scene
from tyndall.staging import complete
from tyndall.trace.passes import Pass, Run
from tyndall.world.assembly import assemble
from tyndall.world.lamps import SPOT
from tyndall.world.world import World, build_world

_WORK = 6e6
"""Stretches of paths, at an effort of 1. A bake ends there, or sooner if it is quiet everywhere."""
_QUIET_SURFACE, _QUIET_AIR = 0.03, 0.06
"""Relative noise at a site. A node averages several, and a ray through fog many nodes."""
_FEWEST_SAMPLES, _MOST_SAMPLES = 8, 1024
_POOLS_AT_ONCE = 4
_FIT_AGAIN = 1.6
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
    version: int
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
        self._borrowed, self._steps = self._layout is not None, self._bake()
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
        version = self._chunks[listed.file].version + 1 if listed.file in self._chunks else 0
        self._chunks[listed.file] = Chunk(listed.file, listed.level, listed.centre, version, data)

    def chunks(self) -> list[Chunk]:
        """The light so far, coarse before fine. A chunk's version rises when it has changed enough to be seen."""
        return list(self._chunks.values())

    def baked(self) -> Baked[LightDescription] | None:
        return self.description and Baked(self.description, {chunk.key: chunk.data for chunk in self.chunks()})

    def _fits(self, other: "LightBake") -> bool:
        old = other._layout.space if other._layout else other._space
        same_fog = np.array_equal(old.fog_boxes[..., ::2], self._space.fog_boxes[..., ::2])
        inside = abs(old.corner - self._space.corner).max() < 0.01 * old.side
        return other._contents.shapes is self._contents.shapes and same_fog and bool(inside)

    def _bake(self) -> Iterator[None]:
        def run(jobs: Any) -> list[Any]:
            return self._run(jobs)

        budgets = (round(budget * math.sqrt(self._effort)) for budget in _brick_budgets(self._contents))
        layout = self._layout = self._layout or lay_out(self._space, self._survey.world, *budgets, run)
        if not len(layout.sites):
            return
        extents = extents_of(layout.bricks)
        self.description = _describe(layout, extents)
        plan, references = plan_bake(self._survey, layout.sites, run)
        device = choose_device(self._device, run)
        sums, active = np.zeros((len(layout.sites), 8), np.float32), np.arange(len(layout.sites))
        budget, work, fitted_at, number = _WORK * self._effort, 0.0, 0.0, 0
        yield
        while len(active) and work < budget:
            turns = -(-len(active) // SITES_PER_PASS)
            for turn in range(turns):
                if number % _POOLS_AT_ONCE == 0:
                    pools = run(functools.partial(Pass(plan).prepare, 0, number + at) for at in range(_POOLS_AT_ONCE))
                chosen = active[turn::turns]
                orders = orders_for(layout.sites, chosen)
                orders["sample"], orders["reference"] = sums[chosen, COUNT], references[chosen]
                out = device.array(np.zeros((len(chosen), 8), np.float32))
                device.launch(
                    measure, len(chosen), plan.world, plan.guide, pools[number % _POOLS_AT_ONCE][0], orders, 0, out
                )
                found, number = out.read(), number + 1
                work += max(float(found[:, COUNT].sum()), SITES_PER_PASS / 8)
                found[:, COUNT] = 1
                sums[chosen] += found
                self.progress = min(work / budget, 1.0)
                if work > _FIT_AGAIN * fitted_at:
                    brightness, fitted_at = self._publish(layout, extents, sums, False), work
                    references = np.hypot(brightness, dimmest_that_counts(brightness))
                yield
            if sums[active[0], COUNT] % (_FEWEST_SAMPLES // 2) == 0 and sums[active[0], COUNT] >= _FEWEST_SAMPLES:
                active = active[_is_noisy(layout.sites, sums, references)[active]]
        self._publish(layout, extents, sums, True)

    def _publish(
        self, layout: Layout, extents: list[Extent], sums: NDArray[np.float32], final: bool
    ) -> NDArray[np.float32]:
        """Fit the field, and return its brightness at the sites."""
        assert self.description
        field = fit_field(layout, sums)
        codes = codes_of(layout.bricks, field)
        for listed, extent in zip(self.description.chunks, extents, strict=True):
            own = codes_in(layout.bricks, extent, field.known, codes)
            if final or listed.file not in self._codes or has_changed(self._codes[listed.file], own):
                self._codes[listed.file] = own
                self._offer(listed, encode(layout.bricks, extent, field.known, own))
        return field.at_sites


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
    return min(round(600 + 150 * math.sqrt(triangles)), 8000), 900 if scatters else 150


def _is_noisy(sites: NDArray[Any], sums: NDArray[np.float32], references: NDArray[np.float32]) -> NDArray[np.bool_]:
    """For each site, judged by all those in its cube."""
    counts, cubes = sums[:, COUNT], sites["cube"]
    variances = (sums[:, SQUARE] / counts - (sums[:, COLOR].mean(1) / counts) ** 2) / counts / references**2
    noise = np.sqrt(np.maximum(np.bincount(cubes, variances), 0) / np.maximum(np.bincount(cubes), 1))[cubes]
    return np.asarray((noise > np.where(sites["normal"].any(1), _QUIET_SURFACE, _QUIET_AIR)) & (counts < _MOST_SAMPLES))


def _describe(layout: Layout, extents: list[Extent]) -> LightDescription:
    x, y, z = layout.space.corner.tolist()
    return LightDescription(
        corner=(x, y, z),
        side=layout.space.side,
        slots=len(layout.bricks.kinds) + int((layout.bricks.kinds == AIR_KIND).sum()),
        chunks=[
            LightChunk(file=f"light-{number}.bin", level=extent.level, centre=extent.centre, radius=extent.radius)
            for number, extent in enumerate(extents)
        ],
    )
