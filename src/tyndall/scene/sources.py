"""Where a mesh, grid or sky gets its data: a file that exists, or a snapshot of something in memory."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainValidator, ValidationInfo, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from tyndall.scene.numbered import numbered_files
from tyndall.spelling import closest

# In double quotes TOML reads the "\t" of "models\tree.glb" as a tab. No real name holds one, so put it back.
_UNESCAPED = str.maketrans({"\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r"})

_snapshots: WeakValueDictionary[int, Any] = WeakValueDictionary()


def _existing_file(value: Any, info: ValidationInfo, exists: Callable[[Path], bool] = os.path.isfile) -> Path:
    """An absolute path. A relative one starts at the scene file's folder, or else at the working folder."""
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"should be a file's path in quotes, not {value!r:.60}.")
    text = os.fspath(value)
    if "://" in text:
        raise ValueError(f"`{text}` is a URL, and Tyndall opens none. Download it, and give its path.")
    folder = (info.context or {}).get("folder", "")
    path = Path(folder, text)
    if not exists(path):
        path = Path(folder, os.path.expanduser(text.translate(_UNESCAPED).replace("\\", "/")))
    if exists(path):
        return path.parent.resolve() / path.name
    neighbours = (
        [other.name for other in path.parent.glob("*") if other.is_file()] if os.path.isdir(path.parent) else []
    )
    match = closest(path.name, neighbours)
    remedy = f"; did you mean `{match}`?" if match else ". A path starts at the folder of the scene file that gives it."
    raise ValueError(f"there is no file `{path}`{remedy}")


def _existing_files(value: Any, info: ValidationInfo) -> Path:
    """One file, or a pattern that some numbered files fit."""
    return _existing_file(value, info, lambda path: os.path.isfile(path) or bool(numbered_files(path)))


def _array(dtype: type[np.generic], shape: str, *, channels: tuple[int, ...] = ()) -> PlainValidator:
    """Checks an array's form and takes a read-only copy, so that the caller may go on changing the original."""

    def snapshot(value: Any) -> NDArray[Any]:
        array = np.asarray(value)
        whole = issubclass(dtype, np.integer)
        if array.dtype.kind not in ("iu" if whole else "biuf"):
            raise ValueError(f"should be an array of {'whole ' if whole else ''}numbers, not of {array.dtype}.")
        if array.ndim != shape.count(" x ") + 1 or not array.size or (channels and array.shape[-1] not in channels):
            raise ValueError(f"should be an array of {shape}, not of shape {array.shape}.")
        if _snapshots.get(id(array)) is array and array.dtype == dtype:
            return np.asarray(array)
        with np.errstate(over="ignore"):
            kept = np.array(array, dtype, order="C")
        kept.flags.writeable = False
        _snapshots[id(kept)] = kept
        return kept

    return PlainValidator(snapshot)


def _trimesh(value: Any) -> Any:
    trimesh = sys.modules.get("trimesh")
    if trimesh is None or not isinstance(value, trimesh.Trimesh | trimesh.Scene):
        raise ValueError(f"should be a `trimesh.Trimesh` or a `trimesh.Scene`, not {type(value).__name__}.")
    if _snapshots.get(id(value)) is not value:
        # A mesh's own vertex normals live in its cache.
        value = value.copy(include_cache=True) if isinstance(value, trimesh.Trimesh) else value.copy()
        for mesh in [value] if isinstance(value, trimesh.Trimesh) else value.geometry.values():
            # An OBJ's material leaves trimesh with no word on metal, and glTF takes that silence for pure metal.
            if isinstance(
                getattr(getattr(mesh, "visual", None), "material", None), trimesh.visual.material.SimpleMaterial
            ):
                mesh.visual.material = mesh.visual.material.to_pbr()
                mesh.visual.material.metallicFactor = 0.0
        _snapshots[id(value)] = value
    return value


File = Annotated[Path, PlainValidator(_existing_file), WithJsonSchema({"type": "string"})]
Files = Annotated[Path, PlainValidator(_existing_files), WithJsonSchema({"type": "string"})]
Vectors = SkipJsonSchema[Annotated[NDArray[np.float32], _array(np.float32, "N x 3", channels=(3,))] | None]
Triangles = SkipJsonSchema[Annotated[NDArray[np.int64], _array(np.int64, "N x 3", channels=(3,))] | None]
Colors = SkipJsonSchema[Annotated[NDArray[np.float32], _array(np.float32, "N x 3 or 4", channels=(3, 4))] | None]
Voxels = SkipJsonSchema[Annotated[NDArray[np.float32], _array(np.float32, "X x Y x Z")] | None]
Panorama = SkipJsonSchema[Annotated[NDArray[np.float32], _array(np.float32, "H x W x 3", channels=(3,))] | None]
TrimeshObject = SkipJsonSchema[Annotated[Any, PlainValidator(_trimesh)] | None]
