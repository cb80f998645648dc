"""A camera that glides through a scene's views."""

import math
import warnings
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tyndall.contents import gather
from tyndall.errors import InputError, InputWarning
from tyndall.scene import Camera, Keyframes, Scene
from tyndall.scene.curves import interpolated
from tyndall.staging.completing import complete
from tyndall.staging.rays import Floats, first_surface, heading

_SECONDS_PER_VIEW = 3.0
_KEYS_PER_LEG = 48
_LENS = ("fov", "aperture", "shift", "height", "focus_distance")


def tour(scene: Scene, frames: tuple[int, int] | None = None) -> Scene:
    """The scene with keyframes that carry its camera through its views, or else its models' cameras, in order.

    The tour lasts for the scene's own `frames`, failing those for `frames`, failing those 3 seconds for each leg.
    """
    stops = _stops(scene)
    clock = scene.animation
    first, last = clock.frames or frames or (1, 1 + round(_SECONDS_PER_VIEW * (len(stops) - 1) * clock.fps))
    poses = np.array([_pose(stop) for stop in stops])
    poses[:, 3:6] = np.unwrap(poses[:, 3:6], period=360, axis=0)
    arrivals = _arrivals(poses)
    shares = np.unique([np.linspace(start, end, _KEYS_PER_LEG + 1) for start, end in pairwise(arrivals)])
    path = np.array([interpolated(arrivals, poses, share, "smooth") for share in shares])
    _warn_of_walls(scene, stops, path[:, :3])
    start, span = clock.time_of(first), max(last - first, 1) / clock.fps
    tracks = [
        Keyframes(key=f"camera.{key}", times=start + span * shares, values=values, interpolation="linear")
        for key, values in _camera_keys(path).items()
    ]
    for key in _LENS:
        values = [_focus(stop) if key == "focus_distance" else getattr(stop, key) for stop in stops]
        if None not in values and len(set(values)) > 1:
            tracks.append(Keyframes(key=f"camera.{key}", times=start + span * arrivals, values=values))
    scene = scene.updated({"camera": stops[0], "animation.frames": (first, last)})
    return scene.updated({"keyframes": [*scene.keyframes, *tracks]})


def _stops(scene: Scene) -> list[Camera]:
    views = scene.views or gather(scene).cameras
    if len(views) == 1 and scene.camera.position not in (None, views[0].position):
        views = (scene.camera, *views)
    if len(views) < 2:
        raise InputError(f"A tour needs two views or more, and this scene has {len(views)}. Add [[views]] to it.")
    if len({view.type for view in views}) > 1:
        raise InputError("A tour cannot change the camera's `type` on its way. Give all the views the same one.")
    return [complete(scene.updated({"camera": view, "views": None})).camera for view in views]


def _pose(camera: Camera) -> list[float]:
    """Position; azimuth, elevation and roll; and distance. A moving `look_at` could pass through the camera."""
    right, up, back = camera.frame().T
    # Looking straight up or down, only the picture's sides tell the azimuth.
    facing = -back if abs(back[1]) < 1 - 1e-9 else np.cross((0, 1, 0), right)
    azimuth, elevation = np.degrees([np.arctan2(facing[0], facing[2]), np.arcsin(np.clip(-back[1], -1, 1))])
    level_right, level_up = _level_axes(azimuth, elevation)
    roll = np.degrees(np.arctan2(up @ level_right, up @ level_up))
    assert camera.position is not None and camera.look_at is not None
    return [*camera.position, azimuth, elevation, roll, math.dist(camera.look_at, camera.position)]


def _level_axes(azimuth: float | Floats, elevation: float | Floats) -> tuple[Floats, Floats]:
    return heading(np.subtract(azimuth, 90), 0), heading(azimuth, np.add(elevation, 90))


def _camera_keys(path: Floats) -> dict[str, Floats]:
    position, (azimuth, elevation, roll, distance) = path[:, :3], path[:, 3:].T
    right, up = _level_axes(azimuth, elevation)
    lean = np.radians(roll)[:, None]
    return {
        "position": position,
        "look_at": position + distance[:, None] * heading(azimuth, elevation),
        "up": np.cos(lean) * up + np.sin(lean) * right,
    }


def _arrivals(poses: Floats) -> Floats:
    """From 0 to 1. A leg with far to go or to turn gets more time, though less than in proportion."""
    steps = np.diff(poses, axis=0)
    way, turn = np.linalg.norm(steps[:, :3], axis=1), np.linalg.norm(steps[:, 3:6], axis=1)
    effort = np.sqrt(way / (way.mean() or 1) + turn / 90 + 0.1)
    return np.asarray(np.r_[0, np.cumsum(effort)] / effort.sum())


def _focus(camera: Camera) -> float:
    return camera.focus_distance or _pose(camera)[-1]


def _warn_of_walls(scene: Scene, stops: Sequence[Camera], points: Floats) -> None:
    steps = np.diff(points, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    moving = np.flatnonzero(lengths)
    seen = first_surface(gather(scene).shapes, points[moving], steps[moving] / lengths[moving, None])
    for leg in np.unique(moving[seen.distance < lengths[moving]] // _KEYS_PER_LEG):
        ends = " to ".join(f"`{stop.name or 'the camera'}`" for stop in stops[leg : leg + 2])
        warnings.warn(f"The tour passes through a surface from {ends}. Add a view between them.", InputWarning, 3)
