"""Whole-mesh steps: moving, joining, cutting and tidying."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.formats.model import Mesh

_FACING = 0.9999
"""The cosine within which a vertex's normal counts as its triangle's own."""
_FEW_LEAVES = 1000
_MOST_GROWTH = 2.5


def attributes(mesh: Mesh) -> list[NDArray[np.float32]]:
    """Every array that has a row for each vertex."""
    return [rows for rows in (mesh.positions, mesh.normals, mesh.tangents, mesh.colors, *mesh.uvs) if rows is not None]


def layout(mesh: Mesh) -> tuple[bool, bool, bool, int]:
    """Meshes can be joined if this is the same."""
    return mesh.normals is None, mesh.tangents is None, mesh.colors is None, len(mesh.uvs)


def _rebuilt(meshes: Sequence[Mesh], triangles: NDArray[Any], combine: Callable[[list[Any]], Any]) -> Mesh:
    def field(name: str) -> Any:
        return None if getattr(meshes[0], name) is None else combine([getattr(mesh, name) for mesh in meshes])

    uvs = tuple(combine(list(sets)) for sets in zip(*(mesh.uvs for mesh in meshes), strict=True))
    return Mesh(
        field("positions"), triangles.astype(np.int32), field("normals"), field("tangents"), uvs, field("colors")
    )


def with_vertices(mesh: Mesh, chosen: NDArray[Any], triangles: NDArray[Any]) -> Mesh:
    """The `chosen` vertices, in that order, under new triangles."""
    return _rebuilt([mesh], triangles, lambda rows: rows[0][chosen])


def with_triangles(mesh: Mesh, triangles: NDArray[Any]) -> Mesh:
    """Other triangles on the same vertices, without the vertices that they leave unused."""
    used, renumbered = np.unique(triangles.ravel(), return_inverse=True)
    return with_vertices(mesh, used, renumbered.reshape(-1, 3))


def joined(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])
    triangles = np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)])
    return _rebuilt(meshes, triangles, np.concatenate)


def moved(mesh: Mesh, matrix: NDArray[np.float64]) -> Mesh:
    linear = matrix[:3, :3]
    handedness = -1.0 if np.linalg.det(linear) < 0 else 1.0
    # The cofactors turn normals as the inverse transpose does, and exist for a flattened mesh too.
    cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]]) * handedness
    tangents = mesh.tangents
    if tangents is not None:
        tangents = np.c_[_units(tangents[:, :3] @ linear.T), tangents[:, 3] * handedness].astype(np.float32)
    return replace(
        mesh,
        positions=(mesh.positions @ linear.T + matrix[:3, 3]).astype(np.float32),
        triangles=mesh.triangles[:, ::-1] if handedness < 0 else mesh.triangles,
        normals=None if mesh.normals is None else _units(mesh.normals @ cofactors.T),
        tangents=tangents,
    )


def tidied(mesh: Mesh) -> Mesh:
    """Wound as its normals say, without normals if it is faceted anyway, and with no vertex twice."""
    if mesh.normals is not None:
        first, second, third = (mesh.positions[corner] for corner in mesh.triangles.T)
        faces = np.cross(second - first, third - first)
        areas = np.linalg.norm(faces, axis=1)
        facing = np.stack([np.einsum("ij,ij->i", faces, mesh.normals[corner]) for corner in mesh.triangles.T])
        triangles = np.where(facing.sum(axis=0)[:, None] < 0, mesh.triangles[:, ::-1], mesh.triangles)
        faceted = mesh.tangents is None and bool((abs(facing) >= _FACING * areas).all())
        mesh = replace(mesh, triangles=triangles, normals=None if faceted else mesh.normals)
    firsts, numbers = distinct_rows(attributes(mesh))
    return with_vertices(mesh, firsts, numbers[mesh.triangles])


def distinct_rows(arrays: Sequence[NDArray[Any]]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Of 32-bit arrays laid side by side: one index for each different row, and each row's number among those."""
    # Sorting 64-bit hashes is many times faster than sorting rows. Adding zero makes -0 the same as 0.
    hashes = np.zeros(len(arrays[0]), np.uint64)
    for column in (column for array in arrays for column in (array + array.dtype.type(0)).T):
        hashes = (hashes ^ column.view(np.uint32)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    _, firsts, numbers = np.unique(hashes, return_index=True, return_inverse=True)
    return firsts, numbers


def pieces(mesh: Mesh, most: int) -> list[Mesh]:
    """The mesh halved across its length, again and again, until no piece has more than `most` triangles."""
    if len(mesh.triangles) <= most:
        return [mesh]
    corners = mesh.positions[mesh.triangles[:, 0]]

    def halved(chosen: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        if len(chosen) <= most:
            return [chosen]
        places, middle = corners[chosen], len(chosen) // 2
        order = chosen[np.argpartition(places[:, np.ptp(places, axis=0).argmax()], middle)]
        return halved(order[:middle]) + halved(order[middle:])

    return [with_triangles(mesh, mesh.triangles[chosen]) for chosen in halved(np.arange(len(corners)))]


def is_loose(mesh: Mesh) -> bool:
    """Whether it is mostly triangles that meet no other, as leaves are."""
    return len(attributes(mesh)) == 1 and len(mesh.positions) > max(2 * len(mesh.triangles), _FEW_LEAVES)


def thinned(leaves: Mesh, share: float) -> Mesh:
    """That share of its triangles, each grown so that together they cover about as much."""
    chosen = np.random.default_rng(0).random(len(leaves.triangles)) < share
    corners = leaves.positions[leaves.triangles[chosen]]
    centres = corners.mean(axis=1, keepdims=True)
    grown = centres + (corners - centres) * np.float32(min(share**-0.5, _MOST_GROWTH))
    return Mesh(grown.reshape(-1, 3), np.arange(3 * len(grown), dtype=np.int32).reshape(-1, 3))


def unit_ball(rings: int) -> Mesh:
    """A sphere of radius 1, with its triangles as far outside that as inside."""
    down, around = np.meshgrid(np.arange(rings + 1), np.arange(2 * rings), indexing="ij")
    polar, azimuth = down.ravel() * np.pi / rings, around.ravel() * np.pi / rings
    across = np.sin(polar).round(12)
    normals = np.c_[across * np.cos(azimuth), np.cos(polar), across * np.sin(azimuth)].astype(np.float32)
    here = down * 2 * rings + around
    beside = np.roll(here, -1, axis=1)
    upper = np.stack([here[1:-1], beside[1:-1], beside[2:]], axis=-1)
    lower = np.stack([here[:-2], beside[1:-1], here[1:-1]], axis=-1)
    triangles = np.concatenate([upper, lower]).reshape(-1, 3).astype(np.int32)
    return tidied(Mesh(normals * np.float32(1 + (np.pi / rings) ** 2 / 8), triangles, normals))


def _units(vectors: NDArray[Any]) -> NDArray[np.float32]:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(np.where(lengths > 0, vectors / np.maximum(lengths, 1e-30), (0, 1, 0)), np.float32)
