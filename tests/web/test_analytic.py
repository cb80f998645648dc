"""The analytic technique against closed forms, quadrature and the path tracer."""

from math import cos, exp, pi, radians, sin

import numpy as np
import pytest

import tyndall
from support.fog_stage import halo, linear, phase
from tyndall.image.difference import mean_error

ANALYTIC = {"options": {"technique": "analytic"}}
NARROW = {"size": (8, 8), "fov": 0.02, **ANALYTIC}
BALL = {"type": "sphere", "radius": 2, "density": 0.5, "albedo": 0}
LAMP = {"type": "point", "position": (0, 1, 0), "intensity": 1}
PLACED = {"rotation": [20, -50, 75], "shear": [0.3, -0.2, 0.4], "albedo": 0}


@pytest.fixture(scope="module")
def page(pages):
    return pages.open("fog/page.ts")


@pytest.mark.parametrize(
    ("answer", "setting"),
    [
        (exp(-1.5), {"fog": BALL, "position": (0, 0, 1)}),
        (exp(-1), {"fog": BALL, "things": [{"shape": "plane", "color": (1, 1, 1)}]}),
        (np.exp([-0.4, -2, -4]), {"fog": BALL | {"density": [0.1, 0.5, 1]}}),
        (exp(-6) + 2 * (1 - exp(-6)), {"fog": [BALL | {"emission": 6}, BALL | {"density": 1}]}),
        (3, {"fog": {"type": "height", "density": 2, "emission": 3, "albedo": 0}, "position": (0, 500, 5)}),
    ],
    ids=["inside", "cut-at-a-card", "coloured", "overlapping-glow", "height-from-far-above"],
)
def test_fog_dims_and_glows_as_beer_and_lambert_say(page, answer, setting):
    assert linear(page, **NARROW, background=(1, 1, 1), **setting).mean((0, 1)) == pytest.approx(answer, rel=0.01)


@pytest.mark.parametrize("camera", [{"position": (0, 0, 6)}, {"position": (0.3, 0, 0.5)}, {"height": 5}])
def test_overlapping_solids_glow_as_they_do_offline(page, camera):
    fogs = [
        {"type": "sphere", "scale": (2, -1, 1), "softness": 1, "density": 3, "emission": (1, 0, 0)},
        {"type": "box", "position": (1, 0.5, 0), "size": 2, "softness": 0.5, "density": 1, "emission": (0, 1, 0)},
        {"type": "cone", "position": (0, -0.5, 0.5), "height": 3, "softness": 0.8, "density": 2, "emission": (0, 0, 1)},
        {"type": "cylinder", "radius": 0.6, "height": 4, "density": 0.5, "emission": 1},
    ]  # fmt: skip
    fogs, view = [fog | PLACED for fog in fogs], {"position": (0, 0, 6), "look_at": (0, 0, 0)} | camera
    lens = {"type": "orthographic"} if "height" in camera else {"fov": 50}
    scene = tyndall.Scene(camera=view | lens, sky={"color": 0.1}, fog=fogs)
    seen = linear(page, **ANALYTIC, **view, fov=50, size=(48, 48), background=(0.1, 0.1, 0.1), fog=fogs)
    assert mean_error(seen, tyndall.render(scene, spp=128, size=(48, 48))) < 3


@pytest.mark.parametrize(("angle", "distance", "g"), [(1, 5, 0), (90, 5, 0), (10, 5, 0.8), (40, 3, -0.6)])
def test_a_halo_matches_quadrature_whether_live_or_baked(page, angle, distance, g):
    view = {"position": (0, 0, 0), "look_at": (sin(radians(angle)), 0, -cos(radians(angle))), **NARROW}
    fog, place = {"density": 0.1, "albedo": 1, "anisotropy": g}, (0, 0, -distance)
    live = linear(page, **view, lights=[LAMP | {"position": place}], fog=fog)
    assert live.mean() == pytest.approx(halo(angle, distance, 0.1, g), rel=0.015)
    light = {"directed": 0.1, "source": place, "fade": 0.1, "anisotropy": g}
    baked = linear(page, **view, fog=[fog, {"type": "sphere", "radius": 8, "density": 0, "light": light}])
    assert baked.mean() == pytest.approx(halo(angle, distance, 0.1, g, reach=8), rel=0.03)


def test_a_beam_is_cut_to_its_cone(page):
    spot = LAMP | {"type": "spot", "position": (0, 2, 0), "angle": 30}
    seen = linear(page, **NARROW, lights=[spot], fog={"density": 1e-3, "albedo": 1, "anisotropy": 0})
    assert seen.mean() == pytest.approx(1e-3 * radians(60) / 2 / (4 * pi) * exp(-7e-3), rel=0.01)


def test_the_sun_in_a_deep_bank_is_chandrasekhar_s_single_scattering(page):
    bank = {"type": "box", "position": (0, -20, 0), "size": (200, 40, 200), "density": 1, "albedo": 1}
    sun = {"type": "sun", "position": (0, 1, 0), "intensity": 10}
    seen = linear(page, **NARROW, position=(0, 1, 1), lights=[sun], fog=bank)
    assert seen.mean() == pytest.approx(10 * phase(0.6, -(0.5**0.5)) / (1 + 0.5**0.5), rel=0.01)


@pytest.mark.parametrize("side", [1, -1])
def test_a_shaft_brightens_toward_its_sun(page, side):
    light = {"ambient": 0.1, "directed": 2, "direction": (0, 0, 1), "fade": 0.5}
    seen = linear(
        page, **NARROW, position=(0, 0, 5 * side), fog={"type": "box", "size": 2, "density": 0, "light": light}
    )
    assert seen.mean() == pytest.approx(0.2 + 2 * phase(0.6, side) * (exp(0.5) - exp(-0.5)) / 0.5, rel=0.01)


@pytest.mark.parametrize("technique", ["analytic", "realtime"])
def test_a_held_light_counts_once_and_a_new_one_shows(page, technique):
    haze, sun = BALL | {"albedo": 1}, {"type": "sun", "position": (0, 1, 0), "intensity": 1}
    fitted = haze | {"light": {"ambient": 0.01, "holds_lamps": [LAMP["position"]], "holds_suns": [(0, -2, 0)]}}
    setting = NARROW | {"options": {"technique": technique}}
    own = 0.01 * (1 - exp(-2)) / 0.5
    assert linear(page, **setting, lights=[LAMP, sun], fog=fitted).mean() == pytest.approx(own, rel=0.01)
    added = linear(page, **NARROW, lights=[LAMP], fog=haze).mean()
    assert linear(page, **setting, lights=[LAMP, sun, LAMP], fog=fitted).mean() == pytest.approx(own + added, rel=0.01)


def test_froxel_scatters_real_light_in_place_of_baked(page):
    haze, setting = BALL | {"albedo": 1}, NARROW | {"options": {"technique": "froxel"}, "lights": [LAMP]}
    fitted = haze | {"light": {"ambient": 5, "holds_lamps": [LAMP["position"]]}}
    assert linear(page, **setting, fog=fitted) == pytest.approx(linear(page, **setting, fog=haze), rel=0.005)
