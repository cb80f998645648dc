"""Light that comes straight from the lights: sampled at a point, sampled along fog, or run into by the path.

Where two of these can find the same light, they share it by the power heuristic.
"""

from tyndall.jit import Quad, Vec, device, inlined, where
from tyndall.optics.elementary import INFINITY, PI, clamp, power_heuristic
from tyndall.optics.equiangular import sample_sweep, sweep, sweep_density
from tyndall.optics.fog_profiles import GRID
from tyndall.optics.point import Point, off_surface, transmits
from tyndall.optics.sampler import noise
from tyndall.optics.scattering import evaluate
from tyndall.optics.vectors import BLACK, FAR, Ray, dot, length, mean
from tyndall.optics.warps import cosine_weighted
from tyndall.trace.guide import Guide, camera_share, caustic_odds
from tyndall.trace.state import LAMP, LAMP_SITE, LAMP_SWEEP, SKY, SUN, Path, kept_share, numbers
from tyndall.trace.steps import unshadowed_share
from tyndall.world.lamps import SPOT, Arrival, lamp_density, sample_lamp
from tyndall.world.light_tree import chance_for_point, choose_for_point, choose_for_stretch
from tyndall.world.lights import emitted, sample_sun, sun_density, sun_radiance
from tyndall.world.sky import Sky, sample_sky, sky_density, sky_radiance
from tyndall.world.stretch import Stretch, choose_span, describe_fog, force_collision, forced_density, transmittance
from tyndall.world.world import World

_FAINT, _FAINT_IN_FOG = 0.1, 0.5
"""Shares of a pixel's brightness. Deep in fog a path has so many vertices that each matters less."""


@device
def facing_of(point: Point) -> Vec:
    return where(transmits(point), BLACK, point.normal)


@device
def receive(world: World, path: Path, point: Point, to_eye: Vec, weight: Vec, arrival: Arrival, density: float) -> Vec:
    """What an arrival gives the pixel. `density` is that of all the samples that could have found it."""
    response = evaluate(point, to_eye, arrival.direction)
    light = weight * response.value * arrival.light * power_heuristic(density, response.density)
    # A shadow ray that could add little to the pixel is traced only sometimes.
    faint = where(point.in_fog and path.rough_bounces > 1, _FAINT_IN_FOG, _FAINT) * path.reference
    survival = min(mean(light) / faint, 1.0)
    if not mean(light) > 0.0 or (survival < 1.0 and noise(path.sampler).x >= survival):
        return BLACK
    return light / survival * unshadowed_share(world, point, arrival, path.sampler)


@device
def _near_share(reach: float, distance: float) -> float:
    """The share of a lamp's light that is left to sampling along the stretch."""
    return camera_share(distance / reach) if reach > 0.0 else 0.0


@device
def from_lamps(world: World, path: Path, point: Point, to_eye: Vec, weight: Vec, count: int, slot: int) -> Vec:
    lights, light = world.lights, BLACK
    for repeat in range(count if lights.lamp_count > 0 and point.lamp_reach < INFINITY else 0):
        u = numbers(path, LAMP, 64 * slot + repeat)
        lamp, chance = 0, 1.0
        if lights.lamp_count > 1:
            lamp, chance = choose_for_point(lights.branches, point.position, facing_of(point), (repeat + u.z) / count)
        if chance > 0.0:
            arrival = sample_lamp(world.geometry, lights.lamps[lamp], off_surface(point, to_eye), u.x, u.y)
            share = (1.0 - _near_share(point.lamp_reach, arrival.distance)) / (chance * count)
            light += receive(world, path, point, to_eye, weight * share, arrival, count * chance * arrival.density)
    return light


@device
def _cosine_samples(sky: Sky, facing: Vec, samples: int) -> int:
    """How many of a point's sky samples follow its cosine. The brightest part of the sky may well be behind it."""
    return 0 if dot(facing, facing) == 0.0 else samples if sky.smooth else samples // 2


@device
def _sky_samples_density(sky: Sky, facing: Vec, samples: int, direction: Vec) -> float:
    """Of all of them together."""
    by_cosine = _cosine_samples(sky, facing, samples)
    density = by_cosine * max(dot(direction, facing), 0.0) / PI
    return density + (samples - by_cosine) * sky_density(sky, direction) if samples > by_cosine else density


@device
def from_afar(world: World, path: Path, point: Point, to_eye: Vec, weight: Vec, sky_samples: int, slot: int) -> Vec:
    """From each sun, and the sky."""
    lights, light = world.lights, BLACK
    for index in range(lights.sun_count):
        sun = lights.suns[index]
        u = numbers(path, SUN, 64 * slot + index) if sun.versine > 0.0 else Quad(0.0)
        arrival = sample_sun(sun, u.x, u.y)
        light += receive(world, path, point, to_eye, weight, arrival, arrival.density)
    for repeat in range(sky_samples):
        u = numbers(path, SKY, 64 * slot + repeat)
        arrival = sky_arrival(lights.sky, facing_of(point), sky_samples, repeat, u)
        light += receive(world, path, point, to_eye, weight, arrival, arrival.density)
    return light


