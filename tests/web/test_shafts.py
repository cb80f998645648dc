import numpy as np
import pytest

from support.baked_stage import CLEAR_PANE
from support.fog_stage import halo, linear, phase

SHAFTS = {"options": {"technique": "shafts"}}
HAZE = {"type": "box", "size": (40, 40, 40), "density": 0.002, "albedo": 1, "anisotropy": 0.5}


@pytest.fixture(scope="module")
def page(pages):
    return pages.open("voxel/page.ts")


def sun(degrees=0):
    return {"type": "sun", "intensity": 100, "position": (np.sin(np.radians(degrees)), 0, -np.cos(np.radians(degrees)))}


def test_open_sunlit_haze_has_its_physical_level(page):
    picture = linear(page, fog=HAZE, lights=[sun()], **SHAFTS)
    assert picture[16, 16] == pytest.approx(100 * 0.05 * np.exp(-0.05) * phase(0.5, 1), rel=0.04)


def test_every_lamp_of_many_gets_its_halo(page):
    lamps = [{"type": "point", "intensity": 10, "position": (np.cos(turn), np.sin(turn), 0)} for turn in range(6)]
    picture = linear(page, size=(33, 33), fog={"density": 0.05, "albedo": 1, "anisotropy": 0}, lights=lamps, **SHAFTS)
    assert picture[16, 16] == pytest.approx(60 * halo(np.degrees(np.arctan(0.2)), 26**0.5, 0.05), rel=0.08)


def test_a_thing_throws_its_shadow_away_from_the_light(page):
    picture = linear(page, fog=HAZE, lights=[sun()], things=[{"size": (1, 1, 0.1), "position": (0.8, 0, 0)}], **SHAFTS)
    assert picture[16, 29, 0] < 0.7 * picture[16, 2, 0]
    assert picture[2, 16, 0] == pytest.approx(picture[16, 2, 0], rel=0.02)


def test_a_wall_hides_the_light_wholly(page):
    assert not linear(page, fog=HAZE, lights=[sun()], things=[{"size": (9, 9, 0.1)}], **SHAFTS).any()


def test_shafts_fade_smoothly_as_the_light_leaves_the_screen(page):
    fog = HAZE | {"anisotropy": 0}
    levels = np.array([linear(page, fog=fog, lights=[sun(turn)], **SHAFTS).mean() for turn in [*range(20, 68, 4), 120]])
    assert levels[1] == pytest.approx(levels[0], rel=0.01)
    assert (np.diff(levels) <= 0.01 * levels[0]).all()
    assert (np.diff(levels) > -0.3 * levels[0]).all()
    assert levels[-2] == levels[-1] == 0


def test_shafts_are_the_same_in_slices(page):
    plain, sliced = (linear(page, fog=HAZE, lights=[sun(10)], things=each, **SHAFTS) for each in ([], [CLEAR_PANE]))
    assert sliced == pytest.approx(plain, rel=0.02)
