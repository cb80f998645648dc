"""Casting rays from Python, to find out what a scene looks like before it is rendered."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.contents.parts import Shapes
from tyndall.jit import Array, Record, Vec, kernel, local, rows
from tyndall.optics.elementary import INFINITY
from tyndall.optics.point import Point
from tyndall.optics.vectors import Ray
from tyndall.world.assembly import assemble, with_panels
from tyndall.world.geometry import NOTHING, Geometry
from tyndall.world.rays import nearest_hit
from tyndall.world.solids import Interior
from tyndall.world.surfaces import describe


class Hits(NamedTuple):
    distance: NDArray[np.float64]
    """Infinite for a miss."""
    normal: NDArray[np.float64]
    """Facing the ray."""
    clear: NDArray[np.bool_]
    """Whether most light gets through the surface."""


class _Probe(Record):
    origin: Vec
    direction: Vec
    normal: Vec
    distance: float
    clear: bool


def cast(shapes: Shapes, origins: NDArray[np.float64], directions: NDArray[np.float64]) -> Hits:
    """The nearest surface along each ray. Both arrays are N x 3, and the directions have length 1."""
    assembly = assemble(shapes)
    probes = rows(_Probe, len(directions))
    probes["origin"], probes["direction"] = origins - assembly.origin, directions
    _cast(with_panels(assembly, np.zeros((0, 4, 4))), probes, len(probes))
    return Hits(probes["distance"].astype(float), probes["normal"].astype(float), probes["clear"].astype(bool))


@kernel
def _cast(geometry: Geometry, probes: Array[_Probe], count: int) -> None:
    point, interior = local(Point), local(Interior)
    interior.count = 0
    for index in range(count):
        probe = probes[index]
        ray = Ray(probe.origin, probe.direction)
        hit = nearest_hit(geometry, ray)
        probe.distance = INFINITY
        if hit.slot != NOTHING:
            describe(geometry, ray, hit, interior, point)
            probe.distance, probe.normal = hit.distance, point.normal
            probe.clear = point.finished and point.finish.coverage * (1.0 - point.finish.glass) < 0.5
