"""How a point scatters light: `evaluate` for a given pair of directions, and `sample` to choose the second.

All directions point away from the point. The layering depends on the direction to the eye and so is not reciprocal:
paths from the lights use the true adjoint, and both kinds of path draw the same picture.
"""

from typing import NamedTuple

from tyndall.jit import Quad, Vec, Wide, device, inlined, local, outlined, total, where
from tyndall.optics.elementary import PI
from tyndall.optics.fresnel import reflectance, refract, schlick
from tyndall.optics.layers import (
    CLEAR,
    COAT,
    COAT_HEAD_ON,
    FROST,
    GLASS,
    GLOSS,
    MATTE,
    Layers,
    clear_share,
    glossy_normal,
    layers,
)
from tyndall.optics.microfacet import sample_facet, unshadowed, visible_density
from tyndall.optics.phase import phase, sample_phase
from tyndall.optics.point import Finish, Point
from tyndall.optics.vectors import BLACK, WHITE, dot, mean, reflect, unit
from tyndall.optics.warps import choose_lane, cosine_weighted


class Response(NamedTuple):
    value: Vec
    """The BSDF times the cosine toward the light, or the albedo times the phase function."""
    density: float
    """Of `sample` choosing that direction toward the light, per steradian."""
    matte: Vec
    """The part of `value` that the matte base or the fog gives."""


class Bounce(NamedTuple):
    direction: Vec
    weight: Vec
    """What the path carries on; black if it ends."""
    lobe: int
    sharp: bool
    """Whether the lobe is a single direction, which `evaluate` leaves out."""


@inlined
def evaluate(point: Point, to_eye: Vec, to_light: Vec) -> Response:
    """`to_eye` is on the side of the normal."""
    if point.finished:
        return _evaluate_finish(point, to_eye, to_light)
    density = phase(point.anisotropy, -dot(to_eye, to_light)) if point.in_fog else _lambert(point, to_light)
    return Response(point.matte * density, density, point.matte * density)


@device
def sample(point: Point, came_from: Vec, u: Quad, from_light: bool) -> Bounce:
    if point.finished:
        if from_light:
            return _sample_finish_from_light(point, came_from, u)
        return _sample_finish(point, glossy_normal(point, came_from), came_from, u, False)
    if point.in_fog:
        return Bounce(sample_phase(point.anisotropy, -came_from, u.x, u.y), point.matte, MATTE, False)
    direction, weight = _sample_matte(point, came_from, u, from_light)
    return Bounce(direction, point.matte * weight, MATTE, False)


@device
def _lambert(point: Point, to_light: Vec) -> float:
    return where(dot(to_light, point.normal) > 0.0, max(dot(to_light, point.shading), 0.0) * (1.0 / PI), 0.0)


@device
def _sample_matte(point: Point, came_from: Vec, u: Quad, from_light: bool) -> tuple[Vec, float]:
    """Light is gathered about the shading normal, but leaves evenly from the true surface."""
    direction = cosine_weighted(where(from_light, point.normal, point.shading), u.x, u.y)
    if from_light:
        return direction, PI * _lambert(point, came_from) / max(dot(came_from, point.normal), 1e-6)
    return direction, where(dot(direction, point.normal) > 0.0, 1.0, 0.0)


@device
def _lobe_weights(point: Point, shares: Layers, came_from: Vec) -> Wide:
    clear = mean(clear_share(point, came_from))
    matte, frost = mean(shares.matte), mean(shares.frost)
    return Wide(matte, shares.gloss_albedo, shares.coat_albedo, shares.glass_albedo, frost, clear, 0.0, 0.0)


@device
def _facet_color(finish: Finish, shares: Layers, lobe: int, cosine: float) -> Vec:
    """What multiplies a lobe's facets, apart from the choice that solid glass makes by Fresnel."""
    if lobe == GLOSS:
        return shares.gloss * (finish.head_on + (finish.grazing - finish.head_on) * schlick(cosine))
    if lobe == COAT:
        return Vec(shares.coat * (COAT_HEAD_ON + (1.0 - COAT_HEAD_ON) * schlick(cosine)))
    return shares.frost if lobe == FROST else Vec(shares.glass)


