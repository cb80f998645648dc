"""The froxel technique against closed forms and quadrature."""

from math import cos, exp, pi, radians, sin

import numpy as np
import pytest

from support.fog_stage import halo, linear, phase

INK_BALL = {"type": "sphere", "radius": 2, "density": 0.5, "albedo": 0}
LAYER = {"type": "height", "falloff": 0.5, "density": 0.2, "albedo": 0}
NARROW = {"size": (12, 12), "fov": 0.02}
WHITE = (1, 1, 1)


@pytest.fixture(scope="module")
def page(pages):
    return pages.open("fog/page.ts")


@pytest.mark.parametrize(
    ("answer", "setting"),
    [
        (exp(-2), {"fog": INK_BALL}),
        (exp(-1.5), {"fog": INK_BALL, "position": (0, 0, 1)}),
        (exp(-1), {"fog": INK_BALL, "things": [{"shape": "plane", "color": WHITE}]}),
        (exp(-2) + 3 * (1 - exp(-2)), {"fog": INK_BALL | {"emission": 3}}),
        (np.exp([-0.4, -2, -4]), {"fog": INK_BALL | {"density": [0.1, 0.5, 1]}}),
        (exp(-0.4 * exp(-0.5)), {"fog": LAYER, "position": (0, 1, 0), "look_at": (0, 2, 1e-6)}),
    ],
    ids=["outside", "inside", "card-halfway", "glowing", "coloured", "height-upward"],
)
def test_fog_dims_and_glows_as_beer_and_lambert_say(page, answer, setting):
    assert linear(page, **NARROW, background=WHITE, **setting).mean((0, 1)) == pytest.approx(answer, rel=0.01)


@pytest.mark.parametrize(
    ("angle", "distance", "g"), [(1, 5, 0), (20, 5, 0), (90, 5, 0), (10, 5, 0.8), (40, 3, -0.6), (179.9999, 1, 0)]
)
def test_a_lamps_halo_matches_quadrature(page, angle, distance, g):
    seen = linear(
        page,
        **NARROW,
        position=(0, 0, 0),
        look_at=(sin(radians(angle)), 0, -cos(radians(angle))),
        lights=[{"type": "point", "position": (0, 0, -distance), "intensity": 1}],
        fog={"density": 0.1, "albedo": 1, "anisotropy": g},
    )
    assert seen.mean() == pytest.approx(halo(angle, distance, 0.1, g), rel=0.015)


@pytest.mark.parametrize("density", [0.05, 50])
def test_a_sunlit_bank_gains_no_energy_however_dense(page, density):
    """Seen straight down with the sun overhead, light is dimmed as much on its way in as on its way out."""
    bank = {"type": "box", "position": (0, -5, 0), "size": (40, 10, 40), "density": density, "albedo": 1}
    sun = {"type": "sun", "position": (0, 1, 0), "intensity": 1}
    seen = linear(page, **NARROW, position=(0, 3, 0), look_at=(0, 0, -1e-6), fog=bank, lights=[sun])
    assert seen.mean() == pytest.approx(phase(0.6, -1) * (1 - exp(-20 * density)) / 2, rel=0.015)


@pytest.mark.parametrize(("height", "climb"), [(3, 0.3), (3, -0.4), (-2, 0.5), (1, 0), (300, -0.9)])
def test_sunlit_height_fog_matches_quadrature(page, height, climb):
    t = np.linspace(0, 600, 600_001)
    y = height + climb * t
    density = 0.2 * np.exp(-0.5 * np.maximum(y, 0))
    above = density / 0.5 + 0.2 * np.maximum(-y, 0)
    answer = (density * np.exp(-np.cumsum(density) * t[1] - above)).sum() * t[1] * phase(0.6, climb)
    seen = linear(
        page,
        **NARROW,
        position=(0, height, 0),
        look_at=(0, height + climb, -np.sqrt(1 - climb**2)),
        fog=LAYER | {"albedo": 1},
        lights=[{"type": "sun", "position": (0, 1, 0), "intensity": 1}],
    )
    assert seen.mean() == pytest.approx(answer, rel=0.02)


def test_a_nearer_volume_dims_the_glow_of_one_behind(page):
    fogs = [INK_BALL | {"position": (0, 0, -5), "emission": 2}, {"type": "box", "size": 2, "density": 0.4, "albedo": 0}]
    assert linear(page, **NARROW, fog=fogs).mean() == pytest.approx(2 * (1 - exp(-2)) * exp(-0.8), rel=0.01)


def test_ambient_light_makes_endless_fog_as_bright_as_a_matte_surface(page):
    seen = linear(page, fog={"albedo": 0.5}, lights=[{"type": "ambient", "intensity": pi}])
    assert seen == pytest.approx(0.5, rel=0.01)


def test_sixty_four_lamps_add_up(page):
    places = np.random.default_rng(0).uniform((-8, 0.5, -20), (8, 4, 3), (64, 3))
    distances = np.linalg.norm(places, axis=1)
    angles = np.degrees(np.arccos(-places[:, 2] / distances))
    lights = [{"type": "point", "position": place.tolist(), "intensity": 1} for place in places]
    fog = {"density": 0.05, "albedo": 1}
    seen = linear(page, **NARROW, position=(0, 0, 0), look_at=(0, 0, -1), lights=lights, fog=fog)
    assert seen.mean() == pytest.approx(
        sum(halo(*lamp, 0.05, 0.6) for lamp in zip(angles, distances, strict=True)), rel=0.02
    )


def test_a_beam_from_outside_the_view_is_not_culled(page):
    spot = {"type": "spot", "position": (30, 0, 0), "angle": 2, "intensity": 1000}
    seen = linear(page, size=(12, 12), fov=1, lights=[spot], fog={"density": 0.01, "albedo": 1, "anisotropy": 0})
    chord = 2 * 30 * np.tan(radians(2))
    assert seen.mean() == pytest.approx(1000 / 30**2 * 0.01 * chord / (4 * pi) * exp(-0.35), rel=0.02)
