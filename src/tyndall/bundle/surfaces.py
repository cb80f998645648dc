"""A scene's surfaces for the viewer, kept for as long as the scene's shapes live."""

import weakref
from typing import NamedTuple

import numpy as np

from tyndall.bundle.geometry.batching import batches
from tyndall.bundle.geometry.levels import pack_geometry
from tyndall.bundle.manifest import Surfaces
from tyndall.bundle.materials import pack_materials
from tyndall.bundle.packing import Files
from tyndall.contents.extent import shape_outlines
from tyndall.contents.parts import Shapes
from tyndall.world.assembly import assemble


class Budget(NamedTuple):
    """What a phone is asked to hold."""

    triangles: int = 750_000
    texture_size: int = 2048


class PackedSurfaces(NamedTuple):
    description: Surfaces
    files: Files
    outline: np.ndarray
    """The corners of a box around them in the scene's coordinates, or no points at all."""


_packed: "weakref.WeakKeyDictionary[Shapes, tuple[Budget, PackedSurfaces]]" = weakref.WeakKeyDictionary()


def pack_surfaces(shapes: Shapes, budget: Budget) -> PackedSurfaces:
    if shapes not in _packed or _packed[shapes][0] != budget:
        _packed[shapes] = budget, _pack(shapes, budget)
    return _packed[shapes][1]


def _pack(shapes: Shapes, budget: Budget) -> PackedSurfaces:
    files, drawn = Files(), batches(shapes, assemble(shapes).origin)
    numbers = {material: number for number, material in enumerate(dict.fromkeys(one.material for one in drawn))}
    geometry = pack_geometry(drawn, numbers, budget.triangles, files)
    materials, images = pack_materials(list(numbers), budget.texture_size, files)
    points = np.concatenate([np.empty((0, 3)), *shape_outlines(shapes)])
    outline = np.stack([points.min(axis=0), points.max(axis=0)]) if len(points) else points
    return PackedSurfaces(Surfaces(geometry=geometry, materials=tuple(materials), images=images), files, outline)
