"""NumPy's `.npz` archives as meshes."""

from pathlib import Path

import numpy as np

from tyndall.errors import InputError
from tyndall.formats.memory import model_from_arrays
from tyndall.formats.model import Model

_NAMES = ("vertices", "faces", "normals", "uvs", "colors")


def read(path: Path) -> Model:
    """The mesh in the arrays `vertices` and `faces`, with `normals`, `uvs` and `colors` if they are there."""
    with path.open("rb") as file:
        try:
            archive = np.lib.npyio.NpzFile(file, allow_pickle=False)
            arrays = {name: archive[name] for name in archive.files if name in _NAMES}
        except Exception as error:  # Zip files, their codecs and array headers each fail in their own way.
            raise InputError(f"it is cut off or damaged ({error}). Write it again with `numpy.savez`.") from None
    if not {"vertices", "faces"} <= arrays.keys():
        raise InputError("a mesh needs arrays named `vertices` and `faces`. Save a grid of fog as .npy instead.")
    model = model_from_arrays(arrays.pop("vertices"), arrays.pop("faces"), **arrays)
    unused = [f"The array `{name}` is not used." for name in archive.files if name not in _NAMES]
    return Model(model.parts, ignored=(*model.ignored, *unused))
