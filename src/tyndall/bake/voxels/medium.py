"""A lattice's fog: its density and glow cell by cell, and the shadow that it casts."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tyndall.bake.voxels.fields import Cells, Field, cells_of, filled, position_in
from tyndall.bake.voxels.lattices import Lattice
from tyndall.jit import Array, Quad, Vec, device, floats, floor, kernel, local, maximum, minimum
from tyndall.optics.fog_profiles import Span
from tyndall.optics.quadrics import box_interval
from tyndall.optics.vectors import BLACK, Ray, along, into, length, mean
from tyndall.trace.passes import Run
from tyndall.world.fog import Fogs, build_fogs, emission_at, find_span
from tyndall.world.stretch import extinction

Floats = NDArray[np.float64]

_ANY_WAY = Vec(0.48, 0.6, 0.64)


@dataclass(frozen=True, eq=False)
class Medium:
    """Fogs that share a lattice have one colour, albedo and anisotropy: their means, by how much there is of each."""

    density: Field
    """From 0 to 1."""
    extinction: Floats
    albedo: Floats
    anisotropy: float
    emission: Floats
    glow: Field | None
    """In place of `emission`, where that varies."""


def sample_medium(lattice: Lattice, origin: Floats, run: Run) -> Medium:
    fogs, _ = build_fogs(lattice.volumes, origin)
    field = filled(lattice, 4, functools.partial(_sample_slice, fogs), run)
    densest = max(float(field[..., 3].max()), 1e-30)
    volumes = lattice.volumes
    weights = [1.0] if len(volumes) == 1 else _amounts(lattice, origin, run)
    color = np.average([np.divide(volume.density, np.mean(volume.density)) for volume in volumes], 0, weights)
    varies = any(volume.glow is not None or volume.fog.emission != volumes[0].fog.emission for volume in volumes)
    return Medium(
        density=field[..., 3:] / np.float32(densest),
        extinction=color * densest,
        albedo=np.average([volume.fog.albedo for volume in volumes], 0, weights),
        anisotropy=float(np.average([volume.fog.anisotropy for volume in volumes], 0, weights)),
        emission=np.zeros(3) if varies else np.array(volumes[0].fog.emission),
        glow=field[..., :3] if varies else None,
    )


def _amounts(lattice: Lattice, origin: Floats, run: Run) -> list[float]:
    coarse = lattice.within(4096)
    kernels = (functools.partial(_sample_slice, build_fogs((volume,), origin)[0]) for volume in lattice.volumes)
    return [float(filled(coarse, 4, each, run)[..., 3].sum()) + 1e-30 for each in kernels]


@kernel
def _sample_slice(fogs: Fogs, cells: Cells, x: int, out: Array[Quad]) -> None:
    """Each cell's emission, weighted by density, and its mean extinction."""
    span, n = local(Span), cells.samples
    for index in range(cells.y * cells.z):
        glow, stopping = BLACK, 0.0
        for sample in range(n * n * n):
            offset = (Vec(sample // (n * n), sample // n % n, sample % n) + 0.5) / n
            ray = Ray(position_in(cells, x, index, offset), _ANY_WAY)
            for fog in range(fogs.count):
                if find_span(fogs, fog, ray, 1e-3, span) and span.start == 0.0:
                    here = mean(extinction(fogs, span, 0.0))
                    # Empty cells get a glow too, since the device interpolates it apart from the density.
                    glow += emission_at(fogs, fogs.items[fog], ray.origin) * (here + 1e-12)
                    stopping += here + 1e-12
        glow /= max(stopping, 1e-30)
        out[index] = Quad(glow.x, glow.y, glow.z, max(stopping / (n * n * n) - 1e-9, 0.0))


def columns_toward(lattice: Lattice, density: Field, light: tuple[float, ...], run: Run) -> Field:
    """The density's integral, in metres, from each cell to a light: a position and 1, or a direction and 0."""
    arguments = (cells_of(lattice), floats(density), floats([light]))
    return filled(lattice, 1, functools.partial(_column_slice, *arguments), run)


@kernel
def _column_slice(
    source: Cells, density: Array[float], light: Array[Quad], cells: Cells, x: int, out: Array[float]
) -> None:
    for index in range(cells.y * cells.z):
        position = position_in(cells, x, index, Vec(0.5))
        toward = Vec(light[0].x, light[0].y, light[0].z) - position * light[0].w
        distance = max(length(toward), 1e-20)
        ray = into(source.cells_from_world, Ray(position, toward / distance))
        _, end = box_interval(ray, BLACK, source.extent)
        end = min(end, distance) if light[0].w > 0.0 else end
        # Far fog is passed in longer steps, which costs little: what it dims is mostly dark already.
        travelled, step, column = 0.0, 1.0 / length(ray.direction), 0.0
        while travelled < end:
            taken = min(step, end - travelled)
            column += _interpolated(source, density, along(ray, travelled + 0.5 * taken)) * taken
            travelled, step = travelled + step, step * 1.03
        out[index] = column


@device
def _interpolated(cells: Cells, values: Array[float], position: Vec) -> float:
    inside = minimum(maximum(position - 0.5, 0.0), cells.extent - 1.0)
    low = floor(inside)
    part, ahead = inside - low, minimum(cells.extent - 1.0 - low, 1.0)
    at = (int(low.x) * cells.y + int(low.y)) * cells.z + int(low.z)
    x, y, z = int(ahead.x) * cells.y * cells.z, int(ahead.y) * cells.z, int(ahead.z)
    near = Quad(values[at], values[at + z], values[at + y], values[at + y + z])
    far = Quad(values[at + x], values[at + x + z], values[at + x + y], values[at + x + y + z])
    face = near + (far - near) * part.x
    below, above = face.x + (face.y - face.x) * part.z, face.z + (face.w - face.z) * part.z
    return below + (above - below) * part.y
