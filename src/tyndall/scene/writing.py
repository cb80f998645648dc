"""A scene to a TOML file, and its arrays to files beside that."""

import hashlib
import io
import os
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit

from tyndall.atomic import check_writable, replacing
from tyndall.errors import InputError
from tyndall.scene.table import Table

_MESH_ARRAYS = ("vertices", "faces", "normals", "colors")
_IN_MEMORY = (*_MESH_ARRAYS, "trimesh", "values", "image")
_ONE_FOR_THREE = ("horizon", "ground", "color", "albedo", "emission", "density", "scale")


def write_scene(scene: Table, path: Path, *, comments: bool) -> None:
    if path.suffix.lower() != ".toml":
        raise InputError(f"{path}: a scene file's name should end in .toml.")
    check_writable(path)
    text, side_files = scene_text(scene, path.parent, stem=path.stem, comments=comments)
    for name, data in side_files.items():
        with replacing(path.parent / name) as draft:
            draft.write_bytes(data)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def scene_text(
    scene: Table, folder: Path, *, stem: str = "scene", comments: bool = False
) -> tuple[str, dict[str, bytes]]:
    """A scene file for that folder, and by name the files that must lie beside it, which hold its arrays."""
    writer = _Writer(folder.resolve(), stem, comments)
    lines = ["# A Tyndall scene. Metres and degrees; Y is up; colours are linear RGB."] if comments else []
    lines.append("format = 1")
    for name, value in scene:
        if isinstance(value, Table) and (name in scene.stated() or (comments and name != "animation")):
            lines += writer.table(f"[{name}]", value)
        elif isinstance(value, dict):
            for key, table in value.items():
                lines += writer.table(f"[{name}.{tomlkit.key(key).as_string()}]", table)
        elif isinstance(value, tuple):
            for table in value:
                lines += writer.table(f"[[{name}]]", table)
    return "\n".join(lines) + "\n", writer.side_files


class _Writer:
    def __init__(self, folder: Path, stem: str, comments: bool) -> None:
        self.folder, self.stem = folder, stem
        self.side_files: dict[str, bytes] = {}
        self.comments = comments
        self.introduced: set[type[Table]] = set()

    def table(self, heading: str, table: Table) -> list[str]:
        keys = self._with_side_file(table.stated())
        inner = {name: keys.pop(name) for name, value in list(keys.items()) if isinstance(value, Table)}
        dotted = [self._line(f"{name}.{key}", value) for name in inner for key, value in inner[name].stated().items()]
        dotted += [f"{name} = {{}}" for name in inner if not inner[name].stated()]
        if not self.comments or type(table) in self.introduced:
            return ["", heading, *(self._line(key, value) for key, value in keys.items()), *dotted]
        self.introduced.add(type(table))
        return ["", f"# {str(type(table).__doc__).splitlines()[0]}", heading, *self._explained(table, keys), *dotted]

    def _explained(self, table: Table, keys: dict[str, Any]) -> list[str]:
        """Each key with its meaning, then the others and their defaults, commented out."""
        fields = type(table).model_fields
        taken = {key for group in table.alternatives if keys.keys() & group for key in group} | keys.keys()
        lines = {key: self._line(key, value) for key, value in keys.items()}
        for key, value in table:
            if key not in taken and key not in (*_IN_MEMORY, "light"):
                lines[key] = f"# {key} = ..." if value in (None, "", {}) else f"# {self._line(key, value)}"
        return [f"{line:<34} # {fields[key].description or ''}".rstrip("# ") for key, line in lines.items()]

    def _line(self, key: str, value: Any) -> str:
        if isinstance(value, Path):
            value = self._relative(value)
        elif isinstance(value, dict):
            inline = tomlkit.inline_table()
            inline.update(value)
            value = inline
        elif isinstance(value, tuple):
            value = value[0] if key in _ONE_FOR_THREE and len(set(value)) == 1 else list(value)
        return f"{key} = {tomlkit.item(value).as_string()}"

    def _relative(self, file: Path) -> str:
        folder = self.folder
        return (Path(os.path.relpath(file, folder)) if file.anchor == folder.anchor else file).as_posix()

    def _with_side_file(self, keys: dict[str, Any]) -> dict[str, Any]:
        """Swaps what is in memory for a `file`. Named after its contents, that never replaces another scene's."""
        data = io.BytesIO()
        if "vertices" in keys:
            suffix = ".npz"
            np.savez(data, **{key: keys.pop(key) for key in _MESH_ARRAYS if key in keys})
        elif "trimesh" in keys:
            suffix = ".glb"
            keys.pop("trimesh").export(data, file_type="glb")
        elif isinstance(keys.get("values", keys.get("image")), np.ndarray):
            suffix = ".npy"
            np.save(data, keys.pop("values" if "values" in keys else "image"))
        else:
            return keys
        digest = hashlib.sha256(data.getbuffer()).hexdigest()[:12]
        file = self.folder / f"{self.stem}-{keys.get('type', 'sky')}-{digest}{suffix}"
        self.side_files[file.name] = data.getvalue()
        return keys | {"file": file}
