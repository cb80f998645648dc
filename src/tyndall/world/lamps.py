"""Lamps, which are all the lights that have a place: points, spots, rect lights and emissive surfaces."""

from typing import NamedTuple

from tyndall.jit import Record, Vec, device, outlined, sqrt, where
from tyndall.optics.elementary import INFINITY, PI, clamp
from tyndall.optics.quadrics import sphere_interval
from tyndall.optics.vectors import BLACK, Ray, along, cross, dot, into, length, place, turn, turn_transposed, unit
from tyndall.optics.warps import in_triangle, off_axis, versine_of
from tyndall.world.attributes import Spot, emission_at
from tyndall.world.geometry import Geometry, Part
from tyndall.world.surfaces import clearance

SPOT, PANEL, TRIANGLE, BALL = range(4)
NEAREST = 1e-3
"""Metres: nothing counts as nearer to a point or spot light."""


class Lamp(Record):
    position: Vec
    """Of a spot, or of a panel's or triangle's first corner."""
    axis: Vec
    """A spot's aim, or a flat lamp's normal."""
    color: Vec
    """In candela for a spot, and otherwise in nits. A textured triangle's is its mean."""
    kind: int
    outer_versine: float
    """Of a spot's half-angle; a point light is a spot with no edge."""
    fade: float
    """One over the difference between the versines of a spot's outer and inner angles."""
    area: float
    first_side: Vec
    second_side: Vec
    part: int
    triangle: int
    branch: int
    """Its place in the light tree: eight times the node, plus the lane."""
    maybe_in_solid: bool


class Arrival(NamedTuple):
    """Light that would reach a place, were nothing in the way."""

    direction: Vec
    distance: float
    """To just short of the light."""
    light: Vec
    """Radiance over `density`, or the irradiance from a light with no size."""
    density: float
    """Of the direction, per steradian; infinite for a light with no size."""


class Site(NamedTuple):
    """A place on a lamp, as a source of photons."""

    position: Vec
    normal: Vec
    radiance: Vec
    area: float
    """One over the density of the place, per square metre."""
    clearance: float


@device
def spot_intensity(lamp: Lamp, outward: Vec) -> Vec:
    aside = outward - lamp.axis
    fraction = clamp((lamp.outer_versine - 0.5 * dot(aside, aside)) * lamp.fade, 0.0, 1.0)
    return lamp.color * (fraction * fraction)


@device
def sample_site(geometry: Geometry, lamp: Lamp, u: float, v: float) -> Site:
    """For a lamp with an area."""
    if lamp.kind == BALL:
        part = geometry.parts[lamp.part]
        own = off_axis(Vec(0.0, 0.0, 1.0), 2.0 * u, v)
        normal, position = turn_transposed(part.local_from_world, own), place(part.world_from_local, own)
        area = 4.0 * PI * _volume_scale(part) * length(normal)
        return Site(position, unit(normal), lamp.color, area, _ball_clearance(part, unit(normal)))
    radiance = lamp.color
    if lamp.kind == TRIANGLE:
        u, v = in_triangle(u, v)
        radiance = emission_at(geometry, Spot(geometry.parts[lamp.part], lamp.triangle, u, v))
    magnitude = 2.0 * (abs(lamp.position) + abs(lamp.first_side) + abs(lamp.second_side))
    position = lamp.position + lamp.first_side * u + lamp.second_side * v
    return Site(position, lamp.axis, radiance, lamp.area, clearance(lamp.axis, magnitude))


@device
def sample_lamp(geometry: Geometry, lamp: Lamp, position: Vec, u: float, v: float) -> Arrival:
    if lamp.kind == BALL:
        return _sample_ball(geometry.parts[lamp.part], lamp.color, position, u, v)
    if lamp.kind == SPOT:
        distance = max(length(lamp.position - position), 1e-12)
        direction, spread = (lamp.position - position) / distance, max(distance, NEAREST)
        return Arrival(direction, distance * 0.99999, spot_intensity(lamp, -direction) / (spread * spread), INFINITY)
    site = sample_site(geometry, lamp, u, v)
    distance = max(length(site.position - position), 1e-12)
    direction = (site.position - position) / distance
    facing = -dot(direction, site.normal)
    facing = where(lamp.kind == TRIANGLE, abs(facing), facing)
    if facing <= 1e-7:
        return Arrival(direction, distance, BLACK, 0.0)
    density = distance * distance / (facing * site.area)
    return Arrival(direction, distance * 0.99999 - site.clearance / facing, site.radiance / density, density)


@device
def lamp_density(geometry: Geometry, lamp: Lamp, ray: Ray, distance: float) -> float:
    """Of `sample_lamp`, from the origin of a ray that hit the lamp."""
    if lamp.kind == BALL:
        part = geometry.parts[lamp.part]
        own = into(part.local_from_world, ray)
        return _ball_density(part, _ball_versine(own.origin), 1.0 / length(own.direction))
    return distance * distance / max(abs(dot(ray.direction, lamp.axis)) * lamp.area, 1e-30)


@device
def _volume_scale(part: Part) -> float:
    placed = part.world_from_local
    return abs(dot(cross(placed.x, placed.y), placed.z))


@device
def _ball_clearance(part: Part, normal: Vec) -> float:
    placed = part.world_from_local
    return clearance(normal, 2.0 * abs(placed.origin) + 4.0 * (abs(placed.x) + abs(placed.y) + abs(placed.z)))


@device
def _ball_versine(own: Vec) -> float:
    """Of the cone that the unit sphere fills. From on it, rounding must not decide, so all directions count."""
    return versine_of(1.0 / dot(own, own)) if dot(own, own) > 1.001 else 2.0


@device
def _ball_density(part: Part, versine: float, stretch: float) -> float:
    """An even cone in the sphere's own space, carried to the world by a map that lengthens the direction so much."""
    return stretch * stretch * stretch / (2.0 * PI * versine * _volume_scale(part))


@outlined
def _sample_ball(part: Part, radiance: Vec, position: Vec, u: float, v: float) -> Arrival:
    origin = turn(part.local_from_world, position - part.world_from_local.origin)
    versine = _ball_versine(origin)
    own = Ray(origin, off_axis(-origin / sqrt(max(dot(origin, origin), 1e-30)), u * versine, v))
    enter, leave = sphere_interval(own)
    step = turn(part.world_from_local, own.direction)
    if not (enter < leave and leave > 0.0 and length(step) > 0.0):
        return Arrival(step, 0.0, BLACK, 0.0)
    reach, direction = where(enter > 0.0, enter, leave), unit(step)
    normal = unit(turn_transposed(part.local_from_world, along(own, reach)))
    short = (_ball_clearance(part, normal) + 1e-6 * reach * length(step)) / max(abs(dot(normal, direction)), 1e-3)
    density = _ball_density(part, versine, length(step))
    return Arrival(direction, reach * length(step) - short, radiance / density, density)
