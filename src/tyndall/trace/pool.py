"""One pass's photons, made ready for camera paths to use.

Each cluster is resampled to a fixed number of equally bright photons, stored eight abreast. Caustic photons from
lights with no size also go in a hash grid, for merging.

There are three steps: weighing photons, dealing them to slots, and storing them there. A CPU thread takes all three for
a pass. A GPU takes the first and the last, and leaves the second, which is serial and reads only the weights, to a CPU.
"""

from typing import Annotated

from tyndall.jit import Array, Record, Vec, device, floor, kernel, parallel, sqrt, where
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


class Weight(Record):
    """What dealing needs to know of a photon. A pass's ordinary photons come first, and then its caustic ones."""

    cluster: int
    brightness: float
    bucket: int


class Choice(Record):
    """What goes in a slot."""

    photon: int
    """Counted as the weights are."""
    scale: float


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
def fill_pool(
    guide: Guide,
    pool: Pool,
    weights: Array[Weight],
    choices: Array[Choice],
    ordinary: int,
    caustic: int,
    seed: int,
    sample: int,
) -> None:
    """From so many photons of each population."""
    for index in range(ordinary + caustic):
        _weigh(guide, pool, index, ordinary, sample, weights[index])
    _deal(guide, pool, weights, choices, ordinary, caustic, seed, sample)
    for index in range(_SLOTS * guide.clusters):
        _fill_slot(guide, pool, index, choices[index], ordinary)


@parallel
def weigh_photon(index: int, guide: Guide, pool: Pool, weights: Array[Weight], ordinary: int, sample: int) -> None:
    _weigh(guide, pool, index, ordinary, sample, weights[index])


@kernel
def deal_photons(
    guide: Guide,
    pool: Pool,
    weights: Array[Weight],
    choices: Array[Choice],
    ordinary: int,
    caustic: int,
    seed: int,
    sample: int,
) -> None:
    """Of the pool, this touches only `flux` and the hash grid."""
    _deal(guide, pool, weights, choices, ordinary, caustic, seed, sample)


@parallel
def fill_slot(index: int, guide: Guide, pool: Pool, choices: Array[Choice], ordinary: int) -> None:
    _fill_slot(guide, pool, index, choices[index], ordinary)


@device
def _weigh(guide: Guide, pool: Pool, index: int, ordinary: int, sample: int, weight: Weight) -> None:
    photon = pool.ordinary[index] if index < ordinary else pool.caustic[index - ordinary]
    region = region_of(guide, photon.point)
    weight.brightness, weight.bucket = brightness(photon), _UNUSED
    if photon.source_radiance > 0.0:
        weight.cluster = region.caustic_cluster
    else:
        weight.cluster = where(region.share > 0.0, region.cluster, _UNUSED)
    if photon.source_radiance == INFINITY and not photon.extended:
        weight.bucket = bucket_of(pool, floor(photon.point.position * (0.5 / merge_radius(guide, sample))))


@device
def _deal(
    guide: Guide,
    pool: Pool,
    weights: Array[Weight],
    choices: Array[Choice],
    ordinary: int,
    caustic: int,
    seed: int,
    sample: int,
) -> None:
    for cluster in range(guide.clusters):
        pool.flux[cluster] = 0.0
        pool.flux[guide.clusters + cluster] = 0.001 + (mix(seed << 32 ^ mix(sample << 16 ^ cluster)) >> 8) * 5.948e-8
    for index in range(ordinary + caustic):
        if weights[index].cluster != _UNUSED:
            pool.flux[weights[index].cluster] += weights[index].brightness
    _resample(guide, pool, weights, choices, ordinary + caustic)
    for bucket in range(pool.bucket_mask + 1):
        pool.buckets[bucket] = _UNUSED
    for index in range(caustic):
        bucket = weights[ordinary + index].bucket
        if bucket != _UNUSED:
            pool.links[index], pool.buckets[bucket] = pool.buckets[bucket], index


@device
def _resample(guide: Guide, pool: Pool, weights: Array[Weight], choices: Array[Choice], count: int) -> None:
    """Systematically: each cluster has a mark that its photons push along, and each whole step fills a slot."""
    for index in range(_SLOTS * guide.clusters):
        choices[index].photon = _UNUSED
    for index in range(count):
        cluster, bright = weights[index].cluster, weights[index].brightness
        if cluster == _UNUSED or not bright > 0.0:
            continue
        each, before = pool.flux[cluster] / _SLOTS, pool.flux[guide.clusters + cluster]
        pool.flux[guide.clusters + cluster] = before + bright / each
        for slot in range(int(before), min(int(before + bright / each), _SLOTS)):
            choice = choices[cluster * _SLOTS + slot]
            choice.photon, choice.scale = index, each / bright
    # Rounding may leave a mark just short of the last slot.
    for last in range(_SLOTS - 1, _SLOTS * guide.clusters, _SLOTS):
        if choices[last].photon == _UNUSED:
            choices[last] = choices[last - 1]


@device
def _fill_slot(guide: Guide, pool: Pool, index: int, choice: Choice, ordinary: int) -> None:
    # Dealt out in turn, so that a photon that fills several slots is in several blocks.
    block, lane = index // _SLOTS * BLOCKS + index % BLOCKS, index % _SLOTS // BLOCKS
    if choice.photon == _UNUSED:
        _clear(pool.slots[8 * block + lane], pool.candidates[block], lane)
    else:
        own = where(choice.photon < ordinary, choice.photon, choice.photon - ordinary)
        photon = pool.ordinary[own] if choice.photon < ordinary else pool.caustic[own]
        _store(guide, pool, photon, own, block, lane, choice.scale)


@device
def _clear(slot: Slot, eight: Candidates, lane: int) -> None:
    """The memory is used again and again, and no pass may depend on the one before."""
    slot.power, slot.photon, slot.bounces, slot.plain, slot.caustic = Vec(0.0), 0, 0, True, False
    eight.x[lane] = eight.y[lane] = eight.z[lane] = eight.shape[lane] = eight.share[lane] = 0.0
    eight.axis_x[lane] = eight.axis_y[lane] = eight.axis_z[lane] = 0.0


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
