"""One sample of the light at a site: all of it but what comes straight from point, spot and sun lights.

A site is the first vertex of a path, and white. From there it is traced and joined as a camera's is.
"""

from tyndall.bake.light.sites import UP, Site
from tyndall.jit import Array, Record, Vec, Wide, device, greatest, kernel, local, parallel, where
from tyndall.optics.point import AIR, Point, leave, off_surface
from tyndall.optics.sampler import start
from tyndall.optics.vectors import BLACK, WHITE, dot, mean
from tyndall.trace.direct import receive, sky_arrival
from tyndall.trace.guide import Edge, Guide
from tyndall.trace.path import begin_in_air, trace_path
from tyndall.trace.pool import Pool
from tyndall.trace.state import LAMP, SKY, Path, Visit, numbers
from tyndall.trace.vertices import arrive, from_photons, note_visit, scatter, worth_of
from tyndall.world.lamps import SPOT, sample_lamp
from tyndall.world.light_tree import choose_for_point
from tyndall.world.stretch import Stretch
from tyndall.world.world import World

_LIGHT_SAMPLES = 2


class Order(Record):
    """A sample to take."""

    site: Site
    number: int
    sample: int
    reference: float
    """The brightness there, roughly."""


class _Found(Record):
    light: Vec
    flow: Vec


@parallel
def measure(
    index: int, world: World, guide: Guide, pool: Pool, orders: Array[Order], seed: int, out: Array[Wide]
) -> None:
    """The lanes are those of `field.py`, but for the last, which is the number of stretches traced."""
    path = local(Path)
    path.visit_count = path.visit_capacity = 0
    out[index] = _measure(world, guide, pool, orders[index], seed, path)


@kernel
def explore(
    world: World,
    guide: Guide,
    pool: Pool,
    orders: Array[Order],
    count: int,
    seed: int,
    out: Array[Wide],
    visits: Array[Visit],
    capacity: int,
) -> int:
    """As `measure`, for the pilot run. Up to `capacity` vertices are noted, and their number returned."""
    path = local(Path)
    path.visits, path.visit_count, path.visit_capacity = visits, 0, capacity
    for index in range(count):
        path.pixel = index
        out[index] = _measure(world, guide, pool, orders[index], seed, path)
    return path.visit_count


@device
def _measure(world: World, guide: Guide, pool: Pool, order: Order, seed: int, path: Path) -> Wide:
    point, found = local(Point), local(_Found)
    _describe(order.site, point)
    start(path.sampler, world.sobol, seed, order.number, order.sample)
    begin_in_air(path, point.position, order.reference, order.sample)
    to_eye, found.light, found.flow = where(point.in_fog, UP, point.normal), BLACK, BLACK
    region, _ = arrive(guide, path, point)
    note_visit(path, point, to_eye, WHITE, 0.0)

    sky_samples = _LIGHT_SAMPLES if world.lights.has_sky else 0
    _from_wide_lights(world, path, point, to_eye, sky_samples, found)
    if guide.joins:
        edge = Edge(region.cell, worth_of(path), 0.0)
        light, flow = from_photons(world, guide, pool, path, point, to_eye, edge, 1.0 / path.reference, 0)
        found.light, found.flow = found.light + light, found.flow + flow
    bounce = scatter(world, guide, path, point, to_eye, region, WHITE, 0.0)
    if greatest(bounce.weight) > 0.0:
        # No photon goes to a film here, so the path has no rival for caustics.
        path.lamp_samples, path.sky_samples, path.rivalry, path.stretches = _LIGHT_SAMPLES, sky_samples, 0.0, 1
        trace_path(world, guide, pool, path, leave(point, bounce.direction), local(Stretch))
        _add(found, path.light, bounce.direction)
    light, flow = found.light, found.flow
    return Wide(light.x, light.y, light.z, flow.x, flow.y, flow.z, mean(light) * mean(light), float(path.stretches))


@device
def _describe(site: Site, point: Point) -> None:
    """A white matte surface, or white fog that scatters evenly."""
    point.position, point.normal, point.shading, point.clearance = (
        site.position,
        site.normal,
        site.normal,
        site.clearance,
    )
    point.in_fog, point.finished, point.medium, point.far_medium = dot(site.normal, site.normal) == 0.0, False, AIR, AIR
    point.matte, point.emission, point.extinction = WHITE, BLACK, WHITE
    point.anisotropy, point.fog, point.lamp_reach = 0.0, 0, 0.0


@device
def _add(found: _Found, light: Vec, direction: Vec) -> None:
    found.light += light
    found.flow += direction * mean(light)


@device
def _from_wide_lights(world: World, path: Path, point: Point, to_eye: Vec, sky_samples: int, found: _Found) -> None:
    """Straight from the sky, and from the lamps that have a size."""
    lights = world.lights
    for repeat in range(_LIGHT_SAMPLES if lights.lamp_count > 0 and lights.lamps[0].kind != SPOT else 0):
        u, lamp, chance = numbers(path, LAMP, repeat), 0, 1.0
        if lights.lamp_count > 1:
            lamp, chance = choose_for_point(
                lights.branches, point.position, point.normal, (repeat + u.z) / _LIGHT_SAMPLES
            )
        if chance > 0.0 and lights.lamps[lamp].kind != SPOT:
            arrival = sample_lamp(world.geometry, lights.lamps[lamp], off_surface(point, to_eye), u.x, u.y)
            expected = chance * _LIGHT_SAMPLES
            light = receive(world, path, point, to_eye, WHITE / expected, arrival, expected * arrival.density)
            _add(found, light, arrival.direction)
    for repeat in range(sky_samples):
        arrival = sky_arrival(lights.sky, point.normal, sky_samples, repeat, numbers(path, SKY, repeat))
        _add(found, receive(world, path, point, to_eye, WHITE, arrival, arrival.density), arrival.direction)
