"""The `whitted` method."""

import numpy as np
import pytest

from support.pictures import assert_agree, estimate, pixels, sharp, shot
from support.rooms import BULB, FINISHED_ROOMS, HAZE, MATTE_ROOMS, SUN, UPLIGHT, lumps, room, wall

ROOMS = MATTE_ROOMS | FINISHED_ROOMS


@pytest.mark.parametrize("finish", [{"type": "glass"}, {"type": "mirror"}, {"type": "pbr", "clearcoat": 1}])
def test_a_clear_scene_with_point_lights_has_no_noise(finish):
    scene = room(finish=finish, lights=[BULB, UPLIGHT, {"type": "sun"}], skylight=True)
    first = pixels(scene, method="whitted", seed=1)
    assert first.mean() > 0
    np.testing.assert_array_equal(first, pixels(scene, method="whitted", seed=2))


@pytest.mark.parametrize(
    "name",
    ["bulb-and-depth-of-field", "sun-in-height-fog", "image-sky-and-wide-sun", "emissive-alpha-blend", "textures"],
)
def test_it_equals_path_at_one_bounce(name, tmp_path):
    scene = ROOMS[name](tmp_path).updated({"render.max_bounces": 1, "camera.look_at": [0, 2, -1]})
    assert_agree(estimate(scene, 2, method="whitted", first_seed=100), estimate(scene, 2), slack=0.004)


def test_it_equals_path_at_one_bounce_in_a_grid():
    scene = room(fog=[lumps(density=[1, 2, 3]), HAZE], lights=[BULB, SUN], skylight=True, bounces=1)
    assert_agree(estimate(scene, 2, method="whitted", first_seed=100), estimate(scene, 4), slack=0.004)


@pytest.mark.parametrize("bounces", [1, 2, 5])
def test_reflections_stop_at_the_depth_limit(bounces):
    mirrors = [wall([0, 0, z], [0, 0, 1], 1, "mirror") for z in (-1, 1)]
    materials = {"mirror": {"type": "mirror", "color": 0.5, "emission": 1}}
    scene = shot([0, 0, 0], [0, 0, -1], bounces=bounces, objects=mirrors, materials=materials)
    np.testing.assert_allclose(sharp(scene), 2 - 0.5**bounces, rtol=1e-5)
