"""The `path` method: paths from the camera, lit at every vertex by the lights and by photons."""

from tyndall.jit import Array, Vec, device, greatest, kernel, local, where
from tyndall.optics.elementary import INFINITY
from tyndall.optics.point import AIR, Point
from tyndall.optics.vectors import BLACK, WHITE, Ray
from tyndall.trace.direct import escape, lamp_hit, lamps_along
from tyndall.trace.film import Band, Film, add_sample, clear_glimpse, glimpse_surface, start_pixel
from tyndall.trace.guide import OUTSIDE, Guide, Region, place_in_glance
from tyndall.trace.pool import Pool
from tyndall.trace.state import FILM, FLIGHT, FOG_POINTS, Path, Visit, numbers
from tyndall.trace.steps import MOST_PANES, enter_stretch, first_ray, go_on
from tyndall.trace.vertices import arrive, illuminate, scatter
from tyndall.world.geometry import NOTHING, Hit
from tyndall.world.rays import nearest_hit
from tyndall.world.stretch import (
    NO_COLLISION,
    Collision,
    Stretch,
    analytic_transmittance,
    describe_fog,
    fly,
    forced_collision,
    transmittance,
)
from tyndall.world.surfaces import describe
from tyndall.world.world import World


@kernel
def trace_band(
    world: World,
    guide: Guide,
    pools: Array[Pool],
    film: Film,
    band: Band,
    seed: int,
    visits: Array[Visit],
    capacity: int,
) -> int:
    """Each of the band's samples has its own pool. Up to `capacity` vertices are noted, and their number returned."""
    path, stretch = local(Path), local(Stretch)
    path.visits, path.visit_count, path.visit_capacity = visits, 0, capacity
    for sample in range(band.first_sample, band.end_sample):
        for pixel in range(band.first_row * world.lens.width, band.end_row * world.lens.width):
            light = trace_pixel(world, guide, pools[sample - band.first_sample], pixel, sample, seed, path, stretch)
            add_sample(film, pixel, sample, light, path.glimpse)
    return path.visit_count


@device
def trace_pixel(
    world: World, guide: Guide, pool: Pool, pixel: int, sample: int, seed: int, path: Path, stretch: Stretch
) -> Vec:
    """The light of one sample. The rest of what it saw is left in the path's `glimpse`."""
    width, height = world.lens.width, world.lens.height
    x, y, light, fog = pixel % width, pixel // width, BLACK, BLACK
    coarse = place_in_glance(guide, (x + 0.5) / width, (y + 0.5) / height)
    path.pixel, path.sample, path.reference = pixel, sample, guide.references[coarse]
    repeats = guide.repeats[coarse]
    for repeat in range(repeats):
        start_pixel(path.sampler, world, seed, x, y, sample * repeats + repeat)
        trace_path(world, guide, pool, path, _begin(world, path, x, y), stretch)
        light += path.light
        fog += where(path.stopped_in_fog, path.light - path.first_light, path.first_light)
    path.glimpse.fog = fog / repeats
    return light / repeats


@device
def begin_in_air(path: Path, place: Vec, reference: float, sample: int) -> None:
    """A path that starts at no camera, and within no glass."""
    _clear(path)
    path.vertex, path.reference, path.sample, path.interior.count = place, reference, sample, 0


@device
def _clear(path: Path) -> None:
    path.throughput, path.light, path.density, path.travelled = WHITE, BLACK, INFINITY, 0.0
    path.stretches = path.bounces = path.rough_bounces = 0
    path.rivalry, path.stopped_in_fog, path.first_light = 0.0, False, BLACK
    clear_glimpse(path.glimpse)


@device
def _begin(world: World, path: Path, x: int, y: int) -> Ray:
    _clear(path)
    u = numbers(path, FILM, 0)
    ray = first_ray(world, x + u.x, y + u.y, u.z, u.w, path.interior)
    path.vertex = ray.origin
    return ray


