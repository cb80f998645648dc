"""Where photons start: which light, where on it and which way, aimed at spheres around what matters."""

from typing import NamedTuple

from tyndall.jit import Array, Quad, Record, Vec, Wide, device, local, sqrt, total, where
from tyndall.optics.elementary import INFINITY, PI, root
from tyndall.optics.fog_profiles import Span
from tyndall.optics.point import Point
from tyndall.optics.sampler import Sampler, draw, noise
from tyndall.optics.vectors import (
    BLACK,
    FAR,
    WHITE,
    Ray,
    WideVec,
    about,
    cross,
    dot,
    dots,
    length,
    mean,
    offsets,
    place,
    shifted,
    spread,
)
from tyndall.optics.warps import choose, cosine_weighted, off_axis, on_disc, versine_of
from tyndall.world.fog import find_span
from tyndall.world.lamps import PANEL, SPOT, Lamp, sample_site, spot_intensity
from tyndall.world.lights import sample_sun
from tyndall.world.rays import find_interior
from tyndall.world.sky import sample_sky, sky_radiance
from tyndall.world.solids import Interior
from tyndall.world.stretch import describe_fog
from tyndall.world.world import World

_GLOW_TRIES = 8
_UP = Vec(0.0, 1.0, 0.0)


class Aims(Record):
    """Eight spheres, and the chance of aiming at each."""

    x: Wide
    y: Wide
    z: Wide
    radius: Wide
    chance: Wide


class Source(Record):
    """How one population of photons leaves the lights."""

    light_sums: Array[float]
    """Running sums of the chances of the lamps, then the suns, the sky and each fog's glow."""
    aims: Array[Aims]
    aim_sums: Array[float]
    aim_count: int
    lamp_aiming: float
    distant_aiming: float
    """With `lamp_aiming`, the chance that a photon is aimed."""
    beam_radius: float
    """Of the unaimed beam from a distant light. In endless fog it has no edge, and half of it is within this."""
    paths: int
    caustic: bool
    short_edge: float
    """The length up to which photons carry a sealed caustic on."""


class Emission(NamedTuple):
    ray: Ray
    power: Vec
    """Of all the lights, as this one photon estimates it."""
    radiance: float
    """Of the source, in that direction; infinite if camera paths cannot find it."""
    light: int


@device
def glow_number(world: World, light: int) -> int:
    """Which fog a light is; negative for the others."""
    return light - world.lights.lamp_count - world.lights.sun_count - 1


@device
def emit(world: World, source: Source, sampler: Sampler, interior: Interior, point: Point) -> Emission:
    """Sets the solids that the photon starts in. From glowing fog, it also fills in the point."""
    lights, u, v = world.lights, draw(sampler, 0), draw(sampler, 1)
    light, chance, rest = choose(source.light_sums, 0, lights.lamp_count + lights.sun_count + 1 + world.fogs.count, u.z)
    u, interior.count, maybe_inside = Quad(u.x, u.y, rest, u.w), 0, False
    if light < lights.lamp_count:
        found, maybe_inside = _from_lamp(world, source, lights.lamps[light], u, v), lights.lamps[light].maybe_in_solid
    elif glow_number(world, light) >= 0:
        found = _from_glow(world, glow_number(world, light), u, sampler, point)
        maybe_inside = world.geometry.has_solids and mean(found.power) > 0.0
    else:
        found = _from_afar(world, source, light - lights.lamp_count, u, v)
    if maybe_inside:
        find_interior(world.geometry, found.ray.origin, interior)
    displaced = interior.count > 0 and glow_number(world, light) >= 0
    return Emission(found.ray, where(displaced, BLACK, found.power / chance), found.radiance, light)


@device
def _choose_aim(source: Source, u: float) -> tuple[Vec, float]:
    index, _, _ = choose(source.aim_sums, 0, source.aim_count, u)
    aims, lane = source.aims[index >> 3], index & 7
    return Vec(aims.x[lane], aims.y[lane], aims.z[lane]), aims.radius[lane]


@device
def _aimed_density(source: Source, ray: Ray, from_afar: bool) -> float:
    """Of aiming along a ray: per square metre across it from afar, and otherwise per steradian."""
    density = Wide(0.0)
    for block in range((source.aim_count + 7) >> 3):
        aims = source.aims[block]
        toward = offsets(ray.origin, WideVec(aims.x, aims.y, aims.z))
        ahead, radius_squared = dots(toward, spread(ray.direction)), aims.radius * aims.radius
        aside = shifted(toward, spread(ray.direction), -ahead)
        pierced = dots(aside, aside) <= radius_squared
        if from_afar:
            density += where(pierced, aims.chance / (PI * radius_squared), Wide(0.0))
        else:
            sine_squared = radius_squared / dots(toward, toward)
            in_cone = where(pierced & (ahead > 0.0), (1.0 + root(1.0 - sine_squared)) / sine_squared, Wide(0.0))
            density += where(sine_squared < 1.0, in_cone, Wide(0.5)) * aims.chance * (0.5 / PI)
    return total(density)


