"""What a user describes: frozen, validated tables that know no renderer."""

from tyndall.scene.animation import Animation, Keyframes
from tyndall.scene.baked_light import BakedLight
from tyndall.scene.camera import Camera
from tyndall.scene.fog import BoxFog, ConeFog, CylinderFog, Fog, GridFog, HeightFog, MistFog, SphereFog, UniformFog
from tyndall.scene.lights import Light, PointLight, RectLight, SpotLight, Sun
from tyndall.scene.materials import Diffuse, Glass, Material, Mirror, Pbr
from tyndall.scene.objects import Box, Mesh, Object, Rect, Sphere
from tyndall.scene.scene import Scene, read_scene
from tyndall.scene.settings import RenderSettings
from tyndall.scene.sky import Sky

__all__ = [
    "Animation", "BakedLight", "Box", "BoxFog", "Camera", "ConeFog", "CylinderFog", "Diffuse", "Fog", "Glass",
    "GridFog", "HeightFog", "Keyframes", "Light", "Material", "Mesh", "Mirror", "MistFog", "Object", "Pbr",
    "PointLight", "Rect", "RectLight", "RenderSettings", "Scene", "Sky", "Sphere", "SphereFog", "SpotLight", "Sun",
    "UniformFog", "read_scene",
]  # fmt: skip
