"""How far one picture is from another."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_DARK = 0.1
"""The share of the truth's mean that is added to it, so that errors in the dark do not count without limit."""
_BLOCK = 4


def error_map(picture: ArrayLike, truth: ArrayLike) -> NDArray[np.float64]:
    """Height x width: each pixel's relative error in percent, on linear values."""
    picture, truth = np.asarray(picture, float), np.asarray(truth, float)
    return np.asarray(100 * (abs(picture - truth) / np.maximum(truth + _DARK * truth.mean(), 1e-30)).mean(axis=-1))


def mean_error(picture: ArrayLike, truth: ArrayLike) -> float:
    """In percent: the mean over 4 x 4 blocks, which forgives grain, or half that over pixels if that is more."""
    coarse = error_map(_blocks(np.asarray(picture, float)), _blocks(np.asarray(truth, float)))
    return float(max(coarse.mean(), error_map(picture, truth).mean() / 2))


def _blocks(picture: NDArray[np.float64]) -> NDArray[np.float64]:
    side = min(_BLOCK, *picture.shape[:2])
    rows, columns = picture.shape[0] // side, picture.shape[1] // side
    return np.asarray(picture[: rows * side, : columns * side].reshape(rows, side, columns, side, -1).mean(axis=(1, 3)))
