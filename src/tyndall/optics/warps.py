"""From even numbers in [0, 1) to points, directions and choices."""

from tyndall.jit import Array, Vec, Wide, device, lanes_of, lowest_bit, running_sum, sqrt, where
from tyndall.optics.elementary import BELOW_ONE, root, sincos
from tyndall.optics.vectors import about


@device
def on_disc(u: float, v: float) -> Vec:
    """Evenly over the unit disc in the XY plane."""
    sine, cosine = sincos(v)
    return Vec(cosine, sine, 0.0) * sqrt(u)


@device
def off_axis(axis: Vec, versine: float, turns: float) -> Vec:
    """The direction whose angle to the axis has that 1 - cosine, a form that keeps narrow angles exact."""
    sine, cosine = sincos(turns)
    radius = root(versine * (2.0 - versine))
    return about(axis, Vec(radius * cosine, radius * sine, 1.0 - versine))


@device
def cosine_weighted(normal: Vec, u: float, v: float) -> Vec:
    """With density cosine / pi per steradian."""
    return off_axis(normal, u / (1.0 + sqrt(1.0 - u)), v)


@device
def versine_of(sine_squared: float) -> float:
    """1 - cosine of an acute angle. A cone covers 2 pi times its half-angle's versine in steradians."""
    return sine_squared / (1.0 + root(1.0 - sine_squared))


@device
def in_triangle(u: float, v: float) -> tuple[float, float]:
    """The weights of a triangle's second and third corner, evenly over its area (Heitz 2019)."""
    return where(v > u, 0.5 * u, u - 0.5 * v), where(v > u, v - 0.5 * u, 0.5 * v)


@device
def choose(sums: Array[float], first: int, count: int, u: float) -> tuple[int, float, float]:
    """One of `count` items, from the `count` + 1 running sums of their weights that start with 0 at `first`.

    Returns the item, its chance, and what is left of `u`, even again.
    """
    whole = sums[first + count]
    target = min(u, 0.9999998) * whole
    low = first
    while count > 1:
        half = count >> 1
        low = where(sums[low + half] <= target, low + half, low)
        count -= half
    weight = sums[low + 1] - sums[low]
    return low - first, weight / whole, min((target - sums[low]) / weight, BELOW_ONE)


@device
def choose_lane(weights: Wide, u: float) -> tuple[int, float, float]:
    """As `choose`, among eight weights. The chance is 0 if they all are."""
    sums = running_sum(weights)
    target = u * sums[7]
    found = lanes_of((sums > target) & (weights > 0.0))
    lane = lowest_bit(found) & 7
    weight = weights[lane]
    return (
        lane,
        where(found != 0, weight / sums[7], 0.0),
        min(max(1.0 - (sums[lane] - target) / weight, 0.0), BELOW_ONE),
    )
