"""Asking the path tracer about single points and rays."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.contents import gather
from tyndall.jit import Array, Record, Vec, floats, kernel, local, rows
from tyndall.jobs.threads import Threads, usable_cores
from tyndall.optics.fog_profiles import Span
from tyndall.optics.point import AIR, Point
from tyndall.optics.sampler import Sampler, start
from tyndall.optics.vectors import FAR, Ray, mean
from tyndall.scene import PointLight, Scene, SpotLight, Sun
from tyndall.staging import complete
from tyndall.trace.guide import Guide, plain_guide
from tyndall.trace.passes import Pass, Plan
from tyndall.trace.path import begin_in_air, trace_path
from tyndall.trace.pool import Pool
from tyndall.trace.state import Path
from tyndall.world.assembly import assemble
from tyndall.world.fog import find_span
from tyndall.world.lamps import sample_lamp
from tyndall.world.lights import sample_sun
from tyndall.world.stretch import Stretch, describe_fog
from tyndall.world.world import World, build_world, visibility

Floats = NDArray[Any]

_AT_ONCE = 2048
_UP = Vec(0.0, 1.0, 0.0)


class Medium(NamedTuple):
    """Per metre, with a row for each point."""

    extinction: Floats
    scattering: Floats
    emission: Floats
    anisotropy: Floats
    """The mean over the fogs there, by how much each scatters."""


class Direct(NamedTuple):
    """Both are points x lights x 3."""

    illuminance: Floats
    to_light: Floats


class _Medium(Record):
    extinction: Vec
    scattering: Vec
    emission: Vec
    anisotropy: float


class Tracer:
    """Points are N x 3, in the scene's own coordinates."""

    def __init__(self, scene: Scene) -> None:
        scene = complete(scene)
        self.contents = gather(scene)
        self.origin, self.survey = assemble(self.contents.shapes).origin, build_world(scene, self.contents)
        shining = [light for light in self.contents.lights if light.intensity * max(light.color) > 0]
        self.lights = [
            *(light for light in shining if isinstance(light, PointLight | SpotLight)),
            *(light for light in shining if isinstance(light, Sun)),
        ]
        """Those that `direct` reports on, in its order."""

    def medium(self, points: NDArray[Any]) -> Medium:
        places, out = floats(points - self.origin), rows(_Medium, len(points))
        _in_parts(len(points), functools.partial(_describe_media, self.survey.world, places, out))
        return Medium(*(out[name] for name in Medium._fields))

    def direct(self, points: NDArray[Any], seed: int = 0) -> Direct:
        """Shadowed, and dimmed by the fog. Through a grid that is a noisy estimate."""
        found = Direct(*np.zeros((2, len(points), len(self.lights), 3), np.float32))
        places = floats(points - self.origin)
        _in_parts(len(points), functools.partial(_shine, self.survey.world, places, len(self.lights), seed, *found))
        return found

    def radiance(self, origins: NDArray[Any], directions: NDArray[Any], samples: int, seed: int = 0) -> Floats:
        """What a camera's rays would see, by backward tracing alone."""
        plan, out = Plan(self.survey.world, plain_guide()), floats(np.zeros((len(origins), 3)))
        pool, _ = Pass(plan).prepare(seed, 0)
        rays = floats(origins - self.origin), floats(directions)
        _in_parts(len(out), functools.partial(_look, plan.world, plan.guide, pool, *rays, samples, seed, out))
        return out


def _in_parts(count: int, work: Callable[[int, int], None]) -> None:
    with Threads(usable_cores(), lambda: None) as threads:
        threads.run(functools.partial(work, first, min(first + _AT_ONCE, count)) for first in range(0, count, _AT_ONCE))


@kernel
def _describe_media(world: World, places: Array[Vec], out: Array[_Medium], first: int, end: int) -> None:
    span, point = local(Span), local(Point)
    for index in range(first, end):
        ray, medium = Ray(places[index], _UP), out[index]
        for fog in range(world.fogs.count):
            if find_span(world.fogs, fog, ray, FAR, span) and span.start == 0.0:
                describe_fog(world.fogs, span, ray, 0.0, point)
                medium.extinction += point.extinction
                medium.scattering += point.extinction * point.matte
                medium.emission += point.extinction * point.emission
                medium.anisotropy += mean(point.extinction * point.matte) * point.anisotropy
        medium.anisotropy /= max(mean(medium.scattering), 1e-30)


@kernel
def _shine(
    world: World, places: Array[Vec], count: int, seed: int, light: Array[Vec], toward: Array[Vec], first: int, end: int
) -> None:
    """Point and spot lights are the last of the lamps."""
    sampler, lights = local(Sampler), world.lights
    spots = count - lights.sun_count
    for index in range(first, end):
        start(sampler, world.sobol, seed, index, 0)
        for which in range(count):
            if which < spots:
                lamp = lights.lamps[lights.lamp_count - spots + which]
                arrival = sample_lamp(world.geometry, lamp, places[index], 0.0, 0.0)
            else:
                arrival = sample_sun(lights.suns[which - spots], 0.0, 0.0)
            toward[index * count + which] = arrival.direction
            if mean(arrival.light) > 0.0:
                share = visibility(world, Ray(places[index], arrival.direction), arrival.distance, AIR, sampler)
                light[index * count + which] = arrival.light * share


@kernel
def _look(
    world: World,
    guide: Guide,
    pool: Pool,
    origins: Array[Vec],
    directions: Array[Vec],
    samples: int,
    seed: int,
    out: Array[Vec],
    first: int,
    end: int,
) -> None:
    path, stretch = local(Path), local(Stretch)
    path.visit_count = path.visit_capacity = 0
    for index in range(first, end):
        for sample in range(samples):
            start(path.sampler, world.sobol, seed, index, sample)
            begin_in_air(path, origins[index], 0.0, sample)
            trace_path(world, guide, pool, path, Ray(origins[index], directions[index]), stretch)
            out[index] += path.light / samples
