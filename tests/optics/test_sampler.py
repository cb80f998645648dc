"""The random numbers."""

import itertools

import numpy as np
import pytest
from scipy import stats

from tyndall.jit import Array, Quad, Words, kernel, local
from tyndall.optics.sampler import Sampler, draw, noise, sobol_table, start

NOISE = -1


@kernel
def _draw(sobol: Array[Words], seed: int, stream: int, dimension: int, out: Array[Quad], count: int) -> None:
    sampler = local(Sampler)
    for index in range(count):
        start(sampler, sobol, seed, stream, index)
        out[index] = noise(sampler) if dimension == NOISE else draw(sampler, dimension)


def points(count, dimension=0, seed=0, stream=0):
    out = np.zeros((count, 4), np.float32)
    _draw(sobol_table(), seed, stream, dimension, out, count)
    assert ((out >= 0) & (out < 1)).all()
    return out.astype(float)


def counts(points, *divisions):
    return np.histogramdd(points, divisions, [(0, 1)] * len(divisions))[0].ravel()


@pytest.mark.parametrize("seed", range(3))
def test_the_points_fill_every_box_as_evenly_as_those_of_sobol(seed):
    ours, theirs = points(1024, 5 * seed, seed, seed), stats.qmc.Sobol(4, scramble=False).random(1024)
    for bits in itertools.product(range(11), repeat=4):
        if sum(bits) in (7, 10):
            divisions = 2 ** np.array(bits)
            assert sorted(counts(ours, *divisions)) == sorted(counts(theirs, *divisions))


@pytest.mark.parametrize(
    "other", [{"dimension": 1}, {"dimension": 1 << 16}, {"dimension": NOISE}, {"seed": 1}, {"stream": 1}]
)
def test_dimensions_seeds_and_pixels_are_independent(other):
    first, second = points(4096), points(4096, **other)
    for lane in range(4):
        assert stats.chisquare(counts(np.c_[first[:, lane], second[:, lane]], 8, 8)).pvalue > 1e-4


@pytest.mark.parametrize("dimension", [NOISE, 3])
def test_one_sample_is_even_over_seeds(dimension):
    third = np.array([points(3, dimension, seed)[2] for seed in range(2000)])
    assert stats.chisquare(counts(third, 3, 3, 3, 3)).pvalue > 1e-4
