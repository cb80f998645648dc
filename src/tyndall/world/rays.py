"""What a ray meets: the nearest surface, or the share of light that gets past all of them."""

from tyndall.jit import Vec, device, greatest, local, lowest_bit, outlined
from tyndall.optics.layers import clear_share
from tyndall.optics.point import AIR, Point, leave
from tyndall.optics.quadrics import sphere_interval
from tyndall.optics.vectors import BLACK, FAR, WHITE, Ray, along, into, unit
from tyndall.world.geometry import BALL, MESH, NOTHING, PANEL, Geometry, Hit, Instance, part_of, shape_of
from tyndall.world.solids import Interior, cross_surface
from tyndall.world.surfaces import describe, is_cut_away
from tyndall.world.triangles import TriangleTree, hit_block, shear
from tyndall.world.walking import DONE, Stack, any_leaf, begin, near_leaf

_MOST_CROSSINGS = 4096


@device
def nearest_hit(geometry: Geometry, ray: Ray) -> Hit:
    hit = Hit(FAR, NOTHING, NOTHING)
    if geometry.has_fixed:
        hit = _nearest_triangle(geometry, geometry.fixed, NOTHING, ray, ray, hit)
    if not geometry.has_instances:
        return hit
    stack = local(Stack)
    slabs, top = begin(stack, ray), 1
    while True:
        leaf, top = near_leaf(geometry.instance_nodes, slabs, hit.distance, stack, top)
        if leaf == DONE:
            return hit
        instance = geometry.instances[leaf]
        own = into(instance.local_from_world, ray)
        if instance.shape == MESH:
            hit = _nearest_triangle(geometry, geometry.trees[instance.tree], leaf, ray, own, hit)
            continue
        distance = _crossing(instance, own, 0.0)
        if distance < hit.distance:
            hit = Hit(distance, leaf, 0)


@device
def clear_between(geometry: Geometry, ray: Ray, limit: float) -> Vec:
    """The share of light that surfaces let straight through, over the first `limit` metres."""
    share = _past_triangles(geometry, geometry.fixed, NOTHING, ray, ray, limit) if geometry.has_fixed else WHITE
    if not geometry.has_instances or greatest(share) == 0.0:
        return share
    stack = local(Stack)
    slabs, top = begin(stack, ray), 1
    while greatest(share) > 0.0:
        leaf, top = any_leaf(geometry.instance_nodes, slabs, limit, stack, top)
        if leaf == DONE:
            break
        instance = geometry.instances[leaf]
        own = into(instance.local_from_world, ray)
        if instance.shape == MESH:
            share *= _past_triangles(geometry, geometry.trees[instance.tree], leaf, ray, own, limit)
            continue
        distance = _crossing(instance, own, 0.0)
        while distance < limit and greatest(share) > 0.0:
            share *= _past_surface(geometry, Hit(distance, leaf, 0), ray) if geometry.any_see_through else BLACK
            distance = _crossing(instance, own, distance)
    return share


@device
def _crossing(instance: Instance, own: Ray, after: float) -> float:
    """The next distance at which a ray meets the unit sphere or square, or `FAR`."""
    if instance.shape == BALL:
        enter, leave_at = sphere_interval(own)
        return min(enter, FAR) if enter > after else leave_at if leave_at > after else FAR
    distance = -own.origin.z / own.direction.z
    at = abs(along(own, distance))
    return distance if distance > after and max(at.x, at.y) <= 1.0 else FAR


@device
def _nearest_triangle(geometry: Geometry, tree: TriangleTree, instance: int, ray: Ray, own: Ray, hit: Hit) -> Hit:
    stack = local(Stack)
    slabs, lean, top = begin(stack, own), shear(own.direction), 1
    while True:
        leaf, top = near_leaf(tree.nodes, slabs, hit.distance, stack, top)
        if leaf == DONE:
            return hit
        lanes, distances = hit_block(tree.blocks[leaf], own, lean, hit.distance)
        while lanes:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            found = Hit(distances[lane], instance, 8 * leaf + lane)
            if found.distance < hit.distance and not (geometry.any_see_through and is_cut_away(geometry, found, ray)):
                hit = found


@device
def _past_triangles(geometry: Geometry, tree: TriangleTree, instance: int, ray: Ray, own: Ray, limit: float) -> Vec:
    stack = local(Stack)
    slabs, lean, top, share = begin(stack, own), shear(own.direction), 1, WHITE
    last_passed = -1.0
    while True:
        leaf, top = any_leaf(tree.nodes, slabs, limit, stack, top)
        if leaf == DONE:
            return share
        lanes, distances = hit_block(tree.blocks[leaf], own, lean, limit)
        if lanes and not geometry.any_see_through:
            return BLACK
        while lanes:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            passed = _past_surface(geometry, Hit(distances[lane], instance, 8 * leaf + lane), ray)
            if greatest(passed) == 0.0:
                return BLACK
            # Two triangles at one distance, along an edge or as a pane's front and back, are one surface.
            if abs(distances[lane] - last_passed) > 4e-7 * last_passed:
                share, last_passed = share * passed, distances[lane]


@outlined
def _past_surface(geometry: Geometry, hit: Hit, ray: Ray) -> Vec:
    shape = shape_of(geometry, hit)
    if shape == PANEL or not geometry.materials[part_of(geometry, hit).material].see_through:
        return BLACK
    if shape == MESH and is_cut_away(geometry, hit, ray):
        return WHITE
    point, interior = local(Point), local(Interior)
    interior.count = 0
    describe(geometry, ray, hit, interior, point)
    return clear_share(point, ray.direction) if point.finished else BLACK


@outlined
def find_interior(geometry: Geometry, position: Vec, interior: Interior) -> None:
    """The solids around a place: those that a ray from it crosses an odd number of times, the nearest innermost."""
    point = local(Point)
    ray, interior.count = Ray(position, unit(Vec(0.3183, 0.8414, 0.4342))), 0
    for _ in range(_MOST_CROSSINGS):
        hit = nearest_hit(geometry, ray)
        if hit.slot == NOTHING:
            break
        solid = describe(geometry, ray, hit, interior, point).solid
        if solid != AIR:
            cross_surface(interior, solid)
        ray = leave(point, ray.direction)
    for index in range(interior.count // 2):
        other = interior.count - 1 - index
        interior.solids[index], interior.solids[other] = interior.solids[other], interior.solids[index]
