"""A world's point, spot and sun lights, which are those that the device can apply itself."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.bake.voxels.layout import VoxelLight
from tyndall.world.lamps import SPOT
from tyndall.world.world import World


class SharpLight(NamedTuple):
    number: int
    """Among the world's lamps and then its suns."""
    stated: VoxelLight


def sharp_lights(world: World, near: NDArray[np.float64]) -> list[SharpLight]:
    """The brightest first, as they would light the points `near` with nothing in the way."""
    lamps, found = np.asarray(world.lights.lamps), []
    for number in np.flatnonzero(lamps["kind"] == SPOT).tolist():
        lamp = lamps[number]
        versine = float(lamp["outer_versine"])
        aim = lamp["axis"] * (np.arccos(1 - versine) if versine <= 2 else 0)
        stated = VoxelLight(place=(*lamp["position"].tolist(), 1), aim=aim.tolist(), color=lamp["color"].tolist())
        found.append(SharpLight(number, stated))
    for index in range(world.lights.sun_count):
        sun = world.lights.suns[index]
        stated = VoxelLight(place=(*sun.toward.values, 0), aim=(0, 0, 0), color=sun.irradiance.values)
        found.append(SharpLight(world.lights.lamp_count + index, stated))
    return sorted(found, key=lambda light: -_illuminance(light.stated, near))


def _illuminance(light: VoxelLight, points: NDArray[np.float64]) -> float:
    squares = ((light.place[:3] - points * light.place[3]) ** 2).sum(1)
    return float(np.mean(light.color) / max(squares.mean(), 1e-12))
