"""The one gate that every reader's triangles pass through, so that kernels need check nothing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tyndall.errors import InputError
from tyndall.formats import limits
from tyndall.formats.arrays import Array
from tyndall.formats.model import Material, Mesh, Model, Part

POINTS_AND_LINES = "Points and lines are left out: they have no surface."


def check_indices(indices: Array, count: int, what: str = "vertex") -> None:
    """Refuse indices that do not lie in `range(count)`."""
    if indices.size and not (indices.min() >= 0 and indices.max() < count):
        raise InputError(f"a face refers to a {what} that is not among the {count:,} given. Export the mesh again.")


def checked_mesh(
    positions: Array,
    triangles: Array,
    ignored: list[str],
    *,
    normals: Array | None = None,
    tangents: Array | None = None,
    uvs: Sequence[Array] = (),
    colors: Array | None = None,
) -> Mesh | None:
    """A mesh that keeps the promises of `Mesh` and shares no memory with the arguments, or None if it has no surface.

    Each attribute has a row for each position. What had to be left out is added to `ignored`.
    """
    limits.check(len(triangles), limits.TRIANGLES, "triangles")
    limits.check(len(positions), limits.VERTICES, "vertices")
    check_indices(triangles, len(positions))
    used, triangles = renumbered(_with_area(triangles), len(positions))
    positions = _rows(positions, used)
    if not -limits.COORDINATE <= positions.min(initial=0) <= positions.max(initial=0) <= limits.COORDINATE:
        ignored.append("Triangles with a corner that is NaN, infinite or absurdly far away are left out.")
        sound = np.abs(positions).max(axis=1) <= limits.COORDINATE
        kept, triangles = renumbered(triangles[sound[triangles].all(axis=1)], len(positions))
        used, positions = used[kept], positions[kept]
    if len(triangles) == 0:
        return None
    return Mesh(
        positions,
        triangles,
        None if normals is None else _unit_normals(_rows(normals, used), positions, triangles),
        None if tangents is None else _unit_tangents(_rows(tangents, used)),
        tuple(_bounded(_rows(uv, used), -1e6, 1e6) for uv in uvs),
        None if colors is None else _rgba(_bounded(_rows(colors, used), 0, 1)),
    )


def plain_material(mesh: Mesh) -> Material:
    """For a mesh that comes with none: matte grey, or matte in its vertices' colours."""
    return Material() if mesh.colors is None else Material(color=(1.0, 1.0, 1.0))


def single_mesh_model(mesh: Mesh | None, ignored: list[str], material: Material | None = None) -> Model:
    """The model of a format that holds one mesh."""
    parts = () if mesh is None else (Part(mesh, material or plain_material(mesh), np.eye(4)),)
    return Model(parts, ignored=tuple(ignored))


def smooth_normals(positions: Array, triangles: Array) -> NDArray[np.float64]:
    """At each vertex, the unit mean of its triangles' normals, weighted by area; zero if they cancel."""
    sums = np.zeros((3, len(positions)))
    step = max(len(positions), 1 << 16)
    for start in range(0, len(triangles), step):
        some = triangles[start : start + step]
        first = positions[some[:, 0]]
        areas = np.cross(positions[some[:, 1]] - first, positions[some[:, 2]] - first)
        for axis in range(3):
            sums[axis] += np.bincount(some.ravel(), areas[:, axis].repeat(3), len(positions))
    normals: NDArray[np.float64] = (sums / np.maximum(np.linalg.norm(sums, axis=0), 1e-300)).T
    return normals


def renumbered(indices: Array, count: int) -> tuple[Array, NDArray[np.int32]]:
    """Which of `count` items the indices use, in order, and new indices into that list."""
    if indices.size < count // 16:
        # Many small meshes may share one long list of vertices, and must not each pay for its length.
        used, inverse = np.unique(indices, return_inverse=True)
        return used, inverse.reshape(indices.shape).astype(np.int32)
    is_used = np.zeros(count, bool)
    is_used[indices] = True
    if is_used.all():
        return np.arange(count, dtype=np.int32), indices.astype(np.int32, order="C")
    return np.flatnonzero(is_used), np.ascontiguousarray((np.cumsum(is_used, dtype=np.int32) - 1)[indices])


def _with_area(triangles: Array) -> Array:
    a, b, c = triangles.T
    distinct = (a != b) & (b != c) & (c != a)
    return triangles if distinct.all() else triangles[distinct]


def _rows(values: Array, used: Array) -> NDArray[np.float32]:
    if len(used) == len(values):
        return values.astype(np.float32, order="C")
    return np.ascontiguousarray(values[used], np.float32)


def _bounded(values: NDArray[np.float32], low: float, high: float) -> NDArray[np.float32]:
    values[np.isnan(values)] = 0
    return np.clip(values, low, high, out=values)


def _rgba(colors: NDArray[np.float32]) -> NDArray[np.float32]:
    return colors if colors.shape[1] == 4 else np.pad(colors, ((0, 0), (0, 1)), constant_values=1)


def _normalise(vectors: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Make each a unit, in place. Returns where that could not be done."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    failed: NDArray[np.bool_] = ~((lengths > 1e-15) & (lengths < np.inf))
    lengths[failed] = 1
    vectors /= lengths[:, None]
    return failed


def _unit_normals(normals: NDArray[np.float32], positions: Array, triangles: Array) -> NDArray[np.float32] | None:
    failed = _normalise(normals)
    if failed.all():
        return None
    if failed.any():
        found = smooth_normals(positions, triangles[failed[triangles].any(axis=1)])[failed]
        normals[failed] = np.where(found.any(axis=1, keepdims=True), found, (0, 1, 0))
    return normals


def _unit_tangents(tangents: NDArray[np.float32]) -> NDArray[np.float32] | None:
    tangents[:, 3] = np.where(tangents[:, 3] < 0, -1, 1)
    return None if _normalise(tangents[:, :3]).any() else tangents
