"""A camera path in progress."""

from tyndall.jit import Array, Quad, Record, Vec, device
from tyndall.optics.elementary import INFINITY
from tyndall.optics.point import Point
from tyndall.optics.sampler import Sampler, draw, noise
from tyndall.trace.film import Glimpse
from tyndall.trace.guide import Edge, Guide, Region, arrival_density, camera_share, joins_to, region_of
from tyndall.world.solids import Interior

# What random numbers are for. Each use of each stretch has its own dimension.
FILM, FLIGHT, BOUNCE, FOG_POINTS, LAMP_SWEEP, LAMP_SITE, LAMP, SUN, SKY, JOIN = range(10)
_EVEN_BOUNCES = 3


class Visit(Record):
    """A vertex that the pilot run lit."""

    to_eye: Vec
    weight: float
    from_afar: float
    """What the suns and the sky gave the pixel there."""
    travelled: float
    pixel: int
    bounces: int
    rough_bounces: int
    point: Point


class Path(Record):
    throughput: Vec
    light: Vec
    vertex: Vec
    """Where it last scattered, or left the lens."""
    facing: Vec
    """The normal there, if light could only come from its side; else zero."""
    sampler: Sampler
    glimpse: Glimpse
    stopped_in_fog: bool
    """Whether its first stretch ended in a collision."""
    first_light: Vec
    """What its first stretch gave: the surface's part if it `stopped_in_fog`, and else the fog's."""
    stretches: int
    bounces: int
    rough_bounces: int
    """Those by a lobe that is wider than one direction."""
    density: float
    """Of its direction; infinite from the lens or a sharp lobe."""
    lamp_samples: int
    sky_samples: int
    """With `lamp_samples`, how many were taken at the last vertex."""
    cell: int
    worth: float
    """With `cell`, the start of its `Edge`."""
    rivalry: float
    """Of caustic photons at its last rough vertex."""
    reference: float
    """The brightness of its pixel, roughly."""
    travelled: float
    pixel: int
    sample: int
    interior: Interior
    visits: Array[Visit]
    visit_count: int
    visit_capacity: int


@device
def numbers(path: Path, use: int, repeat: int) -> Quad:
    """Evenly spread over a pixel's samples near the camera, where that pays."""
    if path.rough_bounces < _EVEN_BOUNCES:
        return draw(path.sampler, path.stretches << 16 | use << 12 | repeat)
    return noise(path.sampler)


@device
def edge_of(path: Path) -> Edge:
    return Edge(path.cell, path.worth, path.density)


@device
def kept_in(guide: Guide, path: Path, point: Point, region: Region) -> float:
    """The share of what a point scatters diffusely that was not already found by joining the last vertex to photons."""
    if path.density == INFINITY or region.share == 0.0:
        return 1.0
    paths = arrival_density(edge_of(path), point, point.position - path.vertex)
    return camera_share(joins_to(guide, edge_of(path), region.cluster) * region.share / paths)


@device
def kept_share(guide: Guide, path: Path, point: Point) -> float:
    if path.density == INFINITY or not guide.joins:
        return 1.0
    return kept_in(guide, path, point, region_of(guide, point))
