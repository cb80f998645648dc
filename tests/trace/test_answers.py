"""Small scenes whose right answer is known without any renderer."""

from math import cos, exp, pi, radians, sin

import numpy as np
import pytest
from scipy.integrate import quad

from support.pictures import assert_reads, flat, pixels, sharp, shot
from support.rooms import HAZE, SUN, room

NOON = {"type": "sun", "intensity": 100}
INK = {"type": "sphere", "radius": 2, "density": 0.5, "albedo": 0}
MATERIALS = {
    "card": {"type": "diffuse", "color": 0, "emission": 1},
    "oven": {"type": "diffuse", "color": 0.5, "emission": 1},
    "dark": {"type": "diffuse", "color": 0.01},
    "glass": {"type": "glass"},
    "flint": {"type": "glass", "ior": 2},
    "nothing": {"type": "glass", "ior": 1},
    "pane": {"type": "glass", "thin": True},
}
CARD = {"type": "rect", "position": [0, 0, -3], "direction": [0, 0, 1], "material": "card"}
FLOOR = {"type": "box", "position": [0, -0.5, 0], "size": [12, 1, 12], "material": "dark"}
SLAB = {"type": "box", "size": 2, "material": "glass"}
TWO_FACES = 1 - 2 * 0.04 / 1.04
"""What glass of index 1.5 passes head-on."""


def ahead(*objects, **tables):
    return shot([0, 0, 5], [0, 0, 0], materials=MATERIALS, objects=objects, **{"sky": {"color": 0}} | tables)


def under(roof):
    objects = [FLOOR, roof | {"position": [0, 2, 0]}]
    return shot([0, 1.5, 0], [0, 0, 0], camera={"fov": 120}, materials=MATERIALS, objects=objects, lights=[NOON])


def passed(near, far):
    return 1 - ((near - far) / (near + far)) ** 2


DIRECT = {
    "card-halfway-into-fog": (exp(-1), ahead(CARD, fog=[INK | {"position": [0, 0, -3]}])),
    "glowing-fog": (3 * (1 - exp(-2)), ahead(fog=[INK | {"emission": 3}])),
    "slab": (TWO_FACES, ahead(SLAB, CARD)),
    "pane": (TWO_FACES, ahead(CARD | {"position": [0, 0, 0], "material": "pane"}, CARD, bounces=1)),
    "glass-displaces-fog": (exp(-1), ahead(SLAB | {"material": "nothing"}, CARD, fog=[INK])),
    "camera-inside-glass": (1.5**2, ahead(SLAB | {"position": [0, 0, 5]}, sky={"color": 1})),
    "the-solid-entered-last-holds": (
        passed(1, 1.5) * passed(1.5, 2) * passed(2, 1),
        ahead(SLAB, SLAB | {"position": [0, 0, -1], "size": 1.8, "material": "flint"}, CARD, bounces=4),
    ),
    "sun-through-a-pane": (TWO_FACES / pi, under({"type": "rect", "size": 12, "material": "pane"})),
}

BANK = {"type": "box", "position": [0, -20, 0], "size": [200, 40, 200], "density": 1, "anisotropy": 0}
INDIRECT = {
    # Each bounce returns a share of the last: 1 + a + a² + ...
    "inside-a-glowing-ball": (2, ahead({"type": "sphere", "radius": 7, "material": "oven"})),
    "two-bounces-in-a-glowing-box": (1.75, ahead({"type": "box", "size": 14, "material": "oven"}, bounces=2)),
    "endless-glowing-fog": (3 / (1 - 0.6), ahead(fog=[{"type": "uniform", "emission": 3, "albedo": 0.6}])),
    "coloured-furnace": (
        1,
        ahead(camera={"fov": 15}, sky={"color": 1}, fog=[{"type": "sphere", "density": [0.1, 1, 10], "albedo": 1}]),
    ),
    # Chandrasekhar's half-space: albedo / (8 pi) x H(1)², and H(1) is 1.8501 at albedo 0.9.
    "deep-fog-bank": (
        100 * 0.9 / (8 * pi) * 1.8501**2,
        shot([0, 1, 0], [0, 0, 0], camera=flat(10), lights=[NOON], fog=[BANK]),
    ),
    "sun-through-solid-glass": (TWO_FACES / pi, under(SLAB | {"size": [12, 0.2, 12]})),
}


@pytest.mark.parametrize("name", DIRECT | INDIRECT)
def test_path_finds_the_answer(name):
    answer, scene = (DIRECT | INDIRECT)[name]
    assert_reads(scene, answer, 32 if name == "deep-fog-bank" else 8)


@pytest.mark.parametrize("name", DIRECT)
def test_whitted_finds_the_answer(name):
    answer, scene = DIRECT[name]
    assert sharp(scene).mean() == pytest.approx(answer, rel=0.002)


@pytest.mark.parametrize("method", ["path", "whitted"])
@pytest.mark.parametrize(("angle", "g"), [(1, 0), (20, -0.4), (10, 0.8), (90, 0), (179.9999, 0)])
def test_the_halo_of_a_lamp(angle, g, method):
    foot, gap, density = 5 * cos(radians(angle)), 5 * sin(radians(angle)), 0.1

    def scattered(distance):
        apart = np.hypot(distance - foot, gap)
        phase = (1 - g * g) / (4 * pi * (1 + g * g + 2 * g * (distance - foot) / apart) ** 1.5)
        return density * phase * exp(-density * (distance + apart)) / apart**2

    fog = {"type": "uniform", "density": density, "albedo": 1, "anisotropy": g}
    lamp = {"type": "point", "position": [-gap, 0, -foot]}
    scene = shot([0, 0, 0], [0, 0, -1], bounces=1, lights=[lamp], fog=[fog])
    assert_reads(scene, quad(scattered, 0, 300, points=[abs(foot)], limit=200)[0], 1, method=method)


@pytest.mark.parametrize("method", ["path", "whitted", "forward"])
def test_no_light_gets_into_a_sealed_room(method):
    scene = room(lights=[SUN], sky={"color": 1}, fog=[HAZE])
    assert pixels(scene, spp=4, method=method).max() < 1e-5
