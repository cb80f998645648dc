"""The `whitted` method: a ray for each pixel, a shadow ray to each light, and a tree of reflections and refractions.

Light that has bounced off anything rough, or more than once in fog, is missing, and solid glass casts a full shadow.
"""

from collections.abc import Callable
from typing import Annotated

from tyndall.jit import Array, Quad, Record, Vec, device, greatest, kernel, local, preload
from tyndall.optics.equiangular import sample_sweep, sweep, sweep_density
from tyndall.optics.layers import clear_share, spreads_light
from tyndall.optics.point import Point, off_surface
from tyndall.optics.sampler import Sampler, draw, noise
from tyndall.optics.scattering import evaluate, sharp_lobes
from tyndall.optics.vectors import BLACK, FAR, WHITE, Ray
from tyndall.trace.film import Band, Film, Glimpse, add_sample, clear_glimpse, glimpse_surface, start_pixel
from tyndall.trace.passes import Run
from tyndall.trace.steps import enter_stretch, first_ray, go_on, unshadowed_share
from tyndall.world.geometry import NOTHING
from tyndall.world.lamps import Arrival, Lamp, sample_lamp
from tyndall.world.light_tree import reach_along
from tyndall.world.lights import background, emitted, sample_sun
from tyndall.world.rays import nearest_hit
from tyndall.world.sky import sample_sky, sky_radiance
from tyndall.world.solids import Interior
from tyndall.world.stretch import NO_COLLISION, Stretch, describe_fog, fly, forced_collision, transmittance
from tyndall.world.surfaces import describe
from tyndall.world.world import Survey, World

_FOG_STEPS = 16
_MOST_LAMPS = 256
"""Past this many, as in an emissive mesh, each point takes an evenly spaced subset."""
_MOST_WAITING = 64
_NEGLIGIBLE = 1e-4


class WhittedMethod:
    def __init__(self, survey: Survey, seed: int, run: Run) -> None:
        self.world, self.seed = survey.world, seed
        preload(_trace_band)

    def begin(self, film: Film, samples: range) -> Callable[[Band], object]:
        return lambda band: _trace_band(self.world, film, band, self.seed)


class _Branch(Record):
    origin: Vec
    direction: Vec
    weight: Vec
    bounces: int
    first: bool
    """Whether it starts at the camera."""
    interior: Interior


class _Tree(Record):
    """The branches that wait to be traced, in place of recursion."""

    waiting: Annotated[Array[_Branch], _MOST_WAITING]
    count: int
    sampler: Sampler
    glimpse: Glimpse


