"""The GGX distribution of facets. `alpha` is roughness squared, and 0 is a perfect polish."""

from tyndall.jit import Vec, device, sqrt
from tyndall.optics.elementary import PI, root, sincos
from tyndall.optics.vectors import about, cross, dot, unit


@device
def facet_density(normal: Vec, facet: Vec, alpha: float) -> float:
    """D: facet area per steradian. The sine comes from a cross product, as 1 - cos² is lost in a narrow lobe."""
    tilt = cross(normal, facet)
    cosine = dot(normal, facet)
    spread = dot(tilt, tilt) / alpha + alpha * cosine * cosine
    return 1.0 / (PI * spread * spread)


@device
def hidden(cosine: float, alpha: float) -> float:
    """Smith's lambda: the facet area that is hidden from a direction, over the area that is seen."""
    squared = max(cosine * cosine, 1e-12)
    return 0.5 * (sqrt(1.0 + alpha * alpha * max(1.0 - squared, 0.0) / squared) - 1.0)


@device
def unshadowed(cos_seen: float, cos_other: float, alpha: float) -> float:
    """The share of the facets seen from one direction that another direction also sees."""
    one_way = 1.0 + hidden(cos_seen, alpha)
    return one_way / (one_way + hidden(cos_other, alpha))


@device
def visible_density(normal: Vec, facet: Vec, view: Vec, alpha: float) -> float:
    """The density of `sample_facet` per steradian, over the cosine between the facet and the view."""
    cosine = max(dot(normal, view), 1e-6)
    return facet_density(normal, facet, alpha) / ((1.0 + hidden(cosine, alpha)) * cosine)


@device
def sample_facet(normal: Vec, view: Vec, alpha: float, u: float, v: float) -> Vec:
    """A facet, by how much of the view it fills (Dupuy and Benyoub 2023)."""
    if alpha == 0.0:
        return normal
    # Stretched to roughness 1, visible normals are halfway vectors to an evenly sampled spherical cap.
    stretched = unit(_flatten(view, normal, alpha))
    rise = dot(stretched, normal)
    height = (1.0 - u) * (1.0 + rise) - rise
    sine, cosine = sincos(v)
    radius = root(1.0 - height * height)
    return unit(_flatten(stretched + about(normal, Vec(radius * cosine, radius * sine, height)), normal, alpha))


@device
def _flatten(direction: Vec, normal: Vec, alpha: float) -> Vec:
    """Scale the part that lies in the surface."""
    upright = normal * max(dot(direction, normal), 1e-7)
    return upright + (direction - upright) * alpha
