"""Files to scenes and arrays: one format a module.

Every function here either returns checked data or raises `InputError`. None warns: what a reader leaves out is listed
in its result's `ignored`. A format's module, and the libraries it needs, are imported when a file of it is first read.
"""

from tyndall.formats.dense import grid_from_array
from tyndall.formats.grid import GridInfo, SparseGrid, VolumeData, VolumeListing
from tyndall.formats.memory import model_from_arrays, model_from_trimesh
from tyndall.formats.model import Material, Mesh, Model, Part, Texture
from tyndall.formats.reading import (
    MODEL_SUFFIXES,
    SKY_SUFFIXES,
    VOLUME_SUFFIXES,
    list_volume,
    read_model,
    read_sky,
    read_volume,
)
from tyndall.formats.sky import sky_from_array

__all__ = [
    "MODEL_SUFFIXES",
    "SKY_SUFFIXES",
    "VOLUME_SUFFIXES",
    "GridInfo",
    "Material",
    "Mesh",
    "Model",
    "Part",
    "SparseGrid",
    "Texture",
    "VolumeData",
    "VolumeListing",
    "grid_from_array",
    "list_volume",
    "model_from_arrays",
    "model_from_trimesh",
    "read_model",
    "read_sky",
    "read_volume",
    "sky_from_array",
]
