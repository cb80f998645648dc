"""Sun shafts through the tall windows of a vaulted hall."""

from itertools import pairwise

import numpy as np

from tyndall.examples.modelling import Floats, Surface, block, chequer, facets, joined, prism, sheet, stepped, tube
from tyndall.scene import BoxFog, Camera, Diffuse, Pbr, RenderSettings, Scene, Sky, Sun

_HALF_WIDTH, _WALL_HEIGHT, _WALL = 5.5, 11.0, 0.3
_BAY, _BAYS = 4.4, 7
_LENGTH = _BAY * _BAYS


def build() -> Scene:
    pale, dark = (tiles.turned("y", 45).moved(z=-_LENGTH / 2) for tiles in chequer(0.9, 36, 36))
    return Scene(
        camera=Camera(position=(4.4, 1.7, -6), look_at=(-5.5, 1.7, -19), fov=58, shift=(0, 0.25)),
        render=RenderSettings(spp=16, exposure=9.8),
        sky=Sky(color=(0.35, 0.55, 1), horizon=(0.8, 0.88, 1), ground=0.3, intensity=3500),
        materials={
            "stone": Diffuse(color=(0.3, 0.25, 0.19)),
            "iron": Diffuse(color=0.03),
            "oak": Pbr(color=(0.13, 0.06, 0.025), roughness=0.45),
            "pale_tile": Pbr(color=(0.34, 0.3, 0.24), roughness=0.25),
            "dark_tile": Pbr(color=(0.1, 0.09, 0.09), roughness=0.25),
        },
        objects=[
            _masonry().mesh("stone"),
            _glazing_bars().mesh("iron"),
            _benches().mesh("oak"),
            pale.mesh("pale_tile"),
            dark.mesh("dark_tile"),
        ],
        lights=[Sun(direction=(0.66, -0.7, 0.26), intensity=90000, color=(1, 0.76, 0.46), angle=0.53)],
        fog=[BoxFog(position=(0, 9, -_LENGTH / 2), size=(12, 18, _LENGTH + 1), density=0.016, anisotropy=0.5)],
    )


def _arch(half_width: float, springing: float, pointedness: float = 1.6) -> Floats:
    """A pointed arch from left to right: two arcs whose radius is `pointedness` half-widths."""
    radius = pointedness * half_width
    angle = np.linspace(0, np.arccos(1 - 1 / pointedness), 10)
    right = np.c_[half_width - radius * (1 - np.cos(angle)), springing + radius * np.sin(angle)]
    return np.concatenate([right * (-1, 1), right[-2::-1]])


def _pierced_wall(width: float, height: float, windows: list[tuple[float, float, float, float]]) -> Surface:
    """A wall about x = 0, behind z = 0, with windows of (centre, half-width, sill, springing) from left to right."""
    depth = (-_WALL, 0.0)
    edges = [-width / 2, *(x + side * half for x, half, _, _ in windows for side in (-1, 1)), width / 2]
    pieces = [block((left, right), (0, height), depth) for left, right in zip(edges[::2], edges[1::2], strict=True)]
    for x, half, sill, springing in windows:
        pieces.append(block((x - half, x + half), (0, sill), depth))
        arch = _arch(half, springing, 2) + np.array([x, 0])
        pieces += [prism([a, b, (b[0], height), (a[0], height)], *depth) for a, b in pairwise(arch)]
        outline = np.concatenate([[(x - half, sill)], arch, [(x + half, sill)]])
        pieces.append(tube(np.c_[outline, np.zeros(len(outline))], 0.07))
    return joined(pieces)


def _along_both_walls(bay: Surface, offset: float = 0.5, count: int = _BAYS) -> Surface:
    left = joined(bay.turned("y", 90).moved(x=-_HALF_WIDTH, z=-_BAY * (index + offset)) for index in range(count))
    return joined([left, left.scaled(x=-1)])


