"""Tables of what one bounce off rough facets returns.

Light that would bounce between facets is missing from GGX. Dividing by these albedos puts it back (Turquin 2019),
and a layer passes down what it does not reflect, so that a white material neither loses nor gains.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import Array, Vec, device, kernel, reverse_bits, sqrt
from tyndall.optics.elementary import clamp, root
from tyndall.optics.fresnel import reflectance, refract, schlick
from tyndall.optics.microfacet import sample_facet, unshadowed
from tyndall.optics.vectors import dot, reflect

# Each axis has STEPS + 1 entries: the root of the cosine, the roughness, and for glass a measure of the index.
STEPS = 24
_SAMPLES = 256
_SHEET = (STEPS + 1) ** 2
_HEAD_ON, _GRAZING, _GLASS = 0, 1, 2
_UP = Vec(0.0, 0.0, 1.0)
_MOST_CONTRAST = 0.75  # The root of |eta - 1| / (eta + 1), at an index of 3.6.


@functools.cache
def albedo_table(rough_glass: bool) -> NDArray[np.float32]:
    sheets = _GLASS + (STEPS + 1) * rough_glass
    table = np.zeros(sheets * _SHEET, np.float32)
    _tabulate(table, sheets)
    return table


@kernel
def _tabulate(table: Array[float], sheets: int) -> None:
    for entry in range(sheets * _SHEET):
        sheet, steep, rough = entry // _SHEET, entry % (STEPS + 1) / STEPS, entry % _SHEET // (STEPS + 1) / STEPS
        cosine = max(steep * steep, 1e-3)
        view = Vec(root(1.0 - cosine * cosine), 0.0, cosine)
        for sample in range(_SAMPLES):
            u, v = (sample + 0.5) / _SAMPLES, reverse_bits(sample) * 2.3283064e-10 + 0.5 / _SAMPLES
            facet = sample_facet(_UP, view, rough * rough, u, v)
            table[entry] += _returned(sheet, view, facet, rough * rough) / _SAMPLES


@device
def _returned(sheet: int, view: Vec, facet: Vec, alpha: float) -> float:
    rise = reflect(view, facet).z
    mirrored = unshadowed(view.z, rise, alpha) if rise > 0.0 else 0.0
    if sheet < _GLASS:
        grazing = schlick(dot(view, facet))
        return mirrored * (grazing if sheet == _GRAZING else 1.0 - grazing)
    signed = (2.0 * (sheet - _GLASS) / STEPS - 1.0) * _MOST_CONTRAST
    contrast = signed * abs(signed)
    eta = (1.0 + contrast) / (1.0 - contrast)
    reflected, fall = reflectance(dot(view, facet), eta), refract(view, facet, eta).z
    return reflected * mirrored + (1.0 - reflected) * (unshadowed(view.z, fall, alpha) if fall < 0.0 else 0.0)


@device
def _look_up(table: Array[float], sheet: int, cosine: float, alpha: float) -> float:
    x, y = clamp(sqrt(cosine), 0.0, 0.9999) * STEPS, clamp(sqrt(alpha), 0.0, 0.9999) * STEPS
    near = sheet * _SHEET + int(y) * (STEPS + 1) + int(x)
    far = near + STEPS + 1
    lower = table[near] + (table[near + 1] - table[near]) * (x - int(x))
    upper = table[far] + (table[far + 1] - table[far]) * (x - int(x))
    return lower + (upper - lower) * (y - int(y))


@device
def facet_albedo(table: Array[float], cosine: float, alpha: float) -> tuple[float, float]:
    """What perfect mirror facets return, and the share of that which has Schlick's grazing colour."""
    if alpha == 0.0:
        return 1.0, schlick(cosine)
    grazing = _look_up(table, _GRAZING, cosine, alpha)
    albedo = _look_up(table, _HEAD_ON, cosine, alpha) + grazing
    return albedo, grazing / albedo


@device
def glass_albedo(table: Array[float], cosine: float, alpha: float, eta: float) -> float:
    """What clear glass facets reflect and refract together."""
    if alpha == 0.0:
        return 1.0
    contrast = (eta - 1.0) / (eta + 1.0)
    signed = sqrt(contrast) if contrast > 0.0 else -sqrt(-contrast)
    z = clamp(0.5 + 0.5 * signed / _MOST_CONTRAST, 0.0, 0.9999) * STEPS
    lower = _look_up(table, _GLASS + int(z), cosine, alpha)
    return lower + (_look_up(table, _GLASS + int(z) + 1, cosine, alpha) - lower) * (z - int(z))
