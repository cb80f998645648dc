"""Everything that kernels know of a scene, behind one pointer."""

import weakref
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.contents.parts import Contents
from tyndall.jit import Array, Record, Vec, Words, device, greatest
from tyndall.optics.point import AIR
from tyndall.optics.sampler import Sampler, sobol_table
from tyndall.optics.vectors import Ray
from tyndall.scene import Light, Scene
from tyndall.world.assembly import Assembly, assemble, placed_boxes, with_panels
from tyndall.world.camera import Lens, lens_record
from tyndall.world.fog import Fogs, build_fogs, fog_ceiling
from tyndall.world.geometry import Geometry
from tyndall.world.lights import Lights, build_lights, near_solids, panel_matrices
from tyndall.world.rays import clear_between
from tyndall.world.sky import sky_record
from tyndall.world.solids import solid_transmittance
from tyndall.world.stretch import fog_transmittance

Floats = NDArray[np.float64]


class World(Record):
    geometry: Geometry
    fogs: Fogs
    lights: Lights
    lens: Lens
    centre: Vec
    radius: float
    """With `centre`, a sphere around everything that has bounds."""
    fog_ceiling: float
    """The height above which endless fog is too thin to count; minus infinity if there is none."""
    max_bounces: int
    sobol: Array[Words]
    splits_fog: bool = False
    """Whether the fog's own light is wanted apart from the rest."""


@dataclass(frozen=True, eq=False)
class Survey:
    """A world, and what planning a render needs to know of it."""

    world: World
    lamp_power: Floats
    sharp_boxes: Floats
    """Around each part that can cast caustics."""
    has_pinpoint_light: bool
    """Whether there is a point, a spot or a sun, whose caustics a camera path seldom or never finds."""


class _Lit(NamedTuple):
    """What depends on a scene's shapes and lights, and not on its camera or its fog."""

    described: tuple[Light, ...]
    panels: Floats
    geometry: Geometry
    lights: Lights
    lamp_power: Floats


_last_lit: "weakref.WeakKeyDictionary[Assembly, _Lit]" = weakref.WeakKeyDictionary()


def _lit(assembly: Assembly, contents: Contents) -> _Lit:
    """Whatever is the same as in the last scene with these shapes is not built again."""
    last = _last_lit.get(assembly)
    if last is None or last.described != contents.lights:
        panels = panel_matrices(contents, assembly.origin)
        geometry = last.geometry if last and np.array_equal(panels, last.panels) else with_panels(assembly, panels)
        lights, lamp_power = build_lights(replace(contents, sky=None), assembly, geometry)
        last = _last_lit[assembly] = _Lit(contents.lights, panels, geometry, lights, lamp_power)
    sky = sky_record(contents.sky)
    return last._replace(lights=replace(last.lights, sky=sky, has_sky=sky.mean_radiance > 0))


def build_world(scene: Scene, contents: Contents) -> Survey:
    """The scene's camera is complete."""
    assembly = assemble(contents.shapes)
    _, panels, geometry, lights, lamp_power = _lit(assembly, contents)
    fogs, fog_boxes = build_fogs(contents.volumes, assembly.origin)
    camera = scene.camera
    eye = np.array([camera.position], float) - assembly.origin
    reach = np.inf if camera.type == "orthographic" else camera.aperture / 2
    lens = lens_record(
        camera, scene.render.size, assembly.origin, bool(near_solids(assembly, eye, np.array([reach]))[0])
    )
    squares = placed_boxes(panels, np.array([[[-1.0, -1, 0], [1, 1, 0]]]))
    corners = np.concatenate([assembly.boxes, fog_boxes, squares]).reshape(-1, 3)
    low, high = (corners.min(0), corners.max(0)) if len(corners) else (eye[0] - 1, eye[0] + 1)
    world = World(
        geometry=geometry,
        fogs=fogs,
        lights=lights,
        lens=lens,
        centre=Vec.of((low + high) / 2),
        radius=float(np.linalg.norm(high - low)) * 0.5005 + 1e-6,
        fog_ceiling=fog_ceiling(fogs),
        max_bounces=scene.render.max_bounces,
        sobol=sobol_table(),
    )
    pinpoint = any(light.type != "rect" for light in contents.lights)
    return Survey(world, lamp_power, assembly.boxes[assembly.sharp], pinpoint)


@device
def visibility(world: World, ray: Ray, distance: float, medium: int, sampler: Sampler) -> Vec:
    """The share of light that crosses a straight line, which starts in that medium."""
    share = clear_between(world.geometry, ray, distance)
    if medium != AIR:
        return share * solid_transmittance(world.geometry, medium, distance)
    if world.fogs.count == 0 or greatest(share) == 0.0:
        return share
    return share * fog_transmittance(world.fogs, ray, distance, sampler)
