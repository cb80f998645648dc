"""Kernels that collapse edges, cheapest first by Garland and Heckbert's quadric error.

A *point* is a place. A *corner* is a vertex at a point, with its normal, colour and UVs; several meet along a seam.
An edge is collapsed by moving one of its points onto the other, so no new vertex is made.
"""

from tyndall.jit import Array, Record, Vec, device, kernel, sqrt
from tyndall.optics.elementary import INFINITY
from tyndall.optics.vectors import cross, dot, length

_RIM_WEIGHT, _SEAM_WEIGHT = 8.0, 0.5
"""How firmly an open edge, and a seam, keep their course."""
_NORMAL_WEIGHT = 0.004
_LEAST_FACING = 0.25
"""The cosine of the most that a collapse may turn a triangle."""


class Point(Record):
    """Its error when moved by d is d.Ad + 2 b.d + c: taken about itself, so that 32 bits are enough."""

    position: Vec
    a_x: Vec
    a_y: Vec
    a_z: Vec
    b: Vec
    c: float
    weight: float
    first: int
    count: int
    """With `first`, its triangles in `Surface.fans`."""
    target: int
    moved: bool
    pinned: bool


class Corner(Record):
    normal: Vec
    color: Vec
    point: int


class Surface(Record):
    points: Array[Point]
    corners: Array[Corner]
    triangles: Array[int]
    fans: Array[int]
    point_count: int
    triangle_count: int


@device
def _point_at(surface: Surface, slot: int) -> int:
    return surface.corners[surface.triangles[slot]].point


@device
def _next(slot: int) -> int:
    """The slot that follows in the same triangle."""
    return slot - 2 if slot % 3 == 2 else slot + 1


@device
def _gather_fans(surface: Surface) -> None:
    """List for each point the slots of `triangles` that hold one of its corners."""
    for index in range(surface.point_count):
        surface.points[index].count = 0
    for slot in range(3 * surface.triangle_count):
        surface.points[_point_at(surface, slot)].count += 1
    taken = 0
    for index in range(surface.point_count):
        point = surface.points[index]
        point.first, taken = taken, taken + point.count
        point.count, point.moved, point.pinned = 0, False, False
    for slot in range(3 * surface.triangle_count):
        point = surface.points[_point_at(surface, slot)]
        surface.fans[point.first + point.count] = slot
        point.count += 1


@device
def _add_plane(point: Point, normal: Vec, weight: float) -> None:
    point.a_x += normal * (normal.x * weight)
    point.a_y += normal * (normal.y * weight)
    point.a_z += normal * (normal.z * weight)
    point.weight += weight


@device
def _slope(point: Point, move: Vec) -> Vec:
    return point.a_x * move.x + point.a_y * move.y + point.a_z * move.z + point.b


@device
def _error(point: Point, move: Vec) -> float:
    return abs(dot(move, _slope(point, move) + point.b) + point.c)


@device
def _edge_weight(surface: Surface, slot: int) -> float:
    """For the edge that starts at a slot: nothing if another triangle shares both its corners."""
    point, end = surface.points[_point_at(surface, slot)], surface.triangles[_next(slot)]
    weight = _RIM_WEIGHT
    for entry in range(point.first, point.first + point.count):
        other = surface.fans[entry]
        for far in (_next(other), _next(_next(other))):
            if other != slot and _point_at(surface, far) == surface.corners[end].point:
                if surface.triangles[far] == end and surface.triangles[other] == surface.triangles[slot]:
                    return 0.0
                weight = _SEAM_WEIGHT
    return weight


@device
def _add_color_planes(surface: Surface, slot: int, normal: Vec, size: float) -> None:
    """A point may slide along a line of even colour, but pays for crossing it."""
    here, second, third = (
        surface.corners[surface.triangles[slot]],
        surface.corners[surface.triangles[_next(slot)]],
        surface.corners[surface.triangles[_next(_next(slot))]],
    )
    point = surface.points[here.point]
    to_second = surface.points[second.point].position - point.position
    to_third = surface.points[third.point].position - point.position
    for channel in range(3):
        first_rise, second_rise = (second.color - here.color)[channel], (third.color - here.color)[channel]
        uphill = cross(to_third * first_rise - to_second * second_rise, normal)
        if length(uphill) > 0.0:
            _add_plane(point, uphill / length(uphill), size * (first_rise * first_rise + second_rise * second_rise))


