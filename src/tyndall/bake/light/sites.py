"""Sites: the places, on surfaces and in the air, where baked light is measured.

They are found by casting rays through a cube, so the surfaces need no texture coordinates and may be of any kind.
"""

import functools
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tyndall.jit import Array, Record, Vec, device, floats, greatest, joined, kernel, least, local, picked, rows, where
from tyndall.optics.elementary import INFINITY
from tyndall.optics.point import Point, leave
from tyndall.optics.sampler import Sampler, noise, start
from tyndall.optics.vectors import BLACK, Ray, along, dot, mean, tangents, turn, turn_transposed
from tyndall.trace.passes import Run
from tyndall.world.geometry import BALL, MESH, NOTHING, Hit, block_of, part_of, shape_of
from tyndall.world.lamps import sample_lamp
from tyndall.world.light_tree import choose_for_point
from tyndall.world.rays import clear_between, nearest_hit
from tyndall.world.solids import Interior
from tyndall.world.surfaces import describe
from tyndall.world.triangles import face_normal
from tyndall.world.world import World

CELLS = 4
"""Along each side of a cube."""
UP = Vec(0.0, 1.0, 0.0)
LIFT = 0.02
"""Of a cell: rays skim this far above a surface, so as to pass its own small unevenness."""
SQUARE_ON = 0.95
"""A wall whose normal has this much along an axis is taken to stand across that axis."""
LEANING = 0.2
"""A surface counts toward each axis along which its normal has more than this."""

_LINES = 6
"""The rays along each axis of a cube number the square of this."""
_MOST_LAYERS = 12
_DIAGONAL = 3**0.5
_NEAR = 2.0
"""In cells: places that are no further apart may share a node."""
_CUBES_AT_ONCE = 32


class Site(Record):
    position: Vec
    normal: Vec
    """Zero in the air."""
    clearance: float
    cube: int
    cramped: bool
    """Whether it is in a gap of less than two cells, or closely covered by something."""
    enclosed: bool
    """Whether it is so closely covered that, if it is black, it must lie inside something."""


class _Wall(NamedTuple):
    distance: float
    normal: Vec
    from_behind: bool


class _Search(Record):
    sampler: Sampler
    corner: Vec
    out: Array[Site]
    count: int
    cube: int
    cell: float
    snug: float


def find_sites(
    world: World, corners: NDArray[Any], sides: NDArray[Any], in_air: bool, snug: float, run: Run
) -> NDArray[Any]:
    """In each of some cubes. A closed, unlit space narrower than `snug` is the inside of something, and gets none."""
    lows, sizes = floats(corners), floats(sides)

    def search(first: int) -> NDArray[Any]:
        end = min(first + _CUBES_AT_ONCE, len(sizes))
        out = rows(Site, (end - first) * (9 * CELLS**3 if in_air else 30 * _MOST_LAYERS * _LINES**2))
        return picked(out, slice(_search(world, lows, sizes, first, end, in_air, snug, out))).copy()

    return joined([rows(Site, 0), *run(functools.partial(search, at) for at in range(0, len(sizes), _CUBES_AT_ONCE))])


@device
def axis_vector(axis: int) -> Vec:
    return Vec(where(axis == 0, 1.0, 0.0), where(axis == 1, 1.0, 0.0), where(axis == 2, 1.0, 0.0))


@device
def _across(normal: Vec, way: int) -> Vec:
    """One of four directions along a surface."""
    first, second = tangents(normal)
    return where(way < 2, first, second) * where(way & 1 == 0, 1.0, -1.0)


@device
def look_along(world: World, ray: Ray, limit: float, point: Point) -> Hit:
    """The nearest surface within a distance, which is described in the point; or a miss."""
    hit, interior = nearest_hit(world.geometry, ray), local(Interior)
    if hit.slot == NOTHING or hit.distance > limit:
        return Hit(limit, NOTHING, NOTHING)
    interior.count = 0
    describe(world.geometry, ray, hit, interior, point)
    return hit


