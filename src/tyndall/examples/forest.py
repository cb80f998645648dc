"""Dawn in a pine forest, with mist on the ground."""

import numpy as np

from tyndall.examples.modelling import Floats, Surface, facets, joined, placed, sheet
from tyndall.examples.noise import fractal
from tyndall.examples.trees import fern, pine
from tyndall.scene import Camera, Diffuse, HeightFog, Mesh, RenderSettings, Scene, Sky, Sun


def build() -> Scene:
    random = np.random.default_rng(4)
    return Scene(
        camera=Camera(position=(0, 1.5, 0), look_at=(0, 1.5, -20), fov=46, shift=(0, 0.24)),
        render=RenderSettings(spp=16, exposure=9.9),
        sky=Sky(color=(0.2, 0.45, 0.8), horizon=(0.4, 0.62, 0.8), ground=0.1, intensity=1000),
        materials={
            "earth": Diffuse(color=(0.2, 0.2, 0.2)),
            "bark": Diffuse(color=(0.16, 0.1, 0.06)),
            "needles": Diffuse(color=(0.04, 0.09, 0.035)),
            "undergrowth": Diffuse(color=(0.17, 0.3, 0.06)),
        },
        objects=[_ground(random), _undergrowth(random).mesh("undergrowth"), *_trees(random)],
        lights=[Sun(direction=(-0.36, -0.46, 0.82), intensity=30000, color=(1, 0.66, 0.32), angle=0.53)],
        fog=[HeightFog(base_height=6, falloff=0.2, density=0.018, albedo=0.7, anisotropy=0.65)],
    )


def _height(x: Floats, z: Floats) -> Floats:
    return 0.25 * np.sin(x / 4) * np.sin(z / 5) + 0.6 * np.sin(x / 13) * np.sin(z / 17)


def _off_path(x: Floats, z: Floats) -> Floats:
    """Metres from the middle of a path that winds away from the camera."""
    return np.abs(x - 1.6 * np.sin(z / 7) - 0.06 * z)


def _ground(random: np.random.Generator) -> Mesh:
    spread = np.sinh(np.linspace(-5, 5, 140)) * 4
    x, z = np.meshgrid(spread, spread - 9)
    rough = fractal(x.shape, 6, 3, random)
    trodden = np.clip(1.8 - 1.5 * _off_path(x, z) + 0.3 * rough, 0, 1).reshape(-1, 1)
    colors = trodden * (1, 0.68, 0.42) + (1 - trodden) * (0.36, 0.46, 0.14)
    return sheet(np.stack([x, _height(x, z) + 0.025 * rough, z], axis=-1)).mesh("earth", colors)


def _scattered(count: int, furthest: float, clearance: float, random: np.random.Generator) -> Floats:
    """Points on the ground in front of the camera, off the path, and closer together near by."""
    distance, angle = random.uniform(3.5, furthest, count), random.uniform(-0.75, 0.75, count)
    x, z = distance * np.sin(angle), -distance * np.cos(angle)
    return np.asarray(np.c_[x, _height(x, z), z][_off_path(x, z) > clearance + random.exponential(0.3, count)])


def _undergrowth(random: np.random.Generator) -> Surface:
    kinds = [fern(random) for _ in range(3)]
    ferns = [
        kinds[index % 3].turned("y", 97 * index).scaled(*[random.uniform(0.6, 1.3)] * 3).moved(*root)
        for index, root in enumerate(_scattered(170, 30, 1.6, random))
    ]
    roots = np.repeat(_scattered(2600, 28, 0.7, random), 9, axis=0)
    roots += random.normal(0, (0.06, 0, 0.06), roots.shape)
    tips = roots + random.normal((0, 0.2, 0), 0.075, roots.shape)
    widths = random.normal(0, (0.012, 0, 0.012), roots.shape)
    return joined([*ferns, facets(np.stack([roots - widths, roots + widths, tips], axis=1))])


def _trees(random: np.random.Generator) -> list[Mesh]:
    kinds = [(wood.mesh("bark"), needles.mesh("needles")) for wood, needles in (pine(random) for _ in range(3))]
    x, z = np.mgrid[-50:60:5.2, -84:0:5.2].reshape(2, -1)
    x, z = (axis + random.uniform(-2.2, 2.2, len(axis)) for axis in (x, z))
    wanted = (_off_path(x, z) > 2.2) & (np.abs(x) < 12 - 0.7 * z) & (random.random(len(x)) < 0.9 + z / 150)
    trees = []
    for index, root in enumerate(np.c_[x, _height(x, z), z][wanted]):
        rotation = (random.normal(0, 1.5), random.uniform(0, 360), random.normal(0, 1.5))
        scale = random.uniform(0.7, 1.2)
        trees += [placed(part, position=root, rotation=rotation, scale=scale) for part in kinds[index % 3]]
    return trees
