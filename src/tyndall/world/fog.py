"""Fogs as records, and the span that a ray has in each."""

import dataclasses
import math

import numpy as np
from numpy.typing import NDArray

from tyndall.contents.parts import Volume
from tyndall.errors import InputError
from tyndall.jit import Array, Record, Vec, Wide, device, floats
from tyndall.optics import fog_profiles as shapes
from tyndall.optics.elementary import clamp, exp
from tyndall.optics.fog_profiles import EVEN, EXPONENTIAL, GRID, Span, column
from tyndall.optics.quadrics import box_interval, cone_intervals, sphere_interval
from tyndall.optics.vectors import WHITE, Affine, Ray, affine, along, dot, into, inverse_about_origin, turn
from tyndall.scene import HeightFog, UniformFog
from tyndall.world.assembly import placed_boxes
from tyndall.world.grids import Grid, build_grid, value_at

MOST_SPANS = 512
_SOLIDS = {"sphere": shapes.SPHERE, "box": shapes.BOX, "cylinder": shapes.CYLINDER, "cone": shapes.CONE}
_THINNEST = 30.0
"""Height fog ends where it has thinned by e to this power."""
_LEVEL = Vec(1.0, 0.0, 1.0)
_NO_GRID = -1
_DENSEST_VOXEL = 1000


class Fog(Record):
    density: Vec
    albedo: Vec
    emission: Vec
    local_from_world: Affine
    box: Affine
    """Takes the cube from 0 to 1 to a box around the fog, if it has bounds."""
    shape: int
    """`EVEN` is all the space below `base_height`, and `EXPONENTIAL` all above it: height fog is one of each."""
    anisotropy: float
    softness: float
    base_height: float
    falloff: float
    grid: int
    heat: int
    """With `grid`, places in the list of grids."""
    heat_from_world: Affine
    glow: Array[Vec]
    glow_steps: int


class Fogs(Record):
    items: Array[Fog]
    grids: Array[Grid]
    count: int


def build_fogs(volumes: tuple[Volume, ...], origin: NDArray[np.float64]) -> tuple[Fogs, NDArray[np.float64]]:
    """The fogs, and a box around each one that has bounds."""
    fogs, grids, extents = [], list[Grid](), [np.zeros((0, 2, 3))]
    for volume in volumes:
        if max(volume.density) == 0:
            continue
        matrix = volume.world_from_local.copy()
        matrix[:3, 3] -= origin
        fog, own_box = _record(volume), np.array([[-1.0] * 3, [1.0] * 3])
        if isinstance(volume.fog, HeightFog) and volume.fog.falloff > 0:
            fog.base_height, fog.falloff = volume.fog.base_height - origin[1], volume.fog.falloff
            fogs.append(dataclasses.replace(fog, shape=EXPONENTIAL))
        elif not isinstance(volume.fog, HeightFog | UniformFog):
            if volume.heat is not None and volume.glow is not None:
                heat = build_grid(volume.heat)
                fog.heat, fog.heat_from_world = len(grids), affine(inverse_about_origin(matrix @ heat.world_from_grid))
                fog.glow, fog.glow_steps = floats(volume.glow), len(volume.glow) - 1
                grids.append(heat.grid)
            if volume.grid is not None:
                grid, placement = build_grid(volume.grid)
                fog.grid, matrix, own_box = (
                    len(grids),
                    matrix @ placement,
                    np.array([grid.low.values, grid.high.values]),
                )
                grids.append(grid)
                _check_trackable(volume, grid, matrix)
            fog.shape, fog.local_from_world = _SOLIDS.get(volume.fog.type, GRID), affine(inverse_about_origin(matrix))
            fog.box = affine(matrix @ np.c_[np.diag([*(own_box[1] - own_box[0]), 0])[:, :3], [*own_box[0], 1]])
            extents.append(placed_boxes(matrix[None], own_box[None]))
        fogs.append(fog)
    if len(fogs) > MOST_SPANS:
        raise InputError(f"A scene may have {MOST_SPANS} fogs, a height fog counting as two. Merge some into a grid.")
    return Fogs(items=fogs, grids=grids, count=len(fogs)), np.concatenate(extents)


def _check_trackable(volume: Volume, grid: Grid, world_from_grid: NDArray[np.float64]) -> None:
    """Tracking steps through a brick at the pace of its densest voxel, even where it is empty."""
    excess = np.asarray(grid.bricks)["excess"].max(initial=0)
    depth = max(volume.density) * float(excess) * np.linalg.norm(world_from_grid[:3, :3], axis=0).max()
    if depth > _DENSEST_VOXEL:
        raise InputError(
            f"A grid fog has an optical depth of {depth:.3g} across one voxel, and the limit is {_DENSEST_VOXEL}. "
            "Lower its `density`: far below the limit it already looks solid."
        )