@outlined
def _evaluate_finish(point: Point, to_eye: Vec, to_light: Vec) -> Response:
    finish = point.finish
    normal = glossy_normal(point, to_eye)
    cos_eye, cos_light = dot(to_eye, normal), dot(to_light, normal)
    shares = layers(point, cos_eye, finish.eta)
    weights = _lobe_weights(point, shares, to_eye)
    matte = shares.matte * _lambert(point, to_light)
    value, density = matte, weights[MATTE] * _lambert(point, to_light)
    crosses = cos_light < 0.0
    if crosses == (dot(to_light, point.normal) < 0.0):
        for lobe in range(GLOSS, CLEAR):
            alpha = finish.coat_alpha if lobe == COAT else finish.alpha
            solid = lobe == GLASS and not finish.thin
            if weights[lobe] == 0.0 or alpha == 0.0 or not (solid or crosses == (lobe == FROST)):
                continue
            if solid and crosses:
                cosine, chance = _refracting_facet(normal, to_eye, to_light, alpha, finish.eta)
                color = finish.tint * (shares.glass / (finish.eta * finish.eta))
            else:
                facet = unit(to_eye + to_light - normal * (2.0 * min(cos_light, 0.0)))
                cosine = dot(facet, to_eye)
                chance = 0.25 * visible_density(normal, facet, to_eye, alpha)
                chance *= reflectance(cosine, finish.eta) if solid else 1.0
                color = _facet_color(finish, shares, lobe, cosine)
            if chance > 0.0:
                value += color * (chance * unshadowed(cos_eye, cos_light, alpha))
                density += weights[lobe] * chance
    return Response(value, density / max(total(weights), 1e-20), matte)


@device
def _refracting_facet(normal: Vec, to_eye: Vec, to_light: Vec, alpha: float, eta: float) -> tuple[float, float]:
    """The facet that bends one direction to the other: its cosine to the eye, and the chance per steradian."""
    facet = unit(to_eye + to_light * eta)
    facet *= where(dot(facet, normal) < 0.0, -1.0, 1.0)
    near, far = dot(facet, to_eye), dot(facet, to_light)
    if near <= 0.0 or far >= 0.0:
        return 0.0, 0.0
    gap = near / eta + far
    facets = visible_density(normal, facet, to_eye, alpha) * near
    return near, facets * (1.0 - reflectance(near, eta)) * -far / (gap * gap)


@outlined
def _sample_finish(point: Point, normal: Vec, came_from: Vec, u: Quad, from_light: bool) -> Bounce:
    finish = point.finish
    cos_in = dot(came_from, normal)
    shares = layers(point, abs(cos_in), finish.eta)
    lobe, chance, u_fresnel = choose_lane(_lobe_weights(point, shares, came_from), u.z)
    if chance == 0.0:
        return Bounce(normal, BLACK, MATTE, False)
    if lobe == CLEAR:
        return Bounce(-came_from, clear_share(point, came_from) / chance, CLEAR, True)
    if lobe == MATTE:
        direction, weight = _sample_matte(point, came_from, u, from_light)
        if from_light:
            shares = layers(point, dot(direction, glossy_normal(point, direction)), finish.eta)
        return Bounce(direction, shares.matte * (weight / chance), MATTE, False)

    alpha = finish.coat_alpha if lobe == COAT else finish.alpha
    facet = sample_facet(normal, came_from, alpha, u.x, u.y)
    cosine = dot(facet, came_from)
    direction, color, side = reflect(came_from, facet), WHITE, 1.0
    if lobe == FROST:
        direction, side = direction - normal * (2.0 * dot(direction, normal)), -1.0
    elif lobe == GLASS and not finish.thin and u_fresnel >= reflectance(cosine, finish.eta):
        direction, side = refract(came_from, facet, finish.eta), -1.0
        # Radiance is squeezed into a narrower cone in denser glass; a photon's power is not.
        color = finish.tint if from_light else finish.tint / (finish.eta * finish.eta)
    cos_out, true_cos_out = side * dot(direction, normal), side * dot(direction, point.normal)
    if cos_in <= 0.0 or cos_out <= 0.0 or true_cos_out <= 0.0:
        return Bounce(direction, BLACK, lobe, False)
    if from_light:
        shares = layers(point, cos_out, finish.eta if side > 0.0 else 1.0 / finish.eta)
        # Veach's correction, without which shading normals would light the two kinds of path differently.
        color *= cos_in * true_cos_out / (cos_out * max(dot(came_from, point.normal), 1e-6))
    color *= _facet_color(finish, shares, lobe, cosine) * (unshadowed(cos_in, cos_out, alpha) / chance)
    return Bounce(unit(direction), color, lobe, alpha == 0.0)


