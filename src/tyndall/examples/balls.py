"""Glass and mirror balls on a chequered floor."""

from tyndall.examples.modelling import chequer
from tyndall.scene import Camera, Glass, HeightFog, Mirror, Pbr, RenderSettings, Scene, Sky, Sphere, Sun

_BALLS = [("glass", -0.95, 0.7, 0.8), ("mirror", 1.05, -0.9, 1.0), ("gold", 1.3, 1.35, 0.38),
          ("red", -2.5, -1.3, 0.5), ("blue_glass", 0.25, 1.9, 0.26)]  # fmt: skip
"""Material, x, z and radius."""


def build() -> Scene:
    pale, dark = chequer(1, 200, 200)
    return Scene(
        camera=Camera(position=(0.6, 1.5, 7), look_at=(-0.1, 0.72, 0), fov=27, aperture=0.05, focus_distance=6.4),
        render=RenderSettings(spp=16, exposure=12.7),
        sky=Sky(color=(0.06, 0.22, 0.8), horizon=(0.6, 0.85, 1.25), intensity=5000),
        materials={
            "pale_tile": Pbr(color=(0.7, 0.62, 0.5), roughness=0.15),
            "dark_tile": Pbr(color=(0.02, 0.025, 0.035), roughness=0.15, specular=0.5),
            "glass": Glass(),
            "blue_glass": Glass(color=(0.45, 0.75, 1)),
            "mirror": Mirror(color=0.92),
            "gold": Pbr(color=(1, 0.72, 0.3), metallic=1, roughness=0.18),
            "red": Pbr(color=(0.6, 0.02, 0.015), roughness=0.12),
        },
        objects=[
            pale.turned("y", 28).mesh("pale_tile"),
            dark.turned("y", 28).mesh("dark_tile"),
            *(Sphere(position=(x, radius, z), radius=radius, material=name) for name, x, z, radius in _BALLS),
        ],
        lights=[Sun(direction=(0.62, -0.62, 0.48), intensity=45000, color=(1, 0.86, 0.66), angle=2)],
        fog=[HeightFog(base_height=0, falloff=1, density=0.008, albedo=0.9, anisotropy=0.3)],
    )
