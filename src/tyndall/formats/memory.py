"""Meshes that are already in memory: arrays and trimesh objects."""

from typing import Any

from numpy.typing import ArrayLike

from tyndall.formats.model import Model


def model_from_arrays(
    positions: ArrayLike,
    faces: ArrayLike,
    *,
    normals: ArrayLike | None = None,
    uvs: ArrayLike | None = None,
    colors: ArrayLike | None = None,
) -> Model:
    """One matte mesh, copied from N x 3 positions and M x 3 (or M x 4, and so on) indices.

    `normals`, `uvs` and `colors` have a row for each position. Colours are RGB or RGBA: linear if they are floats,
    and sRGB if they are 8-bit.
    """
    raise NotImplementedError


def model_from_trimesh(source: Any) -> Model:
    """A `trimesh.Trimesh` or `trimesh.Scene`, with its colours, materials and textures."""
    raise NotImplementedError
