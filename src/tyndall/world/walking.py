"""Walking a hierarchy to the leaves that a ray meets."""

from typing import Annotated, NamedTuple

from tyndall.jit import (
    Array,
    Record,
    Vec,
    Wide,
    device,
    inlined,
    lanes_of,
    least,
    load8,
    lowest_bit,
    maximum,
    minimum,
    push_lanes,
    where,
)
from tyndall.optics.elementary import INFINITY
from tyndall.optics.quadrics import reciprocal
from tyndall.optics.vectors import Ray
from tyndall.world.bvh import STACK, Node

DONE = -1


class Stack(Record):
    """The subtrees still to visit, and where the ray enters each. A walk starts with the root alone on it."""

    entries: Annotated[Array[int], STACK]
    distances: Annotated[Array[float], STACK]


class Slabs(NamedTuple):
    """A ray, ready for box tests: the distance to a plane is its coordinate times `inverse`, plus an offset."""

    inverse: Vec
    near_offset: Vec
    far_offset: Vec
    near_x: int
    near_y: int
    near_z: int


@device
def begin(stack: Stack, ray: Ray) -> Slabs:
    stack.entries[0], stack.distances[0] = 0, 0.0
    inverse = reciprocal(ray.direction)
    offset = -ray.origin * inverse
    slack = abs(offset) * 4e-7  # More than rounding takes, so that no box is missed.
    near_x, near_y, near_z = (
        where(inverse.x < 0.0, 8, 0),
        where(inverse.y < 0.0, 24, 16),
        where(inverse.z < 0.0, 40, 32),
    )
    return Slabs(inverse, offset - slack, offset + slack, near_x, near_y, near_z)


@device
def _meet(node: Node, slabs: Slabs, limit: float) -> tuple[Wide, Wide]:
    """Where the ray enters and leaves each child's box."""
    near_x = load8(node.bounds, slabs.near_x) * slabs.inverse.x + slabs.near_offset.x
    near_y = load8(node.bounds, slabs.near_y) * slabs.inverse.y + slabs.near_offset.y
    near_z = load8(node.bounds, slabs.near_z) * slabs.inverse.z + slabs.near_offset.z
    far_x = load8(node.bounds, slabs.near_x ^ 8) * slabs.inverse.x + slabs.far_offset.x
    far_y = load8(node.bounds, slabs.near_y ^ 8) * slabs.inverse.y + slabs.far_offset.y
    far_z = load8(node.bounds, slabs.near_z ^ 8) * slabs.inverse.z + slabs.far_offset.z
    near = maximum(maximum(near_x, near_y), maximum(near_z, 0.0))
    return near, minimum(minimum(far_x, far_y), minimum(far_z, limit)) * 1.0000005


@inlined
def any_leaf(nodes: Array[Node], slabs: Slabs, limit: float, stack: Stack, top: int) -> tuple[int, int]:
    """The next leaf in no particular order, or `DONE`; and the stack's new height."""
    while top > 0:
        top -= 1
        entry = stack.entries[top]
        if entry < 0:
            return ~entry, top
        near, far = _meet(nodes[entry], slabs, limit)
        top = push_lanes(stack.entries, top, nodes[entry].children, lanes_of(near <= far))
    return DONE, 0


@inlined
def near_leaf(nodes: Array[Node], slabs: Slabs, limit: float, stack: Stack, top: int) -> tuple[int, int]:
    """As `any_leaf`, but going down by the nearest child, so that an early hit rules out the rest."""
    while top > 0:
        top -= 1
        if stack.distances[top] > limit * 1.0000005:
            continue
        entry = stack.entries[top]
        while entry >= 0:
            node = nodes[entry]
            near, far = _meet(node, slabs, limit)
            met = lanes_of(near <= far)
            if met == 0:
                break
            nearest = lowest_bit(met)
            if met & (met - 1):
                nearest = lowest_bit(met & lanes_of(near <= least(where(near <= far, near, Wide(INFINITY)))))
                push_lanes(stack.distances, top, near, met ^ 1 << nearest)
                top = push_lanes(stack.entries, top, node.children, met ^ 1 << nearest)
            entry = node.children[nearest]
        if entry < 0:
            return ~entry, top
    return DONE, 0
