"""The light that comes straight from point, spot and sun lights, shadowed by surfaces and fog, cell by cell."""

import functools

import numpy as np

from tyndall.bake.voxels.fields import Cells, Field, filled, position_in
from tyndall.bake.voxels.lattices import Lattice
from tyndall.jit import Array, Vec, Wide, device, kernel, local
from tyndall.optics.point import AIR
from tyndall.optics.sampler import Sampler, noise, start
from tyndall.optics.vectors import BLACK, Ray, length, mean
from tyndall.trace.passes import Run
from tyndall.world.lamps import Arrival, sample_lamp
from tyndall.world.lights import sample_sun
from tyndall.world.world import World, visibility

_RAYS = 8
"""For each cell, shared among the lights by what they give it."""
_SLIGHT = 1 / 256
"""A light with less than this share gets a ray only now and then."""


def direct_light(world: World, lattice: Lattice, lights: list[int], run: Run) -> Field:
    """Illuminance in RGB, and its mean over colours times its direction of travel. Lamps are numbered, then suns."""
    fill = functools.partial(_light_slice, world, np.array(lights, np.int32), len(lights))
    return filled(lattice, 8, fill, run)[..., :6]


@device
def arrival_from(world: World, light: int, position: Vec, u: float, v: float) -> Arrival:
    if light < world.lights.lamp_count:
        return sample_lamp(world.geometry, world.lights.lamps[light], position, u, v)
    return sample_sun(world.lights.suns[light - world.lights.lamp_count], u, v)


@device
def _offset(sample: int) -> Vec:
    """Eight places in a cell, no two in one octant or in one eighth of any side."""
    x, y, z = sample >> 2 & 1, sample >> 1 & 1, sample & 1
    return (Vec(4 * x + 2 * y + z, 4 * y + 2 * z + x, 4 * z + 2 * x + y) + 0.5) * 0.125


@device
def _unshadowed(world: World, light: int, cells: Cells, x: int, index: int, width: float) -> Vec:
    """The mean over a cell. Close to a lamp, 1 / r² is held to its mean over a ball of the cell's size."""
    count, found = _RAYS if light < world.lights.lamp_count else 1, BLACK
    for sample in range(count):
        arrival = arrival_from(world, light, position_in(cells, x, index, _offset(sample)), 0.5, 0.5)
        nearness = min(arrival.distance / (0.2 * width), 1.0)
        found += arrival.light * (nearness * nearness)
    return found / count


@kernel
def _light_slice(world: World, lights: Array[int], count: int, cells: Cells, x: int, out: Array[Wide]) -> None:
    sampler, placed = local(Sampler), cells.world_from_cells
    width = length(placed.x + placed.y + placed.z) * 0.577
    for index in range(cells.y * cells.z):
        start(sampler, world.sobol, 0, x, index)
        centre, whole, sums = position_in(cells, x, index, Vec(0.5)), 0.0, Wide(0.0)
        for each in range(count):
            whole += mean(arrival_from(world, lights[each], centre, 0.5, 0.5).light)
        for each in range(count):
            light = _unshadowed(world, lights[each], cells, x, index, width)
            share = mean(light) / max(whole, mean(light) + 1e-30)
            if noise(sampler).x * _SLIGHT < share:
                light *= _seen(world, lights[each], cells, x, index, int(share * (_RAYS - 0.01)) + 1, sampler)
                light /= min(share / _SLIGHT, 1.0)
                flow = arrival_from(world, lights[each], centre, 0.0, 0.0).direction * -mean(light)
                sums += Wide(light.x, light.y, light.z, flow.x, flow.y, flow.z, 0.0, 0.0)
        out[index] = sums


@device
def _seen(world: World, light: int, cells: Cells, x: int, index: int, rays: int, sampler: Sampler) -> Vec:
    seen = BLACK
    for sample in range(rays):
        position, u = position_in(cells, x, index, _offset(sample * 3 & 7)), noise(sampler)
        arrival = arrival_from(world, light, position, u.x, u.y)
        seen += visibility(world, Ray(position, arrival.direction), arrival.distance, AIR, sampler)
    return seen / rays
