"""Find a mesh in a PLY file's tables, under the names that common programs use."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tyndall.errors import InputError
from tyndall.formats.arrays import Array, flipped_uvs, linear_colors
from tyndall.formats.meshes import POINTS_AND_LINES, check_indices, checked_mesh, single_mesh_model
from tyndall.formats.model import Material, Model, Texture
from tyndall.formats.ply.elements import Column, read_tables
from tyndall.formats.polygons import split_vertices, strip_corners, triangulate, without_lines
from tyndall.formats.side_files import SideFiles
from tyndall.formats.textures import decode_all, read_texture

Table = dict[str, Column]
_UV_NAMES = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")
_COLOR_NAMES = ("red green blue", "r g b", "diffuse_red diffuse_green diffuse_blue")


def read(path: Path) -> Model:
    """The mesh, with its normals, its colours by vertex or by face, and MeshLab's texture."""
    tables, comments = read_tables(path)
    ignored: list[str] = []
    side_files = SideFiles()
    positions, triangles, attributes = _surface(tables, ignored)
    uvs = [flipped_uvs(attributes["uvs"])] if "uvs" in attributes else []
    material = _textured(comments, side_files, path.parent, ignored) if uvs else None
    colors = None if material else attributes.get("colors")
    mesh = checked_mesh(positions, triangles, ignored, normals=attributes.get("normals"), uvs=uvs, colors=colors)
    for name, table in tables.items():
        if name == "edge":
            ignored.append(POINTS_AND_LINES)
        elif table:
            ignored.append(f"These properties of `{name}` are not used: {', '.join(list(table)[:12])}.")
    return replace(
        single_mesh_model(mesh, ignored, material),
        side_files=tuple(side_files.sought),
        up="z" if any("blender" in comment.lower() for comment in comments) else "y",
    )


def _surface(tables: dict[str, Table], ignored: list[str]) -> tuple[Array, Array, dict[str, Array]]:
    """Positions, triangles and other values by vertex. The columns that are used are taken out of `tables`."""
    vertices, faces = tables.get("vertex", {}), tables.get("face", {})
    positions = _take(vertices, "x y z")
    if positions is None:
        raise InputError("it has no vertices with `x`, `y` and `z`. Export it again as a mesh.")
    found = {"normals": _take(vertices, "nx ny nz"), "uvs": _take(vertices, *_UV_NAMES), "colors": _colors(vertices)}
    attributes = {name: values for name, values in found.items() if values is not None}
    if polygons := _take_indices(faces):
        corners, sizes = polygons
        check_indices(corners, len(positions))
        by_corner = _corner_values(faces, sizes)
        lists = [corners.astype(np.int32), *(labels for labels, _ in by_corner.values())]
        if sizes.min() < 3:
            ignored.append(POINTS_AND_LINES)
            lists, sizes = without_lines(lists, sizes)
        corners, *labels = lists
        cut = triangulate(positions, corners, sizes)
        for (name, (_, values)), label in zip(by_corner.items(), labels, strict=True):
            corners, sources, chosen = split_vertices(corners, len(positions), label)
            positions = positions[sources]
            attributes = {key: old[sources] for key, old in attributes.items()} | {name: values[chosen]}
        return positions, corners[cut].reshape(-1, 3), attributes
    if strips := _take_indices(tables.get("tristrips", {})):
        return positions, _strip_triangles(*strips, len(positions)), attributes
    ignored.append("It is a cloud of points, with no faces to show.")
    return positions, np.zeros((0, 3), np.int32), attributes


def _take(table: Table, *spellings: str) -> Array | None:
    for names in map(str.split, spellings):
        if all(name in table and table[name].sizes is None for name in names):
            return np.stack([table.pop(name).values for name in names], axis=1, dtype=np.float32)
    return None


def _take_indices(table: Table) -> tuple[Array, Array] | None:
    for name in ("vertex_indices", "vertex_index"):
        if name in table and (sizes := table[name].sizes) is not None:
            return table.pop(name).values, sizes
    return None


def _colors(table: Table) -> Array | None:
    """PLY's colours are sRGB. Whatever their type, most run to 255."""
    is_16_bit = any(name in table and table[name].declared == np.uint16 for name in ("red", "r"))
    is_whole = any(name in table and table[name].declared.kind != "f" for name in ("red", "r", "diffuse_red"))
    colors = _take(table, *_COLOR_NAMES)
    if colors is None:
        return None
    if "alpha" in table and len(np.unique(table["alpha"].values)) == 1:
        del table["alpha"]
    brightest = colors.max()
    return linear_colors(colors / (65535 if is_16_bit and brightest > 255 else 255 if is_whole or brightest > 2 else 1))


def _corner_values(faces: Table, sizes: Array) -> dict[str, tuple[Array, Array]]:
    """For what is stored by face or by corner: each corner's label, and each label's value."""
    found = {}
    if (colors := _colors(faces)) is not None:
        labels, values = _labelled(colors)
        found["colors"] = (np.repeat(labels, sizes), values)
    if "texcoord" in faces and sizes.any() and np.all(2 * sizes == faces["texcoord"].sizes):
        found["uvs"] = _labelled(faces.pop("texcoord").values.astype(np.float32).reshape(-1, 2))
    return found


def _labelled(rows: Array) -> tuple[Array, Array]:
    """A label for each row, the same for equal rows, and each label's row. Comparing bytes is the fast way."""
    keys = rows.view(np.uint64 if rows.shape[1] == 2 else f"V{rows[0].nbytes}")[:, 0]
    distinct, labels = np.unique(keys, return_inverse=True)
    return labels.astype(np.int32), distinct.view(np.float32).reshape(-1, rows.shape[1])


def _strip_triangles(corners: Array, sizes: Array, count: int) -> Array:
    """Each list is a run of strips with -1 between them."""
    check_indices(corners[corners != -1], count)
    corners = np.insert(corners.astype(np.int32), np.cumsum(sizes), -1)
    triangles: Array = corners[strip_corners(len(corners))]
    breaks = np.maximum.accumulate(np.where(corners < 0, np.arange(len(corners)), -1))[: len(triangles)]
    starts_odd = breaks % 2 == 0
    triangles[starts_odd] = triangles[starts_odd, ::-1]
    return triangles.compress((triangles >= 0).all(axis=1), axis=0)


def _textured(comments: list[str], side_files: SideFiles, folder: Path, ignored: list[str]) -> Material | None:
    names = [comment[len("TextureFile") :].strip() for comment in comments if comment.lower().startswith("texturefile")]
    if len(names) > 1:
        ignored.append("A PLY file with several textures is shown without them. Export it as OBJ or glTF.")
    if len(names) != 1:
        return None
    images = decode_all({0: read_texture(names[0], side_files.find(names[0], folder), ignored)}, ignored)
    return Material(color=(1.0, 1.0, 1.0), color_texture=Texture(images[0])) if images else None
