"""Steps that every kind of path takes."""

from tyndall.jit import Vec, device
from tyndall.optics.point import AIR, Point, leave, medium_toward
from tyndall.optics.sampler import Sampler
from tyndall.optics.vectors import WHITE, Ray, dot
from tyndall.world.camera import camera_ray
from tyndall.world.lamps import Arrival
from tyndall.world.rays import find_interior
from tyndall.world.solids import Interior, cross_surface, medium, solid_transmittance
from tyndall.world.stretch import Stretch, find_stretch
from tyndall.world.world import World, visibility

MOST_PANES = 256
"""Stretches that a path may have beyond `max_bounces`, since passing through a pane is no bounce."""


@device
def first_ray(world: World, x: float, y: float, u: float, v: float, interior: Interior) -> Ray:
    """As `camera_ray`, and sets the solids that it starts in."""
    ray, interior.count = camera_ray(world.lens, x, y, u, v), 0
    if world.lens.maybe_in_solid:
        find_interior(world.geometry, ray.origin, interior)
    return ray


@device
def enter_stretch(world: World, ray: Ray, distance: float, interior: Interior, stretch: Stretch) -> Vec:
    """Find the fog along a ray. A solid has none, and what it does not absorb is returned."""
    if medium(interior) == AIR:
        find_stretch(world.fogs, ray, distance, stretch)
        return WHITE
    stretch.count = stretch.grids = 0
    return solid_transmittance(world.geometry, medium(interior), distance)


@device
def unshadowed_share(world: World, point: Point, arrival: Arrival, sampler: Sampler) -> Vec:
    """How much of an arrival really reaches the point."""
    ray = leave(point, arrival.direction)
    return visibility(
        world, ray, arrival.distance - 2.0 * point.clearance, medium_toward(point, arrival.direction), sampler
    )


@device
def go_on(point: Point, solid: int, direction: Vec, interior: Interior) -> Ray:
    """Leave a point, whose surface may bound a solid."""
    if solid != AIR and dot(direction, point.normal) < 0.0:
        cross_surface(interior, solid)
    return leave(point, direction)
