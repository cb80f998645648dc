"""The browser's analytic fog means what the offline renderer's does."""

import numpy as np
import pytest

from tyndall import Scene
from tyndall.contents import gather
from tyndall.jit import Array, Quad, Vec, floats, kernel, local
from tyndall.optics.fog_profiles import Span
from tyndall.optics.vectors import Ray
from tyndall.world.fog import Fogs, build_fogs, find_span

PLACED = {"position": [0.3, -0.2, 0.1], "rotation": [20, -50, 75], "scale": [1.2, -0.7, 1.6], "shear": [0.3, -0.2, 0.4]}
SOLIDS = [
    {"type": "sphere", "radius": 1.5},
    {"type": "box", "size": [2, 3, 1.5]},
    {"type": "cylinder", "radius": 1.2, "height": 2.5},
    {"type": "cone", "radius": 1.6, "height": 3},
]
FOGS = [
    *([solid | PLACED | {"softness": soft, "density": [0.2, 0.5, 1]}] for solid in SOLIDS for soft in (0, 0.9)),
    [solid | {"softness": 0.5} for solid in SOLIDS],
    [{"type": "uniform", "visibility": 30}],
    [{"type": "height", "base_height": 0.4, "falloff": 1.5}, {"type": "height", "falloff": 0}],
]


@kernel
def offline_depths(fogs: Fogs, rays: Array[Quad], count: int, depths: Array[Vec]) -> None:
    span = local(Span)
    for index in range(count):
        start, toward = rays[2 * index], rays[2 * index + 1]
        ray = Ray(Vec(start.x, start.y, start.z), Vec(toward.x, toward.y, toward.z))
        for fog in range(fogs.count):
            if find_span(fogs, fog, ray, start.w, span):
                depths[index] = depths[index] + fogs.items[fog].density * span.column


@pytest.fixture(scope="module")
def page(pages):
    return pages.open("medium/page.ts")


def probe(page, fogs, rays, origin=(0, 0, 0)):
    general, fitted = (page.call("probe", fogs, list(origin), own, np.ravel(rays).tolist()) for own in (False, True))
    np.testing.assert_allclose(fitted, general, rtol=1e-3, atol=1e-5)
    return fitted.reshape(4, -1, 4)


@pytest.mark.parametrize("fogs", FOGS)
def test_optical_depth_is_the_offline_renderer_s(page, fogs):
    random = np.random.default_rng(1)
    directions = np.r_[np.eye(3), -np.eye(3), random.normal(size=(500, 3))]
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    count, origin = len(directions), np.array([0.5, -0.25, 0.25])
    rays = floats(np.c_[random.normal(size=(count, 3)), random.uniform(0.1, 6, count), directions, np.zeros(count)])
    expected = floats(np.zeros((count, 3)))
    offline_depths(build_fogs(gather(Scene(fog=fogs)).volumes, origin)[0], rays, count, expected)
    depth, mean_extinction, _, _ = probe(page, fogs, rays, origin)
    assert (expected[:, 0] > 0).mean() > 0.15
    assert depth[:, :3] == pytest.approx(expected, rel=2e-3, abs=2e-4)
    assert mean_extinction[:, :3] * rays[:, 3:4] == pytest.approx(expected, rel=2e-3, abs=2e-4)


def test_overlaps_add_and_share_their_anisotropy(page):
    ball = {"type": "sphere", "radius": 2, "softness": 1, "density": 0.4, "albedo": 1, "emission": [1, 2, 3]}
    air = {"density": 0.2, "albedo": "#f00", "anisotropy": -0.5}
    _, _, scattering, emission = probe(page, [ball, air], [0, 1, 0, 1, 1, 0, 0, 0])[:, 0]
    assert scattering == pytest.approx([0.5, 0.3, 0.3, (0.9 * 0.6 - 0.2 * 0.5) / 1.1], rel=1e-4)
    assert emission[:3] == pytest.approx([0.3, 0.6, 0.9], rel=1e-4)


def test_height_fog_has_a_finite_depth_overhead(page):
    depth = probe(page, [{"type": "height", "density": 0.2, "falloff": 0.5}], [0, -1, 0, 1e30, 0, 1, 0, 0])[0, 0, 0]
    assert depth == pytest.approx(0.2 + 0.4, rel=1e-4)


def test_only_fog_with_no_type_lets_the_sun_through(page):
    rays = [0, 0, 0, 1e9, 0, 1, 0, 0, 0, 0, 0, 10, 0, 1, 0, 0]
    assert probe(page, [{"density": 0.1}], rays)[0, :, 0] == pytest.approx([0, 1])
    assert probe(page, [{"type": "uniform", "density": 0.1}], rays)[0, :, 0] == pytest.approx([1e8, 1])


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"densty": 1}, "fog.0.densty is unknown"),
        ({"radius": 1}, "fog.0.radius is unknown"),
        ({"type": "grid"}, "fog.0.type should be one of"),
        ({"density": -1}, "fog.0.density should be"),
        ({"density": float("nan")}, "not NaN"),
        ({"density": 1, "visibility": 3}, "visibility should be left out"),
        ({"albedo": "pink"}, "fog.0.albedo should be a colour"),
        ({"type": "box", "scale": [1, 0, 1]}, "fog.0.scale"),
        ({"type": "box", "position": [1, 2]}, "fog.0.position should be three numbers"),
        ({"anisotropy": 1}, "fog.0.anisotropy"),
        ({"light": {"direction": [0, 0, 0]}}, "fog.0.light.direction"),
        (0.05, "fog.0 should be an object"),
    ],
)
def test_bad_keys_are_named_and_change_nothing(page, keys, words):
    message, left = page.call("refusal", keys)
    assert words in message
    assert left == 1