def fog_ceiling(fogs: Fogs) -> float:
    """The height above which endless fog stops less than a part in 100,000 of light from overhead."""
    heights = [-math.inf]
    for fog in (fogs.items[index] for index in range(fogs.count)):
        if fog.shape == EVEN:
            heights.append(fog.base_height)
        elif fog.shape == EXPONENTIAL:
            heights.append(fog.base_height + math.log(1e5 * max(fog.density.values) / fog.falloff) / fog.falloff)
    return max(heights)


def _record(volume: Volume) -> Fog:
    """Endless and even, until it is given a shape."""
    return Fog(
        density=Vec.of(volume.density),
        albedo=Vec.of(volume.fog.albedo),
        emission=Vec.of(volume.fog.emission),
        local_from_world=affine(np.eye(4)),
        box=affine(np.eye(4)),
        shape=EVEN,
        anisotropy=volume.fog.anisotropy,
        softness=getattr(volume.fog, "softness", 0.0),
        base_height=math.inf,
        falloff=0.0,
        grid=_NO_GRID,
        heat=_NO_GRID,
        heat_from_world=affine(np.eye(4)),
        glow=floats([]),
        glow_steps=0,
    )


@device
def find_span(fogs: Fogs, index: int, ray: Ray, length: float, span: Span) -> bool:
    """Fill in the span, if the first `length` metres of the ray meet that fog."""
    fog = fogs.items[index]
    own = into(fog.local_from_world, ray)
    start, end = _interval(fogs, fog, own)
    start, end = max(start, 0.0), min(end, length)
    if not start < end:
        return False
    span.fog, span.start, span.end, span.shape, span.column = index, start, end, fog.shape, end - start
    if fog.shape == EXPONENTIAL:
        span.at_start = exp(-fog.falloff * clamp(along(ray, start).y - fog.base_height, 0.0, _THINNEST / fog.falloff))
        span.rate = clamp(fog.falloff * ray.direction.y, -_THINNEST / (end - start), 1e30)
        span.column = column(span, end - start)
    elif fog.shape == GRID:
        span.entry, span.step = along(own, start), own.direction
    elif fog.softness > 0.0:
        span.entry, span.step, span.softness = along(own, start), own.direction, fog.softness
        span.column = column(span, end - start)
    else:
        span.shape = EVEN
    return span.column > 0.0


@device
def _interval(fogs: Fogs, fog: Fog, own: Ray) -> tuple[float, float]:
    if fog.shape == shapes.SPHERE:
        return sphere_interval(own)
    low, high = -WHITE, WHITE
    if fog.shape == GRID:
        low, high = fogs.grids[fog.grid].low, fogs.grids[fog.grid].high
    elif fog.shape == EVEN:
        low, high = Vec(-1e15), Vec(1e15, min(fog.base_height, 1e15), 1e15)
    elif fog.shape == EXPONENTIAL:
        low, high = Vec(-1e15, fog.base_height, -1e15), Vec(1e15, fog.base_height + _THINNEST / fog.falloff, 1e15)
    start, end = box_interval(own, low, high)
    if start < end and (fog.shape == shapes.CYLINDER or fog.shape == shapes.CONE):
        # Solved from the middle of the box, where the quadratic's terms are small.
        middle = 0.5 * (start + end)
        near, far = round_interval(fog.shape == shapes.CONE, along(own, middle), own.direction)
        return max(start, middle + near), min(end, middle + far)
    return start, end


@device
def round_interval(tapered: bool, origin: Vec, direction: Vec) -> tuple[float, float]:
    """Where a ray is within the side of the cylinder or of the cone."""
    if not tapered:
        return sphere_interval(Ray(origin * _LEVEL, direction * _LEVEL))
    radius, growth = 0.5 * (1.0 - origin.y), -0.5 * direction.y
    a, b = dot(direction * _LEVEL, direction) - growth * growth, dot(origin * _LEVEL, direction) - radius * growth
    c = dot(origin * _LEVEL, origin) - radius * radius
    start, end = cone_intervals(Wide(a), Wide(b), Wide(c), Wide(radius), Wide(growth))
    return start[0], end[0]


@device
def emission_at(fogs: Fogs, fog: Fog, position: Vec) -> Vec:
    if fog.heat == _NO_GRID:
        return fog.emission
    heat = value_at(fogs.grids[fog.heat], turn(fog.heat_from_world, position - fog.heat_from_world.origin))
    step = clamp(heat, 0.0, 0.99999) * fog.glow_steps
    return fog.glow[int(step)] + (fog.glow[int(step) + 1] - fog.glow[int(step)]) * (step - int(step))
