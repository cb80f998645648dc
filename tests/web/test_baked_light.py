"""The bake, as the browser's shaders read it, against closed forms."""

import numpy as np
import pytest

from tyndall import Box, BoxFog, Camera, Diffuse, PointLight, Rect, RectLight, RenderSettings, Scene, Sky, Sphere, Sun
from tyndall.bake.light import bake_light

CAMERA = Camera(position=(0, 1, 1), look_at=(0, 0, 0))
IRRADIANCE = "tyBakedIrradiance(p, direction)"
UP = [0, 1, 0]


@pytest.fixture(scope="module")
def page(pages):
    return pages.open("baked/page.ts")


def show(page, scene, effort=0.05, order=list):
    baked = bake_light(scene, effort=effort)
    page.call("load", baked.description.model_dump(), [list(data) for data in order(baked.files.values())])


def look_up(page, expression, points, directions):
    points, directions = np.broadcast_arrays(np.array(points, float), np.array(directions, float))
    found = page.call("evaluate", expression, points.ravel().tolist(), directions.ravel().tolist())
    return found.reshape(-1, 4)[:, :3]


def directions(count):
    found = np.random.default_rng(0).normal(size=(count, 3))
    return found / np.linalg.norm(found, axis=1, keepdims=True)


def floor(**keys):
    slab = Box(position=(0, -0.5, 0), size=(40, 1, 40), material="black")
    return Scene(camera=CAMERA, materials={"black": Diffuse(color=0)}, objects=[slab], **keys)


@pytest.mark.parametrize(("bounces", "gain"), [(2, 0.5), (3, 0.75), (64, 1.0)])
def test_an_integrating_sphere_holds_its_geometric_series(page, bounces, gain):
    scene = Scene(
        camera=CAMERA,
        render=RenderSettings(max_bounces=bounces),
        materials={"grey": Diffuse(color=0.5)},
        objects=[Sphere(radius=2, material="grey")],
        lights=[PointLight(position=(0, 0, 0), intensity=400)],
        fog=[BoxFog(size=(4, 4, 4), density=1e-5)],
    )
    show(page, scene)
    outward = directions(200)
    on_wall = look_up(page, IRRADIANCE, 2 * outward, -outward)
    assert on_wall == pytest.approx(100 * gain, rel=0.1)
    assert on_wall.mean() == pytest.approx(100 * gain, rel=0.015)
    assert look_up(page, IRRADIANCE, 2 * outward, outward).max() < 1e-3
    in_air = look_up(page, "tyBakedInscatter(p, direction, 0.0)", outward, outward)
    assert in_air.mean() == pytest.approx(100 * gain / np.pi, rel=0.03)


def test_the_sky_lights_a_floor_and_the_air_from_above(page):
    color = np.array([2e4, 1e4, 5e3])
    haze = BoxFog(size=(5, 2, 5), density=1e-4)
    show(page, floor(sky=Sky(color=tuple(color)), fog=[haze]), 0.2, order=lambda files: list(files)[::-1])
    assert look_up(page, IRRADIANCE, [[0.3, 0, 2]], UP)[0] == pytest.approx(np.pi * color, rel=0.02)
    places = np.random.default_rng(1).uniform([-2, 0.1, -2], [2, 0.5, 2], (100, 3))
    # Half of the sphere is bright, so the mean is a half. Scattering keeps g of the first moment, which is 3/4.
    even = look_up(page, "tyBakedInscatter(p, direction, 0.0)", places, UP).mean(0)
    assert even == pytest.approx(color / 2, rel=0.06)
    up, down = (look_up(page, "tyBakedInscatter(p, direction, 0.3)", places, [0, y, 0]).mean(0) for y in (1, -1))
    assert (up - down) / 2 == pytest.approx(0.3 * 0.75 * color, rel=0.12)


def test_a_rect_light_gives_its_form_factor_and_a_sun_nothing(page):
    panel = RectLight(position=(0, 2, 0), direction=(0, -1, 0), size=(4, 4), intensity=10)
    show(page, floor(lights=[panel, Sun(direction=(1, -0.2, 0), intensity=1000)]), effort=0.3)
    form_factor = 4 / np.pi * np.arctan(0.5**0.5) * 0.5**0.5
    assert look_up(page, IRRADIANCE, [[0, 0, 0]], UP) == pytest.approx(10 * np.pi * form_factor, rel=0.04)


@pytest.mark.parametrize("turn", [0, 31])
def test_no_light_passes_a_sheet_that_stands_on_a_wider_floor(page, turn):
    cosine, sine = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    axes = np.array([[cosine, 0, -sine], [0, 1, 0], [sine, 0, cosine]])
    sides = [*(axes[0], -axes[0], axes[2], -axes[2])]
    walls = [Rect(position=tuple(2 * side + [0, 1, 0]), direction=tuple(side), size=(4, 4)) for side in sides]
    scene = Scene(
        camera=CAMERA,
        sky=Sky(color=1),
        objects=[*walls, *(Rect(position=(0, y, 0), direction=UP, size=(9, 9)) for y in (0, 2.9))],
        fog=[BoxFog(size=(9, 9, 9), density=0.05)],
    )
    show(page, scene, effort=0.4)
    inside = np.random.default_rng(2).uniform([-1.99, 0.01, -1.99], [1.99, 2.89, 1.99], (4000, 3))
    assert look_up(page, IRRADIANCE, inside * [1, 0, 1] @ axes, UP).mean() < 1e-3
    assert look_up(page, IRRADIANCE, (inside * [0, 1, 1] + [2, 0, 0]) @ axes, -axes[0]).mean() < 1e-3 * np.pi
    assert look_up(page, "tyBakedInscatter(p, direction, 0.0)", inside @ axes, UP).mean() < 1e-3
    assert look_up(page, IRRADIANCE, np.array([[3.0, 0, 0]]) @ axes, UP).min() > 0.5


def test_what_is_buried_in_a_mound_does_not_darken_the_floor_around_it(page):
    """Beside a convex mound, more than half of the sky is open."""
    mounds = [Sphere(position=(x, -0.1, 0), radius=0.4, material="black") for x in (-0.2, 0.2)]
    bare = floor(sky=Sky(color=1))
    show(page, bare.updated({"objects": [*bare.objects, *mounds]}), effort=0.2)
    angles = np.linspace(-1.2, 1.2, 60)
    around = np.c_[0.2 + 0.45 * np.cos(angles), 0 * angles, 0.45 * np.sin(angles)]
    assert look_up(page, IRRADIANCE, [*around, *-around], UP).min() > np.pi / 2