@device
def trace_path(world: World, guide: Guide, pool: Pool, path: Path, ray: Ray, stretch: Stretch) -> None:
    point, fogs = local(Point), world.fogs
    while path.stretches <= world.max_bounces + MOST_PANES:
        hit, u = nearest_hit(world.geometry, ray), numbers(path, FLIGHT, 0)
        path.throughput *= enter_stretch(world, ray, hit.distance, path.interior, stretch)
        if not greatest(path.throughput) > 0.0:
            return
        # Near the camera, both the fog and the surface behind it are lit. Further on, only where the path stops is.
        thorough = stretch.count > 0 and path.rough_bounces < where(stretch.grids > 0, 1, 2)
        if stretch.count > 0 and world.lights.lamp_count > 0 and path.bounces < world.max_bounces:
            lamps_along(world, guide, path, ray, stretch, _fog_samples(path), point)
        if thorough:
            _light_fog(world, guide, pool, path, ray, hit.distance, stretch, point)

        collision = fly(fogs, stretch, hit.distance, path.throughput, u.x, False, path.sampler)
        region, solid, in_front = guide.regions[OUTSIDE], AIR, path.light
        if thorough or collision.span == NO_COLLISION:
            share = transmittance(fogs, stretch, hit.distance, path.sampler) if thorough else collision.weight
            region, solid = _light_end(world, guide, pool, path, ray, hit, path.throughput * share, point)
        if path.stretches == 0:
            path.stopped_in_fog = collision.span != NO_COLLISION
            path.first_light = where(path.stopped_in_fog, path.light - in_front, in_front)
        if collision.span != NO_COLLISION:
            weight = BLACK if thorough else path.throughput * collision.weight
            region = _light_collision(world, guide, pool, path, ray, stretch, collision, weight, 1, point)
            solid = AIR
        elif hit.slot == NOTHING:
            return

        bounce = scatter(world, guide, path, point, -ray.direction, region, collision.weight, u.y)
        if not greatest(bounce.weight) > 0.0:
            return
        ray, path.stretches = go_on(point, solid, bounce.direction, path.interior), path.stretches + 1


@device
def _fog_samples(path: Path) -> int:
    return where(path.rough_bounces == 0, 2, 1)


@device
def _light_fog(
    world: World, guide: Guide, pool: Pool, path: Path, ray: Ray, length: float, stretch: Stretch, point: Point
) -> None:
    """Light several points of a stretch's fog, whether or not the path collides there."""
    fogs, u = world.fogs, numbers(path, FOG_POINTS, 0)
    count = _fog_samples(path)
    for index in range((count if stretch.count > stretch.grids else 0) + (1 if stretch.grids else 0)):
        if stretch.grids and index == 0:
            collision = fly(fogs, stretch, length, path.throughput, u.y, True, path.sampler)
            weight = collision.weight * analytic_transmittance(fogs, stretch, collision.distance)
        else:
            collision = forced_collision(fogs, stretch, (index % count + u.x) / count, path.sampler)
            weight = collision.weight / count
        if collision.span != NO_COLLISION:
            _light_collision(
                world, guide, pool, path, ray, stretch, collision, path.throughput * weight, 2 + index, point
            )
            if path.rough_bounces == 0:
                path.glimpse.albedo += path.throughput * weight * point.matte


@device
def _light_collision(
    world: World,
    guide: Guide,
    pool: Pool,
    path: Path,
    ray: Ray,
    stretch: Stretch,
    collision: Collision,
    weight: Vec,
    slot: int,
    point: Point,
) -> Region:
    describe_fog(world.fogs, stretch.spans[collision.span], ray, collision.distance, point)
    region, kept = arrive(guide, path, point)
    path.light += weight * point.emission
    illuminate(world, guide, pool, path, point, -ray.direction, weight, region, kept, slot)
    return region


@device
def _light_end(
    world: World, guide: Guide, pool: Pool, path: Path, ray: Ray, hit: Hit, weight: Vec, point: Point
) -> tuple[Region, int]:
    """Light the surface or the sky that ends a stretch. Returns its region, and the solid that it bounds."""
    if hit.slot == NOTHING:
        path.light += weight * escape(world, path, ray.direction)
        if path.rough_bounces == 0:
            path.glimpse.albedo += weight
        return guide.regions[OUTSIDE], AIR
    lamp, solid, unlit = describe(world.geometry, ray, hit, path.interior, point)
    if lamp != NOTHING:
        path.light += weight * lamp_hit(world, path, lamp, point, ray.direction)
    if path.rough_bounces == 0:
        glimpse_surface(path.glimpse, point, weight, unlit, where(path.stretches == 0, hit.distance, INFINITY))
    region, kept = arrive(guide, path, point)
    illuminate(world, guide, pool, path, point, -ray.direction, weight, region, kept, 0)
    return region, solid
