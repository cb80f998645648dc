"""The volumes that are being fitted, as a table that NumPy edits and kernels read."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tyndall.contents import Volume
from tyndall.jit import Record, Vec, rows
from tyndall.optics.fog_profiles import BOX, CONE, CYLINDER, EVEN, EXPONENTIAL, SPHERE
from tyndall.optics.vectors import Affine
from tyndall.scene import HeightFog

Solids = NDArray[Any]
"""A table of `SOLID`."""

SOLID = np.dtype(
    [
        ("shape", "i4"),
        ("centre", "f8", 3),
        ("axes", "f8", (3, 3)),  # World from local, where the solid fills [-1, 1].
        ("softness", "f8"),
        ("ambient", "f8", 3),  # Per metre: light, or density when that is what is fitted.
        ("directed", "f8", 3),
        ("toward", "f8", 3),  # The directed light's direction, or its source.
        ("has_source", "?"),
        ("anisotropy", "f8"),
        ("fade", "f8"),
        ("glow", "f8", 3),  # Emission per metre, which is not fitted.
        ("fixed", "?"),  # Its shape is that of fog with density, and stays.
        ("pinned", "?"),  # A cone whose tip stays at its lamp.
        ("even", "?"),  # Its softness stays zero.
        ("hardest", "f8"),  # The least softness that it may have.
    ]
)

SHAPES = {"sphere": SPHERE, "box": BOX, "cylinder": CYLINDER, "cone": CONE}


class Solid(Record):
    local_from_world: Affine
    ambient: Vec
    directed: Vec
    toward: Vec
    shape: int
    softness: float
    anisotropy: float
    fade: float
    has_source: bool
    fixed: bool


def new_solids(centre: ArrayLike, axes: ArrayLike, **fields: ArrayLike) -> Solids:
    """One for each centre: unless the fields say otherwise, wholly soft ellipsoids with no light."""
    solids = np.zeros(len(np.atleast_2d(centre)), SOLID)
    usual = {"centre": centre, "axes": axes, "shape": SPHERE, "softness": 1, "toward": (0, -1, 0)}
    for name, value in (usual | fields).items():
        solids[name] = value
    return solids


def solid_of(volume: Volume, origin: NDArray[Any]) -> Solids:
    """An analytic fog as one fixed solid, with no light but its emission."""
    fog, matrix, shape = volume.fog, volume.world_from_local.copy(), SHAPES.get(volume.fog.type, EVEN)
    if isinstance(fog, HeightFog) and fog.falloff > 0:
        matrix[1, 1], matrix[1, 3], shape = 1 / fog.falloff, fog.base_height, EXPONENTIAL
    softness, glow = getattr(fog, "softness", 0), np.multiply(volume.density, fog.emission)
    return new_solids(matrix[:3, 3] - origin, matrix[:3, :3], shape=shape, softness=softness, glow=glow, fixed=True)


def packed(solids: Solids) -> NDArray[Any]:
    """As a table of `Solid`."""
    table, inverses = rows(Solid, len(solids)), np.linalg.inv(solids["axes"])
    for index, name in enumerate("xyz"):
        table["local_from_world"][name] = inverses[:, :, index]
    table["local_from_world"]["origin"], table["ambient"] = solids["centre"], solids["ambient"] + solids["glow"]
    for name in ("directed", "toward", "shape", "softness", "anisotropy", "fade", "has_source", "fixed"):
        table[name] = solids[name]
    return table
