import gzip

import numpy as np
import pytest

from tyndall import Box, BoxFog, Camera, PointLight, Scene, SpotLight, Sun
from tyndall.bake.cards import bake_cards

THIN = BoxFog(size=(10, 10, 10), density=0.001, albedo=0.5)


def bake(**tables):
    return bake_cards(Scene(camera=Camera(position=(0, 0, 9), look_at=(0, 0, 0)), **tables))


def lumens(baked):
    """What all the beams' cards scatter, by each of their sides."""
    layout = baked.description
    pictures = np.frombuffer(gzip.decompress(baked.files[layout.file]), np.uint8).reshape(-1, *layout.size[::-1])
    areas = [2 * card.color[0] * np.linalg.norm(np.subtract(card.end, card.start)) for card in layout.cards]
    return areas @ ((pictures / 255) ** 3).mean((2, 3))


def test_a_spot_gets_one_card_that_ends_at_the_floor_and_holds_what_the_beam_scatters():
    spot = SpotLight(position=(0, 5, 0), direction=(0, -1, 0), inner_angle=10, outer_angle=10, intensity=100)
    baked = bake(fog=[THIN], lights=[spot], objects=[Box(position=(0, -0.5, 0), size=(9, 1, 9))])
    (card,) = baked.description.cards
    assert (card.start[1], card.end[1]) == pytest.approx((5, 0), abs=0.2)
    assert lumens(baked) == pytest.approx(100 * 2 * np.pi * (1 - np.cos(np.radians(10))) * 0.0005 * 5, rel=0.04)


def test_the_cards_of_a_skylight_lie_under_it_and_share_its_light():
    roof = [Box(position=(x, 5.1, 0), size=(6, 0.2, 12)) for x in (-3, 4)]
    baked = bake(fog=[THIN], lights=[Sun(direction=(0, -1, 0), intensity=100)], objects=roof)
    assert len(baked.description.cards) > 2
    assert all(0 < card.start[0] < 1 for card in baked.description.cards)
    assert lumens(baked) == pytest.approx(100 * 0.0005 * (1 * 10 * 10), rel=0.04)


def test_a_point_light_gets_a_halo():
    (card,) = bake(fog=[THIN], lights=[PointLight(position=(3, 0, 0), intensity=5)]).description.cards
    assert card.is_halo
    assert np.add(card.start, card.end) / 2 == pytest.approx((3, 0, 0))


def test_clear_air_gets_no_cards():
    assert bake(lights=[Sun()]).description.cards == []
