"""NumPy's `.npy` files as grids and skies."""

from pathlib import Path
from tokenize import TokenError

import numpy as np

from tyndall.errors import InputError
from tyndall.formats.arrays import Array, numbers
from tyndall.formats.dense import grid_from_array, list_dense
from tyndall.formats.grid import VolumeData, VolumeListing


def read(path: Path) -> VolumeData:
    """The array, filling the cube of side 1."""
    return grid_from_array(_mapped(path))


def list_grids(path: Path) -> VolumeListing:
    """The file's one grid."""
    return list_dense(_mapped(path))


def read_picture(path: Path) -> Array:
    """The array, as a sky's pixels."""
    return _mapped(path)


def _mapped(path: Path) -> Array:
    """Mapping checks the header against the file's length before anything is read, and never unpickles."""
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError) as error:
        raise InputError(
            f"it is cut off, or is not an array of numbers ({error}). Write it again with `numpy.save`."
        ) from None
    return numbers(array, "the array")
