"""The light that a ray gathers in one solid, by eight nodes side by side, and how that changes with the solid."""

from tyndall.fitting.sights import Sight, depths_at
from tyndall.fitting.solids import Solid
from tyndall.jit import Record, Vec, Wide, device, greatest, inlined, maximum, sqrt, total, where
from tyndall.optics.elementary import exp
from tyndall.optics.fog_profiles import BOX, CONE, EVEN, EXPONENTIAL, SPHERE
from tyndall.optics.phase import phase
from tyndall.optics.quadrics import box_interval, sphere_interval
from tyndall.optics.vectors import BLACK, WHITE, Ray, WideVec, along, dot, into, length, shifted, spread
from tyndall.world.fog import round_interval

# Gauss-Lobatto on [0, 1]. Its outer nodes lie on the solid's surface, where moving that surface gains or loses light.
_NODES = Wide(0.0, 0.0641299257, 0.2041499093, 0.3953503910, 0.6046496090, 0.7958500907, 0.9358700743, 1.0)
_WEIGHTS = Wide(
    0.0178571429, 0.1053521136, 0.1705613462, 0.2062293973, 0.2062293973, 0.1705613462, 0.1053521136, 0.0178571429
)
_GRAZING = 0.04
"""A ray that meets a side at a smaller cosine counts as meeting it at this one, which tames the gradient."""
BRIGHTEST_FADE = 8.0
"""Directed light grows toward where it comes from by at most e to this power."""


class Crossing(Record):
    """A ray in a solid. Each `Wide` has a lane for each node."""

    at: Wide
    metres: Wide
    profile: Wide
    clear: Wide
    lobe: Wide
    """The directed light's share."""
    cosine: Wide
    way: Wide
    """What the directed light has faded over."""
    origin: Vec
    pace: Vec
    """With `origin`, the ray in the solid's own space."""
    ambient: Vec
    directed: Vec
    """With `ambient`, what one unit of that light gives the ray."""
    chroma: Vec
    """How much more each colour is dimmed than the clearest."""
    solid: int
    enters: bool
    leaves: bool


class Slope(Record):
    """The gradient for one solid. Its shape is changed in its own space: q becomes q + shift + (x, y, z) q."""

    shift: Vec
    x: Vec
    y: Vec
    z: Vec
    ambient: Vec
    directed: Vec
    toward: Vec
    softness: float
    anisotropy: float
    fade: float


@inlined
def _interval(solid: Solid, own: Ray, sight: Sight) -> tuple[float, float]:
    if solid.shape == SPHERE:
        return sphere_interval(own)
    if solid.shape == EVEN or solid.shape == EXPONENTIAL:
        return sight.first, sight.last
    start, end = box_interval(own, -WHITE, WHITE)
    if solid.shape == BOX or not max(start, 0.0) < min(end, sight.length):
        return start, end
    middle = 0.5 * (start + end)
    near, far = round_interval(solid.shape == CONE, along(own, middle), own.direction)
    return max(start, middle + near), min(end, middle + far)


@inlined
def find_crossing(solid: Solid, sight: Sight, crossing: Crossing) -> bool:
    own = into(solid.local_from_world, Ray(sight.origin, sight.direction))
    start, end = _interval(solid, own, sight)
    if not max(start, 0.0) < min(end, sight.length):
        return False
    crossing.origin, crossing.pace = own.origin, own.direction
    crossing.enters, crossing.leaves = start > 0.0, end < sight.length
    _integrate(solid, sight, max(start, 0.0), min(end, sight.length), crossing)
    return True


@device
def _integrate(solid: Solid, sight: Sight, start: float, end: float, crossing: Crossing) -> None:
    if solid.has_source:
        _sweep(solid, sight, start, end, crossing)
    else:
        crossing.at, crossing.metres = start + _NODES * (end - start), _WEIGHTS * (end - start)
        cosine = -dot(solid.toward, sight.direction)
        crossing.cosine = Wide(cosine)
        crossing.way = dot(sight.origin - solid.local_from_world.origin, solid.toward) - crossing.at * cosine
        crossing.lobe = exp(-maximum(crossing.way * solid.fade, -BRIGHTEST_FADE)) * phase(solid.anisotropy, cosine)
    depths = depths_at(sight, crossing.at)
    crossing.profile, crossing.clear = _profile(solid, _points(crossing)), exp(-depths)
    seen = crossing.metres * crossing.profile * crossing.clear
    column, crossing.chroma = total(seen), WHITE
    if greatest(sight.tint) > 1.0:
        crossing.chroma = exp((1.0 - sight.tint) * (total(seen * depths) / max(column, 1e-30)))
    crossing.ambient, crossing.directed = crossing.chroma * column, crossing.chroma * total(seen * crossing.lobe)


@device
def _sweep(solid: Solid, sight: Sight, start: float, end: float, crossing: Crossing) -> None:
    """Nodes that crowd where a lamp's light does. The browser's sweep.glsl derives them."""
    foot = dot(solid.toward - sight.origin, sight.direction)
    gap = max(length(sight.origin + sight.direction * foot - solid.toward), 1e-3)
    past, lobe = Vec(start - foot, end - foot, 0.0), (1.0 + solid.anisotropy) / (1.0 - solid.anisotropy)
    wide = (sqrt(past * past + gap * gap) + abs(past)) / gap
    ends = where(past < 0.0, 1.0 / wide, wide) * lobe
    rest = 1.0 / (1.0 + ends)
    above = (1.0 - _NODES) * (ends.x * rest.x) + _NODES * (ends.y * rest.y)
    below = (1.0 - _NODES) * rest.x + _NODES * rest.y
    x = above / (below * lobe)
    beyond, away = (x - 1.0 / x) * (0.5 * gap), (x + 1.0 / x) * (0.5 * gap)
    crossing.at, crossing.way, crossing.cosine = beyond + foot, away, -beyond / away
    crossing.metres = _WEIGHTS * away * ((ends.y - ends.x) * rest.x * rest.y) / (above * below)
    crossing.lobe = phase(Wide(solid.anisotropy), crossing.cosine) * exp(away * -solid.fade) / (away * away)


