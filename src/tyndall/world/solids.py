"""Which solids a path is inside.

Each crossing of a solid's surface toggles it, so winding does not matter, and the one entered last holds.
"""

from typing import Annotated

from tyndall.jit import Array, Record, Vec, device
from tyndall.optics.elementary import exp
from tyndall.optics.point import AIR
from tyndall.world.geometry import Geometry

MOST_NESTED = 15


class Interior(Record):
    count: int
    solids: Annotated[Array[int], MOST_NESTED]


@device
def medium(interior: Interior) -> int:
    return interior.solids[interior.count - 1] if interior.count > 0 else AIR


@device
def medium_beyond(interior: Interior, solid: int) -> int:
    """What the medium would be after crossing a solid's surface."""
    if medium(interior) == solid:
        return interior.solids[interior.count - 2] if interior.count > 1 else AIR
    for index in range(interior.count):
        if interior.solids[index] == solid:
            return medium(interior)
    return solid


@device
def cross_surface(interior: Interior, solid: int) -> None:
    kept = 0
    for index in range(interior.count):
        if interior.solids[index] != solid:
            interior.solids[kept] = interior.solids[index]
            kept += 1
    if kept == interior.count and kept < MOST_NESTED:
        interior.solids[kept] = solid
        kept += 1
    interior.count = kept


@device
def index_of_refraction(geometry: Geometry, solid: int) -> float:
    return 1.0 if solid == AIR else geometry.solids[solid].ior


@device
def solid_transmittance(geometry: Geometry, solid: int, distance: float) -> Vec:
    return exp(-geometry.solids[solid].absorption * distance)
