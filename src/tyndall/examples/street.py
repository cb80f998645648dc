"""Street lamps in low fog, on a wet winter night."""

import numpy as np

from tyndall.examples.figures import figure
from tyndall.examples.modelling import Surface, block, facets, joined, lathe, placed, prism, stepped, tube
from tyndall.examples.trees import bare_tree
from tyndall.scene import Camera, Diffuse, HeightFog, Pbr, Rect, RenderSettings, Scene, Sky, SpotLight

_KERB, _FRONTS, _LAMP_HEIGHT = 3.6, 8.5, 5.4
_LAMPS = [(side, -9.0 - 13 * index - 6.5 * (side > 0)) for index in range(7) for side in (-1, 1)]


def build() -> Scene:
    random = np.random.default_rng(5)
    walls, dark_windows, lit_windows = _houses(random)
    tree = bare_tree(random).mesh("iron")
    post, bulb = _lamp_post()
    pavements = [block((side * _KERB, side * _FRONTS), (0, 0.12), (-130, 10)) for side in (-1, 1)]
    dashes = [block((-0.06, 0.06), (0, 0.003), (z, z + 2)) for z in range(-100, 0, 5)]
    return Scene(
        camera=Camera(position=(1.2, 1.4, 4), look_at=(-1.2, 1.4, -30), fov=40, shift=(0, 0.2)),
        render=RenderSettings(spp=16, exposure=1.1),
        sky=Sky(color=(0.1, 0.3, 0.75), horizon=(0.2, 0.45, 0.8), intensity=0.5),
        materials={
            "asphalt": Pbr(color=0.04, roughness=0.24),
            "paving": Pbr(color=0.1, roughness=0.4),
            "paint": Diffuse(color=0.5),
            "brick": Diffuse(color=(0.2, 0.15, 0.13)),
            "iron": Diffuse(color=0.03),
            "dark_window": Pbr(color=0.01, roughness=0.1),
            "lit_window": Diffuse(color=0, emission=(5, 2.6, 0.8)),
            "bulb": Diffuse(color=0, emission=(400, 260, 110)),
        },
        objects=[
            Rect(position=(0, 0, -60), size=(400, 400), material="asphalt"),
            joined(pavements).mesh("paving"),
            joined(dashes).mesh("paint"),
            walls.mesh("brick"),
            dark_windows.mesh("dark_window"),
            lit_windows.mesh("lit_window"),
            joined([_at_each_lamp(post), _walker().moved(-2.3, 0, -11.5)]).mesh("iron"),
            _at_each_lamp(bulb).mesh("bulb"),
            *(placed(tree, position=(side * 5.4, 0, z - 5), rotation=(0, -37 * z % 360, 0)) for side, z in _LAMPS),
        ],
        lights=[
            SpotLight(
                position=(side * (_KERB - 0.9), _LAMP_HEIGHT - 0.12, z),
                intensity=2500,
                color=(1, 0.6, 0.25),
                inner_angle=15,
                outer_angle=42,
            )
            for side, z in _LAMPS
        ],
        fog=[HeightFog(base_height=4, falloff=0.25, density=0.02, anisotropy=0.5)],
    )


def _at_each_lamp(surface: Surface) -> Surface:
    return joined(surface.scaled(x=side).moved(x=side * (_KERB + 0.4), z=z) for side, z in _LAMPS)


def _lamp_post() -> tuple[Surface, Surface]:
    """A swan-necked post whose lamp hangs 1.3 m toward -X, and its bulb."""
    top = _LAMP_HEIGHT + 0.3
    pole = stepped([(0.16, 0), (0.16, 0.4), (0.1, 0.5), (0.09, 1.2), (0.12, 1.25), (0.06, 1.35), (0.04, top)], 12)
    angle = np.linspace(0, np.pi, 12)
    neck = tube(np.c_[0.65 * (np.cos(angle) - 1), top + 0.6 * np.sin(angle), 0 * angle], 0.035)
    shade = lathe([(0.34, 0), (0.28, 0.1), (0.1, 0.2), (0.07, 0.33), (0, 0.35)], 16).moved(-1.3, _LAMP_HEIGHT)
    bulb = lathe([(0, -0.1), (0.12, -0.07), (0.18, 0.02)], 8).moved(-1.3, _LAMP_HEIGHT)
    return joined([pole, neck, shade]), bulb


def _walker() -> Surface:
    coat = lathe([(0.27, 0.5), (0.21, 1.1), (0.22, 1.4), (0.06, 1.52)], 12).scaled(z=0.7)
    hat = stepped([(0.18, 1.7), (0.1, 1.72), (0.085, 1.82), (0, 1.82)], 12)
    return joined([figure(stance=0.1), coat, hat])


def _houses(random: np.random.Generator) -> tuple[Surface, Surface, Surface]:
    """Two terraces: their walls, their dark windows and their lit ones."""
    walls, panes = [], []
    pane = np.array([(0, 0, -0.5), (0, 0, 0.5), (0, 1.6, 0.5), (0, 1.6, -0.5)])
    for side in (-1, 1):
        for near in np.arange(2, -120, -7.5):
            storeys = random.integers(2, 5)
            eaves, front = 3.1 * storeys + 0.6, _FRONTS - random.uniform(0, 0.4)
            section = [(front, 0), (front + 8, 0), (front + 8, eaves), (front + 4, eaves + 2.6), (front, eaves)]
            pieces = [
                prism(section, near - 7.5, near),
                block((front - 0.3, front), (eaves - 0.3, eaves), (near - 7.5, near)),
            ]
            pieces.append(block((front + 1.5, front + 3), (eaves, eaves + 3.2), (near - 0.8, near)))
            for y in 1.1 + 3.1 * np.arange(storeys):
                for z in near - np.array([1.4, 3.75, 6.1]):
                    panes.append((pane + np.array([front - 0.02, y, z])) * (side, 1, 1))
                    pieces.append(block((front - 0.14, front), (y - 0.12, y), (z - 0.62, z + 0.62)))
                    pieces.append(block((front - 0.05, front), (y, y + 1.6), (z - 0.03, z + 0.03)))
                    pieces.append(block((front - 0.05, front), (y + 1, y + 1.06), (z - 0.5, z + 0.5)))
            walls.append(joined(pieces).scaled(x=side))
    lit = random.random(len(panes)) < 0.12
    return joined(walls), facets(np.array(panes)[~lit]), facets(np.array(panes)[lit])