@kernel
def measure_planes(surface: Surface) -> None:
    """Give each point the planes of its triangles, and planes that stand on its rims, seams and changes of colour."""
    _gather_fans(surface)
    for slot in range(3 * surface.triangle_count):
        start, end = surface.points[_point_at(surface, slot)], surface.points[_point_at(surface, _next(slot))]
        along = end.position - start.position
        face = cross(along, surface.points[_point_at(surface, _next(_next(slot)))].position - start.position)
        area, span = length(face), length(along)
        if area > 0.0:
            _add_plane(start, face / area, sqrt(area))
            _add_color_planes(surface, slot, face / area, sqrt(area))
            weight = _edge_weight(surface, slot) * span
            if weight > 0.0:
                outward = cross(along / span, face / area)
                _add_plane(start, outward, weight)
                _add_plane(end, outward, weight)


@device
def _folds(surface: Surface, point: Point, target: int) -> bool:
    """Whether moving a point would turn one of the triangles that remain too far."""
    for entry in range(point.first, point.first + point.count):
        slot = surface.fans[entry]
        second, third = _point_at(surface, _next(slot)), _point_at(surface, _next(_next(slot)))
        if second != target and third != target and second != third:
            base = surface.points[second].position
            side = surface.points[third].position - base
            before, after = cross(side, point.position - base), cross(side, surface.points[target].position - base)
            if length(before) > 0.0 and dot(before, after) <= _LEAST_FACING * length(before) * length(after):
                return True
    return False


@device
def _cost(surface: Surface, start: Corner, end: Corner) -> float:
    """In square metres. A change of normal counts as an error that grows with the edge."""
    point = surface.points[start.point]
    move = surface.points[end.point].position - point.position
    turn = end.normal - start.normal
    return _error(point, move) / max(point.weight, 1e-30) + (_NORMAL_WEIGHT * dot(turn, turn) + 1e-9) * dot(move, move)


@kernel
def choose_targets(surface: Surface, costs: Array[float]) -> None:
    """Find for each point its cheapest collapse."""
    _gather_fans(surface)
    for index in range(surface.point_count):
        point, least = surface.points[index], INFINITY
        for entry in range(point.first, point.first + point.count):
            slot = surface.fans[entry]
            for far in (_next(slot), _next(_next(slot))):
                end = surface.corners[surface.triangles[far]]
                cost = _cost(surface, surface.corners[surface.triangles[slot]], end)
                if cost < least and end.point != index and not _folds(surface, point, end.point):
                    least, point.target = cost, end.point
        costs[index] = least


@device
def _heir(surface: Surface, point: Point, corner: int) -> int:
    """The corner at the target on the same side of any seam; or, if there is none, this corner itself."""
    for entry in range(point.first, point.first + point.count):
        slot = surface.fans[entry]
        for far in (_next(slot), _next(_next(slot))):
            if surface.triangles[slot] == corner and _point_at(surface, far) == point.target:
                return surface.triangles[far]
    return corner


@device
def _collapse(surface: Surface, point: Point) -> None:
    target = surface.points[point.target]
    move = target.position - point.position
    target.a_x += point.a_x
    target.a_y += point.a_y
    target.a_z += point.a_z
    target.b += _slope(point, move)
    target.c += _error(point, move)
    target.weight += point.weight
    point.moved, target.pinned = True, True
    for entry in range(point.first, point.first + point.count):
        corner = surface.triangles[surface.fans[entry]]
        if surface.corners[corner].point != point.target:
            heir = _heir(surface, point, corner)
            surface.corners[corner].point = point.target
            for later in range(entry, point.first + point.count):
                if surface.triangles[surface.fans[later]] == corner:
                    surface.triangles[surface.fans[later]] = heir


@kernel
def collapse_edges(surface: Surface, order: Array[int], count: int, most: int) -> None:
    """Move up to `most` of the points in `order`. One that has taken in another waits for the next round."""
    done = 0
    for place in range(count):
        point = surface.points[order[place]]
        if done < most and not (
            point.pinned or surface.points[point.target].moved or _folds(surface, point, point.target)
        ):
            _collapse(surface, point)
            done += 1
