"""Turning a strategy off leaves the mean unchanged."""

import pytest

from support.pictures import Estimate, assert_agree, backward_estimate, blocks_of, estimate, pixels
from support.rooms import BULB, FINISHED_ROOMS, MATTE_ROOMS, room

ROOMS = MATTE_ROOMS | FINISHED_ROOMS


@pytest.mark.parametrize("name", ROOMS)
def test_photons_leave_the_mean_as_backward_tracing_finds_it(name, tmp_path):
    scene = ROOMS[name](tmp_path)
    spp = 32 if name == "bulb-inside-a-grid" else 8  # That one is far noisier than the rest.
    assert_agree(estimate(scene, spp), backward_estimate(scene, spp))


@pytest.mark.parametrize("bias", [0.98, 1.02])
def test_a_planted_bias_fails(bias):
    scene = room(lights=[BULB], bounces=2).updated({"render.size": [32, 24]})
    biased = Estimate(lambda seed: bias * blocks_of(pixels(scene, spp=2, seed=seed), 2))
    with pytest.raises(AssertionError, match="found over expected"):
        assert_agree(biased, backward_estimate(scene, 2))
