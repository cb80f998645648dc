"""Tyndall renders light in fog.

scene = tyndall.load("hall")
tyndall.render(scene.updated({"fog.0.density": 0.1}), spp=64).save("hall.png")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tyndall.errors import InputError, InputWarning

if TYPE_CHECKING:
    from tyndall.image import Frame
    from tyndall.rendering import render
    from tyndall.scene.camera import Camera
    from tyndall.scene.fog import BoxFog, ConeFog, CylinderFog, GridFog, HeightFog, SphereFog, UniformFog
    from tyndall.scene.lights import PointLight, RectLight, SpotLight, Sun
    from tyndall.scene.materials import Diffuse, Glass, Mirror, Pbr
    from tyndall.scene.objects import Box, Mesh, Rect, Sphere
    from tyndall.scene.scene import Scene
    from tyndall.scene.settings import RenderSettings
    from tyndall.scene.sky import Sky
    from tyndall.staging import load

__all__ = [
    "Box", "BoxFog", "Camera", "ConeFog", "CylinderFog", "Diffuse", "Frame", "Glass", "GridFog", "HeightFog",
    "InputError", "InputWarning", "Mesh", "Mirror", "Pbr", "PointLight", "Rect", "RectLight", "RenderSettings", "Scene",
    "Sky", "Sphere", "SphereFog", "SpotLight", "Sun", "UniformFog", "load", "render",
]  # fmt: skip

_HOMES = {"Frame": "tyndall.image", "load": "tyndall.staging", "render": "tyndall.rendering"}

if not TYPE_CHECKING:

    def __getattr__(name):
        """Imports on first use, so that `tyndall --help` need not wait for the renderer."""
        if name not in __all__:
            raise AttributeError(f"module 'tyndall' has no attribute {name!r}")
        return getattr(import_module(_HOMES.get(name, "tyndall.scene")), name)

    def __dir__():
        return __all__
