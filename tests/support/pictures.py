"""Rendering small scenes, and comparing the results with error bars from independent seeds."""

import itertools
from unittest import mock

import numpy as np

import tyndall
from tyndall.trace.guide import plain_guide
from tyndall.trace.passes import Plan

_FEWEST_SEEDS, _MOST_SEEDS = 6, 96
_SIGMAS = 3
_SHARP = 0.004
"""The relative error at which a bias of 2% stands out."""


def shot(eye, at, *, size=(16, 16), bounces=1024, camera=(), **tables):
    """By default the view is so narrow that every pixel meters one ray."""
    lens = {"position": eye, "look_at": at, "fov": 0.02} | dict(camera)
    return tyndall.Scene(camera=lens, render={"size": size, "max_bounces": bounces}, **tables)


def flat(height):
    """The keys of an orthographic camera."""
    return {"type": "orthographic", "height": height}


def centres(count, span):
    """Of so many pixels in a row, about zero."""
    return ((np.arange(count) + 0.5) / count - 0.5) * span


def pixels(scene, **options):
    picture = np.asarray(tyndall.render(scene, **options), float)
    assert np.isfinite(picture).all()
    assert picture.min() >= 0
    return picture


def sharp(scene):
    """What the ray through the centre of each pixel sees."""
    return pixels(scene, method="whitted")


class Estimate:
    """The mean colour of each block of a picture, from as many seeds as a comparison needs."""

    def __init__(self, run):
        self._more = map(run, itertools.count())
        self.runs = np.array(list(itertools.islice(self._more, _FEWEST_SEEDS)))

    def refine(self):
        self.runs = np.concatenate([self.runs, list(itertools.islice(self._more, len(self.runs) // 3))])

    @property
    def means(self):
        return self.runs.mean((1, 2, 3))


def blocks_of(picture, blocks):
    height, width, _ = picture.shape
    return picture.reshape(blocks, height // blocks, blocks, width // blocks, 3).mean((1, 3))


def estimate(scene, spp, *, blocks=2, first_seed=0, **options):
    return Estimate(lambda seed: blocks_of(pixels(scene, spp=spp, seed=first_seed + seed, **options), blocks))


def backward_estimate(scene, spp, blocks=2):
    """By `path` with no photons."""

    def run(seed):
        with mock.patch("tyndall.jobs.order.plan_render", lambda survey, *_: Plan(survey.world, plain_guide())):
            return blocks_of(pixels(scene, spp=spp, seed=1000 + seed), blocks)

    return Estimate(run)


def exactly(answer):
    """A known colour for the whole picture, or one for each block."""
    return Estimate(lambda _: answer * np.ones((1, 1, 3)))


def _error(runs):
    return runs.std(0, ddof=1) / np.sqrt(len(runs))


def _close(found, expected, slack):
    allowed = _SIGMAS * np.hypot(_error(found), _error(expected)) + slack * expected.mean(0)
    return (abs(found.mean(0) - expected.mean(0)) <= allowed).all()


def assert_agree(found, expected, slack=0.002):
    """In the picture's mean, and less strictly in each colour of each block."""
    while True:
        noise = np.hypot(_error(found.means), _error(expected.means)) / expected.means.mean()
        close = _close(found.means, expected.means, slack) and _close(found.runs, expected.runs, slack + 0.01)
        if close and noise <= _SHARP:
            return
        noisier = max(found, expected, key=lambda each: _error(each.means))
        ratios = found.runs.mean(0) / np.maximum(expected.runs.mean(0), 1e-300)
        assert len(noisier.runs) < _MOST_SEEDS, (
            f"with a noise of {noise:.2%}, found over expected is\n{ratios.round(4)}"
        )
        noisier.refine()


def assert_reads(scene, answer, spp=4, slack=0.002, **options):
    """The mean of a square picture."""
    assert_agree(estimate(scene, spp, blocks=1, size=(48, 48), **options), exactly(answer), slack)
