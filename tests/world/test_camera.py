"""Where each pixel looks, and which way round the sky is."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support.pictures import assert_agree, centres, estimate, exactly, flat, sharp, shot
from support.rooms import wall

GLOW = {"glow": {"type": "diffuse", "color": 0, "emission": 1}}


def compass():
    """Its colour is 1 plus its direction, by three.js's u = atan2(z, x) / 2 pi + 1/2 and v = asin(y) / pi + 1/2."""
    around, up = np.meshgrid(centres(512, 2 * np.pi), -centres(256, np.pi))
    return 1 + np.stack([np.cos(up) * np.cos(around), np.sin(up), np.cos(up) * np.sin(around)], -1)


def seen(at, rotation=0, **camera):
    sky = {"image": compass(), "rotation": rotation}
    return sharp(shot([0, 0, 0], at, size=(24, 12), camera=camera, sky=sky)) - 1


def units(*parts):
    vectors = np.stack(np.broadcast_arrays(*parts), -1)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


RIGHT, UP = np.meshgrid(centres(24, 4), -centres(12, 2))
"""On the plane one metre from a camera whose field is 90 degrees high."""


@pytest.mark.parametrize(
    ("at", "keys", "expected"),
    [
        ([0, 0, -1], {}, (RIGHT, UP, -1)),
        ([1, 0, 0], {}, (1, UP, RIGHT)),
        ([-1, 0, 0], {}, (-1, UP, -RIGHT)),
        ([0, 0, -1], {"up": [1, 0, 0]}, (UP, -RIGHT, -1)),
        ([0, 0, -1], {"shift": [0.25, 0.1]}, (RIGHT + 0.5, UP + 0.2, -1)),
    ],
)
def test_perspective(at, keys, expected):
    np.testing.assert_allclose(seen(at, fov=90, **keys), units(*expected), atol=1e-3)


def test_panorama():
    around, up = RIGHT * np.pi / 2, UP * np.pi / 2
    expected = units(np.cos(up) * np.sin(around), np.sin(up), -np.cos(up) * np.cos(around))
    np.testing.assert_allclose(seen([0, 0, -1], type="panorama"), expected, atol=1e-3)


def test_the_sky_turns_as_an_object_would():
    expected = Rotation.from_euler("y", 30, degrees=True).inv().apply(units(RIGHT, UP, -1).reshape(-1, 3))
    np.testing.assert_allclose(seen([0, 0, -1], 30, fov=90).reshape(-1, 3), expected, atol=1e-3)


@pytest.mark.parametrize("distance", [1, 50])
def test_orthographic(distance):
    card = wall([1, 0.5, 0], [0, 0, 1], [1, 1 / 3], "glow")
    scene = shot([0, 0, distance], [0, 0, 0], size=(24, 12), camera=flat(2), materials=GLOW, objects=[card])
    np.testing.assert_array_equal(sharp(scene)[..., 0], (abs(RIGHT - 1) < 0.5) & (abs(UP - 0.5) < 1 / 6))


@pytest.mark.parametrize(("edge", "distance"), [(0.05, 2), (-0.1, 8)])
def test_an_edge_out_of_focus_covers_a_segment_of_the_lens(edge, distance):
    card = wall([edge + 5, 0, -distance], [0, 0, 1], 10, "glow")
    scene = shot([0, 0, 0], [0, 0, -1], camera={"aperture": 0.4, "focus_distance": 4}, materials=GLOW, objects=[card])
    chord = edge / (0.2 * abs(1 - distance / 4))
    assert_agree(estimate(scene, 32, blocks=1), exactly((np.arccos(chord) - chord * np.sqrt(1 - chord**2)) / np.pi))


def test_what_is_in_focus_stays_sharp():
    card = wall([5, 0, -4], [0, 0, 1], 10, "glow")
    scene = shot([0, 0, 0], [0, 0, -4], camera={"aperture": 0.4, "fov": 60}, materials=GLOW, objects=[card])
    np.testing.assert_allclose(estimate(scene, 4).runs.mean((0, 3)), [[0, 1], [0, 1]], atol=1e-3)