def _masonry() -> Surface:
    bay = _pierced_wall(_BAY, _WALL_HEIGHT, [(-0.5, 0.4, 4.2, 8.8), (0.5, 0.4, 4.2, 8.8)])
    # With no sun near the camera, nothing veils the shafts further on.
    shutters = block((-_HALF_WIDTH - _WALL, -_HALF_WIDTH - 0.2), (0, _WALL_HEIGHT), (-2 * _BAY, 0))
    ledge = block((-_BAY / 2, _BAY / 2), (3.7, 3.9), (0, 0.14))
    blind_arch = np.concatenate([[(-0.55, 0)], _arch(0.55, 2.4), [(0.55, 0)]])
    arcade = [tube(np.c_[blind_arch, np.zeros(len(blind_arch))], 0.08).moved(x=x) for x in (-1.1, 0, 1.1)]
    top = _WALL_HEIGHT
    shaft = [(0.46, 0), (0.46, 0.5), (0.3, 0.75), (0.3, top - 0.7), (0.5, top - 0.2), (0.5, top), (0, top)]
    column = joined(
        [stepped(shaft).moved(z=0.15), *(stepped(shaft).scaled(0.5, 1, 0.5).moved(x=x) for x in (-0.4, 0.4))]
    )
    end = _pierced_wall(2 * _HALF_WIDTH + 1, 19, [(-1.9, 0.5, 5, 10), (0, 0.7, 5, 12), (1.9, 0.5, 5, 10)])
    steps = [block((-5.5, 5.5), (0, 0.18 * step), (-_LENGTH, 5.4 - 0.45 * step - _LENGTH)) for step in (1, 2, 3)]
    return joined(
        [
            _along_both_walls(joined([bay, ledge, *arcade])),
            _along_both_walls(column, 0, _BAYS + 1),
            shutters,
            _vault(),
            end.moved(z=-_LENGTH),
            block((-6, 6), (0, 19), (0, _WALL)),
            *steps,
        ]
    )


def _vault() -> Surface:
    x, y = _arch(_HALF_WIDTH, _WALL_HEIGHT, 1.25).T
    above = _WALL_HEIGHT + 1.06 * (y - _WALL_HEIGHT)
    roof = sheet(np.array([np.c_[x * 1.03, above, np.full(len(x), z)] for z in (0.1, -_LENGTH - 0.1)]))
    ribs = [tube(np.c_[x * 0.98, y - 0.05, np.full(len(x), -_BAY * index)], 0.22) for index in range(_BAYS + 1)]
    ribs += [
        tube(np.c_[x * 0.98, y - 0.05, -_BAY * (index + 0.5 + side * x / (2 * _HALF_WIDTH))], 0.12)
        for index in range(_BAYS)
        for side in (-1, 1)
    ]
    return joined([roof, *ribs])


def _glazing_bars() -> Surface:
    def grille(half: float, heights: Floats) -> Surface:
        corners = np.array([(-half, -0.025, -0.2), (half, -0.025, -0.2), (half, 0.025, -0.2), (-half, 0.025, -0.2)])
        return facets(corners + heights[:, None, None] * (0, 1, 0))

    end = grille(2.5, np.arange(5.8, 13, 0.8)).moved(z=-_LENGTH)
    return joined([_along_both_walls(grille(1, np.arange(5, 9.2, 0.8))), end])


def _benches() -> Surface:
    side = [(0, 0), (0.5, 0), (0.5, 0.98), (0.36, 0.98), (0.3, 0.62), (0, 0.6)]
    ends = [prism(side[1:] + side[:1], z, z + 0.06).turned("y", -90) for z in (-1.5, 1.44)]
    bench = joined([*ends, block((-1.5, 1.5), (0.4, 0.45), (0, 0.45)), block((-1.5, 1.5), (0.55, 0.92), (0.42, 0.47))])
    return joined(bench.moved(x=x, z=z) for x in (-2.9, 2.9) for z in np.arange(-23.5, -15, 1.25))
