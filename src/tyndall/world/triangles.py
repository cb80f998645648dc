"""Triangles in blocks of eight under a hierarchy, and a watertight test against a whole block at once."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import (
    Array,
    Record,
    Vec,
    Wide,
    device,
    greatest,
    inlined,
    kernel,
    lanes_of,
    load8,
    maximum,
    minimum,
    rounded_product,
    rows,
    where,
)
from tyndall.optics.vectors import Ray, cross, dot, unit
from tyndall.world.bvh import Group, Node, build_tree


class Block(Record):
    corners: Annotated[Array[float], 72]
    """Eight triangles' X of the first corner, then its Y and Z, and so for the other two."""
    normals: Annotated[Array[float], 24]
    """Unit vectors, laid out likewise. An absent or degenerate triangle's is zero, and nothing hits it."""
    parts: Annotated[Array[int], 8]
    triangles: Annotated[Array[int], 8]
    """Each one's number in its part's mesh."""


class TriangleTree(Record):
    nodes: Array[Node]
    blocks: Array[Block]


class Shear(NamedTuple):
    """The map that makes a ray the Z axis (Woop et al. 2013), as a choice of two axes to lean along the third."""

    first: int
    second: int
    main: int
    first_slope: float
    second_slope: float


def triangle_tree(
    positions: NDArray[Any], triangles: NDArray[np.int32], parts: NDArray[np.int32], starts: NDArray[np.int32]
) -> TriangleTree:
    """`parts` names each triangle's part, and `starts` each part's first triangle."""
    items = rows(Group, len(triangles))
    _bound(positions, triangles, len(triangles), items)
    tree = build_tree(items, 8)
    del items
    blocks = rows(Block, len(tree.leaves))
    _fill(positions, triangles, parts, starts, tree.order, tree.leaves, len(blocks), blocks)
    return TriangleTree(nodes=tree.nodes, blocks=blocks)


@device
def _corners(positions: Array[Vec], triangles: Array[int], index: int) -> tuple[Vec, Vec, Vec]:
    return positions[triangles[3 * index]], positions[triangles[3 * index + 1]], positions[triangles[3 * index + 2]]


@kernel
def _bound(positions: Array[Vec], triangles: Array[int], count: int, items: Array[Group]) -> None:
    for index in range(count):
        a, b, c = _corners(positions, triangles, index)
        item = items[index]
        item.low, item.high, item.first = minimum(minimum(a, b), c), maximum(maximum(a, b), c), index


@kernel
def _fill(
    positions: Array[Vec],
    triangles: Array[int],
    parts: Array[int],
    starts: Array[int],
    order: Array[int],
    leaves: Array[int],
    count: int,
    blocks: Array[Block],
) -> None:
    for leaf in range(count):
        block = blocks[leaf]
        for lane in range(leaves[2 * leaf + 1]):
            index = order[leaves[2 * leaf] + lane]
            a, b, c = _corners(positions, triangles, index)
            normal = _normal(a, b, c)
            for axis in range(3):
                place = 8 * axis + lane
                block.corners[place], block.corners[24 + place], block.corners[48 + place] = a[axis], b[axis], c[axis]
                block.normals[place] = normal[axis]
            block.parts[lane], block.triangles[lane] = parts[index], index - starts[parts[index]]


@device
def _normal(a: Vec, b: Vec, c: Vec) -> Vec:
    """From the two shortest sides, which cancel least in a sliver."""
    ab, bc, ca = b - a, c - b, a - c
    area = cross(ab, bc)
    if dot(ab, ab) > max(dot(bc, bc), dot(ca, ca)):
        area = cross(bc, ca)
    elif dot(bc, bc) > dot(ca, ca):
        area = cross(ca, ab)
    size = greatest(abs(area))
    return unit(area / size) if size > 1e-35 else Vec(0.0)


@device
def corner(block: Block, lane: int, which: int) -> Vec:
    place = 24 * which + lane
    return Vec(block.corners[place], block.corners[place + 8], block.corners[place + 16])


@device
def face_normal(block: Block, lane: int) -> Vec:
    return Vec(block.normals[lane], block.normals[lane + 8], block.normals[lane + 16])


@device
def corner_weights(block: Block, lane: int, point: Vec) -> tuple[float, float]:
    """The barycentric weights of the second and third corner."""
    a, normal = corner(block, lane, 0), face_normal(block, lane)
    ab, ac = corner(block, lane, 1) - a, corner(block, lane, 2) - a
    area = dot(cross(ab, ac), normal)
    second = min(max(dot(cross(point - a, ac), normal) / area, 0.0), 1.0)
    return second, min(max(dot(cross(ab, point - a), normal) / area, 0.0), 1.0 - second)


@device
def shear(direction: Vec) -> Shear:
    size = abs(direction)
    main = where(size.x > max(size.y, size.z), 0, where(size.y > size.z, 1, 2))
    first, second = where(main == 0, 1, 0), where(main == 2, 1, 2)
    return Shear(first, second, main, direction[first] / direction[main], direction[second] / direction[main])


@device
def _sheared(block: Block, which: int, origin: Vec, lean: Shear) -> tuple[Wide, Wide]:
    depth = load8(block.corners, 24 * which + 8 * lean.main) - origin[lean.main]
    x = load8(block.corners, 24 * which + 8 * lean.first) - origin[lean.first]
    y = load8(block.corners, 24 * which + 8 * lean.second) - origin[lean.second]
    return x - depth * lean.first_slope, y - depth * lean.second_slope


@device
def _edge(ax: Wide, ay: Wide, bx: Wide, by: Wide) -> Wide:
    """Fused, this would round differently for the two triangles at an edge, and a ray could slip between them."""
    return rounded_product(ax, by) - rounded_product(ay, bx)


@inlined
def hit_block(block: Block, ray: Ray, lean: Shear, limit: float) -> tuple[int, Wide]:
    """The lanes that the ray hits, and the distances."""
    ax, ay = _sheared(block, 0, ray.origin, lean)
    bx, by = _sheared(block, 1, ray.origin, lean)
    cx, cy = _sheared(block, 2, ray.origin, lean)
    u, v, w = _edge(bx, by, cx, cy), _edge(cx, cy, ax, ay), _edge(ax, ay, bx, by)
    lowest, highest = minimum(minimum(u, v), w), maximum(maximum(u, v), w)
    inside = ((lowest >= 0.0) & (highest > 0.0)) | ((highest <= 0.0) & (lowest < 0.0))
    # The distance comes from the plane, whose error does not grow with the triangle's size.
    nx, ny, nz = load8(block.normals, 0), load8(block.normals, 8), load8(block.normals, 16)
    height = nx * (load8(block.corners, 0) - ray.origin.x) + ny * (load8(block.corners, 8) - ray.origin.y)
    height += nz * (load8(block.corners, 16) - ray.origin.z)
    distance = height / (nx * ray.direction.x + ny * ray.direction.y + nz * ray.direction.z)
    return lanes_of(inside & (distance > 0.0) & (distance < limit)), distance
