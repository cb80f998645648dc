import numpy as np
import pytest

import tyndall
from support.baked_stage import CLEAR_PANE, difference, drawn, scene_of
from tyndall.bake.cards import bake_cards

CARDS = {"options": {"technique": "billboard"}}
FOG = [{"type": "box", "size": (12, 12, 12), "density": 0.02, "albedo": 1, "anisotropy": 0.3}]
SPOT = {"type": "spot", "intensity": 100, "position": (0, 3, 0), "angle": 12}


@pytest.fixture(scope="module")
def page(pages):
    return pages.open("voxel/page.ts")


def beam(page, **setting):
    return drawn(page, bake_cards(scene_of(lights=[SPOT], fog=FOG)), lights=[SPOT], fog=FOG, **CARDS, **setting)


@pytest.mark.parametrize("position", [(0, 0, 5), (-4, 2, -3), (4, -3, 0)])
def test_a_beam_looks_path_traced_from_any_side(page, position):
    truth = tyndall.render(scene_of(position, lights=[SPOT], fog=FOG, bounces=1), spp=16)
    assert difference(beam(page, position=position), truth) < 0.12


def test_a_halo_looks_path_traced_near_its_lamp(page):
    view = {"lights": [{"type": "point", "intensity": 10, "position": (0, 0, 0)}], "fog": FOG, "fov": 20}
    scene = scene_of(bounces=1, **view)
    assert difference(drawn(page, bake_cards(scene), **view, **CARDS), tyndall.render(scene, spp=16)) < 0.15


@pytest.mark.parametrize(("position", "dark_side"), [((0, 0, 5), 1), ((0, 0, -5), -1)])
def test_a_shadow_in_a_beam_is_on_the_right_side(page, position, dark_side):
    scene = scene_of(lights=[SPOT], fog=FOG, objects=[{"type": "box", "position": (1, 2, 0), "size": (2, 0.1, 2)}])
    baked = bake_cards(scene)
    view = {"position": np.add(position, (0, -1.95, 0)).tolist(), "look_at": (0, -1.95, 0)}
    picture = drawn(page, baked, fog=FOG, lights=[SPOT], **view, **CARDS)[:, ::dark_side]
    assert picture[:, 17:].sum() < 0.03 * picture[:, :15].sum()


def test_a_card_is_soft_where_it_meets_a_surface(page):
    walls = [{"shape": "plane", "size": (9, 9), "position": (0, 0, z)} for z in (-0.8, -0.2, 0, 0.2, 0.8)]
    shares = [beam(page, things=[wall])[16, 16, 0] / beam(page)[16, 16, 0] for wall in walls]
    assert shares == pytest.approx([1, 0.7, 0.5, 0.3, 0], abs=0.06)


def test_a_card_fades_up_close_and_end_on(page):
    near = [beam(page, position=(0, 0, z))[16, 16, 0] for z in (2, 0.6, 0.4, 0.1)]
    assert near[0] > near[1] > near[2] > near[3] == 0
    assert beam(page, position=(0, -30, 1), fov=4).max() < 0.02 * near[0]


def test_a_card_is_the_same_in_slices_and_for_an_orthographic_camera(page):
    plain = beam(page)
    assert difference(beam(page, things=[CLEAR_PANE]), plain) < 0.02
    assert beam(page, height=4.66)[16].mean() == pytest.approx(plain[16].mean(), rel=0.05)
