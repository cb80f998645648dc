"""All of a scene's lights, as records."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.contents.parts import Contents
from tyndall.formats import model
from tyndall.jit import Array, Record, Vec, device, kernel, rows
from tyndall.optics.elementary import INFINITY, PI
from tyndall.optics.point import Point
from tyndall.optics.vectors import BLACK, FAR, dot
from tyndall.optics.warps import in_triangle, off_axis
from tyndall.scene import PointLight, RectLight, SpotLight, Sun
from tyndall.world.assembly import Assembly
from tyndall.world.attributes import Spot, emission_at
from tyndall.world.geometry import Geometry
from tyndall.world.lamps import BALL, PANEL, SPOT, TRIANGLE, Arrival, Lamp
from tyndall.world.light_tree import Bounds, Branch, build_light_tree
from tyndall.world.sky import Sky, sky_radiance, sky_record

Floats = NDArray[np.float64]

SHARP_SUN = 2.0
"""Degrees across. Paths from the camera would all but never find a smaller sun, so its caustics are left to photons."""
_NO_EDGE = 4.0
_TEXTURE_SAMPLES = 16


class Sunlight(Record):
    toward: Vec
    irradiance: Vec
    radiance: Vec
    """Zero for a sun with no size."""
    versine: float
    sharp: bool


class Lights(Record):
    """Taken together they are numbered: lamps, then suns, then the sky."""

    lamps: Array[Lamp]
    branches: Array[Branch]
    suns: Array[Sunlight]
    lamp_count: int
    sun_count: int
    has_sky: bool
    sky: Sky


def panel_matrices(contents: Contents, origin: Floats) -> Floats:
    """For each rect light, the map from the square that spans -1 to 1."""
    panels = [light for light in contents.lights if isinstance(light, RectLight)]
    matrices = np.tile(np.eye(4), (len(panels), 1, 1))
    for matrix, panel in zip(matrices, panels, strict=True):
        corners = _corners(panel, origin)
        matrix[:3] = np.c_[(corners[1] - corners[0]) / 2, (corners[3] - corners[0]) / 2, panel.axis, corners.mean(0)]
    return matrices


def build_lights(contents: Contents, assembly: Assembly, geometry: Geometry) -> tuple[Lights, Floats]:
    """The lights, and each lamp's power in lumens, as the mean over colours."""
    panels = [light for light in contents.lights if isinstance(light, RectLight)]
    spots = [light for light in contents.lights if isinstance(light, PointLight | SpotLight) and _color(light).any()]
    lamps = rows(Lamp, assembly.lamp_count + len(panels) + len(spots))
    first = 0
    for row, mesh, material in assembly.emitters:
        own = lamps[first : (first := first + (len(mesh.triangles) if mesh else 1))]
        own["part"], own["color"] = row, material.emission
        _set_surface(own, mesh, assembly.matrices[row])
        if mesh and (material.emission_texture or material.alpha_mode != "opaque"):
            _average_emission(geometry, own, len(own))
    for index, panel in enumerate(panels, first):
        corners = _corners(panel, assembly.origin)
        _set_flat(lamps[index : index + 1], PANEL, corners[None, [0, 1, 3]])
        lamps["color"][index] = _color(panel)
    for index, spot in enumerate(spots, first + len(panels)):
        _set_spot(lamps[index], spot, assembly.origin)

    bounds, power = _bounds(lamps)
    branches, lamps["branch"] = build_light_tree(bounds)
    lamps["maybe_in_solid"] = near_solids(assembly, bounds.centre, bounds.radius)
    suns = [_sunlight(light) for light in contents.lights if isinstance(light, Sun) and _color(light).any()]
    sky = sky_record(contents.sky)
    lights = Lights(
        lamps=lamps,
        branches=branches,
        suns=suns,
        lamp_count=len(lamps),
        sun_count=len(suns),
        has_sky=sky.mean_radiance > 0,
        sky=sky,
    )
    return lights, power


def near_solids(assembly: Assembly, centres: Floats, radii: Floats) -> NDArray[np.bool_]:
    """Which of some spheres touch a solid's box."""
    near, solids = np.zeros(len(centres), bool), assembly.boxes[assembly.solid]
    if len(solids) * len(centres) > 1e7:
        solids = np.array([[solids[:, 0].min(0), solids[:, 1].max(0)]])
    for low, high in solids:
        near |= ((centres + radii[:, None] >= low) & (centres - radii[:, None] <= high)).all(1)
    return near


def _corners(panel: RectLight, origin: Floats) -> Floats:
    """A hair forward, so that a panel that is flush with a ceiling shows."""
    corners = panel.corners() - origin
    size, height = np.ptp(corners, axis=0).max(), (abs(corners) @ abs(panel.axis)).max()
    return np.asarray(corners + panel.axis * 1e-5 * (size + height))


def _color(light: PointLight | SpotLight | Sun | RectLight) -> Floats:
    return np.array([channel * light.intensity for channel in light.color])


def _versine(degrees: float) -> float:
    return 2 * math.sin(math.radians(degrees) / 2) ** 2


def _sunlight(sun: Sun) -> Sunlight:
    disc = math.pi * math.sin(math.radians(sun.angle / 2)) ** 2
    return Sunlight(
        toward=Vec.of(-sun.axis),
        irradiance=Vec.of(_color(sun)),
        radiance=Vec.of(_color(sun) / disc) if disc > 1e-12 else BLACK,
        versine=_versine(sun.angle / 2) if disc > 1e-12 else 0.0,
        sharp=sun.angle < SHARP_SUN,
    )


