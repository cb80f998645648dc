"""A view of the whole subject from outside."""

from typing import Any

import numpy as np

from tyndall.contents import Contents, Shapes
from tyndall.contents.extent import fog_outline, shape_outlines
from tyndall.scene import Camera
from tyndall.scene.placement import looking_along, unit
from tyndall.staging.rays import Floats
from tyndall.staging.rooms import open_side
from tyndall.staging.rounding import significant, tidy

_FILL = 0.86
"""How much of the picture's width or height the subject spans."""
_FAINT = 0.02
"""Voxels below this share of a grid's largest value are not framed."""


def subject(*moments: Contents) -> Floats:
    """Points around what a picture should show: surfaces and grids, failing those other fog, failing that lamps."""
    volumes = [volume for contents in moments for volume in contents.volumes]
    surfaces = [
        outline for shapes in dict.fromkeys(each.shapes for each in moments) for outline in shape_outlines(shapes)
    ]
    lights = [light for contents in moments for light in contents.lights]
    grids = [
        fog_outline(volume, _FAINT * float(volume.grid.values.max(initial=0)))
        for volume in volumes
        if volume.grid is not None and not volume.is_mist
    ]
    lamps = np.array([light.position for light in lights if light.type != "sun"]).reshape(-1, 3)
    choices = (
        _without_ground([outline for outline in surfaces + grids if len(outline)]),
        [fog_outline(volume) for volume in volumes],
        [lamps - 1, lamps + 1],
    )
    for outlines in choices:
        if sum(map(len, outlines)):
            return np.concatenate(outlines)
    return np.array([[-1.0] * 3, [1.0] * 3])


def _without_ground(outlines: list[Floats]) -> list[Floats]:
    """Leaves out flat, level things that are far wider than all the rest."""
    sizes = np.array([np.ptp(outline, axis=0) for outline in outlines]).reshape(-1, 3)
    widths = np.minimum(sizes[:, 0], sizes[:, 2])
    flat = sizes[:, 1] < 0.1 * widths
    if flat.all() or not flat.any():
        return outlines
    rest = np.ptp(np.concatenate([outline for outline, skip in zip(outlines, flat, strict=True) if not skip]), axis=0)
    return [outline for outline, skip in zip(outlines, flat & (widths > 2.5 * rest.max()), strict=True) if not skip]


def best_side(shapes: Shapes, points: Floats) -> Floats:
    """The direction from the subject to the camera: a three-quarter view from +Z that favours its broad sides."""
    x, y, z = np.ptp(points, axis=0) + 1e-6 * np.ptp(points, axis=0).max() + 1e-30
    if not shapes.parts and not shapes.balls:
        return unit((0.5 * np.sqrt(y * z), 0.12 * np.sqrt(x * z), 0.9 * np.sqrt(x * y)))
    opening = open_side(shapes)
    return unit((0.5 * np.sqrt(y * z), 0.38 * np.sqrt(x * z), 0.9 * np.sqrt(x * y))) if opening is None else opening


def framed(camera: Camera, points: Floats, side: Floats, aspect: float) -> Camera:
    """The camera with what it leaves out chosen so that the points fill its picture, seen from `side`."""
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    span = float(np.linalg.norm(np.ptp(points, axis=0))) or 1.0
    target = centre if camera.look_at is None else np.array(camera.look_at)
    if camera.position is not None:
        if np.linalg.norm(target - camera.position) < 1e-2 * span and camera.look_at is None:
            target = np.array(camera.position) - (0, 0, span)
        side = unit(camera.position - target)
    frame = looking_along(-side, camera.up)
    across, depth = np.split((points - target) @ frame, [2], axis=1)
    slopes = _FILL * np.tan(np.radians(camera.fov) / 2) * np.array([aspect, 1]) * (camera.type == "perspective")
    # Each side of the picture is a plane through the camera. Push all four in until they touch the subject.
    ahead, behind = (across + depth * slopes).max(axis=0), (-across + depth * slopes).max(axis=0)
    if camera.position is None and camera.look_at is None:
        target = target + frame[:, :2] @ (ahead - behind) / 2
        reach = (ahead + behind) / 2
    else:
        reach = np.maximum(ahead, behind)
    distance = max(*(reach / slopes), depth.max() + 0.05 * span) if slopes.all() else depth.max() + span
    chosen: dict[str, Any] = {"position": tidy(target + distance * side, span), "look_at": tidy(target, span)}
    if camera.type == "orthographic":
        chosen["height"] = significant(2 * max(reach[0] / aspect, reach[1]) / _FILL) or span
    return Camera(**chosen | camera.stated())
