"""Joining a camera vertex to photons: by a shadow ray, or for caustics that nothing else can reach, by merging."""

from tyndall.jit import (
    Record,
    Vec,
    Wide,
    device,
    floor,
    greatest,
    load8,
    maximum,
    outlined,
    prefetch,
    sqrt,
    total,
    where,
)
from tyndall.optics.elementary import INFINITY, PI
from tyndall.optics.phase import phase
from tyndall.optics.point import Point, medium_toward, off_surface
from tyndall.optics.sampler import Sampler
from tyndall.optics.scattering import evaluate, send
from tyndall.optics.vectors import BLACK, Ray, WideVec, dot, dots, length, offsets, spread
from tyndall.optics.warps import choose_lane
from tyndall.trace.guide import (
    Edge,
    Guide,
    camera_share,
    caustic_odds,
    join_rivalry,
    joins_to,
    region_of,
)
from tyndall.trace.photons import long_share
from tyndall.trace.pool import BLOCKS, OPAQUE, TWO_SIDED, Pool, Slot, bucket_of, merge_radius, photon_of
from tyndall.world.world import World, visibility


class Join(Record):
    """One join, as it goes through `begin_join`, `choose_photon`, `weigh_join` and `across`."""

    light: Vec
    """An estimate of what the whole cluster sends through the point to the eye, were nothing in the way."""
    origin: Vec
    direction: Vec
    distance: float
    cluster: int
    chance: float
    """Of the cluster."""
    u: float
    block: int
    lane: int
    scale: float
    """The number of the cluster's photons that the chosen one stands for; zero if there is none."""
    sent: float
    joins: float
    short_edge: float
    """Zero behind a sharp bounce, where no photon takes over the short edges from a sealed caustic."""


@device
def begin_join(pool: Pool, join: Join, u: float) -> None:
    """Choose eight of the cluster's photons."""
    join.block, join.u = join.cluster * BLOCKS + int(u * BLOCKS), u * BLOCKS - int(u * BLOCKS)
    prefetch(pool.candidates[join.block])


@device
def choose_photon(guide: Guide, pool: Pool, point: Point, to_eye: Vec, edge: Edge, join: Join) -> None:
    """Choose one of the eight, by about what each would give."""
    eight, join.joins = pool.candidates[join.block], joins_to(guide, edge, join.cluster)
    toward = offsets(point.position, WideVec(load8(eight.x, 0), load8(eight.y, 0), load8(eight.z, 0)))
    distance_squared = maximum(dots(toward, toward), 1e-12)
    inverse, shape = 1.0 / sqrt(distance_squared), load8(eight.shape, 0)
    cosine = -dots(toward, WideVec(load8(eight.axis_x, 0), load8(eight.axis_y, 0), load8(eight.axis_z, 0))) * inverse
    facing = where(shape < TWO_SIDED, maximum(cosine, 0.0), abs(cosine))
    sent = facing * (1.0 / PI)
    if guide.has_fog:
        sent, facing = where(shape < OPAQUE, phase(shape, cosine), sent), where(shape < OPAQUE, Wide(1.0), facing)
    if point.in_fog:
        received = phase(Wide(point.anisotropy), -dots(toward, spread(to_eye)) * inverse)
    else:
        received = dots(toward, spread(point.shading)) * inverse * (1.0 / PI)
        received = abs(received) + 0.03 if point.finished else maximum(received, 0.0)
    photons, paths = join.joins * load8(eight.share, 0) * distance_squared, received * facing
    share = where(
        join.cluster < guide.first_caustic, photons * photons / (photons * photons + paths * paths + 1e-30), Wide(1.0)
    )
    lane, chance, _ = choose_lane(sent * received * share * (inverse * inverse), join.u)
    join.lane, join.sent = lane, sent[lane]
    join.scale = where((chance > 0.0) & (pool.flux[join.cluster] > 0.0), BLOCKS / chance, 0.0)
    prefetch(pool.slots[8 * join.block + lane])