@device
def _points(crossing: Crossing) -> WideVec:
    return shifted(spread(crossing.origin), spread(crossing.pace), crossing.at)


@device
def _radius(solid: Solid, y: Wide) -> Wide:
    return maximum(0.5 - 0.5 * y, 1e-3) if solid.shape == CONE else Wide(1.0)


@device
def _outward(solid: Solid, q: WideVec) -> Wide:
    radius = _radius(solid, q.y)
    return (q.x * q.x + q.z * q.z + q.y * q.y * where(solid.shape == SPHERE, 1.0, 0.0)) / (radius * radius)


@device
def _sides(solid: Solid, q: WideVec) -> WideVec:
    return WideVec(1.0 - q.x * q.x * solid.softness, 1.0 - q.y * q.y * solid.softness, 1.0 - q.z * q.z * solid.softness)


@device
def _profile(solid: Solid, q: WideVec) -> Wide:
    if solid.shape == EXPONENTIAL:
        return exp(-maximum(q.y, 0.0))
    if solid.shape == BOX:
        sides = _sides(solid, q)
        return maximum(sides.x * sides.y * sides.z, 0.0)
    return maximum(1.0 - _outward(solid, q) * solid.softness, 0.0) if solid.softness > 0.0 else Wide(1.0)


@device
def _steepness(solid: Solid, q: WideVec) -> tuple[WideVec, Wide]:
    """What the profile loses per unit of softness along each axis, and per unit of softness itself."""
    if solid.shape == BOX:
        sides = _sides(solid, q)
        half = WideVec(q.x * sides.y * sides.z, q.y * sides.x * sides.z, q.z * sides.x * sides.y)
        return WideVec(half.x * 2.0, half.y * 2.0, half.z * 2.0), half.x * q.x + half.y * q.y + half.z * q.z
    outward, radius = _outward(solid, q), _radius(solid, q.y)
    upward = q.y * 2.0 if solid.shape == SPHERE else outward / radius * where(solid.shape == CONE, 1.0, 0.0)
    across = 2.0 / (radius * radius)
    return WideVec(q.x * across, upward, q.z * across), outward


@device
def _normal(solid: Solid, q: Vec) -> Vec:
    """Outward, at a point on the surface, and of any length."""
    if solid.shape == SPHERE:
        return q
    if solid.shape == BOX:
        return where(abs(q) >= greatest(abs(q)), q, BLACK)
    if q.y < -0.9995 or (q.y > 0.9995 and solid.shape != CONE):
        return Vec(0.0, q.y, 0.0)
    return Vec(q.x, where(solid.shape == CONE, 0.25 - 0.25 * q.y, 0.0), q.z)


@device
def _push(slope: Slope, force: Vec, q: Vec) -> None:
    slope.x, slope.y, slope.z = slope.x + q * force.x, slope.y + q * force.y, slope.z + q * force.z


@device
def _move_surface(solid: Solid, crossing: Crossing, distance: float, gain: float, slope: Slope) -> None:
    q = crossing.origin + crossing.pace * distance
    normal = _normal(solid, q)
    speed = max(abs(dot(normal, crossing.pace)), _GRAZING * length(normal) * length(crossing.pace) + 1e-20)
    force = normal * (-gain / speed)
    slope.shift += force
    _push(slope, force, q)


@device
def add_slope(solid: Solid, sight: Sight, crossing: Crossing, pull: Vec, slope: Slope) -> None:
    """`pull` is the loss's derivative by the ray's light."""
    slope.ambient += pull * crossing.ambient
    slope.directed += pull * crossing.directed
    directed = crossing.lobe * crossing.clear * dot(pull * crossing.chroma, solid.directed)
    lit, g = directed * crossing.metres * crossing.profile, solid.anisotropy
    narrowing = lit * 3.0 / (1.0 + g * (g - 2.0 * crossing.cosine))
    slope.anisotropy += total(narrowing * (crossing.cosine - g) - lit * (2.0 * g / (1.0 - g * g)))
    slope.fade -= total(lit * crossing.way)
    if not solid.has_source:
        from_centre = (sight.origin - solid.local_from_world.origin) * total(lit)
        from_centre += sight.direction * total(lit * crossing.at)
        slope.toward -= sight.direction * (g * total(narrowing)) + from_centre * solid.fade
    if solid.fixed:
        return
    gain = directed + crossing.clear * dot(pull * crossing.chroma, solid.ambient)
    steep, by_softness = _steepness(solid, _points(crossing))
    slope.softness -= total(gain * crossing.metres * by_softness)
    weight = gain * crossing.metres * -solid.softness
    force = Vec(total(weight * steep.x), total(weight * steep.y), total(weight * steep.z))
    weight *= crossing.at - crossing.at[0]
    slope.shift += force
    _push(slope, force, crossing.origin + crossing.pace * crossing.at[0])
    _push(slope, Vec(total(weight * steep.x), total(weight * steep.y), total(weight * steep.z)), crossing.pace)
    if crossing.enters:
        _move_surface(solid, crossing, crossing.at[0], gain[0] * crossing.profile[0], slope)
    if crossing.leaves:
        _move_surface(solid, crossing, crossing.at[7], gain[7] * crossing.profile[7], slope)