@kernel
def _trace_band(world: World, film: Film, band: Band, seed: int) -> None:
    tree, branch, stretch, width = local(_Tree), local(_Branch), local(Stretch), world.lens.width
    for sample in range(band.first_sample, band.end_sample):
        for pixel in range(band.first_row * width, band.end_row * width):
            start_pixel(tree.sampler, world, seed, pixel % width, pixel // width, sample)
            clear_glimpse(tree.glimpse)
            u = draw(tree.sampler, 0) if sample > 0 else Quad(0.5, 0.5, 0.0, 0.0)
            root = tree.waiting[0]
            root.origin, root.direction = first_ray(
                world, pixel % width + u.x, pixel // width + u.y, u.z, u.w, root.interior
            )
            root.weight, root.bounces, root.first, tree.count, light = WHITE, 0, True, 1, BLACK
            while tree.count > 0:
                tree.count -= 1
                _copy(branch, tree.waiting[tree.count])
                light += _trace(world, tree, branch, stretch)
            add_sample(film, pixel, sample, light, tree.glimpse)


@device
def _copy(branch: _Branch, source: _Branch) -> None:
    branch.origin, branch.direction, branch.weight = source.origin, source.direction, source.weight
    branch.bounces, branch.first, branch.interior = source.bounces, source.first, source.interior


@device
def _trace(world: World, tree: _Tree, branch: _Branch, stretch: Stretch) -> Vec:
    ray, point, sampler = Ray(branch.origin, branch.direction), local(Point), tree.sampler
    hit, may_scatter = nearest_hit(world.geometry, ray), branch.bounces < world.max_bounces
    weight = branch.weight * enter_stretch(world, ray, hit.distance, branch.interior, stretch)
    light = weight * _fog_light(world, ray, hit.distance, stretch, may_scatter, sampler) if stretch.count else BLACK
    if branch.first:
        tree.glimpse.fog = light
    weight *= transmittance(world.fogs, stretch, hit.distance, sampler)
    if hit.slot == NOTHING:
        return light + weight * background(world.lights, ray.direction)

    lamp, solid, unlit = describe(world.geometry, ray, hit, branch.interior, point)
    glimpse_surface(tree.glimpse, point, weight, unlit, hit.distance if branch.bounces == 0 else FAR)
    if lamp != NOTHING:
        light += weight * emitted(world.lights, lamp, point)
    if may_scatter and spreads_light(point):
        light += weight * (
            _from_lamps(world, point, -ray.direction, sampler) + _from_afar(world, point, -ray.direction, sampler)
        )
    if point.finished:
        _sprout(tree, branch, point, solid, ray.direction, weight * clear_share(point, ray.direction), 0)
        if may_scatter:
            reflection, refraction = sharp_lobes(point, -ray.direction)
            _sprout(tree, branch, point, solid, refraction.direction, weight * refraction.weight, 1)
            _sprout(tree, branch, point, solid, reflection.direction, weight * reflection.weight, 1)
    return light


@device
def _sprout(tree: _Tree, parent: _Branch, point: Point, solid: int, direction: Vec, weight: Vec, bounces: int) -> None:
    if greatest(weight) > _NEGLIGIBLE and tree.count < _MOST_WAITING:
        branch = tree.waiting[tree.count]
        branch.weight, branch.bounces, branch.interior = weight, parent.bounces + bounces, parent.interior
        branch.origin, branch.direction = go_on(point, solid, direction, branch.interior)
        branch.first, tree.count = False, tree.count + 1


@device
def _shade(world: World, point: Point, to_eye: Vec, arrival: Arrival, sampler: Sampler) -> Vec:
    light = evaluate(point, to_eye, arrival.direction).value * arrival.light
    return light * unshadowed_share(world, point, arrival, sampler) if greatest(light) > 0.0 else BLACK


@device
def _from_lamp(world: World, lamp: Lamp, point: Point, to_eye: Vec, sampler: Sampler) -> Vec:
    u = noise(sampler)
    return _shade(
        world, point, to_eye, sample_lamp(world.geometry, lamp, off_surface(point, to_eye), u.x, u.y), sampler
    )


@device
def _lamp_subset(world: World, sampler: Sampler) -> tuple[int, int]:
    """The first lamp to take, and the step to the next."""
    step = 1 + max(world.lights.lamp_count - 1, 0) // _MOST_LAMPS
    return int(noise(sampler).x * step), step


@device
def _from_lamps(world: World, point: Point, to_eye: Vec, sampler: Sampler) -> Vec:
    light = BLACK
    first, step = _lamp_subset(world, sampler)
    for index in range(first, world.lights.lamp_count, step):
        light += _from_lamp(world, world.lights.lamps[index], point, to_eye, sampler) * step
    return light


@device
def _from_afar(world: World, point: Point, to_eye: Vec, sampler: Sampler) -> Vec:
    lights, light, u = world.lights, BLACK, noise(sampler)
    for index in range(lights.sun_count):
        light += _shade(world, point, to_eye, sample_sun(lights.suns[index], u.x, u.y), sampler)
    if lights.has_sky:
        direction, density = sample_sky(lights.sky, u.z, u.w)
        arrival = Arrival(direction, FAR, sky_radiance(lights.sky, direction) / density, density)
        light += _shade(world, point, to_eye, arrival, sampler)
    return light


@device
def _fog_light(world: World, ray: Ray, distance: float, stretch: Stretch, may_scatter: bool, sampler: Sampler) -> Vec:
    """What the fog emits, and scatters once: from afar at collisions, and from each lamp in even steps of angle."""
    fogs, point, light, jitter = world.fogs, local(Point), BLACK, noise(sampler).x
    for step in range(_FOG_STEPS):
        u = (step + jitter) / _FOG_STEPS
        collision = (
            fly(fogs, stretch, distance, WHITE, u, False, sampler)
            if stretch.grids
            else forced_collision(fogs, stretch, u, sampler)
        )
        if collision.span != NO_COLLISION:
            describe_fog(fogs, stretch.spans[collision.span], ray, collision.distance, point)
            light += collision.weight * (
                point.emission + (_from_afar(world, point, -ray.direction, sampler) if may_scatter else BLACK)
            )
    first, stride = _lamp_subset(world, sampler)
    for index in range(first, world.lights.lamp_count if may_scatter else 0, stride):
        lamp = world.lights.lamps[index]
        lit = reach_along(world.lights.branches, lamp.branch, ray)
        for step in range(stretch.count * _FOG_STEPS):
            span = stretch.spans[step // _FOG_STEPS]
            arc = sweep(max(span.start, lit.start), min(span.end, lit.end), lit.foot, lit.gap)
            if not (arc.start < arc.end and arc.angle > 0.0):
                continue
            reached = sample_sweep(arc, (step % _FOG_STEPS + jitter) / _FOG_STEPS)
            describe_fog(fogs, span, ray, reached, point)
            weight = point.extinction * transmittance(fogs, stretch, reached, sampler) / sweep_density(arc, reached)
            light += weight * _from_lamp(world, lamp, point, -ray.direction, sampler) * stride
    return light / _FOG_STEPS
