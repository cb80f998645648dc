"""What the ray through the centre of each pixel meets: the passes that need no light."""

from tyndall.jit import Array, Record, Vec, device, local, parallel
from tyndall.optics.elementary import INFINITY
from tyndall.optics.point import AIR, Point
from tyndall.optics.sampler import Sampler
from tyndall.optics.vectors import BLACK, WHITE, Ray, dot
from tyndall.trace.film import start_pixel
from tyndall.trace.steps import first_ray
from tyndall.world.attributes import Spot, color_and_coverage
from tyndall.world.geometry import BALL, MESH, NOTHING, Geometry, Hit, part_of, shape_of
from tyndall.world.rays import nearest_hit
from tyndall.world.solids import Interior, medium
from tyndall.world.stretch import Stretch, find_stretch, transmittance
from tyndall.world.surfaces import describe, spot_of
from tyndall.world.world import World


class Sightline(Record):
    normal: Vec
    albedo: Vec
    transmittance: Vec
    distance: float
    depth: float


@parallel
def trace_sightline(index: int, world: World, seed: int, samples: int, out: Array[Sightline]) -> None:
    """A grid's transmittance is the mean of so many estimates. Any other fog's is exact."""
    point, interior, line, width = local(Point), local(Interior), out[index], world.lens.width
    ray = first_ray(world, index % width + 0.5, index // width + 0.5, 0.0, 0.0, interior)  # From the lens's centre.
    hit = nearest_hit(world.geometry, ray)
    in_air = medium(interior) == AIR
    line.transmittance = _through_fog(world, ray, hit.distance, index, seed, samples) if in_air else WHITE
    line.normal, line.albedo, line.distance, line.depth = BLACK, BLACK, INFINITY, INFINITY
    if hit.slot != NOTHING:
        describe(world.geometry, ray, hit, interior, point)
        line.normal, line.albedo = point.shading, _base_color(world.geometry, hit, ray)
        line.distance, line.depth = hit.distance, -hit.distance * dot(ray.direction, world.lens.world_from_camera.z)


@device
def _through_fog(world: World, ray: Ray, distance: float, pixel: int, seed: int, samples: int) -> Vec:
    sampler, stretch, share = local(Sampler), local(Stretch), BLACK
    find_stretch(world.fogs, ray, distance, stretch)
    count = samples if stretch.grids else 1
    for sample in range(count):
        start_pixel(sampler, world, seed, pixel, 0, sample)
        share += transmittance(world.fogs, stretch, distance, sampler)
    return share / count


@device
def _base_color(geometry: Geometry, hit: Hit, ray: Ray) -> Vec:
    shape = shape_of(geometry, hit)
    if shape != MESH and shape != BALL:
        return BLACK
    spot = spot_of(geometry, hit, ray) if shape == MESH else Spot(part_of(geometry, hit), 0, 0.0, 0.0)
    color, _ = color_and_coverage(geometry, spot, geometry.materials[spot.part.material])
    return color
