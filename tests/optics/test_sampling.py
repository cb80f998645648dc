"""Each sampler draws what its density says, by Pearson's chi-square test."""

import numpy as np
import pytest
from scipy import stats

from tyndall.jit import Array, Quad, Record, Vec, device, kernel, rows
from tyndall.optics.albedo import albedo_table
from tyndall.optics.equiangular import sample_sweep, sweep, sweep_density
from tyndall.optics.point import Point
from tyndall.optics.scattering import evaluate, sample, send
from tyndall.optics.warps import choose, in_triangle, off_axis, on_disc

COUNT = 200_000
DISC, TRIANGLE, CONE, SWEEP, CHOICE = range(5)
BINS, FINE = 12, 40


class Trial(Record):
    u: Quad
    direction: Vec
    weight: Vec
    density: float


@device
def _warp(which: int, u: Quad, given: Array[float]) -> Vec:
    if which == DISC:
        return on_disc(u.x, u.y)
    if which == TRIANGLE:
        second, third = in_triangle(u.x, u.y)
        return Vec(second, third, 0.0)
    if which == CONE:
        return off_axis(Vec(given[0], given[1], given[2]), u.x * given[3], u.y)
    if which == SWEEP:
        arc = sweep(given[0], given[1], given[2], given[3])
        return Vec(sample_sweep(arc, u.x), sweep_density(arc, sample_sweep(arc, u.x)), 0.0)
    item, chance, rest = choose(given, 0, 5, u.x)
    return Vec(item, chance, rest)


@kernel
def _warp_all(which: int, given: Array[float], trials: Array[Trial], count: int) -> None:
    for index in range(count):
        trials[index].direction = _warp(which, trials[index].u, given)


@kernel
def _scatter(point: Point, view: Array[Vec], from_light: bool, draws: bool, trials: Array[Trial], count: int) -> None:
    """Draws directions, or else evaluates those given."""
    for index in range(count):
        trial = trials[index]
        if draws:
            trial.direction, trial.weight, _, _ = sample(point, view[0], trial.u, from_light)
        else:
            found = send(point, trial.direction, view[0]) if from_light else evaluate(point, view[0], trial.direction)
            trial.weight, trial.density = found.value, found.density


def random_trials():
    trials = rows(Trial, COUNT)
    trials["u"] = np.random.default_rng(0).random((COUNT, 4), np.float32)
    return trials


def warped(which, *given):
    trials = random_trials()
    _warp_all(which, np.array(given, np.float32), trials, COUNT)
    return trials["direction"].astype(float).T


def fits(counts, chances):
    """Rare bins are pooled, with whatever fell in none."""
    counts, expected = counts.ravel(), chances.ravel() * COUNT
    common = expected > 20
    counts, expected = (np.r_[each[common], COUNT - each[common].sum()] for each in (counts, expected))
    return stats.chi2.sf(((counts - expected) ** 2 / np.maximum(expected, 20)).sum(), common.sum()) > 1e-4


def is_even(*numbers):
    counts, _ = np.histogramdd(np.transpose(numbers), BINS, [(0, 1)] * len(numbers))
    return fits(counts, np.full(counts.shape, 1 / counts.size))


def turns(y, x):
    return np.arctan2(y, x) / (2 * np.pi) % 1


def test_the_disc():
    x, y, _ = warped(DISC)
    assert is_even(x * x + y * y, turns(y, x))
    assert not is_even((x * x + y * y) ** 1.02)


def test_the_triangle():
    second, third, _ = warped(TRIANGLE)
    assert is_even((second + third) ** 2, second / (second + third))


@pytest.mark.parametrize("axis", [[0, 0, 1], [0, 0, -1], [0, 0.6, -0.8]])
@pytest.mark.parametrize("versine", [1e-6, 0.3, 2])
def test_a_cone(axis, versine):
    directions = warped(CONE, *axis, versine).T
    around = turns(directions[:, 0], directions @ np.cross(axis, [1, 0, 0]))
    assert is_even(((directions - axis) ** 2).sum(1) / (2 * versine), around)


@pytest.mark.parametrize(("foot", "gap"), [(4, 0.5), (4, 1e-2), (-3, 1e-3), (20, 2)])
def test_distances_toward_a_lamp(foot, gap):
    distance, density, _ = warped(SWEEP, 1, 9, foot, gap)
    first, last = np.arctan((np.array([1, 9]) - foot) / gap)
    assert is_even((np.arctan((distance - foot) / gap) - first) / (last - first))
    np.testing.assert_allclose(density, gap / ((last - first) * (gap**2 + (distance - foot) ** 2)), 1e-3)


