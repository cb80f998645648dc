"""Cut polygons into triangles, and give corners that differ in UV or normal their own vertices."""

import numpy as np

from tyndall.formats import limits
from tyndall.formats.arrays import Array

_CORNERS_AT_ONCE = 1 << 18


def triangulate(positions: Array, corners: Array, sizes: Array) -> Array | slice:
    """Three places in `corners` for each triangle: n - 2 triangles for each polygon of n corners, in order.

    `corners` lists every polygon's vertices, end to end, and `sizes` says how many each has: 3 or more. Windings are
    kept. If all are triangles already, the result is the slice of everything, and costs nothing.
    """
    if len(corners) == 3 * len(sizes):
        return slice(None)
    limits.check(int(sizes.max()), limits.POLYGON_CORNERS, "corners in one polygon")
    limits.check(len(corners) - 2 * len(sizes), limits.TRIANGLES, "triangles")
    first_corners = np.cumsum(sizes, dtype=np.int32) - sizes
    triangles = np.empty((len(corners) - 2 * len(sizes), 3), np.int32)
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        alike = np.flatnonzero(sizes == size)
        for which in np.array_split(alike, -(-len(alike) * size // _CORNERS_AT_ONCE)):
            first = first_corners[which, None]
            outlines = positions[corners[first + np.arange(size)]]
            triangles[first - 2 * which[:, None] + np.arange(size - 2)] = first[:, :, None] + _cut(outlines)
    return triangles.ravel()


def without_lines(corners: list[Array], sizes: Array) -> tuple[list[Array], Array]:
    """Each list of corners, and the sizes, without the polygons that have fewer than three."""
    kept = np.repeat(sizes >= 3, sizes)
    return [each[kept] for each in corners], sizes[sizes >= 3]


def strip_corners(length: int) -> Array:
    """The triangles of a strip, as places in it, all wound alike."""
    limits.check(length - 2, limits.TRIANGLES, "triangles")
    triangles = np.arange(max(length - 2, 0), dtype=np.int32)[:, None] + np.arange(3, dtype=np.int32)
    triangles[1::2] = triangles[1::2][:, [0, 2, 1]]
    return triangles


def split_vertices(vertices: Array, count: int, labels: Array) -> tuple[Array, Array, Array]:
    """Split each of `count` vertices until all its corners have one label. Labels lie in [-1, 2³¹ - 1).

    Returns each corner's new vertex, each new vertex's old one, and each new vertex's label. Most corners agree with
    their vertex's other corners, so only the rest are sorted.
    """
    vertex_labels = np.zeros(count, np.int32)
    vertex_labels[vertices] = labels
    differs = vertex_labels[vertices] != labels
    pairs, which = np.unique(vertices[differs].astype(np.int64) << 32 | labels[differs] + 1, return_inverse=True)
    split = vertices.astype(np.int32)
    split[differs] = count + which
    sources = np.concatenate([np.arange(count, dtype=np.int32), pairs >> 32], dtype=np.int32)
    return split, sources, np.concatenate([vertex_labels, (pairs & 0xFFFFFFFF) - 1], dtype=np.int32)


def _cut(outlines: Array) -> Array:
    """Polygons x triangles x 3 corner numbers, for polygons x corners x XYZ."""
    size = outlines.shape[1]
    cuts = np.tile([[0, corner, corner + 1] for corner in range(1, size - 1)], (len(outlines), 1, 1))
    if size == 3:
        return cuts
    spokes = outlines[:, 1:].astype(np.float64) - outlines[:, :1]
    areas = np.cross(spokes[:, :-1], spokes[:, 1:])
    normals = areas.sum(axis=1)
    # A fan covers a polygon exactly if none of its triangles faces the other way.
    folded = np.einsum("pti,pi->pt", areas, normals).min(axis=1) < -1e-9 * np.einsum("pi,pi->p", normals, normals)
    if size == 4:
        cuts[folded] = (cuts[folded] + 1) % 4
        return cuts
    for polygon in np.flatnonzero(folded):
        cuts[polygon] = _clip_ears(outlines[polygon], normals[polygon])
    return cuts


def _clip_ears(outline: Array, normal: Array) -> Array:
    """A concave polygon's triangles, padded with empty ones where it has repeated or redundant corners."""
    from mapbox_earcut import triangulate_float64

    axis = np.abs(normal).argmax()
    flat = np.ascontiguousarray(outline[:, [(axis + 1) % 3, (axis + 2) % 3]], np.float64)
    ears = triangulate_float64(flat, np.array([len(flat)], np.uint32)).reshape(-1, 3)[: len(flat) - 2]
    a, b, c = outline[ears.T]
    if np.cross(b - a, c - a).sum(axis=0) @ normal < 0:
        ears = ears[:, ::-1]
    return np.pad(ears, ((0, len(flat) - 2 - len(ears)), (0, 0)))
