"""What a smooth boundary reflects and refracts. `eta` is the far side's index over the near side's."""

from tyndall.jit import Vec, device
from tyndall.optics.elementary import root
from tyndall.optics.vectors import dot


@device
def _refracted_cosine(cosine: float, eta: float) -> float:
    """By Snell's law; 0 under total internal reflection."""
    return root(1.0 - (1.0 - cosine * cosine) / (eta * eta))


@device
def reflectance(cosine: float, eta: float) -> float:
    """Fresnel's equations, for unpolarised light."""
    inside = _refracted_cosine(cosine, eta)
    if inside == 0.0:
        return 1.0
    across = (cosine - eta * inside) / (cosine + eta * inside)
    parallel = (eta * cosine - inside) / (eta * cosine + inside)
    return 0.5 * (across * across + parallel * parallel)


@device
def pane_reflectance(cosine: float, eta: float) -> float:
    """Of two parallel faces, with all the reflections between them."""
    one_face = reflectance(cosine, eta)
    return 2.0 * one_face / (1.0 + one_face)


@device
def schlick(cosine: float) -> float:
    """How far Schlick's approximation has gone from the head-on reflectance to the grazing one."""
    rest = max(1.0 - cosine, 0.0)
    return (rest * rest) * (rest * rest) * rest


@device
def refract(direction: Vec, normal: Vec, eta: float) -> Vec:
    """The direction is on the normal's side, and both it and the result point away from the surface."""
    cosine = dot(direction, normal)
    return normal * (cosine / eta - _refracted_cosine(cosine, eta)) - direction / eta