def test_a_weighted_choice():
    weights = np.array([0, 3, 0, 1, 0])
    item, chance, rest = warped(CHOICE, 0, *weights.cumsum())
    assert fits(np.bincount(item.astype(int), minlength=5), weights / 4)
    np.testing.assert_array_equal(chance, weights[item.astype(int)] / 4)
    assert is_even(rest)


def point_of(finish=None, **fields):
    point = rows(Point, 1)
    point["normal"] = point["shading"] = (0, 0, not fields.get("in_fog"))
    point["finished"] = finish is not None
    plain = {"albedos": albedo_table(True).ctypes.data, "coverage": 1, "eta": 1.5, "tint": 0.9, "alpha": 0.3}
    for table, values in ((point, fields), (point["finish"], plain | (finish or {}))):
        for name, value in values.items():
            table[name] = value
    return point


METAL = {"head_on": 0.7, "grazing": 1, "rebounding": 0.7}
PLASTIC = {"head_on": 0.04, "grazing": 1, "rebounding": 1, "base_head_on": 0.04, "base_grazing": 1}
LEANING = (0, 0.28, 0.96)
POINTS = {
    "even-fog": lambda: point_of(in_fog=True, matte=0.9),
    "forward-fog": lambda: point_of(in_fog=True, matte=0.9, anisotropy=0.8),
    "backward-fog": lambda: point_of(in_fog=True, matte=0.9, anisotropy=-0.5),
    "matte": lambda: point_of(matte=0.5),
    "smoothed-matte": lambda: point_of(matte=0.5, shading=LEANING),
    "metal": lambda: point_of(METAL),
    "smoothed-metal": lambda: point_of(METAL, shading=LEANING),
    "coated-plastic": lambda: point_of(PLASTIC | {"coat": 1, "coat_alpha": 0.15}, matte=0.5),
    "into-glass": lambda: point_of({"glass": 1, "alpha": 0.5}),
    "out-of-glass": lambda: point_of({"glass": 1, "alpha": 0.5, "eta": 1 / 1.5}),
    "smoothed-glass": lambda: point_of({"glass": 1, "alpha": 0.5}, shading=LEANING),
    "frosted-pane": lambda: point_of({"glass": 1, "thin": True}),
}


def over_the_sphere(point, view, from_light):
    """Even steps of height and of turn, which cover equal solid angles."""
    steps = (np.arange(BINS * FINE) + 0.5) / (BINS * FINE)
    height, angle = np.meshgrid(2 * steps - 1, 2 * np.pi * steps, indexing="ij")
    trials, level = rows(Trial, height.size), np.sqrt(1 - height**2)
    trials["direction"] = np.stack([level * np.cos(angle), level * np.sin(angle), height], -1).reshape(-1, 3)
    _scatter(point, view, from_light, False, trials, len(trials))
    return trials


def integrated(values):
    return values.astype(float).reshape(BINS, FINE, BINS, FINE).mean((1, 3)) * 4 * np.pi / BINS**2


def binned(trials, weights):
    x, y, z = trials["direction"].T
    return np.histogram2d(z, turns(y, x), BINS, [(-1, 1), (0, 1)], weights=weights.astype(float))[0]


@pytest.mark.parametrize("from_light", [False, True], ids=["from-the-eye", "from-the-light"])
@pytest.mark.parametrize("view", [(0.6, 0, 0.8), (0, -0.8, 0.6)], ids=["steep", "low"])
@pytest.mark.parametrize("name", POINTS)
def test_scattering_draws_what_it_evaluates(name, view, from_light):
    point, view, drawn = POINTS[name](), np.array(view, np.float32), random_trials()
    _scatter(point, view, from_light, True, drawn, COUNT)
    evaluated, weights = over_the_sphere(point, view, from_light), drawn["weight"][:, 0]
    expected = integrated(evaluated["weight"][:, 0]) * COUNT
    error = np.sqrt(binned(drawn, weights**2) + weights.max() ** 2)
    assert (abs(binned(drawn, weights) - expected) < 5 * error + 0.01 * expected).all()
    assert weights.sum(dtype=float) == pytest.approx(expected.sum(), rel=0.01)
    if not from_light:
        assert fits(binned(drawn, weights > 0), integrated(evaluated["density"]))


@pytest.mark.parametrize("g", [-0.9, 0, 1e-5, 0.6, 0.99])
def test_the_mean_cosine_of_fog_is_its_anisotropy(g):
    drawn = random_trials()
    _scatter(point_of(in_fog=True, matte=1, anisotropy=g), np.float32([0, 0, -1]), False, True, drawn, COUNT)
    cosines = drawn["direction"][:, 2].astype(float)
    assert abs(cosines.mean() - g) < 4 * stats.sem(cosines)
