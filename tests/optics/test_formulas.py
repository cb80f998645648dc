"""Elementary functions and Fresnel's equations, against double precision."""

import numpy as np
import pytest

from tyndall.jit import Array, Vec, Wide, device, kernel
from tyndall.optics import elementary
from tyndall.optics.elementary import atan2, exp, log, log1p, mean_decay, power_heuristic, root, sincos
from tyndall.optics.fresnel import pane_reflectance, reflectance, refract

EXP, EXP_WIDE, LOG, LOG1P, MEAN_DECAY, SINE, COSINE, ATAN2, HEURISTIC, FRESNEL, PANE, REFRACTED_SINE = range(12)


@device
def _formula(which: int, x: float, y: float) -> float:
    sine, cosine = sincos(x)
    first = Wide(exp(x), exp(Wide(x))[5], log(x), log1p(x), mean_decay(x), sine, cosine, atan2(x, y))
    bent = refract(Vec(root(1.0 - x * x), 0.0, x), Vec(0.0, 0.0, 1.0), y)
    second = Wide(power_heuristic(x, y), reflectance(x, y), pane_reflectance(x, y), -bent.x, 0.0, 0.0, 0.0, 0.0)
    return first[which] if which < 8 else second[which - 8]


@kernel
def _apply(which: int, x: Array[float], y: Array[float], out: Array[float], count: int) -> None:
    for index in range(count):
        out[index] = _formula(which, x[index], y[index])


def apply(which, x, y=0.0):
    x, y = (np.array(each, np.float32).ravel() for each in np.broadcast_arrays(x, y))
    out = np.zeros_like(x)
    _apply(which, x, y, out, len(x))
    return out


def evenly(low, high):
    return np.linspace(low, high, 20001, dtype=np.float32).astype(float)


TINY = np.geomspace(1e-30, 0.99, 2001, dtype=np.float32).astype(float)


@pytest.mark.parametrize(
    ("which", "exact", "x", "relative", "absolute"),
    [
        (EXP, np.exp, evenly(-2, 2), 1e-6, 0),
        (EXP, np.exp, evenly(-87, 87), 1e-5, 0),
        (EXP_WIDE, np.exp, evenly(-2, 2), 1e-6, 0),
        (LOG, np.log, np.r_[TINY, evenly(0.5, 2), np.float32(1 / TINY)], 1e-6, 0),
        (LOG1P, np.log1p, np.r_[TINY, -TINY, evenly(0, 100)], 1e-6, 0),
        (MEAN_DECAY, lambda x: -np.expm1(-x) / x, np.r_[TINY, -TINY, evenly(0.01, 200)], 5e-6, 0),
        (SINE, lambda x: np.sin(2 * np.pi * x), evenly(-2, 2), 0, 1e-6),
        (SINE, lambda x: np.sin(2 * np.pi * x), TINY[TINY < 0.2], 1e-6, 0),
        (COSINE, lambda x: np.cos(2 * np.pi * x), evenly(-2, 2), 0, 1e-6),
    ],
)
def test_elementary_functions(which, exact, x, relative, absolute):
    np.testing.assert_allclose(apply(which, x), exact(x), relative, absolute)


@pytest.mark.parametrize("size", [1e-20, 1, 1e20])
def test_the_arc_tangent_all_round(size):
    angles = np.r_[evenly(-3.1415, 3.1415), TINY[1000:]]
    np.testing.assert_allclose(apply(ATAN2, size * np.sin(angles), size * np.cos(angles)), angles, 1e-6, 1e-20)


def test_the_ends_of_their_ranges():
    assert apply(EXP, [-np.inf, -1e30, -89, 0]).tolist() == [0, 0, 0, 1]
    assert np.isfinite(apply(EXP, [1e30, np.inf])).all()
    assert apply(MEAN_DECAY, [0, np.inf]).tolist() == [1, 0]
    assert apply(ATAN2, 0, 0).tolist() == [0]
    assert np.isfinite(apply(LOG1P, [-1, -elementary.BELOW_ONE])).all()


def test_the_power_heuristic():
    shares = apply(HEURISTIC, [1, np.inf, 2, 0, 0, 1e30], [3, 5, np.inf, 1, 0, 1e30])
    np.testing.assert_allclose(shares, [0.1, 1, 0, 0, 0, 0.5], 1e-6)


@pytest.mark.parametrize("eta", [1.33, 1.5, 2.42, 1 / 1.5])
def test_fresnel_in_its_form_by_angles(eta):
    incident = evenly(0.01, 0.99 * np.arcsin(min(eta, 1)))
    refracted = np.arcsin(np.sin(incident) / eta)
    less, more = incident - refracted, incident + refracted
    one_face = ((np.sin(less) / np.sin(more)) ** 2 + (np.tan(less) / np.tan(more)) ** 2) / 2
    np.testing.assert_allclose(apply(FRESNEL, np.cos(incident), eta), one_face, 1e-4)
    np.testing.assert_allclose(apply(REFRACTED_SINE, np.cos(incident), eta), np.sin(refracted), atol=1e-5)
    echoes = one_face + (1 - one_face) ** 2 * sum(one_face ** (2 * trip + 1) for trip in range(100))
    np.testing.assert_allclose(apply(PANE, np.cos(incident), eta), echoes, 1e-4)


def test_total_internal_reflection_starts_at_the_critical_angle():
    critical = np.arcsin(1 / 1.5)
    assert (apply(FRESNEL, np.cos(evenly(critical + 1e-4, np.pi / 2)), 1 / 1.5) == 1).all()
    assert apply(FRESNEL, np.cos(critical - 1e-3), 1 / 1.5) < 0.8
