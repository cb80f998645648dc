"""Choose a reader by a file's suffix, and name the file in whatever goes wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from tyndall.errors import InputError
from tyndall.formats.grid import VolumeData, VolumeListing
from tyndall.formats.model import Model
from tyndall.formats.sky import sky_from_array

_MODEL_READERS = {
    ".glb": "gltf.reader",
    ".gltf": "gltf.reader",
    ".obj": "obj.reader",
    ".ply": "ply.reader",
    ".stl": "stl",
    ".npz": "npz",
}
_VOLUME_READERS = {".vdb": "vdb.reader", ".vol": "vol", ".npy": "npy"}
_SKY_READERS = {".hdr": "hdr", ".exr": "exr", ".npy": "npy"}

MODEL_SUFFIXES = tuple(_MODEL_READERS)
VOLUME_SUFFIXES = tuple(_VOLUME_READERS)
SKY_SUFFIXES = tuple(_SKY_READERS)


def read_model(path: str | PathLike[str]) -> Model:
    """The meshes, materials, lights and cameras of a glTF, OBJ, PLY, STL or `.npz` file. There may be no parts."""
    with _reader(Path(path), _MODEL_READERS, "model") as reader:
        model: Model = reader.read(Path(path))
    return replace(model, ignored=tuple(dict.fromkeys(model.ignored)))


def read_volume(path: str | PathLike[str], *, grid: str | None = None, temperature: str | None = None) -> VolumeData:
    """The fog in a `.vdb`, `.vol` or `.npy` file.

    `grid` and `temperature` name grids of a `.vdb`. By default the density is the one that `list_volume` gives, and
    no temperature is read. A level set becomes a density of 1 inside its surface.
    """
    with _reader(Path(path), _VOLUME_READERS, "volume") as reader:
        if Path(path).suffix.lower() == ".vdb":
            volume: VolumeData = reader.read(Path(path), grid, temperature)
        elif grid is None and temperature is None:
            volume = reader.read(Path(path))
        else:
            raise InputError("only a .vdb file has named grids. Leave out `grid` and `temperature`.")
    return volume


def list_volume(path: str | PathLike[str]) -> VolumeListing:
    """The grids of a volume file, found without decoding their voxels."""
    with _reader(Path(path), _VOLUME_READERS, "volume") as reader:
        listing: VolumeListing = reader.list_grids(Path(path))
    return listing


def read_sky(path: str | PathLike[str]) -> NDArray[np.float32]:
    """A `.hdr`, `.exr` or `.npy` panorama as height x width x RGB, top row first, finite and not negative."""
    with _reader(Path(path), _SKY_READERS, "sky") as reader:
        return sky_from_array(reader.read_picture(Path(path)))


@contextmanager
def _reader(path: Path, readers: dict[str, str], kind: str) -> Iterator[ModuleType]:
    """The module that reads `path`. Errors raised while it is in use come out with the path in front."""
    try:
        if path.suffix.lower() not in readers:
            raise InputError(f"this is not a kind of {kind} that Tyndall reads. Use one of {', '.join(readers)}.")
        _check_content(path)
        # Files hold NaNs and numbers that overflow. Readers check their results rather than each step.
        with np.errstate(all="ignore"):
            yield import_module(f"tyndall.formats.{readers[path.suffix.lower()]}")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}. Check the path and its permissions.") from None


def _check_content(path: Path) -> None:
    if not path.is_file():
        raise InputError("this is not a file. Check the path." if path.exists() else "no such file. Check the path.")
    with path.open("rb") as file:
        start = file.read(64)
    if not start:
        raise InputError("the file is empty. Export or copy it again.")
    if start.startswith(b"version https://git-lfs"):
        raise InputError("this is a Git LFS pointer, not the file itself. Run `git lfs pull`.")
