"""The `forward` method, and its account of the lights' power."""

from math import cos, exp, pi, radians

import pytest

import tyndall
from support.pictures import assert_agree, estimate, shot
from support.rooms import BULB, HAZE, MATTE_ROOMS, room

FATES = ("absorbed_by_surfaces", "absorbed_by_fog", "escaped", "cut_off")
ROOMS = [
    "bulb-and-depth-of-field",
    "sun-in-height-fog",
    "image-sky-and-wide-sun",
    "glowing-grid-in-haze",
]


def power(scene, spp=64):
    return tyndall.render(scene, method="forward", spp=spp).power


def lit(light, **tables):
    return shot([0, 0, 5], [0, 0, 0], size=(32, 32), lights=[light], **tables)


@pytest.mark.parametrize("name", ROOMS)
def test_it_draws_what_path_draws(name, tmp_path):
    scene = MATTE_ROOMS[name](tmp_path)
    assert_agree(estimate(scene, 32, method="forward", first_seed=200), estimate(scene, 4))


@pytest.mark.parametrize("camera", [{"type": "panorama"}, {"type": "orthographic", "height": 2}])
def test_it_fills_the_film_of_any_camera(camera):
    scene = room(lights=[BULB], camera=camera, bounces=2)
    assert_agree(estimate(scene, 16, method="forward", first_seed=200), estimate(scene, 2))


@pytest.mark.parametrize(
    ("light", "lumens"),
    [
        ({"type": "point", "intensity": 10}, 40 * pi),
        ({"type": "point", "color": [0, 1, 0]}, 4 * pi * 0.7152),
        ({"type": "spot", "inner_angle": 30, "outer_angle": 30}, 2 * pi * (1 - cos(radians(30)))),
        ({"type": "spot", "inner_angle": 0, "outer_angle": 60}, pi / 3),
        ({"type": "rect", "size": [2, 3], "intensity": 5}, 30 * pi),
    ],
)
def test_all_of_a_lone_lamp_escapes(light, lumens):
    assert power(lit(light)) == pytest.approx(
        dict.fromkeys(FATES, 0) | {"emitted": lumens, "escaped": lumens}, rel=1e-3
    )


def test_fog_and_surfaces_absorb_their_shares():
    """The square is one face of a cube around the lamp."""
    tables = {
        "fog": [{"type": "sphere", "radius": 0.9, "density": 1, "albedo": 0}],
        "materials": {"grey": {"type": "diffuse", "color": 0.25}},
        "objects": [{"type": "rect", "position": [0, -1, 0], "size": 2, "material": "grey"}],
    }
    found = power(lit({"type": "point", "intensity": 1 / (4 * pi)}, **tables), 256)
    assert found["absorbed_by_surfaces"] == pytest.approx(exp(-0.9) / 6 * 0.75, rel=0.02)
    assert 1 - exp(-0.9) < found["absorbed_by_fog"] < 1 - exp(-0.9) + exp(-0.9) / 6 * 0.25


@pytest.mark.parametrize("bounces", [2, 1024])
def test_the_parts_add_up_in_a_sealed_room(bounces):
    fog = HAZE | {"density": [0.1, 0.3, 0.9]}
    found = power(room(lights=[BULB], fog=[fog], finish={"type": "glass", "roughness": 0.3}, bounces=bounces), 2)
    assert sum(found[fate] for fate in FATES) == pytest.approx(found["emitted"], rel=1e-5)
    assert found["escaped"] < 1e-3 * found["emitted"]
    assert (found["cut_off"] > 0) == (bounces == 2)


def test_endless_glowing_fog_is_refused_rather_than_drawn_dark():
    with pytest.raises(tyndall.InputError, match="`box`"):
        power(room(fog=[{"type": "height", "emission": 1}]))
