"""The race's measures of a set of images, whose meaning `race.py` gives."""

from typing import NamedTuple

import numpy as np

SIDES = (1, 4)
"""Noise is taken on pixels, and on blocks of 4 x 4."""


class Score(NamedTuple):
    noise: np.ndarray
    """For each of `SIDES`."""
    drift: float
    level: float
    level_error: float
    """The standard error of `level`."""

    def is_level(self, within):
        return abs(self.level - 1) <= within + 3 * self.level_error


def blocks(image, side):
    rows, columns = image.shape[-3] // side, image.shape[-2] // side
    whole = image[..., : rows * side, : columns * side, :]
    return whole.reshape(*image.shape[:-3], rows, side, columns, side, 3).mean((-4, -2))


def relative(difference, reference):
    errors = np.sort((difference**2 / (reference**2 + (0.1 * reference.mean()) ** 2)).mean(-1).ravel())
    return errors[: int(0.999 * errors.size)].mean()


def score(images, halves):
    """Of pairs of images, against the two halves of a reference. That may be smaller by a whole factor."""
    factor = images.shape[1] // halves.shape[1]
    enlarged = halves.mean(0).repeat(factor, 0).repeat(factor, 1)
    noise, drifts = [], []
    for side in SIDES:
        differences = blocks(images[::2] - images[1::2], side)
        noise.append(np.mean([relative(each, blocks(enlarged, side)) / 2 for each in differences]))
        shown, (c, d) = blocks(images, side * factor), blocks(halves, side)
        pairs, truth = list(zip(shown[::2], shown[1::2], strict=True)), (c + d) / 2
        seen = sum(relative(a + b - c - d, truth) for a, b in pairs)
        drifts.append(seen / sum(relative(a - b + c - d, truth) for a, b in pairs))
    levels = images.mean((1, 2, 3)) / halves.mean()
    return Score(np.array(noise), max(drifts), levels.mean(), levels.std(ddof=1) / np.sqrt(len(levels)))
