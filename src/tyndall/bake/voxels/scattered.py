"""All other light in a lattice, from photons: the length of their tracks in a cell measures its fluence."""

import functools
import math

import numpy as np

from tyndall.bake.voxels.fields import Cells, Field, cells_of, smoothed
from tyndall.bake.voxels.lattices import Lattice
from tyndall.jit import (
    Array,
    Record,
    Vec,
    Wide,
    device,
    floats,
    greatest,
    kernel,
    least,
    local,
    maximum,
    minimum,
    where,
)
from tyndall.optics.layers import CLEAR
from tyndall.optics.point import AIR, Point
from tyndall.optics.quadrics import box_interval
from tyndall.optics.sampler import Sampler, draw, noise, start
from tyndall.optics.scattering import sample
from tyndall.optics.vectors import BLACK, Ray, along, dot, into, length, mean
from tyndall.trace.emission import Source, emit
from tyndall.trace.passes import Run
from tyndall.trace.sources import Spheres, first_chances, source_record
from tyndall.trace.steps import MOST_PANES, enter_stretch, go_on
from tyndall.world.geometry import NOTHING
from tyndall.world.lamps import SPOT
from tyndall.world.rays import nearest_hit
from tyndall.world.solids import Interior
from tyndall.world.stretch import NO_COLLISION, Collision, Stretch, describe_fog, fly
from tyndall.world.surfaces import describe
from tyndall.world.world import Survey, World

_STEPS = 40e6
"""The work of a bake at full effort: a step is one flight of a photon, or sixteen cells crossed."""
_TRIAL_PATHS = 4096
_JOBS = 16
_AT_ONCE = 4
_NOISE = 0.03
"""The relative noise at which a cell is trusted as much as its surroundings."""
_COLORED = 1.5
"""In fog whose densities differ by more than this factor, each photon has one colour, so its hue cannot change."""
_FAINT = 0.5
_EVEN_STEPS = 2


class _Tally(Record):
    cells: Cells
    sums: Array[Wide]
    """For each cell: power times metres in RGB, its mean times the direction, and the square of its mean.

    Each cell has two. The second is for strays: photons whose first flight missed every lattice, and which so are
    few and heavy. Their light is blurred much more than the rest.
    """


class _Walk(Record):
    sampler: Sampler
    point: Point
    interior: Interior
    tallies: Array[_Tally]
    count: int
    work: float
    keys: Array[int]
    one_color: bool


def scattered_light(
    survey: Survey, lattices: list[Lattice], keys: list[int], effort: float, run: Run
) -> list[Field] | None:
    """For each lattice, the fluence in lux, as `direct_light` gives it. None if nothing shines.

    The device sends the `keys` straight through glass, so what glass refracts of those lights is left out.
    """
    chances = first_chances(survey, caustic=False)
    if not chances.any():
        return None
    source = source_record(survey, chances, _aims(lattices), 1, caustic=False)
    source.lamp_aiming = 0.5 * all(lattice.is_grid for lattice in lattices)

    cells, two_keys = [*map(cells_of, lattices)], np.array([*keys, -1, -1], np.int32)

    def trace(first: int, paths: int) -> tuple[list[Field], float]:
        sums = [floats(np.zeros((*lattice.shape, 2, 8), np.float32)) for lattice in lattices]
        tallies = [_Tally(cells=each, sums=own) for each, own in zip(cells, sums, strict=True)]
        return sums, _trace(survey.world, source, two_keys, first, paths, tallies, len(tallies))

    totals, work = trace(0, _TRIAL_PATHS)
    each = math.ceil(effort * _STEPS / work * _TRIAL_PATHS / _JOBS)
    firsts = _TRIAL_PATHS + each * np.arange(_JOBS).reshape(-1, _AT_ONCE)
    for batch in firsts.tolist():
        for sums, _ in run(functools.partial(trace, first, each) for first in batch):
            totals = [total + own for total, own in zip(totals, sums, strict=True)]
    paths = _TRIAL_PATHS + each * _JOBS
    return [_fluence(total, paths * lattice.cell_volume) for lattice, total in zip(lattices, totals, strict=True)]


def _fluence(sums: Field, divisor: float) -> Field:
    """Smoothed on a scale where the mean is 1, so that squares stay within a float's range."""
    level = sums[..., :3].mean() or np.float32(1)
    aimed, strays = (smoothed(own[..., :6], own[..., 6:7] / level, _NOISE) for own in np.moveaxis(sums / level, 3, 0))
    return np.asarray((aimed + strays) * np.float32(level / divisor))


def _aims(lattices: list[Lattice]) -> Spheres:
    centres = np.array([lattice.corners.mean(0) for lattice in lattices])
    radii = np.array([np.linalg.norm(lattice.corners - lattice.corners.mean(0), axis=1).max() for lattice in lattices])
    return Spheres(centres, radii, np.full(len(lattices), 1 / len(lattices)))