@device
def _from_lamp(world: World, source: Source, lamp: Lamp, u: Quad, v: Quad) -> Emission:
    position, normal, radiance, area, clearance = lamp.position, lamp.axis, BLACK, 0.0, 0.0
    if lamp.kind != SPOT:
        position, normal, radiance, area, clearance = sample_site(world.geometry, lamp, v.x, v.y)
    versine, sides = min(lamp.outer_versine, 2.0), where(lamp.kind == PANEL, 1.0, 2.0)
    if u.z < source.lamp_aiming:
        centre, radius = _choose_aim(source, u.z / source.lamp_aiming)
        distance = max(length(centre - position), 1e-20)
        opening = versine_of(radius * radius / (distance * distance)) if distance > radius else 2.0
        direction = off_axis((centre - position) / distance if distance > radius else _UP, u.x * opening, u.y)
    elif lamp.kind == SPOT:
        direction = off_axis(lamp.axis, u.x * versine, u.y)
    else:
        direction = cosine_weighted(where(u.w * sides < 1.0, normal, -normal), u.x, u.y)

    cosine = dot(direction, normal)
    if lamp.kind == SPOT:
        intensity, natural, brightness = spot_intensity(lamp, direction), 0.5 / (PI * versine), INFINITY
    else:
        facing = max(cosine, 0.0) if lamp.kind == PANEL else abs(cosine)
        intensity, natural, brightness = radiance * (area * facing), facing / (PI * sides), mean(radiance)
    density = (1.0 - source.lamp_aiming) * natural
    if source.lamp_aiming > 0.0:
        density += source.lamp_aiming * _aimed_density(source, Ray(position, direction), False)
    ray = Ray(position + normal * where(cosine < 0.0, -clearance, clearance), direction)
    return Emission(ray, intensity / max(density, 1e-30), brightness, 0)


@device
def _from_afar(world: World, source: Source, sun: int, u: Quad, v: Quad) -> Emission:
    """From a sun, or from the sky, which is numbered after them."""
    if sun < world.lights.sun_count:
        light = world.lights.suns[sun]
        toward, _, irradiance, _ = sample_sun(light, v.x, v.y)
        brightness = INFINITY if light.sharp else mean(light.radiance)
    else:
        toward, per_steradian = sample_sky(world.lights.sky, v.x, v.y)
        radiance = sky_radiance(world.lights.sky, toward)
        irradiance, brightness = radiance / per_steradian, mean(radiance)

    endless, across = world.fog_ceiling > -INFINITY, about(toward, on_disc(u.x, u.y))
    if u.z < source.distant_aiming:
        centre, radius = _choose_aim(source, u.z / source.distant_aiming)
    else:
        centre, radius = world.centre, source.beam_radius / sqrt(where(endless, 1.0 - u.x, 1.0))
    through = centre + across * radius
    outward = cross(through - world.centre, toward) / source.beam_radius
    wide = 1.0 + dot(outward, outward)
    natural = where(endless, 1.0 / (wide * wide), where(wide <= 2.0, 1.0, 0.0)) / (
        PI * source.beam_radius * source.beam_radius
    )
    density = (1.0 - source.distant_aiming) * natural + source.distant_aiming * _aimed_density(
        source, Ray(through, toward), True
    )

    back = world.radius - dot(through - world.centre, toward)
    if endless:
        back = max(back, (world.fog_ceiling - through.y) / toward.y) if toward.y > 0.0 else INFINITY
    power = irradiance / density if natural > 0.0 and back < 0.1 * FAR else BLACK
    return Emission(Ray(through + toward * min(back, FAR), -toward), power, brightness, 0)


@device
def _from_glow(world: World, index: int, u: Quad, sampler: Sampler, point: Point) -> Emission:
    """One of several places in the fog's box, chosen by what it emits. The point is made to scatter evenly."""
    box, span, candidate = world.fogs.items[index].box, local(Span), local(Point)
    direction, found, color = off_axis(_UP, 2.0 * u.x, u.y), 0.0, BLACK
    for _ in range(_GLOW_TRIES):
        chance = noise(sampler)
        ray = Ray(place(box, chance), direction)
        if find_span(world.fogs, index, ray, FAR, span) and span.start == 0.0:
            describe_fog(world.fogs, span, ray, 0.0, candidate)
            emitted = candidate.emission * candidate.extinction
            found += mean(emitted)
            if chance.w * found < mean(emitted):
                color = emitted / mean(emitted)
                describe_fog(world.fogs, span, ray, 0.0, point)
    point.matte, point.anisotropy = WHITE, 0.0
    volume = abs(dot(cross(box.x, box.y), box.z))
    return Emission(Ray(point.position, direction), color * (4.0 * PI * volume * found / _GLOW_TRIES), 0.0, 0)
