"""What a camera path does at a vertex: gather light there by every strategy, and scatter on."""

from typing import Annotated

from tyndall.jit import Array, Record, Vec, device, greatest, inlined, local, where
from tyndall.optics.elementary import INFINITY
from tyndall.optics.layers import CLEAR, spreads_light
from tyndall.optics.point import Point
from tyndall.optics.sampler import noise
from tyndall.optics.scattering import Bounce, evaluate, sample
from tyndall.optics.vectors import BLACK, length, mean
from tyndall.optics.warps import choose
from tyndall.trace.direct import facing_of, from_afar, from_lamps
from tyndall.trace.guide import (
    OUTSIDE,
    Edge,
    Guide,
    Region,
    join_rivalry,
    region_of,
    splat_rivalry,
)
from tyndall.trace.joins import Join, across, begin_join, choose_photon, merge, weigh_join
from tyndall.trace.pool import Pool
from tyndall.trace.state import BOUNCE, JOIN, Path, edge_of, kept_in, numbers
from tyndall.world.camera import pixel_density
from tyndall.world.world import World

MOST_JOINS = 64
_VISITED_BOUNCES = 3
_FIRST_LIGHT_SAMPLES = 2
_ROULETTE = 0.2
"""The throughput below which paths play roulette."""


class _Joins(Record):
    items: Annotated[Array[Join], MOST_JOINS]


@device
def arrive(guide: Guide, path: Path, point: Point) -> tuple[Region, float]:
    """Dim a new vertex by the share that photons have already given. Returns its region, and what is kept."""
    if not guide.joins:
        return guide.regions[OUTSIDE], 1.0
    region = region_of(guide, point)
    kept = kept_in(guide, path, point, region)
    point.matte *= kept
    if point.in_fog:
        point.emission *= kept
    return region, where(point.finished, max(kept, 0.25), kept)


@device
def _lamp_samples(path: Path, point: Point) -> int:
    return _FIRST_LIGHT_SAMPLES if path.rough_bounces == 0 and not point.in_fog else 1


@device
def _sky_samples(world: World, path: Path, point: Point) -> int:
    if not world.lights.has_sky or (world.lights.sky.smooth and path.rough_bounces > 0):
        return 0
    return _lamp_samples(path, point)


@device
def worth_of(path: Path) -> float:
    """Joins for each path that goes on. Roulette thins out both alike once the throughput is low."""
    return max(mean(path.throughput), _ROULETTE) / path.reference


@device
def illuminate(
    world: World,
    guide: Guide,
    pool: Pool,
    path: Path,
    point: Point,
    to_eye: Vec,
    weight: Vec,
    region: Region,
    kept: float,
    slot: int,
) -> None:
    """Add the light that a vertex scatters to the eye. `slot` tells apart the vertices of one stretch."""
    if path.bounces >= world.max_bounces or not greatest(weight) > 0.0:
        return
    if not spreads_light(point):
        note_visit(path, point, to_eye, weight, 0.0)
        return
    distant = from_afar(world, path, point, to_eye, weight, _sky_samples(world, path, point), slot)
    path.light += distant + from_lamps(world, path, point, to_eye, weight, _lamp_samples(path, point), slot)
    note_visit(path, point, to_eye, weight, mean(distant))
    if guide.joins:
        edge = Edge(region.cell, worth_of(path), 0.0)
        worth = mean(weight) * kept / path.reference
        joined, _ = from_photons(world, guide, pool, path, point, to_eye, edge, worth, slot)
        path.light += weight * joined
    if guide.merge_radius > 0.0 and path.rough_bounces == 0 and path.bounces > 0:
        path.light += weight * merge(guide, pool, point, to_eye, path.sample, world.max_bounces - path.bounces)


@inlined
def from_photons(
    world: World, guide: Guide, pool: Pool, path: Path, point: Point, to_eye: Vec, edge: Edge, worth: float, slot: int
) -> tuple[Vec, Vec]:
    """The light, and its flow: the sum of each join's brightness times its direction."""
    first, light, flow = edge.cell * (guide.clusters + 1), BLACK, BLACK
    wanted, u = min(worth * guide.pick_sums[first + guide.clusters], MOST_JOINS), numbers(path, JOIN, slot)
    if u.z >= wanted:
        return BLACK, BLACK
    count, joins = max(int(wanted + 0.5), 1), local(_Joins).items
    # Each step is taken for all the joins before the next, so that they wait for memory together.
    for repeat in range(count):
        join = joins[repeat]
        join.cluster, join.chance, _ = choose(guide.pick_sums, first, guide.clusters, (repeat + u.x) / count)
        join.short_edge = where(path.bounces == 0 or path.density < INFINITY, guide.short_edge, 0.0)
        begin_join(pool, join, noise(path.sampler).x)
    for repeat in range(count):
        choose_photon(guide, pool, point, to_eye, edge, joins[repeat])
    for repeat in range(count):
        weigh_join(guide, pool, point, to_eye, edge, world.max_bounces - path.bounces - 1, joins[repeat])
    for repeat in range(count):
        one = across(world, point, joins[repeat], path.sampler) / joins[repeat].chance
        light, flow = light + one, flow + joins[repeat].direction * mean(one)
    return light / (count * min(wanted, 1.0)), flow / (count * min(wanted, 1.0))


@device
def note_visit(path: Path, point: Point, to_eye: Vec, weight: Vec, distant: float) -> None:
    if path.visit_count < path.visit_capacity and path.rough_bounces < _VISITED_BOUNCES:
        visit = path.visits[path.visit_count]
        visit.point, visit.to_eye, visit.weight, visit.from_afar = point, to_eye, mean(weight), distant
        visit.pixel, visit.bounces, visit.rough_bounces = path.pixel, path.bounces, path.rough_bounces
        visit.travelled = path.travelled + length(point.position - path.vertex)
        path.visit_count += 1


@device
def scatter(
    world: World, guide: Guide, path: Path, point: Point, to_eye: Vec, region: Region, weight: Vec, u: float
) -> Bounce:
    """Choose the next direction and update the path. `weight` is that of reaching the point; `u` is for roulette."""
    bounce = sample(point, to_eye, numbers(path, BOUNCE, 0), False)
    throughput = path.throughput * weight * bounce.weight
    survival = min(greatest(throughput) / _ROULETTE, 1.0)
    if not u < survival or (path.bounces >= world.max_bounces and bounce.lobe != CLEAR):
        return Bounce(bounce.direction, BLACK, bounce.lobe, bounce.sharp)
    if bounce.lobe != CLEAR:
        density = INFINITY if bounce.sharp else max(evaluate(point, to_eye, bounce.direction).density, 1e-20)
        if not bounce.sharp:
            offset = point.position - path.vertex
            # Behind a sharp bounce no photon can be joined to, and the rival stays that of an earlier vertex.
            if guide.caustics and path.bounces == 0:
                pixels = pixel_density(world.lens, offset)
                path.rivalry = splat_rivalry(guide, point, to_eye, bounce.direction, density, pixels)
            elif guide.caustics and path.density < INFINITY:
                path.rivalry = join_rivalry(guide, edge_of(path), point, offset, region.caustic_cluster, density)
            path.lamp_samples, path.sky_samples = _lamp_samples(path, point), _sky_samples(world, path, point)
            path.cell, path.worth, path.facing = region.cell, worth_of(path), facing_of(point)
            path.rough_bounces += 1
        path.travelled += length(point.position - path.vertex)
        path.vertex, path.density, path.bounces = point.position, density, path.bounces + 1
    path.throughput = throughput / survival
    return bounce