@device
def weigh_join(guide: Guide, pool: Pool, point: Point, to_eye: Vec, edge: Edge, bounces_left: int, join: Join) -> None:
    eight, lane, slot = pool.candidates[join.block], join.lane, pool.slots[8 * join.block + join.lane]
    if join.scale == 0.0 or slot.bounces > bounces_left:
        join.light = join.direction = BLACK
        return
    target, axis = (
        Vec(eight.x[lane], eight.y[lane], eight.z[lane]),
        Vec(eight.axis_x[lane], eight.axis_y[lane], eight.axis_z[lane]),
    )
    if eight.shape[lane] == TWO_SIDED:
        target = off_surface(photon_of(pool, slot).point, point.position - target)
    origin = off_surface(point, target - point.position)
    distance_squared = max(dot(target - origin, target - origin), 1e-18)
    direction = (target - origin) / sqrt(distance_squared)
    response = evaluate(point, to_eye, direction)
    paths = response.density * where(eight.shape[lane] < OPAQUE, 1.0, abs(dot(direction, axis)))
    odds_per_join = eight.share[lane] * distance_squared / max(paths, 1e-20)
    if slot.caustic:
        light = _from_caustic(
            guide,
            pool,
            slot,
            Edge(edge.cell, edge.worth, response.density),
            join,
            target - origin,
            odds_per_join,
        )
    else:
        light = Vec(join.sent)
        if not slot.plain:
            light = send(photon_of(pool, slot).point, -direction, photon_of(pool, slot).to_light).matte
        odds = min(join.joins * odds_per_join, 1e9)
        light *= odds * odds * camera_share(odds)
    join.light = light * slot.power * response.value * (join.scale / distance_squared)
    join.origin, join.direction, join.distance = origin, direction, sqrt(distance_squared) * 0.99999


@outlined
def _from_caustic(
    guide: Guide, pool: Pool, slot: Slot, edge: Edge, join: Join, offset: Vec, odds_per_join: float
) -> Vec:
    """Unless it is sealed, ordinary photons carry this light too, so only the rest is divided with the camera."""
    photon = photon_of(pool, slot)
    sent = send(photon.point, -offset / length(offset), photon.to_light)
    if photon.source_radiance == INFINITY and not photon.extended:
        return sent.value * long_share(offset, join.short_edge)
    kept = camera_share(joins_to(guide, edge, region_of(guide, photon.point).cluster) * odds_per_join)
    odds = caustic_odds(
        join_rivalry(guide, edge, photon.point, offset, join.cluster, sent.density), photon.source_radiance
    )
    return (sent.value - sent.matte * (1.0 - kept)) * (1.0 - camera_share(odds))


@device
def across(world: World, point: Point, join: Join, sampler: Sampler) -> Vec:
    """The light of a join that arrives."""
    if not greatest(join.light) > 0.0:
        return BLACK
    ray = Ray(join.origin, join.direction)
    return join.light * visibility(world, ray, join.distance, medium_toward(point, join.direction), sampler)


@outlined
def merge(guide: Guide, pool: Pool, point: Point, to_eye: Vec, sample: int, bounces_left: int) -> Vec:
    """The caustic light at a point, from the density of the photons around it. This alone is biased."""
    radius = merge_radius(guide, sample)
    first, light = floor(point.position * (0.5 / radius) - 0.5), BLACK
    for neighbour in range(8):
        cell = first + Vec(neighbour >> 2, neighbour >> 1 & 1, neighbour & 1)
        index = pool.buckets[bucket_of(pool, cell)]
        while index >= 0:
            photon, index = pool.caustic[index], pool.links[index]
            there, gap = photon.point, photon.point.position - point.position
            in_cell = total(abs(floor(there.position * (0.5 / radius)) - cell)) == 0.0
            if (
                not in_cell
                or dot(gap, gap) > radius * radius
                or there.in_fog != point.in_fog
                or photon.bounces > bounces_left
            ):
                continue
            scattered = photon.power * evaluate(point, to_eye, photon.to_light).value
            if point.in_fog and there.fog == point.fog:
                light += scattered / (maximum(there.extinction, 1e-20) * (4.0 / 3.0 * radius))
            elif (
                not point.in_fog
                and abs(dot(there.normal, point.normal)) > 0.7
                and abs(dot(gap, point.normal)) < 0.3 * radius
            ):
                light += scattered / max(abs(dot(photon.to_light, point.normal)), 0.02)
    return light / (PI * radius * radius)
