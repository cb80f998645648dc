"""Light from lights with no size, by way of mirrors and solid glass."""

import itertools

import numpy as np
import pytest

from support.pictures import assert_agree, assert_reads, centres, estimate, flat, shot
from support.rooms import BULB, HAZE, SUN, UPLIGHT, room, wall

MATERIALS = {
    "floor": {"type": "diffuse", "color": 0.5},
    "dark": {"type": "diffuse", "color": 0.001},
    "mirror": {"type": "mirror", "color": 0.8},
    "water": {"type": "glass", "ior": 1.33},
}
FLOOR = wall([0, 0, 0], [0, 1, 0], 4, "floor")
MIRROR = wall([2, 2, 0], [1, 0, 0], 6, "mirror")
"""Upright, so that what is at x has its image at 4 - x."""
CLOUD = {"type": "box", "position": [0, 0.6, 0], "size": [1.4, 1, 1.4], "density": 0.05, "albedo": 1e-3}
SPOT = {"type": "spot", "position": [1, 2, 0], "inner_angle": 20, "outer_angle": 50, "direction": [3, -2, 0]}
LIGHTS = {
    "point": {"type": "point", "position": [1, 2, 0]},
    "spot": SPOT,
    "sun": {"type": "sun", "direction": [1, -1, 0]},
    "real-sun": {"type": "sun", "direction": [1, -1, 0], "angle": 0.53},
}


def image_of(light):
    image = light | {"color": 0.8}
    if "position" in light:
        image["position"] = [4 - light["position"][0], *light["position"][1:]]
    if "direction" in light:
        image["direction"] = np.multiply(light["direction"], [-1, 1, 1])
    return image


def from_above(objects, lights, bounces, *, periscope=False, **tables):
    """A periscope shows the same in a mirror, where photons cannot be joined to the camera."""
    eye, at, lens = [0, 9, 0], [0, 0, 0], flat(1.2) | {"up": [1, 0, 0]}
    if periscope:
        objects = [*objects, wall([0, 9, 0], [0, -1, 1], 2, "mirror")]
        eye, at, bounces = [0, 9, 3], [0, 9, 0], bounces + 1
    return shot(
        eye,
        at,
        camera=lens,
        size=(48, 48),
        bounces=bounces,
        materials=MATERIALS,
        objects=objects,
        lights=lights,
        **tables,
    )


@pytest.mark.parametrize("periscope", [False, True], ids=["seen-directly", "seen-in-a-mirror"])
def test_a_mirror_adds_the_image_of_a_lamp(periscope):
    x, z = np.meshgrid(centres(200, 1.2), centres(200, 1.2))
    lux = sum(candela * 2 / ((x - place) ** 2 + 4 + z**2) ** 1.5 for place, candela in [(1, 1), (3, 0.8)])
    scene = from_above([FLOOR, MIRROR], [LIGHTS["point"]], 2, periscope=periscope)
    assert_reads(scene, lux.mean() * 0.5 / np.pi * (0.8 if periscope else 1), 48 if periscope else 4)


@pytest.mark.parametrize(
    ("target", "light", "periscope"),
    [
        *itertools.product(["floor", "fog"], LIGHTS, [False]),
        *itertools.product(["floor"], ["spot", "real-sun"], [True]),
        *itertools.product(["fog"], ["point", "sun"], [True]),
    ],
)
def test_a_mirror_lights_as_the_image_of_the_light_would(target, light, periscope):
    """The fog is nearly black, so that it scatters light once."""
    objects, tables = ([FLOOR], {}) if target == "floor" else ([], {"fog": [CLOUD]})
    real = from_above([*objects, MIRROR], [LIGHTS[light]], 2, periscope=periscope, **tables)
    unfolded = from_above(objects, [LIGHTS[light], image_of(LIGHTS[light])], 1, periscope=periscope, **tables)
    assert_agree(
        estimate(real, 48 if periscope else 8, blocks=1),
        estimate(unfolded, 1, blocks=1),
        slack=0.005 if periscope else 0.002,
    )


def test_the_floor_of_a_pool_from_above():
    """Light crosses the surface twice, and radiance falls by the index squared on the way out."""
    water = {"type": "box", "position": [0, 0, 0], "size": [3, 2, 3], "material": "water"}
    scene = from_above([FLOOR, water], [{"type": "sun"}], 3)
    assert_reads(scene, (1 - (0.33 / 2.33) ** 2) ** 2 * 0.5 / np.pi / 1.33**2)


def test_a_lamp_at_the_centre_of_a_glass_ball_shines_as_if_bare():
    """Every ray meets the surface head-on, and what is reflected leaves by the other side."""
    ball = {"type": "sphere", "position": [2, 2, 0], "radius": 0.5, "material": "water"}
    x, z = np.meshgrid(centres(200, 1.2), centres(200, 1.2))
    lux = 2 / ((x - 2) ** 2 + 4 + z**2) ** 1.5
    scene = from_above([FLOOR | {"material": "dark"}, ball], [{"type": "point", "position": [2, 2, 0]}], 1024)
    assert_reads(scene, lux.mean() * 0.001 / np.pi, 16)


OUT_OF_SIGHT = {
    "bulb-in-a-globe": ({"type": "sphere", "position": [-1, 2, 1.4], "radius": 0.4, "material": "glass"}, BULB),
    "spot-through-a-lens": (
        {"type": "sphere", "position": [0, 2.4, 0], "scale": [0.6, 0.15, 0.6], "material": "glass"},
        UPLIGHT | {"position": [0, 2.9, 0], "direction": [0, -1, 0], "outer_angle": 45},
    ),
    "sun-through-a-slab": (
        {"type": "box", "position": [-1.2, 3.2, 0], "size": [1.9, 0.2, 4.4], "material": "glass"},
        SUN,
    ),
}


@pytest.mark.parametrize("name", OUT_OF_SIGHT)
def test_caustics_go_on_to_light_a_hazy_room_as_forward_tracing_finds(name):
    glass, light = OUT_OF_SIGHT[name]
    scene = room(
        things=[glass],
        paints={"glass": {"type": "glass"}},
        lights=[light],
        skylight=light is SUN,
        fog=[HAZE],
        camera={"look_at": [0.3, 0, -1], "fov": 60},
    )
    assert_agree(estimate(scene, 8), estimate(scene, 48, method="forward", first_seed=100))
