"""One pass's photons, made ready for camera paths to use.

Each cluster is resampled to a fixed number of equally bright photons, stored eight abreast. Caustic photons from
lights with no size also go in a hash grid, for merging.
"""

from typing import Annotated

from tyndall.jit import Array, Record, Vec, device, floor, kernel, sqrt, where
from tyndall.optics.elementary import INFINITY, PI
from tyndall.optics.point import off_surface, transmits
from tyndall.optics.sampler import mix
from tyndall.optics.scattering import send
from tyndall.optics.vectors import mean
from tyndall.trace.guide import Guide, region_of
from tyndall.trace.photons import Photon

BLOCKS = 8
"""For each cluster."""
_SLOTS = 8 * BLOCKS
GLOSS_BRIGHTNESS = 0.1
"""The albedo that is assumed for gloss, which only caustic photons light."""
_UNUSED = -1


class Candidates(Record):
    """Eight photons of one cluster."""

    x: Annotated[Array[float], 8]
    y: Annotated[Array[float], 8]
    z: Annotated[Array[float], 8]
    axis_x: Annotated[Array[float], 8]
    axis_y: Annotated[Array[float], 8]
    axis_z: Annotated[Array[float], 8]
    """A surface's normal, or in fog the photon's direction of travel."""
    shape: Annotated[Array[float], 8]
    """The fog's anisotropy; `OPAQUE` or `TWO_SIDED` on a surface."""
    share: Annotated[Array[float], 8]
    """Its region's, and in fog over the extinction."""


OPAQUE, TWO_SIDED = 2.0, 3.0


class Slot(Record):
    power: Vec
    """What a `plain` photon scatters in all; for any other, the power that arrived."""
    photon: int
    bounces: int
    plain: bool
    """Whether it is an ordinary photon that `Candidates` describes exactly."""
    caustic: bool


class Pool(Record):
    candidates: Array[Candidates]
    slots: Array[Slot]
    flux: Array[float]
    """For each cluster, and then again as working space."""
    ordinary: Array[Photon]
    caustic: Array[Photon]
    buckets: Array[int]
    """The first caustic photon of each bucket of the hash grid."""
    links: Array[int]
    """The next one after each."""
    bucket_mask: int


@device
def photon_of(pool: Pool, slot: Slot) -> Photon:
    return pool.caustic[slot.photon] if slot.caustic else pool.ordinary[slot.photon]


@device
def merge_radius(guide: Guide, sample: int) -> float:
    """It shrinks slowly enough that noise vanishes as well as blur."""
    return guide.merge_radius / sqrt(sqrt(sqrt(sample + 1.0)))


@device
def bucket_of(pool: Pool, cell: Vec) -> int:
    return mix(int(cell.x) << 42 ^ int(cell.y) << 21 ^ int(cell.z)) & pool.bucket_mask


@device
def brightness(photon: Photon) -> float:
    """About what a photon scatters."""
    gloss = GLOSS_BRIGHTNESS if photon.point.finished and photon.source_radiance > 0.0 else 0.0
    return mean(photon.power * (photon.point.matte + gloss))


@kernel
def fill_pool(guide: Guide, pool: Pool, ordinary: int, caustic: int, seed: int, sample: int) -> None:
    """From so many photons of each population."""
    for cluster in range(guide.clusters):
        pool.flux[cluster] = 0.0
    _weigh(guide, pool, pool.ordinary, ordinary)
    _weigh(guide, pool, pool.caustic, caustic)
    for cluster in range(guide.clusters):
        pool.flux[guide.clusters + cluster] = 0.001 + (mix(seed << 32 ^ mix(sample << 16 ^ cluster)) >> 8) * 5.948e-8
    _resample(guide, pool, pool.ordinary, ordinary)
    _resample(guide, pool, pool.caustic, caustic)
    for bucket in range(pool.bucket_mask + 1):
        pool.buckets[bucket] = _UNUSED
    for index in range(caustic):
        if pool.caustic[index].source_radiance == INFINITY and not pool.caustic[index].extended:
            bucket = bucket_of(pool, floor(pool.caustic[index].point.position * (0.5 / merge_radius(guide, sample))))
            pool.links[index], pool.buckets[bucket] = pool.buckets[bucket], index


@device
def _weigh(guide: Guide, pool: Pool, photons: Array[Photon], count: int) -> None:
    for index in range(count):
        photon = photons[index]
        region = region_of(guide, photon.point)
        if photon.source_radiance > 0.0:
            photon.cluster = region.caustic_cluster
        else:
            photon.cluster = where(region.share > 0.0, region.cluster, _UNUSED)
        if photon.cluster != _UNUSED:
            pool.flux[photon.cluster] += brightness(photon)


@device
def _resample(guide: Guide, pool: Pool, photons: Array[Photon], count: int) -> None:
    """Systematically: each cluster has a mark that its photons push along, and each whole step fills a slot."""
    for index in range(count):
        photon = photons[index]
        if photon.cluster == _UNUSED or not brightness(photon) > 0.0:
            continue
        each, before = pool.flux[photon.cluster] / _SLOTS, pool.flux[guide.clusters + photon.cluster]
        pool.flux[guide.clusters + photon.cluster] = before + brightness(photon) / each
        for slot in range(int(before), min(int(before + brightness(photon) / each), _SLOTS)):
            # Dealt out in turn, so that a photon that fills several slots is in several blocks.
            block = photon.cluster * BLOCKS + slot % BLOCKS
            _store(guide, pool, photon, index, block, slot // BLOCKS, each / brightness(photon))


@device
def _store(guide: Guide, pool: Pool, photon: Photon, index: int, block: int, lane: int, scale: float) -> None:
    point, slot, eight = photon.point, pool.slots[8 * block + lane], pool.candidates[block]
    slot.photon, slot.bounces, slot.caustic = index, photon.bounces, photon.source_radiance > 0.0
    slot.plain, slot.power = not (slot.caustic or point.finished), photon.power * scale
    if slot.plain:
        slot.power *= point.matte if point.in_fog else send(point, point.normal, photon.to_light).matte * PI
    position, axis = off_surface(point, point.normal), where(point.in_fog, -photon.to_light, point.normal)
    eight.x[lane], eight.y[lane], eight.z[lane] = position.x, position.y, position.z
    eight.axis_x[lane], eight.axis_y[lane], eight.axis_z[lane] = axis.x, axis.y, axis.z
    eight.shape[lane] = where(
        point.in_fog, point.anisotropy, where(slot.caustic and transmits(point), TWO_SIDED, OPAQUE)
    )
    eight.share[lane] = region_of(guide, point).share / (max(mean(point.extinction), 1e-20) if point.in_fog else 1.0)
