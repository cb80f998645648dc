"""Distances along a ray with density 1 / r² to a lamp, which cancels the glow's peak (Kulla and Fajardo 2012)."""

from typing import NamedTuple

from tyndall.jit import device
from tyndall.optics.elementary import PI, atan2, clamp, sincos


class Sweep(NamedTuple):
    """A stretch of a ray, as a lamp sees it."""

    start: float
    end: float
    foot: float
    """The distance along the ray to its closest approach."""
    gap: float
    angle: float


@device
def sweep(start: float, end: float, foot: float, gap: float) -> Sweep:
    # One arc tangent, since the difference of two is lost when the ray points at the lamp or away from it.
    return Sweep(start, end, foot, gap, atan2(gap * (end - start), gap * gap + (start - foot) * (end - foot)))


@device
def sample_sweep(arc: Sweep, u: float) -> float:
    sine, cosine = sincos(u * arc.angle * (0.5 / PI))
    lead = arc.start - arc.foot
    step = (arc.gap * arc.gap + lead * lead) * sine / max(arc.gap * cosine - lead * sine, 1e-30)
    return clamp(arc.start + step, arc.start, arc.end)


@device
def sweep_density(arc: Sweep, distance: float) -> float:
    """Per metre."""
    lead = distance - arc.foot
    return arc.gap / (arc.angle * (arc.gap * arc.gap + lead * lead))
