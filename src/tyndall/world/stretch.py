"""The fog along one straight stretch of a path: what gets through it, and where light scatters in it."""

from typing import Annotated, NamedTuple

from tyndall.jit import Array, Record, Vec, device, greatest, local, where
from tyndall.optics.elementary import INFINITY, exp, log1p, mean_decay
from tyndall.optics.fog_profiles import GRID, Span, column, profile, travel_for
from tyndall.optics.point import AIR, Point
from tyndall.optics.sampler import Sampler, noise
from tyndall.optics.vectors import BLACK, WHITE, Ray, along, dot, mean
from tyndall.world.fog import MOST_SPANS, Fogs, emission_at, find_span
from tyndall.world.grids import value_at
from tyndall.world.tracking import free_path, grid_transmittance, next_collision

NO_COLLISION = -1
_MOST_SOUNDINGS = 8


class Stretch(Record):
    count: int
    grids: int
    """How many of the spans are in grids."""
    ranked: bool
    """Whether the spans have their prominence."""
    spans: Annotated[Array[Span], MOST_SPANS]


class Collision(NamedTuple):
    span: int
    """`NO_COLLISION` if the ray reached the end of the stretch."""
    distance: float
    weight: Vec
    """Transmittance, times extinction if there was a collision, over the chance of this outcome."""


@device
def find_stretch(fogs: Fogs, ray: Ray, length: float, stretch: Stretch) -> None:
    stretch.count, stretch.grids, stretch.ranked = 0, 0, False
    for index in range(fogs.count):
        if find_span(fogs, index, ray, length, stretch.spans[stretch.count]):
            stretch.grids += stretch.spans[stretch.count].shape == GRID
            stretch.count += 1


@device
def fog_transmittance(fogs: Fogs, ray: Ray, length: float, sampler: Sampler) -> Vec:
    span, share, depth = local(Span), WHITE, BLACK
    for index in range(fogs.count):
        if find_span(fogs, index, ray, length, span):
            fog = fogs.items[index]
            if span.shape == GRID:
                share *= grid_transmittance(fogs.grids[fog.grid], span, fog.density, length, sampler)
            else:
                depth += fog.density * span.column
    return share * exp(-depth)


@device
def analytic_transmittance(fogs: Fogs, stretch: Stretch, distance: float) -> Vec:
    """Up to a distance, leaving out grids."""
    depth = BLACK
    for index in range(stretch.count):
        span = stretch.spans[index]
        if span.shape != GRID and distance > span.start:
            part = span.column if distance >= span.end else column(span, distance - span.start)
            depth += fogs.items[span.fog].density * part
    return exp(-depth)


@device
def transmittance(fogs: Fogs, stretch: Stretch, distance: float, sampler: Sampler) -> Vec:
    share = analytic_transmittance(fogs, stretch, distance)
    for index in range(stretch.count if stretch.grids else 0):
        span = stretch.spans[index]
        if span.shape == GRID and distance > span.start:
            fog = fogs.items[span.fog]
            share *= grid_transmittance(fogs.grids[fog.grid], span, fog.density, distance, sampler)
    return share


@device
def extinction(fogs: Fogs, span: Span, distance: float) -> Vec:
    fog, travelled = fogs.items[span.fog], distance - span.start
    if span.shape == GRID:
        return fog.density * value_at(fogs.grids[fog.grid], span.entry + span.step * travelled)
    return fog.density * profile(span, travelled)


@device
def describe_fog(fogs: Fogs, span: Span, ray: Ray, distance: float, point: Point) -> None:
    """Fill in the point. Where fogs overlap, each scatters on its own account."""
    fog = fogs.items[span.fog]
    point.position, point.normal, point.shading, point.clearance = along(ray, distance), BLACK, BLACK, 0.0
    point.in_fog, point.finished, point.medium, point.far_medium = True, False, AIR, AIR
    point.matte, point.anisotropy, point.emission = fog.albedo, fog.anisotropy, emission_at(fogs, fog, point.position)
    point.fog, point.extinction = span.fog, extinction(fogs, span, distance)
    # In a grid, collisions find a lamp well enough from beyond one free path.
    point.lamp_reach = where(span.shape == GRID, 1.0 / max(mean(point.extinction), 1e-20), INFINITY)


