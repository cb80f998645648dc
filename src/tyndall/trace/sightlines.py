"""What the ray through the centre of each pixel meets: the passes that need no light."""

from tyndall.jit import Array, Record, Vec, device, least, local, parallel
from tyndall.optics.elementary import INFINITY, exp
from tyndall.optics.fog_profiles import GRID
from tyndall.optics.point import AIR, Point
from tyndall.optics.vectors import BLACK, WHITE, Ray, dot, length
from tyndall.trace.steps import first_ray
from tyndall.world.attributes import Spot, color_and_coverage
from tyndall.world.fog import Fogs
from tyndall.world.geometry import BALL, MESH, NOTHING, Geometry, Hit, part_of, shape_of
from tyndall.world.rays import nearest_hit
from tyndall.world.solids import Interior, medium
from tyndall.world.stretch import Stretch, analytic_transmittance, extinction, find_stretch
from tyndall.world.surfaces import describe, spot_of
from tyndall.world.world import World

_FEWEST_STEPS, _MOST_STEPS = 64.0, 4096.0
_OPAQUE = 20.0


class Sightline(Record):
    normal: Vec
    albedo: Vec
    transmittance: Vec
    distance: float
    depth: float


@parallel
def trace_sightline(index: int, world: World, out: Array[Sightline]) -> None:
    point, interior, line, width = local(Point), local(Interior), out[index], world.lens.width
    ray = first_ray(world, index % width + 0.5, index // width + 0.5, 0.0, 0.0, interior)  # From the lens's centre.
    hit = nearest_hit(world.geometry, ray)
    in_air = medium(interior) == AIR
    line.transmittance = _through_fog(world.fogs, ray, hit.distance) if in_air else WHITE
    line.normal, line.albedo, line.distance, line.depth = BLACK, BLACK, INFINITY, INFINITY
    if hit.slot != NOTHING:
        describe(world.geometry, ray, hit, interior, point)
        line.normal, line.albedo = point.shading, _base_color(world.geometry, hit, ray)
        line.distance, line.depth = hit.distance, -hit.distance * dot(ray.direction, world.lens.world_from_camera.z)


@device
def _through_fog(fogs: Fogs, ray: Ray, distance: float) -> Vec:
    """Analytic fog is exact. A grid is summed a voxel at a time, since noise would harm this pass more than bias."""
    stretch, depth = local(Stretch), BLACK
    find_stretch(fogs, ray, distance, stretch)
    for index in range(stretch.count):
        span = stretch.spans[index]
        if span.shape == GRID:
            steps = int(min(max((span.end - span.start) * length(span.step), _FEWEST_STEPS), _MOST_STEPS))
            metres = (span.end - span.start) / steps
            for step in range(steps):
                depth += extinction(fogs, span, span.start + (step + 0.5) * metres) * metres
                if least(depth) > _OPAQUE:
                    break
    return analytic_transmittance(fogs, stretch, distance) * exp(-depth)


@device
def _base_color(geometry: Geometry, hit: Hit, ray: Ray) -> Vec:
    shape = shape_of(geometry, hit)
    if shape != MESH and shape != BALL:
        return BLACK
    spot = spot_of(geometry, hit, ray) if shape == MESH else Spot(part_of(geometry, hit), 0, 0.0, 0.0)
    color, _ = color_and_coverage(geometry, spot, geometry.materials[spot.part.material])
    return color
