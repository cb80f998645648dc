"""Tyndall renders light in fog.

scene = tyndall.load("hall")
tyndall.render(scene.updated({"fog.0.density": 0.1}), spp=64).save("hall.png")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tyndall.errors import InputError, InputWarning

if TYPE_CHECKING:
    from tyndall.bundle import export
    from tyndall.comparing import compare
    from tyndall.fitting import fit
    from tyndall.image import Frame
    from tyndall.rendering import render
    from tyndall.scene.animation import Animation, Keyframes
    from tyndall.scene.baked_light import BakedLight
    from tyndall.scene.camera import Camera
    from tyndall.scene.fog import BoxFog, ConeFog, CylinderFog, GridFog, HeightFog, MistFog, SphereFog, UniformFog
    from tyndall.scene.lights import PointLight, RectLight, SpotLight, Sun
    from tyndall.scene.materials import Diffuse, Glass, Mirror, Pbr
    from tyndall.scene.objects import Box, Mesh, Rect, Sphere
    from tyndall.scene.scene import Scene
    from tyndall.scene.settings import RenderSettings
    from tyndall.scene.sky import Sky
    from tyndall.series import render_frames, render_many
    from tyndall.server import Server, serve, show
    from tyndall.staging import load

__all__ = [
    "Animation", "BakedLight", "Box", "BoxFog", "Camera", "ConeFog", "CylinderFog", "Diffuse", "Frame", "Glass",
    "GridFog", "HeightFog", "InputError", "InputWarning", "Keyframes", "Mesh", "Mirror", "MistFog", "Pbr", "PointLight",
    "Rect", "RectLight", "RenderSettings", "Scene", "Server", "Sky", "Sphere", "SphereFog", "SpotLight", "Sun",
    "UniformFog", "compare", "export", "fit", "load", "render", "render_frames", "render_many", "serve", "show",
]  # fmt: skip

_HOMES = {
    "Frame": "image",
    "Server": "server",
    "compare": "comparing",
    "export": "bundle",
    "fit": "fitting",
    "load": "staging",
    "render": "rendering",
    "render_frames": "series",
    "render_many": "series",
    "serve": "server",
    "show": "server",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        """Imports on first use, so that `tyndall --help` need not wait for the renderer."""
        if name not in __all__:
            raise AttributeError(f"module 'tyndall' has no attribute {name!r}")
        return getattr(import_module(f"tyndall.{_HOMES.get(name, 'scene')}"), name)

    def __dir__():
        return __all__
