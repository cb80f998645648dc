"""Elementary functions, good to a few parts in ten million.

They are series rather than library calls, so that they inline, work on whole vectors and run on any device.
"""

import math

from tyndall.jit import (
    Number,
    Vec,
    bits_of,
    copysign,
    device,
    floor,
    from_bits,
    maximum,
    minimum,
    power_of_two,
    sqrt,
    where,
)

PI = math.pi
INFINITY = math.inf
BELOW_ONE = 1 - 2.0**-24
_LN2 = math.log(2)


@device
def exp(x: Number) -> Number:
    """Zero below about -88, and finite above 88."""
    octaves = minimum(maximum(x * 1.442695041, -127.0), 127.0)
    whole = floor(octaves + 0.5)
    r = (octaves - whole) * _LN2
    r2 = r * r
    series = (1.0 + r) + r2 * ((0.5 + r * 0.166665053) + r2 * (0.0416664650 + r * 0.00836903091 + r2 * 0.00139336410))
    return series * power_of_two(whole)


@device
def mean_decay(x: Number) -> Number:
    """(1 - e^-x) / x, the mean of e^-t from 0 to x. That form cancels near 0, where a series takes over."""
    series = 1.0 + x * (-0.5 + x * (1.0 / 6.0 + x * (-1.0 / 24.0 + x * (1.0 / 120.0))))
    return where(abs(x) < 0.15, series, (1.0 - exp(-x)) / x)


@device
def _log_of_ratio(s: float) -> float:
    """log((1 + s) / (1 - s)), for s within 0.18 of zero."""
    s2 = s * s
    return s * (2.0 + s2 * (0.666666667 + s2 * (0.4 + s2 * 0.2933)))


@device
def log(x: float) -> float:
    """For x above zero."""
    octaves = (bits_of(x) - 0x3F3504F3) >> 23  # Leaves a mantissa between the roots of 1/2 and 2.
    mantissa = from_bits(bits_of(x) - (octaves << 23))
    return octaves * _LN2 + _log_of_ratio((mantissa - 1.0) / (mantissa + 1.0))


@device
def log1p(x: float) -> float:
    return _log_of_ratio(x / (2.0 + x)) if abs(x) < 0.25 else log(max(1.0 + x, 1e-30))


@device
def sincos(turns: float) -> tuple[float, float]:
    """The sine and cosine of an angle in whole turns."""
    phase = Vec(turns, turns + 0.25, 0.0)
    phase -= floor(phase + 0.5)
    x = copysign(minimum(abs(phase), 0.5 - abs(phase)), phase) * (2.0 * PI)
    x2 = x * x
    tail = -1.0 / 5040.0 + x2 * (1.0 / 362880.0 - x2 * 2.4659e-8)
    sine = x + x * x2 * (-1.0 / 6.0 + x2 * (1.0 / 120.0 + x2 * tail))
    return sine.x, sine.y


@device
def atan2(y: float, x: float) -> float:
    """In radians."""
    small, large = min(abs(x), abs(y)), max(max(abs(x), abs(y)), 1e-37)
    # Past 22.5 degrees, measure from the diagonal, so that the series is short.
    diagonal = small > 0.41421356 * large
    t = where(diagonal, small - large, small) / where(diagonal, small + large, large)
    t2 = t * t
    angle = t + t * t2 * (-1.0 / 3.0 + t2 * (0.2 + t2 * (-1.0 / 7.0 + t2 * (1.0 / 9.0 + t2 * (-0.0901 + t2 * 0.0625)))))
    angle += where(diagonal, 0.25 * PI, 0.0)
    angle = where(abs(y) > abs(x), 0.5 * PI - angle, angle)
    return copysign(where(x < 0.0, PI - angle, angle), y)


@device
def root(x: Number) -> Number:
    """The square root of something that only rounding could make negative."""
    return sqrt(maximum(x, 0.0))


@device
def clamp(x: float, low: float, high: float) -> float:
    """NaN gives `low`."""
    return min(max(x, low), high)


@device
def power_heuristic(density: float, rival: float) -> float:
    """The share of a path that goes to the strategy with the first density. The two must not both be infinite."""
    odds = rival / density
    return 1.0 / (1.0 + odds * odds) if density > 0.0 else 0.0
