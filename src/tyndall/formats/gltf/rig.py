"""glTF's cameras and punctual lights, which both face down their node's -Z axis."""

import math
from typing import Any

import numpy as np

from tyndall.errors import InputError
from tyndall.formats import limits
from tyndall.formats.arrays import Array
from tyndall.formats.gltf import document as gltf
from tyndall.formats.gltf.document import pick
from tyndall.scene import Camera, Light, PointLight, SpotLight, Sun


def read_lights(document: gltf.Document, shown: list[int], world: Array, ignored: list[str]) -> tuple[Light, ...]:
    """The lights on the `shown` nodes. A node's scale does not change how bright its light is."""
    lights = []
    for index in shown:
        if (which := document.nodes[index].light) is not None:
            light = pick(document.lights, which, "lights")
            if light.range:
                ignored.append("A light's `range` is not used: light falls off with the square of distance alone.")
            try:
                lights.append(_light(light, world[index]))
            except InputError:
                ignored.append("Lights with no direction, no cone or values out of range are left out.")
    return tuple(lights)


def read_cameras(
    document: gltf.Document, shown: list[int], world: Array, ignored: list[str]
) -> list[tuple[Camera, float | None]]:
    """The cameras on the `shown` nodes, each with a name of its own, and their aspect ratios."""
    cameras: dict[str, tuple[Camera, float | None]] = {}
    for index in shown:
        node = document.nodes[index]
        if node.camera is not None:
            camera = pick(document.cameras, node.camera, "cameras")
            # Blender before 3.2 hangs each camera from a child node that turns it to face down -Z.
            name = (node.name or "").removesuffix("_Orientation") or camera.name or f"camera {len(cameras)}"
            while name in cameras:
                name = f"{name} {len(cameras)}"
            try:
                cameras[name] = _camera(camera, name, world[index])
            except InputError:
                ignored.append(f'The camera "{name}" is left out: it has no direction, or no usable field of view.')
    return list(cameras.values())


def _light(light: gltf.Light, world_from_node: Array) -> Light:
    shine: dict[str, Any] = {"intensity": light.intensity, "color": light.color}
    if light.type == "directional":
        return Sun(direction=_unit(-world_from_node[:3, 2]), **shine)
    if light.type == "point":
        return PointLight(position=_position(world_from_node), **shine)
    outer = min(math.degrees(light.spot.outer_cone_angle), 90.0)
    return SpotLight(
        position=_position(world_from_node),
        direction=_unit(-world_from_node[:3, 2]),
        inner_angle=min(math.degrees(light.spot.inner_cone_angle), outer),
        outer_angle=outer,
        **shine,
    )


def _camera(camera: gltf.Camera, name: str, world_from_node: Array) -> tuple[Camera, float | None]:
    position = _position(world_from_node)
    view: dict[str, Any] = {
        "name": name,
        "position": position,
        "look_at": np.subtract(position, _unit(world_from_node[:3, 2])).tolist(),
        "up": _unit(world_from_node[:3, 1]),
    }
    if camera.type == "perspective" and (lens := camera.perspective):
        return Camera(fov=math.degrees(lens.yfov), **view), _plausible(lens.aspect_ratio or 0)
    if camera.type == "orthographic" and (box := camera.orthographic) and box.ymag != 0:
        return Camera(type="orthographic", height=2 * abs(box.ymag), **view), _plausible(abs(box.xmag / box.ymag))
    raise InputError("no lens")


def _plausible(aspect_ratio: float) -> float | None:
    return aspect_ratio if 0.05 < aspect_ratio < 20 else None


def _position(world_from_node: Array) -> tuple[float, float, float]:
    x, y, z = world_from_node[:3, 3].tolist()
    if not math.hypot(x, y, z) < limits.COORDINATE:
        raise InputError("no position")
    return x, y, z


def _unit(vector: Array) -> tuple[float, float, float]:
    length = math.hypot(*vector)
    if not 0 < length < math.inf:
        raise InputError("no direction")
    x, y, z = (vector / length).tolist()
    return x, y, z