@device
def fly(
    fogs: Fogs, stretch: Stretch, length: float, throughput: Vec, u: float, grids_only: bool, sampler: Sampler
) -> Collision:
    """Follow a photon to its first collision, if it has one. Each fog proposes one, and the nearest wins.

    One colour, chosen by the path's throughput, sets the pace. Weighing by the chance under all three keeps the
    throughput's sum, however different their densities.
    """
    if stretch.count == 0:
        return Collision(NO_COLLISION, length, WHITE)
    chances, pick = throughput / (3.0 * mean(throughput)), noise(sampler).x
    channel = where(pick < chances.x, 0, where(pick < chances.x + chances.y, 1, 2))
    winner, nearest, ratios = NO_COLLISION, length, WHITE
    for index in range(0 if grids_only else stretch.count):
        span = stretch.spans[index]
        if span.shape != GRID:
            wanted, u = free_path(u) / fogs.items[span.fog].density[channel], noise(sampler).x
            distance = span.start + travel_for(span, wanted) if wanted < span.column else INFINITY
            if distance < nearest:
                winner, nearest = index, distance

    # A grid is tracked at its densest colour, and a collision then counts for the others only in part.
    resume = 0.0
    while stretch.grids:
        index, distance = _first_in_grids(fogs, stretch, resume, nearest, u, sampler)
        if index == NO_COLLISION:
            break
        density, chance = fogs.items[stretch.spans[index].fog].density, noise(sampler)
        if chance.x * greatest(density) < density[channel]:
            winner, nearest = index, distance
            break
        ratios, resume, u = ratios * (1.0 - density / greatest(density)), distance, chance.y

    if stretch.count > stretch.grids and not grids_only:
        ratios *= analytic_transmittance(fogs, stretch, nearest)
    if winner != NO_COLLISION:
        ratios *= fogs.items[stretch.spans[winner].fog].density
    return Collision(winner, nearest, ratios / max(dot(ratios, chances), 1e-37))


@device
def _first_in_grids(
    fogs: Fogs, stretch: Stretch, start: float, end: float, u: float, sampler: Sampler
) -> tuple[int, float]:
    winner = NO_COLLISION
    for index in range(stretch.count):
        span = stretch.spans[index]
        if span.shape == GRID:
            fog = fogs.items[span.fog]
            distance = next_collision(
                fogs.grids[fog.grid], span, greatest(fog.density), start, end, free_path(u), sampler
            )
            if distance < end:
                winner, end = index, distance
            u = noise(sampler).x if stretch.grids > 1 else u
    return winner, end


@device
def _rank_spans(fogs: Fogs, stretch: Stretch) -> None:
    """Transmittance is sounded at the starts of a few spans. The others take the last sounding before them."""
    for index in range(stretch.count):
        stretch.spans[index].prominence = 1.0
    for sounded in range(0, stretch.count, (stretch.count - 1) // _MOST_SOUNDINGS + 1):
        start = stretch.spans[sounded].start
        through = mean(analytic_transmittance(fogs, stretch, start))
        for index in range(stretch.count):
            span = stretch.spans[index]
            span.prominence = min(span.prominence, where(span.start >= start, through, 1.0))
    for index in range(stretch.count):
        span = stretch.spans[index]
        depth = fogs.items[span.fog].density * span.column
        span.prominence *= mean(depth * mean_decay(depth))
    stretch.ranked = True


@device
def _weight(span: Span, with_grids: bool) -> float:
    return where(with_grids or span.shape != GRID, span.prominence, 0.0)


@device
def choose_span(fogs: Fogs, stretch: Stretch, with_grids: bool, u: float) -> tuple[int, float, float]:
    """A span, its chance, which is 0 if there is none to choose, and what is left of `u`."""
    if stretch.count == 1:
        return 0, where(with_grids or stretch.grids == 0, 1.0, 0.0), u
    if stretch.count > 1 and not stretch.ranked:
        _rank_spans(fogs, stretch)
    whole = 0.0
    for index in range(stretch.count):
        whole += _weight(stretch.spans[index], with_grids)
    rest = u * whole
    for index in range(stretch.count):
        weight = _weight(stretch.spans[index], with_grids)
        if rest < weight:
            return index, weight / whole, min(rest / weight, 0.9999999)
        rest -= weight
    return 0, 0.0, u


@device
def force_collision(fogs: Fogs, span: Span, u: float, sampler: Sampler) -> float:
    """A distance in an analytic span, as if the photon had to collide there."""
    density = fogs.items[span.fog].density
    depth = density[min(int(3.0 * noise(sampler).x), 2)] * span.column
    share = -log1p(-u * depth * mean_decay(depth)) / depth if depth > 1e-6 else u
    return min(span.start + travel_for(span, share * span.column), span.end)


@device
def forced_density(fogs: Fogs, span: Span, distance: float) -> float:
    """Of `force_collision`, per metre."""
    density, travelled = fogs.items[span.fog].density, distance - span.start
    by_colour = exp(-density * column(span, travelled)) / mean_decay(density * span.column)
    return mean(by_colour) * profile(span, travelled) / span.column


@device
def forced_collision(fogs: Fogs, stretch: Stretch, u: float, sampler: Sampler) -> Collision:
    """A collision somewhere in the stretch's analytic fog, however thin that is."""
    index, chance, u = choose_span(fogs, stretch, False, u)
    if chance == 0.0:
        return Collision(NO_COLLISION, 0.0, BLACK)
    span = stretch.spans[index]
    distance = force_collision(fogs, span, u, sampler)
    stopped = extinction(fogs, span, distance) * transmittance(fogs, stretch, distance, sampler)
    return Collision(index, distance, stopped / max(chance * forced_density(fogs, span, distance), 1e-30))
