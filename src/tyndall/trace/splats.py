"""Joining photons to the camera itself."""

from typing import NamedTuple

from tyndall.jit import Array, Vec, device, greatest, least, local, parallel
from tyndall.optics.point import Point, medium_toward, off_surface
from tyndall.optics.sampler import Sampler, noise, start
from tyndall.optics.scattering import send
from tyndall.optics.vectors import BLACK, Ray, length
from tyndall.trace.film import Splat
from tyndall.trace.guide import Guide, camera_share, caustic_odds, splat_rivalry
from tyndall.trace.photons import Photon
from tyndall.world.camera import OFF_FILM, pixel_density, sight
from tyndall.world.rays import clear_between
from tyndall.world.world import World, visibility

_STREAM = -1 << 20


class View(NamedTuple):
    """How the camera sees a photon."""

    pixel: int
    light: Vec
    """What it adds to that pixel, for each unit of its power."""
    to_eye: Vec
    pixel_density: float
    density: float
    """Of a camera path scattering there toward the light."""
    from_fog: bool
    """Whether it is in fog with no pane in front of it."""


@device
def view_of(world: World, point: Point, to_light: Vec, sampler: Sampler) -> View:
    u = noise(sampler)
    pixel, eye = sight(world.lens, point.position, u.x, u.y)
    if pixel == OFF_FILM:
        return View(OFF_FILM, BLACK, to_light, 0.0, 0.0, False)
    origin = off_surface(point, eye - point.position)
    distance = max(length(eye - origin), 1e-9)
    to_eye, pixels = (eye - origin) / distance, pixel_density(world.lens, point.position - eye)
    sent = send(point, to_eye, to_light)
    light, from_fog = sent.value * pixels, point.in_fog
    if greatest(light) > 0.0:
        light *= visibility(world, Ray(origin, to_eye), distance * 0.99999, medium_toward(point, to_eye), sampler)
    if world.splits_fog and from_fog and world.geometry.any_see_through and greatest(light) > 0.0:
        from_fog = least(clear_between(world.geometry, Ray(origin, to_eye), distance * 0.99999)) == 1.0
    return View(pixel if greatest(light) > 0.0 else OFF_FILM, light, to_eye, pixels, sent.density, from_fog)


@parallel
def splat_caustics(
    index: int,
    world: World,
    guide: Guide,
    photons: Array[Photon],
    scale: float,
    seed: int,
    batch: int,
    out: Array[Splat],
) -> None:
    """One splat for each photon, black if the camera does not see it."""
    sampler, photon, splat = local(Sampler), photons[index], out[index]
    start(sampler, world.sobol, seed, _STREAM, batch << 24 ^ index)
    view = view_of(world, photon.point, photon.to_light, sampler)
    splat.pixel, splat.light, splat.from_fog = 0, BLACK, view.from_fog
    if view.pixel != OFF_FILM:
        rivalry = splat_rivalry(guide, photon.point, view.to_eye, photon.to_light, view.density, view.pixel_density)
        share = 1.0 - camera_share(caustic_odds(rivalry, photon.source_radiance))
        splat.pixel, splat.light = view.pixel, photon.power * view.light * (share * scale)
