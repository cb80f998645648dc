"""Path tracing along given rays, joined to photons: bright patches and beams would otherwise swamp a fit in noise."""

import functools
import itertools

import numpy as np

from tyndall.contents import Contents
from tyndall.fitting.drawing import Run, in_parts
from tyndall.fitting.sights import Floats, Sight, Sights
from tyndall.jit import Array, Vec, floats, kernel, local, where
from tyndall.optics.sampler import start
from tyndall.optics.vectors import Ray
from tyndall.scene import Camera, Scene
from tyndall.trace.guide import Guide
from tyndall.trace.passes import Pass
from tyndall.trace.path import begin_in_air, trace_path
from tyndall.trace.pilot import plan_render
from tyndall.trace.pool import Pool
from tyndall.trace.state import Path
from tyndall.world.stretch import Stretch
from tyndall.world.world import World, build_world

_MOST_POOLS = 32
_UNJOINED = 3
"""So many paths without joins cost as much as one with."""


class Looker:
    """Its pilot run looks all round from the scene's camera. That steers the joins, and cannot bias them."""

    def __init__(self, scene: Scene, contents: Contents, run: Run, effort: float) -> None:
        rows = int(128 * min(effort, 1) ** 0.25)
        around = {"camera": Camera(type="panorama", position=scene.camera.position, look_at=scene.camera.look_at)}
        self.run = run
        self.plan = plan_render(
            build_world(scene.updated(around | {"render.size": (2 * rows, rows)}), contents), 0, run
        )
        references = np.asarray(self.plan.guide.references)
        self.reference = float(max(np.median(references), 0.3 * references.mean()))

    def look(self, sights: Sights, samples: int, seed: int) -> tuple[Floats, Floats]:
        """The light along each, and the part of that which scattered or glowed in fog before the first surface."""
        plan, photons = self.plan, Pass(self.plan)
        samples *= 1 if plan.guide.joins else _UNJOINED
        total, fog = floats(np.zeros((2, len(sights), 3)))
        ends = np.linspace(0, samples, min(samples, _MOST_POOLS) + 1).astype(int).tolist()
        for begin, end in itertools.pairwise(ends):
            pool, _ = photons.prepare(seed, begin)
            work = functools.partial(_look, plan.world, plan.guide, pool, self.reference, sights, seed, begin, end)
            in_parts(self.run, functools.partial(work, total, fog), len(sights))
        return total / samples, fog / samples


@kernel
def _look(
    world: World,
    guide: Guide,
    pool: Pool,
    reference: float,
    sights: Array[Sight],
    seed: int,
    first_sample: int,
    end_sample: int,
    total: Array[Vec],
    fog: Array[Vec],
    first: int,
    end: int,
) -> None:
    path, stretch = local(Path), local(Stretch)
    path.visit_count = path.visit_capacity = 0
    for index in range(first, end):
        ray = Ray(sights[index].origin, sights[index].direction)
        for sample in range(first_sample, end_sample):
            start(path.sampler, world.sobol, seed, index, sample)
            begin_in_air(path, ray.origin, reference, sample)
            trace_path(world, guide, pool, path, ray, stretch)
            total[index] += path.light
            fog[index] += where(path.stopped_in_fog, path.light - path.first_light, path.first_light)
