"""Paths from the lights, which leave a `Photon` wherever they could scatter.

There are two populations. Ordinary paths go everywhere. Caustic paths are aimed at glass and mirrors, and leave
photons only where they arrive by way of those.

A caustic of a light with no size is sealed: no camera path can find it, so nothing shares a join to it, and a very
short join would be a bright speck. Its photon therefore goes one step further, and takes over the shortest edges.
"""

from tyndall.jit import Array, Record, Vec, device, greatest, kernel, local, parallel
from tyndall.optics.elementary import INFINITY
from tyndall.optics.fog_profiles import GRID
from tyndall.optics.layers import CLEAR, spreads_light
from tyndall.optics.point import AIR, Point
from tyndall.optics.sampler import Sampler, draw, noise, start
from tyndall.optics.scattering import sample
from tyndall.optics.vectors import Ray, dot, mean
from tyndall.trace.emission import Source, emit, glow_number
from tyndall.trace.steps import MOST_PANES, enter_stretch, go_on
from tyndall.world.geometry import NOTHING
from tyndall.world.rays import nearest_hit
from tyndall.world.solids import Interior
from tyndall.world.stretch import NO_COLLISION, Stretch, describe_fog, fly, forced_collision
from tyndall.world.surfaces import describe
from tyndall.world.world import World

_FAINT = 0.5
"""The share of its first power below which a photon plays roulette."""
_CAUSTIC_FOG_PHOTONS = 4
_EVEN_STEPS = 3


class Photon(Record):
    to_light: Vec
    power: Vec
    first_stop: Vec
    """Where its path first met anything."""
    source_radiance: float
    """Zero for an ordinary photon."""
    bounces: int
    """Counting the one here."""
    light: int
    extended: bool
    """Whether it is that one step beyond a sealed caustic."""
    point: Point


class _Walk(Record):
    sampler: Sampler
    last_vertex: Vec
    short_edge: float
    photon: Photon
    interior: Interior
    out: Array[Photon]
    count: int
    capacity: int
    caustic: bool


@kernel
def trace_photons(world: World, source: Source, seed: int, batch: int, out: Array[Photon], capacity: int) -> int:
    """One batch of the source's paths. Returns the number of photons, of which no more than `capacity` are stored."""
    return _trace_paths(world, source, seed, batch * source.paths, source.paths, out, 0, capacity)


@parallel
def trace_photon_path(
    index: int,
    world: World,
    source: Source,
    seed: int,
    first_batch: int,
    step: int,
    starts: Array[int],
    counts: Array[int],
    out: Array[Photon],
) -> None:
    """One path of the batches from `first_batch` on, `step` apart. Its photons fill its own part of `out`.

    Run with no room, it only counts them, and so tells how much room each path needs.
    """
    number = (first_batch + index // source.paths * step) * source.paths + index % source.paths
    counts[index] = _trace_paths(world, source, seed, number, 1, out, starts[index], starts[index + 1]) - starts[index]


@device
def _trace_paths(
    world: World, source: Source, seed: int, first: int, paths: int, out: Array[Photon], place: int, end: int
) -> int:
    """Stores photons from `place` up to `end`, and returns where they would have ended."""
    walk, stretch = local(_Walk), local(Stretch)
    walk.out, walk.count, walk.capacity, walk.caustic = out, place, end, source.caustic
    walk.short_edge = source.short_edge
    for index in range(first, first + paths):
        start(walk.sampler, world.sobol, seed, -1 - source.caustic, index)
        _follow(world, source, walk, stretch)
    return walk.count


@device
def long_share(offset: Vec, short_edge: float) -> float:
    """The share of an edge from a sealed caustic that is left to joins. It cancels their 1 / r²."""
    return min(dot(offset, offset) / (short_edge * short_edge), 1.0)


@device
def _leave_photon(walk: _Walk, power: Vec) -> None:
    """At the walk's point."""
    if walk.photon.extended:
        power *= 1.0 - long_share(walk.photon.point.position - walk.last_vertex, walk.short_edge)
    if greatest(power) > 0.0 and spreads_light(walk.photon.point):
        if walk.count < walk.capacity:
            walk.out[walk.count] = walk.photon
            walk.out[walk.count].power = power
        walk.count += 1


@device
def _leave_in_fog(world: World, walk: _Walk, stretch: Stretch, ray: Ray, power: Vec, u: float) -> None:
    """Analytic fog gets its photons whether or not the path collides, however thin it is."""
    count = _CAUSTIC_FOG_PHOTONS if walk.caustic else 1
    for index in range(count):
        collision = forced_collision(world.fogs, stretch, (index + u) / count, walk.sampler)
        if collision.span != NO_COLLISION:
            describe_fog(world.fogs, stretch.spans[collision.span], ray, collision.distance, walk.photon.point)
            _leave_photon(walk, power * collision.weight / count)


@device
def _follow(world: World, source: Source, walk: _Walk, stretch: Stretch) -> None:
    photon, point, sampler = walk.photon, walk.photon.point, walk.sampler
    ray, power, radiance, light = emit(world, source, sampler, walk.interior, point)
    power /= source.paths
    photon.light, photon.source_radiance, photon.bounces = light, radiance if walk.caustic else 0.0, 0
    photon.to_light, photon.first_stop, photon.extended = -ray.direction, ray.origin, False
    if glow_number(world, light) >= 0:
        _leave_photon(walk, power)
    photon.bounces, faint, after_sharp, sealed = 1, _FAINT * mean(power), False, radiance == INFINITY
    for step in range(world.max_bounces + MOST_PANES):
        if not greatest(power) > 0.0 or photon.bounces > world.max_bounces:
            return
        hit = nearest_hit(world.geometry, ray)
        power *= enter_stretch(world, ray, hit.distance, walk.interior, stretch)
        photon.to_light = -ray.direction
        photon.extended = walk.caustic and sealed and photon.bounces > 1 and not after_sharp
        wanted = (after_sharp or photon.extended) if walk.caustic else not (sealed and after_sharp)
        if photon.bounces == 1:
            photon.first_stop = ray.origin + ray.direction * hit.distance
        u = draw(sampler, 2 + 2 * step) if step < _EVEN_STEPS else noise(sampler)
        if wanted and stretch.count > stretch.grids:
            _leave_in_fog(world, walk, stretch, ray, power, u.x)

        collision, solid = fly(world.fogs, stretch, hit.distance, power, u.y, False, sampler), AIR
        power *= collision.weight
        if collision.span != NO_COLLISION:
            describe_fog(world.fogs, stretch.spans[collision.span], ray, collision.distance, point)
            wanted = wanted and stretch.spans[collision.span].shape == GRID
        elif hit.slot == NOTHING:
            return
        else:
            solid = describe(world.geometry, ray, hit, walk.interior, point).solid
        if wanted:
            _leave_photon(walk, power)

        bounce = sample(
            point, photon.to_light, draw(sampler, 3 + 2 * step) if step < _EVEN_STEPS else noise(sampler), True
        )
        if bounce.lobe != CLEAR:
            # Where two rough vertices follow each other, a shadow ray can join them, and the caustic is over.
            if not bounce.sharp and not after_sharp:
                if walk.caustic:
                    return
                sealed = False
            photon.bounces, after_sharp, walk.last_vertex = photon.bounces + 1, bounce.sharp, point.position
        power *= bounce.weight
        survival = min(mean(power) / faint, 1.0)
        if u.z >= survival:
            return
        power, ray = power / survival, go_on(point, solid, bounce.direction, walk.interior)
