"""What each kind of light gives a matte floor, by photometry."""

import numpy as np
import pytest

from support.pictures import assert_agree, assert_reads, centres, estimate, exactly, flat, pixels, sharp, shot
from support.rooms import wall

GLOW = {"type": "diffuse", "color": 0, "emission": 1}
ABOVE = {"position": [0, 2, 0]}


def floor_under(*objects, camera=(), size=(16, 16), **tables):
    """The floor is white, so its pixels are lux over pi. In the picture X runs right and Z down."""
    materials = {"white": {"type": "diffuse", "color": 1}, "glow": GLOW}
    objects, lens = [wall([0, 0, 0], [0, 1, 0], 100), *objects], dict(camera) | {"up": [0, 0, -1]}
    return shot(
        [0, 0.1, 0], [0, 0, 0], camera=lens, size=size, bounces=1, materials=materials, objects=objects, **tables
    )


def lux_from(lamp, count, span):
    """By the inverse square law, and KHR_lights_punctual's fade."""
    x, z = np.meshgrid(centres(count, span), centres(count, span))
    offsets = np.stack([x, 0 * x, z], -1) - lamp["position"]
    apart = np.linalg.norm(offsets, axis=-1)
    lux = lamp["intensity"] * lamp["position"][1] / apart**3
    if lamp["type"] == "spot":
        inner, outer = np.cos(np.radians([lamp["inner_angle"], lamp["outer_angle"]]))
        cosine = offsets @ lamp["direction"] / (apart * np.linalg.norm(lamp["direction"]))
        lux *= np.clip((cosine - outer) / max(inner - outer, 1e-12), 0, 1) ** 2
    return lux[..., None] * lamp.get("color", np.ones(3))


def spot(inner, outer):
    return {"type": "spot", "direction": [0.3, -1, 0.1], "inner_angle": inner, "outer_angle": outer}


@pytest.mark.parametrize("kind", [{"type": "point"}, spot(10, 40), spot(30, 30), spot(0, 90)])
def test_point_and_spot_lights(kind):
    lamp = kind | {"position": [0.3, 2, -0.5], "intensity": 100, "color": np.array([1, 0.5, 0.1])}
    np.testing.assert_allclose(
        sharp(floor_under(lights=[lamp], camera=flat(6))), lux_from(lamp, 16, 6) / np.pi, 1e-3, 1e-4
    )


def test_a_thousand_lamps_add_up():
    random = np.random.default_rng(1)
    lamps = [
        ({"type": "point"} if index % 4 == 0 else spot(5, random.uniform(8, 90)) | {"direction": random.normal(size=3)})
        | {
            "position": random.uniform([-6, 0.5, -6], [6, 3, 6]),
            "intensity": random.lognormal(),
            "color": random.random(3),
        }
        for index in range(1000)
    ]
    answer = sum(lux_from(lamp, 32, 4) for lamp in lamps).reshape(2, 16, 2, 16, 3).mean((1, 3)) / np.pi
    assert_agree(estimate(floor_under(lights=lamps, camera=flat(4), size=(32, 32)), 24), exactly(answer))


def rectangle_share(half_x, half_z):
    """The form factor of a parallel rectangle, centred at a height of 1."""
    a, b = np.hypot(1, half_x), np.hypot(1, half_z)
    return 2 / np.pi * (half_x / a * np.arctan(half_z / a) + half_z / b * np.arctan(half_x / b))


AREAS = {
    "rect-light": (rectangle_share(0.75, 0.25), floor_under(lights=[{"type": "rect", "size": [3, 1]} | ABOVE])),
    "emissive-rect": (rectangle_share(0.75, 0.25), floor_under(wall([0, 2, 0], [0, 1, 0], [3, 1], "glow"))),
    "emissive-box": (rectangle_share(1, 1), floor_under({"type": "box", "size": 2, "material": "glow"} | ABOVE)),
    "emissive-ball": (1 / 4, floor_under({"type": "sphere", "material": "glow"} | ABOVE)),
    # From its axis, a spheroid fills the cone whose tangent squared is a² / (h² - c²).
    "emissive-spheroid": (
        4 / (4 + 4 - 0.25),
        floor_under({"type": "sphere", "scale": [2, 0.5, 2], "material": "glow"} | ABOVE),
    ),
    "slanting-sun": (0.8, floor_under(lights=[{"type": "sun", "direction": [0.6, -0.8, 0], "intensity": np.pi}])),
    "wide-sun": (
        0.8,
        floor_under(lights=[{"type": "sun", "direction": [0.6, -0.8, 0], "intensity": np.pi, "angle": 40}]),
    ),
    "even-sky": (3, floor_under(sky={"color": 1.5, "intensity": 2})),
}


@pytest.mark.parametrize("method", ["path", "whitted"])
@pytest.mark.parametrize("name", AREAS)
def test_lights_with_a_size(name, method):
    answer, scene = AREAS[name]
    assert_reads(scene, answer, method=method)


@pytest.mark.parametrize("method", ["path", "whitted", "forward"])
def test_a_rect_light_shines_from_its_front_and_is_black_behind(method):
    tables = {"lights": [{"type": "rect", "direction": [0, 0, 1], "intensity": 7}], "sky": {"color": 1}}
    for z, seen in [(3, 7), (-3, 0)]:
        np.testing.assert_allclose(pixels(shot([0, 0, z], [0, 0, 0], **tables), spp=1, method=method), seen, rtol=1e-5)


@pytest.mark.parametrize("angle", [0.53, 10])
def test_the_disc_of_the_sun_is_as_bright_as_its_lux_require(angle):
    scene = shot([0, 0, 0], [0, 1, 0], lights=[{"type": "sun", "angle": angle}])
    np.testing.assert_allclose(pixels(scene, spp=1), 1 / (np.pi * np.sin(np.radians(angle / 2)) ** 2), rtol=1e-4)


@pytest.mark.parametrize("rows", [64, 700])
def test_a_sky_with_a_small_bright_spot(rows):
    image = np.full((rows, 2 * rows, 3), 0.1, np.float32)
    image[rows // 5, 7] = rows**2 * np.array([1, 0.5, 0.2])
    edges = np.linspace(0, np.pi, rows + 1).clip(max=np.pi / 2)
    assert_reads(floor_under(sky={"image": image}), np.diff(np.sin(edges) ** 2) @ image.mean(1))
