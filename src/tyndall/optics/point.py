"""A place where light scatters, on a surface or in fog."""

from tyndall.jit import Array, Record, Vec, device, where
from tyndall.optics.vectors import Ray, dot

AIR = -1
"""The medium outside every solid."""


class Finish(Record):
    """What a surface does beside scattering like paper: a clear coat over gloss, glass and the matte base."""

    head_on: Vec
    grazing: Vec
    """With `head_on`, the colours of the gloss in Schlick's approximation."""
    rebounding: Vec
    """The colour of light that bounces between facets."""
    tint: Vec
    """The colour of light that crosses glass."""
    albedos: Array[float]
    alpha: float
    base_head_on: float
    base_grazing: float
    """With `base_head_on`, the part of the gloss that lies over the matte base, and so dims it."""
    glass: float
    eta: float
    thin: bool
    coat: float
    coat_alpha: float
    coverage: float
    """Light passes the rest as if nothing were there."""


class Point(Record):
    position: Vec
    normal: Vec
    """Of the true surface, on the side that the path came from. Zero in fog."""
    shading: Vec
    """The smoothed or mapped normal, on the same side."""
    matte: Vec
    """The albedo of the diffuse base, or of the fog."""
    emission: Vec
    extinction: Vec
    """Of the one fog that scatters here."""
    in_fog: bool
    finished: bool
    """Whether `finish` is set."""
    clearance: float
    """How far off the surface a ray must start, for rounding not to put it underneath."""
    anisotropy: float
    fog: int
    lamp_reach: float
    """Lamps within about this distance are sampled along the whole stretch of fog, and not from this point."""
    medium: int
    far_medium: int
    """With `medium`, the solids on this side of the surface and beyond it."""
    finish: Finish


@device
def off_surface(point: Point, direction: Vec) -> Vec:
    """The point, moved clear of its surface on the side that a direction leaves by."""
    return point.position + point.normal * where(dot(direction, point.normal) < 0.0, -point.clearance, point.clearance)


@device
def leave(point: Point, direction: Vec) -> Ray:
    return Ray(off_surface(point, direction), direction)


@device
def medium_toward(point: Point, direction: Vec) -> int:
    return where(dot(direction, point.normal) < 0.0, point.far_medium, point.medium)


@device
def transmits(point: Point) -> bool:
    """Whether light from behind the normal can scatter here."""
    return point.in_fog or (point.finished and point.finish.glass > 0.0)
