"""Group an OBJ file's faces into meshes, one for each material and way of shading."""

from pathlib import Path

import numpy as np

from tyndall.errors import InputError
from tyndall.formats.arrays import Array, flipped_uvs, linear_colors
from tyndall.formats.meshes import (
    POINTS_AND_LINES,
    check_indices,
    checked_mesh,
    plain_material,
    renumbered,
    smooth_normals,
)
from tyndall.formats.model import Mesh, Model, Part
from tyndall.formats.obj.library import read_libraries
from tyndall.formats.obj.statements import ABSENT, Statements, read_statements
from tyndall.formats.placing import usable_parts
from tyndall.formats.polygons import split_vertices, triangulate, without_lines
from tyndall.formats.side_files import SideFiles

_FLAT, _SMOOTHED, _GIVEN = range(3)
_NAMES = {"v": "vertex", "vt": "UV coordinate", "vn": "normal"}


def read(path: Path) -> Model:
    """Faces with no normals are flat, unless an `s` line puts them in a smoothing group."""
    ignored: list[str] = []
    obj = read_statements(path, ignored)
    names, material_of = _by_face(obj, "usemtl")
    groups, group_of = _by_face(obj, "s")
    object_of = _by_face(obj, "o")[1]
    used = [names[index] for index in np.flatnonzero(np.bincount(material_of))]
    side_files = SideFiles()
    materials = read_libraries([name for _, name in obj.changes["mtllib"]], used, path, side_files, ignored)
    triangle_counts = np.maximum(obj.sizes - 2, 0)
    _triangulate(obj, ignored)
    if "color" in obj.lists:
        obj.lists["color"] = _colors(obj.lists["color"])

    # Glass is kept apart by object, so that an open pane does not spoil a closed solid.
    is_solid = np.array([name in materials and not materials[name].thin for name in names])
    is_smooth = np.array([group.partition("#")[0].strip() not in ("", "0", "off") for group in groups])
    shading_of = np.repeat(is_smooth[group_of].astype(np.int8), triangle_counts)
    shading_of[(obj.corners["vn"] != ABSENT).all(axis=1)] = _GIVEN
    keys = np.repeat((object_of + np.int64(1)) * is_solid[material_of] * len(names) + material_of, triangle_counts)
    group_of = np.repeat(group_of, triangle_counts)
    parts = []
    for key, which in _grouped(keys * 3 + shading_of):
        body, material = divmod(key // 3, len(names))
        if mesh := _mesh(obj, which, key % 3, group_of[which], ignored):
            parts.append(Part(mesh, materials.get(names[material]) or plain_material(mesh), np.eye(4), body))
    return Model(usable_parts(parts, ignored), ignored=tuple(ignored), side_files=tuple(side_files.sought))


def _by_face(obj: Statements, keyword: str) -> tuple[list[str], Array]:
    """The values that a setting takes, starting from "", and which of them holds for each face."""
    changes = [(0, ""), *obj.changes[keyword]]
    numbers = {value: number for number, value in enumerate(dict.fromkeys(value for _, value in changes))}
    lengths = np.diff([face for face, _ in changes], append=len(obj.sizes))
    return list(numbers), np.repeat(np.array([numbers[value] for _, value in changes], np.int32), lengths)


def _triangulate(obj: Statements, ignored: list[str]) -> None:
    """Check `obj.corners`, and make each of them triangles x 3."""
    for name, indices in obj.corners.items():
        if name != "v" and len(obj.lists[name]) == 0:
            # Tools that strip UVs or normals often leave their indices behind.
            indices[:] = ABSENT
        check_indices(indices if name == "v" else indices[indices != ABSENT], len(obj.lists[name]), _NAMES[name])
    corners, sizes = list(obj.corners.values()), obj.sizes
    if len(sizes) and sizes[-1] < 3 <= sizes[:-1].min(initial=3):
        raise InputError("it is cut off in the middle of its last face. Export or copy it again.")
    if (sizes < 3).any():
        ignored.append(POINTS_AND_LINES)
        corners, sizes = without_lines(corners, sizes)
    cut = triangulate(obj.lists["v"], corners[0], sizes)
    obj.corners = {name: indices[cut].reshape(-1, 3) for name, indices in zip(obj.corners, corners, strict=True)}


def _colors(stored: Array) -> Array:
    """Vertex colours are sRGB, from 0 to 1 or to 255. A vertex with none is white."""
    return linear_colors(np.nan_to_num(stored / (255 if (stored > 2).any() else 1), nan=1))


def _grouped(keys: Array) -> list[tuple[int, Array | slice]]:
    """Each key, with where it occurs."""
    if len(keys) == 0 or (keys == keys[0]).all():
        return [(int(key), slice(None)) for key in keys[:1]]
    order = np.argsort(keys, kind="stable")
    runs = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
    return [(int(keys[run[0]]), run) for run in runs]


def _mesh(obj: Statements, which: Array | slice, shading: int, groups: Array, ignored: list[str]) -> Mesh | None:
    sources, triangles = renumbered(obj.corners["v"][which], len(obj.lists["v"]))
    normals, uvs = None, []
    if shading == _GIVEN:
        triangles, old, chosen = split_vertices(triangles, len(sources), obj.corners["vn"][which])
        sources, normals = sources[old], obj.lists["vn"][chosen]
    elif shading == _SMOOTHED:
        triangles, old, _ = split_vertices(triangles, len(sources), np.broadcast_to(groups[:, None], triangles.shape))
        sources = sources[old]
        normals = smooth_normals(obj.lists["v"][sources], triangles)
    if ((labels := obj.corners["vt"][which]) != ABSENT).any():
        triangles, old, chosen = split_vertices(triangles, len(sources), labels)
        sources, normals = sources[old], None if normals is None else normals[old]
        uvs = [flipped_uvs(np.where(chosen[:, None] == ABSENT, 0, obj.lists["vt"][chosen]))]
    colors = obj.lists["color"][sources] if "color" in obj.lists else None
    return checked_mesh(obj.lists["v"][sources], triangles, ignored, normals=normals, uvs=uvs, colors=colors)
