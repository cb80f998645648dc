"""Values between keyframes."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def interpolated(times: Floats, values: Floats, time: float, how: Literal["smooth", "linear", "step"]) -> Floats:
    """The row of `values` at a time, held before the first of `times` and after the last."""
    index, share = interval(times, time)
    if how == "step" or share == 0:
        return np.asarray(values[index])
    start, end = values[index], values[index + 1]
    if how == "linear":
        between = start + share * (end - start)
    else:
        span = times[index + 1] - times[index]
        between = hermite(
            start, span * _slope(times, values, index), end, span * _slope(times, values, index + 1), share
        )
    # Rounding must not carry a value past a limit that its keyframes keep to.
    return np.asarray(np.clip(between, np.minimum(start, end), np.maximum(start, end)))


def interval(times: NDArray[np.floating], time: float) -> tuple[int, float]:
    """The last keyframe that has been reached, and the share of the way from it to the next."""
    # A frame's time and its keyframe's may have been rounded differently, the latter even to 32 bits.
    index = int(np.searchsorted(times, time + 2e-7 * abs(time), side="right")) - 1
    if not 0 <= index < len(times) - 1:
        return max(index, 0), 0.0
    return index, max(float((time - times[index]) / (times[index + 1] - times[index])), 0.0)


def hermite(start: Floats, leaving: Floats, end: Floats, arriving: Floats, share: float) -> Floats:
    """The cubic from `start` to `end` with those slopes, which are per whole interval."""
    rest = 1 - share
    eased = start + share**2 * (3 - 2 * share) * (end - start)
    return np.asarray(eased + share * rest * (rest * leaving - share * arriving))


def _slope(times: Floats, values: Floats, index: int) -> Floats:
    """A parabola's through the neighbours; level at the ends and at peaks, and never so steep as to overshoot."""
    if not 0 < index < len(times) - 1:
        return np.zeros(values.shape[1:])
    first, second = np.diff(times[index - 1 : index + 2])
    before, after = (values[index] - values[index - 1]) / first, (values[index + 1] - values[index]) / second
    steepest = np.where(before * after > 0, 3 * np.minimum(abs(before), abs(after)), 0)
    return np.asarray(np.clip((second * before + first * after) / (first + second), -steepest, steepest))
