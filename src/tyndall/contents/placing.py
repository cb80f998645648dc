"""Carry a model's lights and cameras to where the scene puts the model."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tyndall.scene import Camera, Light, RectLight, Sun
from tyndall.scene.placement import Matrix, unit


def transformed(points: ArrayLike, matrix: Matrix) -> NDArray[np.float64]:
    """One point or N x 3, through a 4 x 4 matrix."""
    return np.asarray(np.asarray(points) @ matrix[:3, :3].T + matrix[:3, 3])


def moved_light(light: Light, world_from_model: Matrix) -> Light:
    """As in glTF, a scale moves a light but leaves its intensity and its cone alone."""
    keys: dict[str, Any] = light.stated()
    if not isinstance(light, Sun):
        keys |= {"position": transformed(light.position, world_from_model), "rotation": None}
    if light.type != "point":
        keys |= {"direction": unit(world_from_model[:3, :3] @ light.axis)}
        keys.pop("look_at", None)
    if isinstance(light, RectLight):
        corners = transformed(light.corners(), world_from_model)
        keys |= {"size": np.linalg.norm(np.diff(corners[:3], axis=0), axis=1), "scale": None}
    return type(light)(**keys)


def moved_camera(camera: Camera, world_from_model: Matrix) -> Camera:
    """A complete camera that sees of the placed model what `camera` sees of the original."""
    if np.array_equal(world_from_model, np.eye(4)):
        return camera
    right, up, back = (world_from_model[:3, :3] @ camera.frame()).T
    keys: dict[str, Any] = camera.stated() | {"up": unit(up)}
    for key in ("position", "look_at"):
        keys[key] = transformed(keys[key], world_from_model)
    for key, axis in (("aperture", right), ("height", up), ("focus_distance", back)):
        if key in keys:
            keys[key] *= np.linalg.norm(axis)
    return Camera(**keys)
