"""The fit's model of a solid's light, against plain quadrature, and its gradient, against differences."""

import numpy as np
import pytest

from support.fog_stage import phase
from tyndall import Scene
from tyndall.contents import gather
from tyndall.fitting.drawing import draw, slopes
from tyndall.fitting.sights import clear_sights, dim_sights
from tyndall.fitting.solids import SHAPES, new_solids, solid_of
from tyndall.fitting.tables import fog_table
from tyndall.fitting.viewpoints import unit_rows
from tyndall.world.fog import build_fogs

AXES = np.array([[1.2, 0.3, -0.2], [0.1, 1.5, 0.4], [-0.3, 0.2, 0.9]])
HAZE = 0.15
LIGHTS = {
    "sun": {"ambient": (0.2, 0.1, 0.3), "toward": (0.6, -0.8, 0)},
    "lamp": {"toward": (0.5, 2.6, 0.2), "has_source": True},
}


def run(jobs):
    return [job() for job in jobs]


def hazy_sights(count):
    random = np.random.default_rng(0)
    origins = random.normal(0, 1.5, (count, 3))
    sights = clear_sights(origins, unit_rows(random.normal(size=(count, 3)) - origins), random.uniform(1, 6, count))
    fogs, _ = build_fogs(gather(Scene(fog=[{"type": "uniform", "density": HAZE}])).volumes, np.zeros(3))
    dim_sights(fogs, sights, 0, count)
    return sights


def solid(shape, light):
    keys = {"shape": SHAPES[shape], "softness": 0.6, "directed": (3, 2, 1), "anisotropy": 0.5, "fade": 0.3}
    return new_solids((0.1, 0.2, 0), AXES, **keys, **LIGHTS[light])


@pytest.mark.parametrize("light", LIGHTS)
def test_a_soft_ellipsoid_s_light_is_its_integral(light):
    sights, (one,) = hazy_sights(60), solid("sphere", light)
    steps = sights["length"][:, None] * (np.arange(4000) + 0.5) / 4000
    points = sights["origin"][:, None] + sights["direction"][:, None] * steps[..., None]
    squared = (((points - one["centre"]) @ np.linalg.inv(AXES).T) ** 2).sum(2)
    seen = (squared < 1) * (1 - 0.6 * squared) * np.exp(-HAZE * steps) * sights["length"][:, None] / 4000
    if one["has_source"]:
        way = np.linalg.norm(points - one["toward"], axis=2)
        travel, spreading = (points - one["toward"]) / way[..., None], way**-2
    else:
        way, travel, spreading = (points - one["centre"]) @ one["toward"], one["toward"], 1
    lobe = phase(0.5, -(travel * sights["direction"][:, None]).sum(2)) * np.exp(-0.3 * way) * spreading
    expected = seen.sum(1)[:, None] * one["ambient"] + (seen * lobe).sum(1)[:, None] * one["directed"]
    assert (expected[:, 0] > 0).mean() > 0.4
    assert draw(run, solid("sphere", light), sights) == pytest.approx(expected, rel=0.01, abs=2e-4)


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("shape", SHAPES)
def test_the_gradient_is_that_of_the_drawn_light(shape, light):
    sights, solids = hazy_sights(20_000), solid(shape, light)
    # Far below what is wanted and far below what errors are relative to, every ray pulls alike.
    sights["wanted"], sights["behind"] = 1e3, 1e5
    (slope,) = slopes(run, solids, sights)

    def changed(step, warp=0, shift=(0, 0, 0), **fields):
        other = solids.copy()
        other["axes"] = other["axes"] @ np.linalg.inv(np.eye(3) + step * np.asarray(warp))
        moved = -other["axes"][0] @ shift * step
        other["centre"] += moved
        if not other["has_source"][0]:
            other["directed"] *= np.exp(-0.3 * moved @ other["toward"][0])
        for name, change in fields.items():
            other[name] += step * np.asarray(change)
        return -1e-7 * draw(run, other, sights).sum(dtype=float)

    warp, shift = np.array([[0.8, 0.3, 0], [-0.2, 0.5, 0.4], [0.1, 0, 0.7]]), np.array([0.5, -1, 0.3])
    cases = [
        ({"warp": warp}, (warp * [slope[axis] for axis in "xyz"]).sum()),
        ({"shift": shift}, shift @ slope["shift"]),
        *(({name: 1}, slope[name].sum()) for name in ("softness", "anisotropy", "fade", "directed")),
    ]
    if light == "sun":
        cases.append(({"toward": (0.8, 0.6, 1)}, slope["toward"] @ (0.8, 0.6, 1)))
    for change, found in cases:
        difference = (changed(0.01, **change) - changed(-0.01, **change)) / 0.02
        assert found == pytest.approx(difference, rel=0.04, abs=0.02 * abs(changed(0))), change


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("axes", [AXES, AXES * (1, -1, 1), np.eye(3)[[2, 1, 0]] * (1, 2, 3)])
def test_a_solid_keeps_its_shape_as_a_table(shape, axes):
    origin, sights = np.array([1000.0, 0, 0]), hazy_sights(200)
    solids = new_solids((0.1, 0.2, 0), axes, shape=SHAPES[shape], softness=0.7, ambient=1)
    (volume,) = gather(Scene(fog=[fog_table(solids[0], origin)])).volumes
    again = solid_of(volume, origin)
    again["ambient"] = 1
    before, after = draw(run, solids, sights), draw(run, again, sights)
    assert np.abs(after - before).mean() < 0.01 * before.mean()
