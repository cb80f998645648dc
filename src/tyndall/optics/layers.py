"""How a finished surface shares light among its lobes, for one direction of view."""

from typing import NamedTuple

from tyndall.jit import Vec, device, greatest
from tyndall.optics.albedo import facet_albedo, glass_albedo
from tyndall.optics.fresnel import pane_reflectance
from tyndall.optics.point import Finish, Point
from tyndall.optics.vectors import BLACK, dot, mean, reflect

MATTE, GLOSS, COAT, GLASS, FROST, CLEAR = range(6)
"""The lobes. A pane reflects by GLASS, and transmits by FROST if it is rough and by CLEAR, unturned, if it is not."""

COAT_HEAD_ON = 0.04
CLEAR_ALPHA = 0.15**2
"""A pane up to this rough is clear, so that the sun comes through ordinary window glass."""


class Layers(NamedTuple):
    """What multiplies each lobe."""

    matte: Vec
    gloss: Vec
    coat: float
    glass: float
    frost: Vec
    gloss_albedo: float
    coat_albedo: float
    glass_albedo: float


@device
def glossy_normal(point: Point, to_eye: Vec) -> Vec:
    """The shading normal, unless it would mirror the view into the surface and leave a black rim."""
    shading = point.shading
    usable = dot(to_eye, shading) * dot(to_eye, point.normal) > 0.0
    if usable and dot(reflect(to_eye, shading), point.normal) * dot(to_eye, point.normal) > 0.0:
        return shading
    return point.normal


@device
def _coat(finish: Finish, cosine: float) -> tuple[float, float]:
    """The coat's multiplier, and the share of the light that it reflects."""
    if finish.coat == 0.0:
        return 0.0, 0.0
    albedo, grazing = facet_albedo(finish.albedos, cosine, finish.coat_alpha)
    weight = finish.coverage * finish.coat
    return weight / albedo, weight * (COAT_HEAD_ON + (1.0 - COAT_HEAD_ON) * grazing)


@device
def layers(point: Point, cosine: float, eta: float) -> Layers:
    """For a view at that cosine to the glossy normal, which sees `eta` across the surface."""
    finish = point.finish
    coat, coat_albedo = _coat(finish, cosine)
    below = finish.coverage - coat_albedo
    albedo, grazing = facet_albedo(finish.albedos, cosine, finish.alpha)
    matte = point.matte * (below * (1.0 - finish.base_head_on - (finish.base_grazing - finish.base_head_on) * grazing))
    gloss = (1.0 + finish.rebounding * (1.0 / albedo - 1.0)) * below
    gloss_albedo = mean(gloss * (finish.head_on + (finish.grazing - finish.head_on) * grazing)) * albedo
    glass, frost, all_glass = 0.0, BLACK, finish.glass * below
    if all_glass > 0.0 and finish.thin:
        reflected = pane_reflectance(cosine, finish.eta)
        if finish.alpha > CLEAR_ALPHA:
            frost = finish.tint * (all_glass * (1.0 - reflected) / albedo)
        all_glass *= reflected
        glass = all_glass / albedo
    elif all_glass > 0.0:
        glass = all_glass / glass_albedo(finish.albedos, cosine, finish.alpha, eta)
    return Layers(matte, gloss, coat, glass, frost, gloss_albedo, coat_albedo, all_glass)


@device
def clear_share(point: Point, direction: Vec) -> Vec:
    """The share of light that goes straight on, in either direction."""
    finish = point.finish
    through = Vec(1.0 - finish.coverage)
    if finish.glass > 0.0 and finish.thin and finish.alpha <= CLEAR_ALPHA:
        cosine = abs(dot(direction, glossy_normal(point, direction)))
        _, coat_albedo = _coat(finish, cosine)
        passed = 1.0 - pane_reflectance(cosine, finish.eta)
        through += finish.tint * (finish.glass * (finish.coverage - coat_albedo) * passed)
    return through


@device
def spreads_light(point: Point) -> bool:
    """Whether any lobe is wider than a mirror's, so that a chosen direction can light the point."""
    if greatest(point.matte) > 0.0:
        return True
    return point.finished and (point.finish.alpha > 0.0 or (point.finish.coat > 0.0 and point.finish.coat_alpha > 0.0))
