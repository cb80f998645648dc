"""Mitsuba's `.vol` files: a dense grid and the box that it fills."""

import struct
from pathlib import Path

import numpy as np

from tyndall.errors import InputError
from tyndall.formats import limits
from tyndall.formats.arrays import Array
from tyndall.formats.dense import fill_box, grid_from_array, list_dense
from tyndall.formats.grid import VolumeData, VolumeListing

_HEADER = struct.Struct("<4s5i6f")
_ENCODINGS = {1: "<f4", 2: "<f2", 3: "u1"}


def read(path: Path) -> VolumeData:
    """The grid in its own box, or in the cube of side 1 if the file's box has no size."""
    channels, box = _mapped(path)
    values, ignored = channels[..., 0], []
    if channels.shape[3] > 1:
        values = channels.mean(axis=3, dtype=np.float32)
        ignored.append(f"The grid's {channels.shape[3]} channels are averaged into one density.")
    if channels.dtype == np.uint8:
        values = values / np.float32(255)
    if box is None:
        unplaced = grid_from_array(values)
        return VolumeData(unplaced.density, placed=False, ignored=(*ignored, *unplaced.ignored))
    density, faults = fill_box(values, *box)
    return VolumeData(density, ignored=(*ignored, *faults))


def list_grids(path: Path) -> VolumeListing:
    """The file's one grid."""
    channels, box = _mapped(path)
    if box is None:
        return list_dense(channels[..., 0])
    x, y, z = ((box[1] - box[0]) / channels.shape[:3]).tolist()
    return list_dense(channels[..., 0], (x, y, z))


def _mapped(path: Path) -> tuple[Array, Array | None]:
    """The values, indexed [x, y, z, channel], and the low and high corners of their box."""
    with path.open("rb") as file:
        magic, encoding, nx, ny, nz, channels, *bounds = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
    if magic != b"VOL\3" or encoding not in _ENCODINGS or min(nx, ny, nz, channels) < 1:
        raise InputError("it does not have the header of a Mitsuba grid, version 3. Export it again.")
    kind = np.dtype(_ENCODINGS[encoding])
    needed, size = _HEADER.size + nx * ny * nz * channels * kind.itemsize, path.stat().st_size
    if needed > size:
        raise InputError(
            f"it is cut off: {nx} x {ny} x {nz} voxels need {needed:,} bytes, and it has {size:,}. Copy it again."
        )
    box = np.reshape(bounds, (2, 3))
    usable = (np.abs(box) < limits.COORDINATE).all() and (box[1] - box[0] > 1 / limits.COORDINATE).all()
    return np.memmap(path, kind, "r", _HEADER.size, (nz, ny, nx, channels)).transpose(
        2, 1, 0, 3
    ), box if usable else None
