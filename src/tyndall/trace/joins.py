"""Joining a camera vertex to photons: by a shadow ray, or for caustics that nothing else can reach, by merging."""

from typing import NamedTuple

from tyndall.jit import Vec, Wide, device, floor, greatest, load8, maximum, sqrt, total, where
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
    caustic_rivalry,
    joined_photons_per_path,
    joins_to,
    region_of,
)
from tyndall.trace.pool import BLOCKS, OPAQUE, TWO_SIDED, Candidates, Pool, Slot, bucket_of, merge_radius, photon_of
from tyndall.world.world import World, visibility


class Link(NamedTuple):
    """A join that still needs its shadow ray."""

    light: Vec
    """An estimate of what the whole cluster sends through the point to the eye."""
    ray: Ray
    distance: float


@device
def _promise(eight: Candidates, point: Point, to_eye: Vec, joins: float) -> tuple[Wide, Wide]:
    """About what each photon would give, after sharing; and the share of its power that it sends this way, per steradian."""
    toward = offsets(point.position, WideVec(load8(eight.x, 0), load8(eight.y, 0), load8(eight.z, 0)))
    distance_squared = maximum(dots(toward, toward), 1e-12)
    inverse, shape = 1.0 / sqrt(distance_squared), load8(eight.shape, 0)
    cosine = -dots(toward, WideVec(load8(eight.axis_x, 0), load8(eight.axis_y, 0), load8(eight.axis_z, 0))) * inverse
    facing = where(shape < TWO_SIDED, maximum(cosine, 0.0), abs(cosine))
    sent = where(shape < OPAQUE, phase(shape, cosine), facing * (1.0 / PI))
    if point.in_fog:
        received = phase(Wide(point.anisotropy), -dots(toward, spread(to_eye)) * inverse)
    else:
        received = dots(toward, spread(point.shading)) * inverse * (1.0 / PI)
        received = abs(received) + 0.03 if point.finished else maximum(received, 0.0)
    promise = sent * received / distance_squared
    if joins < INFINITY:
        photons, paths = (
            joins * load8(eight.share, 0) * distance_squared,
            received * where(shape < OPAQUE, Wide(1.0), facing),
        )
        promise *= photons * photons / (photons * photons + paths * paths + 1e-30)
    return promise, sent


@device
def link(
    guide: Guide, pool: Pool, point: Point, to_eye: Vec, edge: Edge, cluster: int, u: float, bounces_left: int
) -> Link:
    """Choose one of a cluster's photons, from eight, by what it promises."""
    nothing = Link(BLACK, Ray(point.position, to_eye), 0.0)
    if pool.flux[cluster] == 0.0:
        return nothing
    block = cluster * BLOCKS + int(u * BLOCKS)
    eight, joins = pool.candidates[block], joins_to(guide, edge, cluster)
    promise, sent = _promise(eight, point, to_eye, INFINITY if guide.caustic_flux[cluster] > 0.0 else joins)
    lane, chance, _ = choose_lane(promise, u * BLOCKS - int(u * BLOCKS))
    slot = pool.slots[8 * block + lane]
    if chance == 0.0 or slot.bounces > bounces_left:
        return nothing
    target, axis = (
        Vec(eight.x[lane], eight.y[lane], eight.z[lane]),
        Vec(eight.axis_x[lane], eight.axis_y[lane], eight.axis_z[lane]),
    )
    if eight.shape[lane] == TWO_SIDED:
        target = off_surface(photon_of(pool, slot).point, point.position - target)
    origin = off_surface(point, target - point.position)
    distance = max(length(target - origin), 1e-9)
    direction = (target - origin) / distance
    response = evaluate(point, to_eye, direction)
    paths = (
        response.density * (1.0 if eight.shape[lane] < OPAQUE else abs(dot(direction, axis))) / (distance * distance)
    )
    edge = Edge(edge.cell, edge.worth, response.density)
    if slot.caustic:
        light = _from_caustic(guide, pool, slot, edge, cluster, target - origin, eight.share[lane] / max(paths, 1e-30))
    else:
        photon = photon_of(pool, slot)
        light = Vec(sent[lane]) if slot.plain else send(photon.point, -direction, photon.to_light).matte
        odds = joins * eight.share[lane] / max(paths, 1e-30)
        light *= 1.0 / (1.0 + 1.0 / (odds * odds))
    light *= slot.power * response.value * (BLOCKS / (chance * distance * distance))
    return Link(light, Ray(origin, direction), distance * 0.99999)


@device
def _from_caustic(
    guide: Guide, pool: Pool, slot: Slot, edge: Edge, cluster: int, offset: Vec, odds_per_join: float
) -> Vec:
    """Ordinary photons carry caustic light too, so these divide with the camera only what those leave."""
    photon = photon_of(pool, slot)
    sent = send(photon.point, -offset / length(offset), photon.to_light)
    kept = camera_share(joins_to(guide, edge, region_of(guide, photon.point).cluster) * odds_per_join)
    photons_per_path = joined_photons_per_path(guide, edge, photon.point, offset, cluster)
    odds = caustic_odds(
        caustic_rivalry(photon.point, photon.to_light, sent.density, photons_per_path), photon.source_radiance
    )
    return (sent.value - sent.matte * (1.0 - kept)) * (1.0 - camera_share(odds))


@device
def across(world: World, point: Point, joined: Link, sampler: Sampler) -> Vec:
    """The light of a link that arrives."""
    if not greatest(joined.light) > 0.0:
        return BLACK
    return joined.light * visibility(
        world, joined.ray, joined.distance, medium_toward(point, joined.ray.direction), sampler
    )


@device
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