def _set_spot(lamp: np.void, light: PointLight | SpotLight, origin: Floats) -> None:
    lamp["kind"], lamp["position"], lamp["color"] = SPOT, np.subtract(light.position, origin), _color(light)
    lamp["axis"], lamp["outer_versine"], lamp["fade"] = (0, 1, 0), _NO_EDGE, 1
    if isinstance(light, SpotLight):
        lamp["axis"], lamp["outer_versine"] = light.axis, _versine(light.outer_angle)
        lamp["fade"] = 1 / max(_versine(light.outer_angle) - _versine(light.inner_angle), 1e-15)


def _set_surface(lamps: NDArray[Any], mesh: model.Mesh | None, matrix: Floats) -> None:
    if mesh:
        _set_flat(lamps, TRIANGLE, (mesh.positions @ matrix[:3, :3].T + matrix[:3, 3])[mesh.triangles])
        lamps["triangle"] = np.arange(len(lamps))
    else:
        radii = np.linalg.svd(matrix[:3, :3], compute_uv=False)
        lamps["kind"], lamps["position"], lamps["first_side"] = BALL, matrix[:3, 3], (radii[0], 0, 0)
        lamps["area"] = 4 * np.pi * np.mean(radii * np.roll(radii, 1))


def _set_flat(lamps: NDArray[Any], kind: int, corners: Floats) -> None:
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normals = np.cross(first, second)
    sizes = np.linalg.norm(normals, axis=1)
    lamps["kind"], lamps["position"], lamps["first_side"], lamps["second_side"] = kind, corners[:, 0], first, second
    lamps["axis"], lamps["area"] = normals / np.maximum(sizes, 1e-300)[:, None], sizes / (2 if kind == TRIANGLE else 1)


def _bounds(lamps: NDArray[Any]) -> tuple[Bounds, Floats]:
    kind, first, second = lamps["kind"], lamps["first_side"].astype(float), lamps["second_side"].astype(float)
    middle = (first + second) * np.select([kind == PANEL, kind == TRIANGLE], [1 / 2, 1 / 3], 0)[:, None]
    radius = np.linalg.norm([middle, first - middle, second - middle], axis=2).max(0)
    brightness, versine = lamps["color"].mean(1, dtype=float), np.minimum(lamps["outer_versine"].astype(float), 2)
    seen_area = lamps["area"] * np.select([kind == BALL, kind == TRIANGLE], [1 / 4, 1 / 2], 2 / 3)
    angle = np.select([kind == SPOT, kind == PANEL], [2 * np.arcsin(np.sqrt(versine / 2)), np.pi / 2], np.pi)
    intensity = brightness * np.where(kind == SPOT, 1, seen_area)
    power = brightness * np.pi * np.where(kind == SPOT, 2 * versine, lamps["area"] * np.where(kind == TRIANGLE, 2, 1))
    return Bounds(lamps["position"] + middle, radius, intensity, lamps["axis"].astype(float), angle, 0 * radius), power


@kernel
def _average_emission(geometry: Geometry, lamps: Array[Lamp], count: int) -> None:
    """Weigh textured triangles by what they emit. A floor covers bright texels that the samples miss."""
    for index in range(count):
        lamp = lamps[index]
        lamp.color *= 1e-3
        for sample in range(_TEXTURE_SAMPLES):
            second, third = in_triangle(
                (sample + 0.5) / _TEXTURE_SAMPLES, (sample * 7 % _TEXTURE_SAMPLES + 0.5) / _TEXTURE_SAMPLES
            )
            spot = Spot(geometry.parts[lamp.part], lamp.triangle, second, third)
            lamp.color += emission_at(geometry, spot) / _TEXTURE_SAMPLES


@device
def sun_density(sun: Sunlight) -> float:
    """Of `sample_sun`. A sharp sun counts as having no size, so that sampling it takes all the weight."""
    return INFINITY if sun.sharp else 0.5 / (PI * sun.versine)


@device
def sample_sun(sun: Sunlight, u: float, v: float) -> Arrival:
    if sun.versine == 0.0:
        return Arrival(sun.toward, FAR, sun.irradiance, INFINITY)
    return Arrival(
        off_axis(sun.toward, u * sun.versine, v), FAR, sun.radiance * (2.0 * PI * sun.versine), sun_density(sun)
    )


@device
def sun_radiance(sun: Sunlight, direction: Vec) -> Vec:
    aside = direction - sun.toward
    return sun.radiance if 0.5 * dot(aside, aside) < sun.versine else BLACK


@device
def emitted(lights: Lights, lamp: int, point: Point) -> Vec:
    """The radiance of a lamp toward the ray that hit it."""
    if lights.lamps[lamp].kind != PANEL:
        return point.emission
    return lights.lamps[lamp].color if dot(point.normal, lights.lamps[lamp].axis) > 0.0 else BLACK


@device
def background(lights: Lights, direction: Vec) -> Vec:
    """The radiance of the sky and the suns."""
    radiance = sky_radiance(lights.sky, direction)
    for index in range(lights.sun_count):
        radiance += sun_radiance(lights.suns[index], direction)
    return radiance
