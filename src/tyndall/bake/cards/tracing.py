"""The light that analytic fog scatters, from one light at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.bake.voxels.direct import arrival_from
from tyndall.jit import Array, Quad, Vec, floats, greatest, kernel, local
from tyndall.optics.fog_profiles import GRID, Span
from tyndall.optics.point import AIR
from tyndall.optics.sampler import Sampler, noise, start
from tyndall.optics.vectors import BLACK, Ray, mean
from tyndall.world.fog import find_span
from tyndall.world.stretch import extinction
from tyndall.world.world import World, visibility


class Scattering(NamedTuple):
    power: NDArray[np.float32]
    """Lumens for each cubic metre, in RGB."""
    anisotropy: NDArray[np.float32]


def scattering_at(world: World, light: int, points: NDArray[np.float64]) -> Scattering:
    """The points may be an array of any shape, with X, Y and Z last."""
    found = floats(np.zeros((*points.shape[:-1], 4)))
    _scatter(world, light, floats(points), points.size // 3, found)
    return Scattering(found[..., :3], found[..., 3])


@kernel
def _scatter(world: World, light: int, points: Array[Vec], count: int, out: Array[Quad]) -> None:
    sampler, span, fogs = local(Sampler), local(Span), world.fogs
    for index in range(count):
        start(sampler, world.sobol, 0, light, index)
        u = noise(sampler)
        arrival = arrival_from(world, light, points[index], u.x, u.y)
        ray, scattering, forward = Ray(points[index], arrival.direction), BLACK, 0.0
        for fog in range(fogs.count):
            if find_span(fogs, fog, ray, 1e-3, span) and span.start == 0.0 and span.shape != GRID:
                own = extinction(fogs, span, 0.0) * fogs.items[fog].albedo
                scattering, forward = scattering + own, forward + mean(own) * fogs.items[fog].anisotropy
        power = scattering * arrival.light
        if greatest(power) > 0.0:
            power *= visibility(world, ray, arrival.distance, AIR, sampler)
            out[index] = Quad(power.x, power.y, power.z, forward / mean(scattering))
