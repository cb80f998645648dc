"""Henyey and Greenstein's phase function. The cosine is between the directions of travel before and after."""

from tyndall.jit import Number, Vec, device, maximum, sqrt
from tyndall.optics.elementary import PI, clamp
from tyndall.optics.warps import off_axis


@device
def phase(anisotropy: Number, cosine: Number) -> Number:
    """Per steradian; it is also the density of `sample_phase`."""
    spread = maximum(1.0 + anisotropy * (anisotropy - 2.0 * cosine), 1e-7)
    return (1.0 - anisotropy * anisotropy) * (0.25 / PI) / (spread * sqrt(spread))


@device
def sample_phase(anisotropy: float, travel: Vec, u: float, v: float) -> Vec:
    # The usual inverse divides by g; this form of it holds through g = 0.
    g = anisotropy
    divisor = 1.0 + g - 2.0 * g * u
    versine = 2.0 * u * (1.0 - g) * (1.0 - g) * (1.0 + g - g * u) / (divisor * divisor)
    return off_axis(travel, clamp(versine, 0.0, 2.0), v)
