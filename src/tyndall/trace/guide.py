"""What the pilot run learned of a scene, and the weights that share each path among the ways of finding it.

Where a camera path has a vertex x and then y, the light that y sends to x can be found twice: by going on from y, or by
joining x to a photon at y. Each gets a share by how densely it samples y. The shares always add up to one, so what
was learned affects the noise and never the mean.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import Array, Record, Vec, device, greatest, least, rows, sqrt, where
from tyndall.optics.elementary import INFINITY, PI
from tyndall.optics.point import Point
from tyndall.optics.vectors import dot, mean

OCTREE_BITS = 12
KINDS = 7
"""Of points that get regions of their own: surfaces by the axis that they face along, and fog."""
OUTSIDE = 0
"""The region beyond the octree."""
_JOIN_ADVANTAGE = 20.0
"""A join brings all orders of light for one shadow ray, and so is worth about this many paths that go on."""


class Region(Record):
    """A leaf of the octree."""

    cell: int
    """Camera vertices in one cell share a table of which clusters to join."""
    cluster: int
    caustic_cluster: int
    share: float
    """The part of its cluster's light that one square metre of it gives, or in fog one cubic metre."""


class Guide(Record):
    corner: Vec
    scale: float
    """With `corner`, takes the octree's cube to the one from 0 to 1."""
    nodes: Array[int]
    """Eight entries each, the first `KINDS` being the roots: a node, or a region with its bits inverted."""
    regions: Array[Region]
    pick_sums: Array[float]
    """For each cell, running sums of the joins to make to each cluster, for a path whose worth is 1."""
    scarcity: Array[float]
    """For each cluster, one over the number of joins that its few photons can support."""
    cluster_flux: Array[float]
    """For each cluster."""
    references: Array[float]
    """A coarse picture: the brightness against which the noise of a pixel is judged."""
    repeats: Array[int]
    """Another: the paths that make up one sample, which are more where it is noisy."""
    reference_width: int
    reference_height: int
    clusters: int
    first_caustic: int
    """The clusters from this one on hold caustic photons."""
    has_fog: bool
    joins: bool
    caustics: bool
    caustic_power: float
    """Of a typical caustic photon."""
    merge_radius: float
    short_edge: float
    """The caustic source's."""


class Edge(NamedTuple):
    """The start of an edge from a camera vertex."""

    cell: int
    worth: float
    """Joins for each path that goes on, over the cell's table."""
    density: float
    """Of going on in this direction, per steradian."""


@device
def kind_of(point: Point) -> int:
    size = abs(point.normal)
    axis = where(size.x > max(size.y, size.z), 0, where(size.y > size.z, 1, 2))
    return where(point.in_fog, KINDS - 1, 2 * axis + (point.normal[axis] < 0.0))


@device
def region_of(guide: Guide, point: Point) -> Region:
    at = (point.position - guide.corner) * guide.scale
    if not (least(at) >= 0.0 and greatest(at) < 1.0):
        return guide.regions[OUTSIDE]
    at *= float(1 << OCTREE_BITS)
    x, y, z, entry, bit = int(at.x), int(at.y), int(at.z), kind_of(point), OCTREE_BITS
    while entry >= 0:
        bit -= 1
        entry = guide.nodes[8 * entry + 4 * (x >> bit & 1) + 2 * (y >> bit & 1) + (z >> bit & 1)]
    return guide.regions[~entry]


@device
def place_in_glance(guide: Guide, across: float, down: float) -> int:
    """The index in the coarse pictures of a place in the real one, from 0 to 1 each way."""
    return int(down * guide.reference_height) * guide.reference_width + int(across * guide.reference_width)


@device
def joins_to(guide: Guide, edge: Edge, cluster: int) -> float:
    """How many joins to a cluster are expected for each path that goes on."""
    at = edge.cell * (guide.clusters + 1) + cluster
    wanted = edge.worth * (guide.pick_sums[at + 1] - guide.pick_sums[at])
    return _JOIN_ADVANTAGE * wanted / (1.0 + wanted * guide.scarcity[cluster])


@device
def arrival_density(edge: Edge, point: Point, offset: Vec) -> float:
    """Of a path that goes on arriving at the point, per square or cubic metre. `offset` spans the edge."""
    distance_squared = dot(offset, offset)
    catch = mean(point.extinction) if point.in_fog else abs(dot(offset, point.normal)) / sqrt(distance_squared)
    return max(edge.density * catch / distance_squared, 1e-30)


@device
def camera_share(odds: float) -> float:
    """By the power heuristic, when photons sample a path so many times as densely."""
    return 1.0 / (1.0 + odds * odds)


@device
def caustic_odds(rivalry: float, source_radiance: float) -> float:
    """Caustic photons are as dense as their source is bright; a source with no size leaves the camera no chance."""
    return INFINITY if source_radiance == INFINITY else rivalry * source_radiance


@device
def splat_rivalry(
    guide: Guide, point: Point, to_eye: Vec, to_light: Vec, density: float, pixel_density: float
) -> float:
    """The odds of a splat against the camera's path, for a source of radiance 1.

    `density` is of that path scattering toward the light, and `pixel_density` the pixels for each square metre there.
    """
    slant = 1.0 if point.in_fog else abs(dot(to_light, point.normal)) / max(abs(dot(to_eye, point.normal)), 1e-6)
    return slant / max(guide.caustic_power * pixel_density * density, 1e-30)


@device
def join_rivalry(guide: Guide, edge: Edge, point: Point, offset: Vec, cluster: int, density: float) -> float:
    """Likewise for a join along an edge. Every surface counts as matte: its true density depends on what was kept."""
    photons = joins_to(guide, edge, cluster) / guide.cluster_flux[cluster]
    scattering = mean(point.extinction) / max(density, 1e-20) if point.in_fog else PI
    return photons * scattering / arrival_density(edge, point, offset)


def plain_guide(references: NDArray[np.float32] | None = None) -> Guide:
    """For backward tracing alone."""
    references = np.zeros((1, 1), np.float32) if references is None else references
    nothing = np.zeros(1, np.float32)
    return Guide(
        corner=Vec(0.0),
        scale=0.0,
        nodes=np.zeros(0, np.int32),
        regions=rows(Region, 1),
        pick_sums=nothing,
        scarcity=nothing,
        cluster_flux=nothing,
        references=references,
        repeats=np.ones(references.shape, np.int32),
        reference_width=references.shape[1],
        reference_height=references.shape[0],
        clusters=0,
        first_caustic=0,
        has_fog=False,
        joins=False,
        caustics=False,
        caustic_power=INFINITY,
        merge_radius=0.0,
        short_edge=0.0,
    )
