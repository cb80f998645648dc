"""Drawing bakes in the small three.js app of `fog_stage`."""

import numpy as np

from support.fog_stage import linear
from tyndall import Camera, PointLight, Scene, SpotLight, Sun
from tyndall.bake.voxels import VoxelLayout

CLEAR_PANE = {"shape": "plane", "size": (9, 9), "material": {"transparent": True, "opacity": 0, "depthWrite": False}}
"""It shows nothing, but makes the frame cut its columns into slices."""


def scene_of(position=(0, 0, 5), look_at=(0, 0, 0), fov=50, size=(32, 32), lights=(), bounces=512, **tables):
    """The scene that such a setting of the stage shows."""
    camera, render = Camera(position=position, look_at=look_at, fov=fov), {"size": size, "max_bounces": bounces}
    return Scene(camera=camera, render=render, lights=[_light(**light) for light in lights], **tables)


def _light(type, intensity, position, look_at=(0, 0, 0), angle=30):
    if type == "sun":
        return Sun(direction=tuple(np.subtract(look_at, position).tolist()), intensity=intensity)
    if type == "spot":
        return SpotLight(position=position, look_at=look_at, inner_angle=angle, outer_angle=angle, intensity=intensity)
    return PointLight(position=position, intensity=intensity)


def drawn(page, baked, changes=None, **setting):
    """`changes` are the other keys of `Bake` in web/tests/voxel/page.ts."""
    kind = "voxels" if isinstance(baked.description, VoxelLayout) else "cards"
    files = {name: list(data) for name, data in baked.files.items()}
    bake = {kind: baked.description.model_dump(mode="json"), "files": files, **(changes or {})}
    return linear(page, bake, **setting)


def difference(picture, truth):
    """The mean of absolute differences between blocks of 4 x 4 pixels, as a share of the truth's mean."""
    height, width, _ = picture.shape
    blocks = (picture - np.asarray(truth)).reshape(height // 4, 4, width // 4, 4, 3).mean((1, 3))
    return abs(blocks).mean() / np.mean(truth)