@kernel
def _trace(
    world: World, source: Source, keys: Array[int], first: int, paths: int, tallies: Array[_Tally], count: int
) -> float:
    """Returns the work done, in steps."""
    walk, stretch = local(_Walk), local(Stretch)
    walk.tallies, walk.count, walk.work, walk.keys = tallies, count, 0.0, keys
    walk.one_color = False
    for fog in range(world.fogs.count):
        density = world.fogs.items[fog].density
        walk.one_color = walk.one_color or greatest(density) > _COLORED * least(density)
    for index in range(first, first + paths):
        start(walk.sampler, world.sobol, 0, -1, index)
        _follow(world, source, walk, stretch)
    return walk.work


@device
def _is_direct(world: World, light: int) -> bool:
    """Whether it is a point, spot or sun light."""
    lights = world.lights
    if light < lights.lamp_count:
        return lights.lamps[light].kind == SPOT
    return light < lights.lamp_count + lights.sun_count


@device
def _follow(world: World, source: Source, walk: _Walk, stretch: Stretch) -> None:
    point, sampler = walk.point, walk.sampler
    ray, power, _, light = emit(world, source, sampler, walk.interior, point)
    if walk.one_color:
        power = where(abs(Vec(0.5, 1.5, 2.5) - 3.0 * noise(sampler).x) < 0.5, 3.0 * power, BLACK)
    bounces, faint, direct = 1, _FAINT * mean(power), _is_direct(world, light)
    stray, is_key = False, light == walk.keys[0] or light == walk.keys[1]
    walk.work += 1.0
    for step in range(world.max_bounces + MOST_PANES):
        if not greatest(power) > 0.0 or bounces > world.max_bounces:
            return
        walk.work += 1.0
        hit = nearest_hit(world.geometry, ray)
        power *= enter_stretch(world, ray, hit.distance, walk.interior, stretch)
        u = draw(sampler, 2 + 2 * step) if step < _EVEN_STEPS else noise(sampler)
        collision, solid = fly(world.fogs, stretch, hit.distance, power, u.x, False, sampler), AIR
        if step == 0:
            stray = not _meets_any(walk, ray)
        if not direct:
            arriving = _arriving(world, stretch, collision, power)
            for index in range(walk.count):
                walk.work += (
                    _count_track(walk.tallies[index], stray, ray, collision.distance, power, arriving, u.y) / 16
                )
        power *= collision.weight
        if collision.span != NO_COLLISION:
            describe_fog(world.fogs, stretch.spans[collision.span], ray, collision.distance, point)
        elif hit.slot == NOTHING:
            return
        else:
            solid = describe(world.geometry, ray, hit, walk.interior, point).solid
        v = draw(sampler, 3 + 2 * step) if step < _EVEN_STEPS else noise(sampler)
        bounce = sample(point, -ray.direction, v, True)
        bounces += where(bounce.lobe == CLEAR, 0, 1)
        refracted = bounce.sharp and dot(bounce.direction, point.normal) < 0.0
        direct = direct and (bounce.lobe == CLEAR or (refracted and is_key))
        power *= bounce.weight
        survival = min(mean(power) / faint, 1.0)
        if u.z >= survival:
            return
        power, ray = power / survival, go_on(point, solid, bounce.direction, walk.interior)


@device
def _meets_any(walk: _Walk, ray: Ray) -> bool:
    for index in range(walk.count):
        cells = walk.tallies[index].cells
        enter, leave = box_interval(into(cells.cells_from_world, ray), BLACK, cells.extent)
        if max(enter, 0.0) < leave:
            return True
    return False


@device
def _arriving(world: World, stretch: Stretch, collision: Collision, power: Vec) -> Vec:
    """The power at the end of a flight. Coloured fog changes its hue on the way, but not its sum."""
    shares = collision.weight
    if collision.span != NO_COLLISION:
        shares /= maximum(world.fogs.items[stretch.spans[collision.span].fog].density, 1e-20)
    return power * shares * (3.0 * mean(power) / max(dot(power, shares), 1e-37))


@device
def _count_track(tally: _Tally, stray: bool, ray: Ray, distance: float, leaving: Vec, arriving: Vec, u: float) -> float:
    """Leave the power at points about a cell apart. Returns their number."""
    cells = tally.cells
    own = into(cells.cells_from_world, ray)
    enter, leave = box_interval(own, BLACK, cells.extent)
    enter, leave = max(enter, 0.0), min(leave, distance)
    if not enter < leave:
        return 0.0
    count = int((leave - enter) * length(own.direction)) + 1
    step = (leave - enter) / count
    power = (leaving + (arriving - leaving) * (0.5 * (enter + leave) / distance)) * step
    flow = ray.direction * mean(power)
    left = Wide(power.x, power.y, power.z, flow.x, flow.y, flow.z, mean(power) * mean(power), 0.0)
    for index in range(count):
        cell = minimum(maximum(along(own, enter + (index + u) * step), 0.0), cells.extent - 0.5)
        tally.sums[2 * ((int(cell.x) * cells.y + int(cell.y)) * cells.z + int(cell.z)) + where(stray, 1, 0)] += left
    return float(count)