@outlined
def _sample_finish_from_light(point: Point, to_light: Vec, u: Quad) -> Bounce:
    """The glossy normal depends on the direction yet to be found: guess it, and end the path if that was wrong."""
    true_chance = 0.0
    if dot(point.shading, point.normal) < 0.999999:
        refracted = refract(to_light, point.normal, point.finish.eta) if point.finish.glass > 0.0 else point.normal
        likely = _falls_back(point, reflect(to_light, point.normal)) or _falls_back(point, refracted)
        true_chance = 0.5 if likely else 0.03
    guess_true = u.w < true_chance
    bounce = _sample_finish(point, where(guess_true, point.normal, point.shading), to_light, u, True)
    if true_chance == 0.0 or bounce.lobe == MATTE or bounce.lobe == CLEAR:
        return bounce
    right = guess_true == _falls_back(point, bounce.direction)
    scale = where(right, 1.0 / where(guess_true, true_chance, 1.0 - true_chance), 0.0)
    return Bounce(bounce.direction, bounce.weight * scale, bounce.lobe, bounce.sharp)


@device
def _falls_back(point: Point, to_eye: Vec) -> bool:
    return total(abs(glossy_normal(point, to_eye) - point.shading)) > 0.0


@device
def sharp_lobes(point: Point, to_eye: Vec) -> tuple[Bounce, Bounce]:
    """All that a finished surface mirrors, and all that it refracts, in single directions."""
    finish, normal = point.finish, glossy_normal(point, to_eye)
    cosine = dot(to_eye, normal)
    shares = layers(point, cosine, finish.eta)
    mirrored = _facet_color(finish, shares, COAT, cosine) if finish.coat > 0.0 and finish.coat_alpha == 0.0 else BLACK
    refracted = BLACK
    if finish.alpha == 0.0:
        reflected = 1.0 if finish.thin else reflectance(cosine, finish.eta)
        mirrored += _facet_color(finish, shares, GLOSS, cosine) + shares.glass * reflected
        if shares.glass > 0.0:
            refracted = finish.tint * (shares.glass * (1.0 - reflected) / (finish.eta * finish.eta))
    onward = unit(refract(to_eye, normal, finish.eta))
    return Bounce(reflect(to_eye, normal), mirrored, GLOSS, True), Bounce(onward, refracted, GLASS, True)


@outlined
def send(point: Point, to_eye: Vec, to_light: Vec) -> Response:
    """What a photon that arrived on the normal's side sends toward the eye, per steradian, for each unit of power."""
    cos_eye, cos_light = dot(to_eye, point.normal), dot(to_light, point.normal)
    if cos_eye < 0.0 and not (point.finished and point.finish.glass > 0.0):
        return Response(BLACK, 0.0, BLACK)
    seen = point
    if cos_eye < 0.0:
        seen = local(Point)
        _turn_over(point, seen)
    response = evaluate(seen, to_eye, to_light)
    scale = 1.0 if point.in_fog else abs(cos_eye) / max(cos_light, 1e-6)
    return Response(response.value * scale, response.density, response.matte * scale)


@device
def _turn_over(point: Point, turned: Point) -> None:
    turned.normal, turned.shading, turned.matte = -point.normal, -point.shading, point.matte
    turned.in_fog, turned.finished, turned.finish = False, True, point.finish
    if not point.finish.thin:
        turned.finish.eta = 1.0 / point.finish.eta