@kernel
def _search(
    world: World,
    corners: Array[Vec],
    sides: Array[float],
    first: int,
    end: int,
    in_air: bool,
    snug: float,
    out: Array[Site],
) -> int:
    search = local(_Search)
    search.out, search.count, search.snug = out, 0, snug
    for cube in range(first, end):
        search.cube, search.corner, search.cell = cube, corners[cube], sides[cube] / CELLS
        start(search.sampler, world.sobol, 0, cube, 0)
        if in_air:
            for cell in range(CELLS * CELLS * CELLS):
                _fill(world, search, corners[cube] + Vec(cell >> 4, cell >> 2 & 3, cell & 3) * search.cell)
        else:
            for line in range(3 * _LINES * _LINES):
                _pierce(world, search, line)
    return search.count


@device
def _fill(world: World, search: _Search, low: Vec) -> None:
    """Offer a place anywhere in a cell, and one in each corner that a wall shuts off closely or at a slant."""
    u, point = noise(search.sampler), local(Point)
    _offer(world, search, low + Vec(u.x, u.y, u.z) * search.cell, BLACK, 0.0, False)
    for corner in range(8):
        high = Vec(corner >> 2, corner >> 1 & 1, corner & 1)
        ray = Ray(low + high * search.cell, (1.0 - 2.0 * high) / _DIAGONAL)
        hit = look_along(world, ray, _DIAGONAL * search.cell, point)
        if hit.slot != NOTHING and (hit.distance < 0.5 * search.cell or greatest(abs(point.normal)) < SQUARE_ON):
            _offer(world, search, along(ray, 0.5 * hit.distance), BLACK, 0.0, False)


