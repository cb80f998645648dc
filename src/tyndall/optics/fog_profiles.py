"""How analytic fog thins along a ray, with the closed form of its integral and that integral's inverse.

A profile is the factor on a fog's density, and a column is that factor integrated, in metres.
"""

from tyndall.jit import Quad, Record, Vec, device, total
from tyndall.optics.elementary import clamp, exp, log, log1p, mean_decay
from tyndall.optics.vectors import dot

EVEN, EXPONENTIAL, SPHERE, BOX, CYLINDER, CONE, GRID = range(7)

# Gauss-Legendre on [0, 1]: exact up to degree 7, and a soft box is of degree 6.
_NODES = Quad(0.0694318442, 0.3300094782, 0.6699905218, 0.9305681558)
_WEIGHTS = Quad(0.1739274226, 0.3260725774, 0.3260725774, 0.1739274226)
_LEVEL = Vec(1.0, 0.0, 1.0)


class Span(Record):
    """The part of a ray that is in one fog."""

    entry: Vec
    """Where the span starts, in the space of a solid that fills [-1, 1], or in a grid's index space."""
    step: Vec
    """How far one metre goes in that space."""
    start: float
    end: float
    fog: int
    shape: int
    softness: float
    at_start: float
    rate: float
    """With `at_start`, an exponential profile: it falls by this share for each metre."""
    column: float
    """Of the whole span."""
    prominence: float
    """Among the spans of one ray: roughly the share of its light that scatters in this one."""


@device
def _cone_radius(point: Vec) -> float:
    return max(0.5 * (1.0 - point.y), 1e-6)


@device
def profile(span: Span, travelled: float) -> float:
    if span.shape == EVEN:
        return 1.0
    if span.shape == EXPONENTIAL:
        return span.at_start * exp(-span.rate * travelled)
    point = span.entry + span.step * travelled
    squares = point * point
    if span.shape == BOX:
        sides = 1.0 - squares * span.softness
        return max(sides.x * sides.y * sides.z, 0.0)
    outward = total(squares) if span.shape == SPHERE else squares.x + squares.z
    if span.shape == CONE:
        outward /= _cone_radius(point) * _cone_radius(point)
    return max(1.0 - span.softness * outward, 0.0)


@device
def column(span: Span, travelled: float) -> float:
    if span.shape == EVEN:
        return travelled
    if span.shape == EXPONENTIAL:
        return span.at_start * travelled * mean_decay(span.rate * travelled)
    if span.shape == CONE:
        last = span.entry + span.step * travelled
        if not 0.5 < _cone_radius(last) / _cone_radius(span.entry) < 2.0:
            return travelled * max(1.0 - span.softness * _cone_mean_outward(span.entry, last), 0.0)
    average = 0.0
    for node in range(4):
        average += _WEIGHTS[node] * profile(span, _NODES[node] * travelled)
    return travelled * average


@device
def _cone_mean_outward(first: Vec, last: Vec) -> float:
    """The mean of (r / R)² between two points. It cancels when R hardly changes, but there quadrature is exact enough.

    Seen from the tip, the ray is a straight line across the unit disc, travelled at a changing pace.
    """
    start = first * _LEVEL / _cone_radius(first)
    across = last * _LEVEL / _cone_radius(last) - start
    growth = _cone_radius(last) / _cone_radius(first)
    pace, mean_inverse = growth / (growth - 1.0), log(growth) / (growth - 1.0)
    progress = pace * (1.0 - mean_inverse)
    progress_squared = pace * pace * (1.0 - 2.0 * mean_inverse + 1.0 / growth)
    return dot(start, start) + 2.0 * dot(start, across) * progress + dot(across, across) * progress_squared


@device
def travel_for(span: Span, wanted: float) -> float:
    """How far into the span its column reaches a value, which is at most the whole span's."""
    length = span.end - span.start
    if span.shape == EVEN:
        return min(wanted, length)
    if span.shape == EXPONENTIAL:
        level = wanted / span.at_start
        return clamp(-log1p(-span.rate * level) / span.rate if abs(span.rate * level) > 1e-7 else level, 0.0, length)
    low, high, travelled = 0.0, length, length * wanted / span.column
    for _ in range(24):  # Newton's method, which halves the bracket when a step would leave it.
        excess = column(span, travelled) - wanted
        if abs(excess) <= 1e-4 * wanted:
            break
        low, high = (low, travelled) if excess > 0.0 else (travelled, high)
        travelled -= excess / profile(span, travelled)
        if not low < travelled < high:
            travelled = 0.5 * (low + high)
    return travelled
