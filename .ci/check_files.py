"""Check the readers against the real files in ../shared/data.

Grids are compared with what OpenVDB read from them, compressed glTF files with their original, and OBJ, PLY and STL
files with trimesh. Every other file must load, or be refused for the reason listed here.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import trimesh

from tyndall import formats
from tyndall.errors import InputError
from tyndall.formats.vdb.archive import opened
from tyndall.formats.vdb.tree import is_readable
from tyndall.formats.vdb.values import bits

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
REFUSED = {"gaffer_points.vdb": "(points)", "oiio_sphereCd.vdb": "(vec3s)"}
# From Blender, since trimesh fans out concave polygons and miscounts negative indices. The Cornell box repeats two
# faces, of area 1.08, which Blender drops.
AREAS = {"concave_polygon.obj": 0.2455, "CornellBox-Original.obj": 25.468 + 1.08}
VOXELS = np.indices((8, 8, 8)).reshape(3, -1).T


def active_cells(tree):
    """The first voxel, width and value of every active voxel and tile."""
    leaf, voxel = np.nonzero(bits(b"".join(tree.masks)).reshape(-1, 512))
    cells = [(tree.places[leaf] * 8 + VOXELS[voxel], np.ones(len(leaf), int), tree.values[leaf, voxel])]
    cells += [(t.places[t.active] * 8, np.full(t.active.sum(), t.width * 8), t.values[t.active]) for t in tree.tiles]
    return (np.concatenate(column) for column in zip(*cells, strict=True))


def tree_faults(entry, tree, wanted) -> Iterator[str]:
    corners, widths, values = active_cells(tree)
    weights = widths.astype(float) ** 3
    found = {
        "index_to_world": entry.world_from_index.T,
        "background": tree.background[0],
        "leaves": len(tree.places),
        "active_voxels": weights.sum(),
        "active_tiles": (widths > 1).sum(),
        "bbox": [corners.min(axis=0), (corners + widths[:, None] - 1).max(axis=0)],
        "sum": weights @ values,
        "min": values.min(axis=0),
        "max": values.max(axis=0),
    }
    if values.ndim == 1 and found["sum"]:
        found["centroid_index"] = (weights * values) @ (corners + (widths[:, None] - 1) / 2) / found["sum"]
    for key, value in found.items():
        if wanted.get(key) is not None and not np.allclose(value, wanted[key], rtol=1e-7, atol=1e-7):
            yield f"{key} is {value}, not {wanted[key]}"
    for index, value in wanted["probes"]:
        holder = ((corners <= index) & (index < corners + widths[:, None])).all(axis=1)
        if holder.sum() != 1 or not np.allclose(values[holder], value):
            yield f"voxel {index} is {values[holder]}, not {value}"


def fog_faults(grid, wanted) -> Iterator[str]:
    """The grid that the renderer gets."""
    total = grid.values.sum(axis=(1, 2, 3), dtype=float)[grid.rows].sum()
    if wanted["grid_class"] == "level set":
        # The only level set is a ball, and its active band reaches as far past its surface as the background says.
        radius = (np.ptp(wanted["bbox"], axis=0).mean() + 1) / 2 - wanted["background"] / wanted["voxel_size"][0]
        if not np.isclose(total, 4 / 3 * np.pi * radius**3, rtol=0.03):
            yield f"its inside fills {total} voxels, which is not a ball of radius {radius}"
    elif wanted["min"] >= 0:
        if not np.isclose(total, wanted["sum"], rtol=1e-6):
            yield f"its fog sums to {total}, not {wanted['sum']}"
        for index, value in wanted["probes"]:
            row = grid.rows[(grid.blocks == np.floor_divide(index, 8)).all(axis=1)]
            if not np.isclose(grid.values[(row, *np.mod(index, 8))].sum(), value):
                yield f"its fog at {index} is not {value}"


def volume_faults() -> Iterator[str]:
    for name, file in json.loads((DATA / "vdb/expected.json").read_text())["files"].items():
        path = DATA / "vdb" / name
        with opened(path) as archive:
            if "error" in file:
                if any(len(archive.tree(entry).places) for entry in archive.entries):
                    yield f"{name}: its grids should be empty"
                continue
            entries = {entry.stored_name: entry for entry in archive.entries}
            if list(entries) != file["stored_order"]:
                yield f"{name}: it lists {list(entries)}"
                continue
            usable = {grid.name for grid in formats.list_volume(path).grids if grid.usable}
            for wanted in file["grids"]:
                entry, faults = entries[wanted["stored_name"]], []
                if is_readable(entry.value_type):
                    faults += tree_faults(entry, archive.tree(entry), wanted)
                if entry.name in usable:
                    faults += fog_faults(formats.read_volume(path, grid=entry.name).density, wanted)
                elif "float" in wanted["stored_type"]:
                    faults.append("it should be usable")
                yield from (f"{name}, {entry.name}: {fault}" for fault in faults)


def corners_of(part):
    placed = part.mesh.positions @ part.world_from_mesh[:3, :3].T + part.world_from_mesh[:3, 3]
    return placed[part.mesh.triangles]


def area_of(corners):
    return np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1).sum() / 2


def summary(model):
    """For each material: its area, bounds, range of texture coordinates and mean texel."""
    rows = {}
    for name in {part.material.name for part in model.parts}:
        parts = [part for part in model.parts if part.material.name == name]
        corners = np.concatenate([corners_of(part) for part in parts])
        rows[name] = [area_of(corners), *corners.min(axis=(0, 1)), *corners.max(axis=(0, 1))]
        if texture := parts[0].material.color_texture:
            matrix = np.reshape(texture.transform, (2, 3))
            uvs = np.concatenate([part.mesh.uvs[0] for part in parts]) @ matrix[:, :2].T + matrix[:, 2]
            rows[name] += [*uvs.min(axis=0), *uvs.max(axis=0), *texture.pixels.mean(axis=(0, 1)) / 255]
    return rows


def derived_faults() -> Iterator[str]:
    original = summary(formats.read_model(DATA / "gltf/TextureSettingsTest/TextureSettingsTest.glb"))
    for path in sorted((DATA / "gltf/derived").iterdir()):
        derived = summary(formats.read_model(path))
        for name, row in original.items():
            if len(derived.get(name, ())) != len(row) or not np.allclose(derived[name], row, rtol=0.002, atol=0.015):
                yield f"{path.name}: {name} differs from the original"


def mesh_faults() -> Iterator[str]:
    for path in sorted(path for kind in ("obj", "ply", "stl") for path in (DATA / kind).rglob(f"*.{kind}")):
        found = area_of(np.concatenate([corners_of(part) for part in formats.read_model(path).parts]))
        wanted = AREAS.get(path.name) or area_of(trimesh.load_scene(path, process=False, skip_materials=True).triangles)
        if not np.isclose(found, wanted, rtol=1e-3):
            yield f"{path.name}: its area is {found}, not {wanted}"


def loading_faults() -> Iterator[str]:
    readers = dict.fromkeys(formats.SKY_SUFFIXES, formats.read_sky)
    readers |= dict.fromkeys(formats.VOLUME_SUFFIXES, formats.read_volume)
    readers |= dict.fromkeys(formats.MODEL_SUFFIXES, formats.read_model)
    for path in sorted(path for path in DATA.rglob("*") if path.suffix in readers):
        try:
            content = readers[path.suffix](path)
        except InputError as error:
            if path.name not in REFUSED or REFUSED[path.name] not in str(error):
                yield str(error)
            continue
        if path.name in REFUSED:
            yield f"{path.name}: it should be refused"
        lost = [line for line in getattr(content, "ignored", ()) if "The texture" in line or "MTL file" in line]
        if lost and path.parent.name != "tinyobj":
            yield f"{path.name}: {lost}"


def main() -> int:
    if not DATA.is_dir():
        print(f"files: skipped, since {DATA} is not there")
        return 0
    faults = [fault for check in (loading_faults, volume_faults, derived_faults, mesh_faults) for fault in check()]
    print("\n".join(faults) or "files: every reader agrees with its reference")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