@device
def _pierce(world: World, search: _Search, line: int) -> None:
    """Offer both faces of each surface that one line through the cube crosses more squarely than the other axes do."""
    corner, side = search.corner, CELLS * search.cell
    axis, u, point = line % 3, noise(search.sampler), local(Point)
    across = axis_vector((axis + 1) % 3) * (line // 3 % _LINES + u.x)
    across += axis_vector((axis + 2) % 3) * (line // (3 * _LINES) + u.y)
    ray = Ray(corner + across * (side / _LINES), axis_vector(axis))
    for _ in range(_MOST_LAYERS):
        hit = look_along(world, ray, corner[axis] + side - ray.origin[axis], point)
        if hit.slot == NOTHING:
            return
        if abs(point.normal[axis]) >= greatest(abs(point.normal)):
            back = _from_inside(world, ray, hit)
            for face in range(2):
                normal, on_back = where(face == 0, point.normal, -point.normal), back == (face == 0)
                if _offer(world, search, point.position, normal, point.clearance, on_back):
                    _hug_walls(world, search, Ray(point.position, normal), point.clearance, on_back)
        ray = leave(point, ray.direction)


@device
def _hug_walls(world: World, search: _Search, stand: Ray, clearance: float, on_back: bool) -> None:
    """Offer places at the foot of slanted walls nearby, so that a sliver of a cell that they shut off has a site."""
    point, lift = local(Point), clearance + LIFT * search.cell
    for way in range(4):
        ray = Ray(along(stand, lift), _across(stand.direction, way))
        hit = look_along(world, ray, search.cell, point)
        upright = abs(dot(point.normal, stand.direction)) < 0.5
        if hit.slot != NOTHING and upright and greatest(abs(point.normal)) < SQUARE_ON:
            down = Ray(along(ray, 0.98 * hit.distance), -stand.direction)
            foot, at = look_along(world, down, 2.0 * lift, point), (down.origin - search.corner) / search.cell
            if foot.slot != NOTHING and least(at) > 0.0 and greatest(at) < CELLS:
                _offer(world, search, point.position, point.normal, point.clearance, on_back)


@device
def _offer(world: World, search: _Search, position: Vec, normal: Vec, clearance: float, on_back: bool) -> bool:
    """Keep a place, unless the backs of surfaces hem it in. Along its normal, its own surface is one end."""
    origin, on_surface = position + normal * clearance, dot(normal, normal) > 0.0
    narrowest, narrowest_inside, closed = INFINITY, INFINITY, True
    for axis in range(3):
        direction = axis_vector(axis)
        if on_surface:
            first, second = tangents(normal)
            direction = normal if axis == 0 else first if axis == 1 else second
        ahead, behind = _feel(world, Ray(origin, direction)), _Wall(0.0, normal, on_back)
        if ahead.distance < INFINITY and (axis > 0 or not on_surface):
            behind = _feel(world, Ray(origin, -direction))
        span = ahead.distance + behind.distance
        closed = closed and span < INFINITY
        # The two sides of a corner may be close, but they make no gap.
        if dot(ahead.normal, behind.normal) < -0.5:
            narrowest = min(narrowest, span)
            if ahead.from_behind and behind.from_behind:
                narrowest_inside = min(narrowest_inside, span)
    near = _NEAR * search.cell
    if closed and narrowest_inside < max(search.snug, near) and not _sees_a_lamp(world, origin, normal, search.sampler):
        return False
    site = search.out[search.count]
    site.position, site.normal, site.clearance, site.cube = position, normal, clearance, search.cube
    stand = Ray(origin, normal)
    site.enclosed = on_surface and _is_covered(world, stand, search.snug)
    site.cramped = narrowest < near or site.enclosed or (on_surface and _is_sunk(world, stand, near, on_back))
    search.count += 1
    return True


@device
def _is_sunk(world: World, stand: Ray, reach: float, on_back: bool) -> bool:
    """Whether a place lies just under another surface that shares its nodes, as a sunken boulder's foot does."""
    for axis in range(3):
        if abs(stand.direction[axis]) > LEANING:
            wall = _feel(world, Ray(stand.origin, axis_vector(axis) * where(stand.direction[axis] > 0.0, 1.0, -1.0)))
            if wall.distance < reach and ((wall.from_behind and not on_back) or abs(wall.normal[axis]) > SQUARE_ON):
                return True
    return False


@device
def _is_covered(world: World, stand: Ray, reach: float) -> bool:
    """Whether something stands close over a place on every side, as where a column runs into a wall."""
    for way in range(4):
        thirty_degrees_up = 0.5 * stand.direction + 0.866 * _across(stand.direction, way)
        if _feel(world, Ray(stand.origin, thirty_degrees_up)).distance > reach:
            return False
    return True


@device
def _feel(world: World, ray: Ray) -> _Wall:
    point = local(Point)
    hit = look_along(world, ray, INFINITY, point)
    if hit.slot == NOTHING:
        return _Wall(INFINITY, BLACK, False)
    return _Wall(hit.distance, point.normal, _from_inside(world, ray, hit))


@device
def _from_inside(world: World, ray: Ray, hit: Hit) -> bool:
    """Whether a ray meets the back of a surface, going by its winding."""
    shape = shape_of(world.geometry, hit)
    if shape != MESH and shape != BALL:
        return False
    part = part_of(world.geometry, hit)
    if shape == BALL:
        own = turn(part.local_from_world, ray.origin - part.world_from_local.origin)
        return dot(own, own) < 1.0
    face = face_normal(block_of(world.geometry, hit), hit.slot & 7)
    if hit.instance != NOTHING:
        face = turn_transposed(part.local_from_world, face)
    return dot(face, ray.direction) > 0.0


@device
def _sees_a_lamp(world: World, origin: Vec, normal: Vec, sampler: Sampler) -> bool:
    lights = world.lights
    for _attempt in range(4 if lights.lamp_count > 0 else 0):
        u, lamp = noise(sampler), 0
        if lights.lamp_count > 1:
            lamp, _ = choose_for_point(lights.branches, origin, normal, u.z)
        arrival = sample_lamp(world.geometry, lights.lamps[lamp], origin, u.x, u.y)
        if mean(clear_between(world.geometry, Ray(origin, arrival.direction), arrival.distance)) > 0.0:
            return True
    return False
