"""Which faces of a lattice of cells the wind cannot cross.

A face is closed if a surface parts the centres of its two cells. So a wall of no thickness still stops the wind.
"""

import numpy as np
from numpy.typing import NDArray

from tyndall.contents.parts import Ball, Shapes
from tyndall.contents.placing import transformed
from tyndall.formats.model import Part
from tyndall.jit import Array, Byte, Vec, floats, floor, kernel, maximum, minimum
from tyndall.scene.placement import Matrix

Cells = tuple[int, int, int]
Faces = list[NDArray[np.bool_]]
"""For each axis, the faces across it: one more than the cells along that axis."""

_SLACK = 1e-4
"""Triangles are this much too large, so that no line slips between two."""


def open_air(cells: Cells) -> Faces:
    return [np.zeros(np.add(cells, step), bool) for step in np.eye(3, dtype=int)]


def closed_faces(shapes: Shapes, cells: Cells, lattice_from_world: Matrix) -> Faces:
    """In the lattice's space, the cells' centres are at whole numbers from zero."""
    # The kernel wants the axis that it works along to come last.
    orders = [((axis + 1) % 3, (axis + 2) % 3, axis) for axis in range(3)]
    marks = [np.zeros((cells[u], cells[v], cells[w] + 1), np.uint8) for u, v, w in orders]
    for part in shapes.parts:
        if not part.moves:
            _mark_part(part, lattice_from_world, cells, orders, marks)
    closed = [np.transpose(mark, np.argsort(order)) > 0 for mark, order in zip(marks, orders, strict=True)]
    for ball in shapes.balls:
        if not ball.moves:
            _close_ball(ball, lattice_from_world, cells, closed)
    return closed


def _mark_part(
    part: Part, lattice_from_world: Matrix, cells: Cells, orders: list[Cells], marks: list[NDArray[np.uint8]]
) -> None:
    corners = transformed(part.mesh.positions, lattice_from_world @ part.world_from_mesh)
    if any(column.max() < -1 or column.min() > count for column, count in zip(corners.T, cells, strict=True)):
        return
    triangles = np.ascontiguousarray(part.mesh.triangles, np.int32)
    for order, mark in zip(orders, marks, strict=True):
        _mark_crossings(floats(corners[:, order]), triangles, len(triangles), mark, *mark.shape)


def _close_ball(ball: Ball, lattice_from_world: Matrix, cells: Cells, closed: Faces) -> None:
    lattice_from_unit = lattice_from_world @ ball.world_from_unit
    centre, reach = lattice_from_unit[:3, 3], np.linalg.norm(lattice_from_unit[:3, :3], axis=1)
    low, high = (np.clip(end, -1, cells).astype(int) for end in (np.floor(centre - reach), np.ceil(centre + reach)))
    centres = np.moveaxis(np.indices(tuple(high - low + 1)), 0, -1) + low
    inside = np.linalg.norm((centres - centre) @ np.linalg.inv(lattice_from_unit[:3, :3]).T, axis=-1) < 1
    for axis, faces in enumerate(closed):
        crossed = np.argwhere(np.diff(inside, axis=axis)) + low + np.eye(3, dtype=int)[axis]
        faces[tuple(crossed[((crossed >= 0) & (crossed < faces.shape)).all(axis=1)].T)] = True


@kernel
def _mark_crossings(
    corners: Array[Vec], triangles: Array[int], count: int, marks: Array[Byte], wide: int, high: int, deep: int
) -> None:
    """Marks the face at which each triangle crosses each line of centres along Z."""
    for index in range(count):
        a, b, c = (corners[triangles[3 * index]], corners[triangles[3 * index + 1]], corners[triangles[3 * index + 2]])
        first, second = b - a, c - a
        area = first.x * second.y - first.y * second.x
        if area == 0.0:
            continue
        start = minimum(maximum(-floor(_SLACK - minimum(a, minimum(b, c))), 0.0), 1e6)
        end = maximum(minimum(floor(maximum(a, maximum(b, c)) + _SLACK) + 1.0, Vec(float(wide), float(high), 0.0)), 0.0)
        for x in range(int(start.x), int(end.x)):
            for y in range(int(start.y), int(end.y)):
                across, up = float(x) - a.x, float(y) - a.y
                u, v = (across * second.y - up * second.x) / area, (first.x * up - first.y * across) / area
                face = a.z + u * first.z + v * second.z + 1.0
                if min(min(u, v), 1.0 - u - v) >= -_SLACK and face >= 0.0 and face < float(deep):
                    marks[(x * high + y) * deep + int(face)] = 1
