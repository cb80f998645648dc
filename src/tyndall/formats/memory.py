"""Meshes that are already in memory: arrays and trimesh objects."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tyndall.errors import InputError
from tyndall.formats.arrays import Array, linear_colors, numbers
from tyndall.formats.meshes import check_indices, checked_mesh, single_mesh_model
from tyndall.formats.model import Model
from tyndall.formats.polygons import triangulate


@np.errstate(all="ignore")
def model_from_arrays(
    positions: ArrayLike,
    faces: ArrayLike,
    *,
    normals: ArrayLike | None = None,
    uvs: ArrayLike | None = None,
    colors: ArrayLike | None = None,
) -> Model:
    """One matte mesh, copied from N x 3 positions and M x 3 (or M x 4, and so on) indices.

    `normals`, `uvs` and `colors` have a row for each position. Colours are RGB or RGBA: linear if they are floats,
    and sRGB from 0 to 255 if they are integers.
    """
    points, polygons = _table(positions, "vertices", (3,)), numbers(faces, "`faces`")
    if polygons.ndim != 2 or polygons.shape[1] < 3 or polygons.dtype.kind not in "iu":
        raise InputError(f"`faces` must be M x 3 whole numbers, and is {polygons.shape} of {polygons.dtype}.")
    check_indices(polygons, len(points))
    corners = polygons.ravel()
    triangles = corners[triangulate(points, corners, np.broadcast_to(polygons.shape[1], len(polygons)))]
    tints = None if colors is None else _table(colors, "colors", (3, 4), len(points))
    if tints is not None and tints.dtype.kind in "iu":
        tints = linear_colors(tints / np.float32(255))
    ignored: list[str] = []
    mesh = checked_mesh(
        points,
        triangles.reshape(-1, 3),
        ignored,
        normals=None if normals is None else _table(normals, "normals", (3,), len(points)),
        uvs=() if uvs is None else (_table(uvs, "uvs", (2,), len(points)),),
        colors=tints,
    )
    return single_mesh_model(mesh, ignored)


@np.errstate(all="ignore")
def model_from_trimesh(source: Any) -> Model:
    """A `trimesh.Trimesh` or `trimesh.Scene`, with its colours, materials and textures, as trimesh exports them."""
    from tyndall.formats.gltf.reader import read_bytes

    if source.is_empty:
        return Model(())
    try:
        data = source.export(file_type="glb")
    except (ValueError, IndexError) as error:
        raise InputError(f"trimesh cannot export this mesh ({error}). Check its vertices and faces.") from None
    return read_bytes(data, Path())


def _table(values: ArrayLike, name: str, widths: tuple[int, ...], rows: int | None = None) -> Array:
    table = numbers(values, f"`{name}`")
    if table.ndim != 2 or table.shape[1] not in widths or rows not in (None, len(table)):
        wanted = f"{'N' if rows is None else rows} x {' or '.join(map(str, widths))}"
        raise InputError(f"`{name}` must be {wanted}, a row for each vertex, and has the shape {table.shape}.")
    return table