@inlined
def sky_arrival(sky: Sky, facing: Vec, samples: int, repeat: int, u: Quad) -> Arrival:
    """One of a point's sky samples. Its density is that of all of them together."""
    if repeat < _cosine_samples(sky, facing, samples):
        direction = cosine_weighted(facing, u.x, u.y)
    else:
        direction, _ = sample_sky(sky, u.x, u.y)
    density = max(_sky_samples_density(sky, facing, samples, direction), 1e-10)
    return Arrival(direction, FAR, sky_radiance(sky, direction) / density, density)


@device
def lamps_along(world: World, guide: Guide, path: Path, ray: Ray, stretch: Stretch, count: int, point: Point) -> None:
    """Lamps in the fog along a stretch. Distances are sampled by the lamp, and in thick fog also by the fog."""
    fogs, lights = world.fogs, world.lights
    for repeat in range(count):
        u = numbers(path, LAMP_SWEEP, repeat)
        index, span_chance, _ = choose_span(fogs, stretch, True, u.z)
        if span_chance == 0.0:
            return
        span = stretch.spans[index]
        depth = 0.0 if span.shape == GRID else mean(fogs.items[span.fog].density) * span.column
        choice = choose_for_stretch(
            lights.branches, ray, span.start, span.end, depth / (span.end - span.start), (repeat + u.x) / count
        )
        if choice.chance == 0.0 or not choice.start < choice.end:
            continue
        arc = sweep(choice.start, choice.end, choice.foot, choice.gap)
        lit_depth = depth * (choice.end - choice.start) / (span.end - span.start)
        by_fog = clamp(
            0.1 * (min(lit_depth, 6.0 * depth * choice.gap / (span.end - span.start) + 0.3 * lit_depth) - 1.0), 0.0, 0.5
        )
        distance = force_collision(fogs, span, u.y, path.sampler) if u.w < by_fog else sample_sweep(arc, u.y)
        if not choice.start <= distance <= choice.end:
            continue
        density = (1.0 - by_fog) * sweep_density(arc, distance) + (
            by_fog * forced_density(fogs, span, distance) if by_fog > 0.0 else 0.0
        )
        describe_fog(fogs, span, ray, distance, point)
        if not mean(point.extinction) > 0.0:
            continue
        point.matte *= kept_share(guide, path, point)
        weight = path.throughput * point.extinction * transmittance(fogs, stretch, distance, path.sampler)
        weight /= span_chance * choice.chance * density * count
        lamp, v, rival = lights.lamps[choice.lamp], Quad(0.0), 1.0
        if lamp.kind != SPOT:
            v, rival = (
                numbers(path, LAMP_SITE, repeat),
                chance_for_point(lights.branches, lamp.branch, point.position, BLACK),
            )
        arrival = sample_lamp(world.geometry, lamp, point.position, v.x, v.y)
        if span.shape == GRID:
            weight *= _near_share(point.lamp_reach, arrival.distance)
        path.light += receive(world, path, point, -ray.direction, weight, arrival, rival * arrival.density)


@device
def _found_share(path: Path, radiance: float, sampled_density: float) -> float:
    """The path's share of a light that it ran into. `radiance` is infinite for one that is left to photons."""
    if path.density < INFINITY:
        return power_heuristic(path.density, sampled_density)
    return camera_share(caustic_odds(path.rivalry, radiance)) if path.rough_bounces > 0 else 1.0


@device
def lamp_hit(world: World, path: Path, index: int, point: Point, direction: Vec) -> Vec:
    lights, lamp = world.lights, world.lights.lamps[index]
    radiance, sampled = emitted(lights, index, point), 0.0
    if path.density < INFINITY:
        chance = (
            chance_for_point(lights.branches, lamp.branch, path.vertex, path.facing) if lights.lamp_count > 1 else 1.0
        )
        density = lamp_density(world.geometry, lamp, Ray(path.vertex, direction), length(point.position - path.vertex))
        sampled = path.lamp_samples * chance * density
    return radiance * _found_share(path, mean(radiance), sampled)


@device
def escape(world: World, path: Path, direction: Vec) -> Vec:
    """The light of the sky and the suns, for a path that has left the scene."""
    lights, light = world.lights, BLACK
    if lights.has_sky:
        radiance, sampled = sky_radiance(lights.sky, direction), 0.0
        if path.density < INFINITY:
            sampled = _sky_samples_density(lights.sky, path.facing, path.sky_samples, direction)
        # An even sky casts no caustics to speak of, and sends out no photons for them.
        light += radiance * _found_share(path, 0.0 if lights.sky.smooth else mean(radiance), sampled)
    for index in range(lights.sun_count):
        sun = lights.suns[index]
        radiance = sun_radiance(sun, direction)
        if mean(radiance) > 0.0:
            light += radiance * _found_share(path, INFINITY if sun.sharp else mean(radiance), sun_density(sun))
    return light
