"""From the noisy light at the sites to smooth light at the nodes.

Level by level, each node takes the mean of the sites around it, but departs from the level above only as far as that
difference stands out from the noise. So a young bake is coarse and smooth, and detail comes as it is earned.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.bake.light.cuts import cell_of, on_own_side
from tyndall.bake.light.layout import NODES, Layout
from tyndall.bake.light.sites import CELLS, Site
from tyndall.jit import Array, Byte, Record, Vec, Wide, device, floats, kernel, maximum, minimum, where
from tyndall.optics.elementary import exp

Floats = NDArray[np.float32]

# What is summed for a site. `FLOW` is three lanes: the directions that light comes from, times its brightness.
COLOR, FLOW, SQUARE, COUNT = slice(0, 3), slice(3, 6), 6, 7

_BEHIND_A_WALL = 30.0
"""A site that is so many times darker than a node, beyond doubt, is taken to be walled off from the node's light."""
_SURE = 3.0
"""The samples that should have found light, for their finding none to be beyond doubt."""
_EVENINGS, _ALIKE = 2, 4.0
"""Passes of averaging, among neighbours whose squared difference is within about so many times its variance."""


class Field(NamedTuple):
    values: Floats
    """For each node, the colour in nits and then the flow."""
    known: NDArray[np.bool_]
    """Whether any site is near the node."""
    at_sites: Floats
    """The field's brightness at each site."""


class _Level(Record):
    """The entries that reach down to one level."""

    sites: Array[Site]
    site_of: Array[int]
    entries: Array[int]
    brick_of: Array[int]
    corners: Array[Vec]
    cell_sizes: Array[float]
    nodes: Array[int]
    cuts: Array[Byte]
    count: int
    first_node: int


def fit_field(layout: Layout, sums: Floats) -> Field:
    """`sums` has eight for each site."""
    bricks, entries = layout.bricks, layout.entries
    counts = sums[:, COUNT]
    means = floats(sums / np.maximum(counts, 1)[:, None])
    brightness = means[:, COLOR].mean(1)
    variances = np.maximum(means[:, SQUARE] - brightness**2 * (counts > 1), 0) / np.maximum(counts - 1, 1)
    # What is hemmed in and black lies inside something, and should not darken what is beside it.
    if_black = np.where(layout.sites["enclosed"] > 0, 0, np.where(layout.sites["cramped"] > 0, 1e-3, 1))
    trust = floats(np.where(brightness == 0, if_black, 1) * (counts > 0))
    # The share of a site's samples that find light, times its brightness.
    means[:, SQUARE] = brightness * (brightness**2 / np.maximum(means[:, SQUARE], 1e-30))
    means[:, COUNT], witnesses = 1, floats(np.where(layout.sites["cramped"] > 0, 0, counts))

    values = floats(np.zeros((bricks.nodes.max(initial=-1) + 1, 8)))
    known, expected = np.zeros(len(values), bool), floats(np.zeros((len(entries.sites), 8)))
    finest = np.bincount(entries.bricks, minlength=len(bricks.levels)) > 0
    for depth in range(len(layout.levels)):
        level = _level_record(layout, depth)
        nodes = bricks.nodes[bricks.levels == depth] - level.first_node
        span = slice(level.first_node, level.first_node + nodes.max() + 1)
        measured, prior = np.zeros((2, nodes.max() + 1, 8), np.float32)
        noise = np.zeros(len(prior), np.float32)
        _spread(level, entries.weights, trust, means, floats(variances), expected, measured, prior, noise)
        known[span], weights = prior[:, COUNT] > 0, np.maximum(measured[:, COUNT], 1e-15)
        sampled = measured[:, COUNT] > 0
        measured, prior = measured / weights[:, None], prior / np.maximum(prior[:, COUNT:], 1e-15)
        noise /= weights**2
        belief = _belief(measured, prior, noise, sampled, nodes) if depth else sampled
        values[span] = _evened(floats(prior + belief[:, None] * (measured - prior)), measured, noise, nodes)
        values[span, SQUARE] = measured[:, SQUARE] / np.maximum(measured[:, COLOR].mean(1), 1e-30)
        _darken_walled(level, floats(finest), means, trust, witnesses, values[span])
        _interpolate(level, values[span], expected)
    at_sites = np.zeros(len(sums), np.float32)
    at_sites[entries.sites] = expected[:, COLOR].mean(1)
    return Field(values[:, :SQUARE], known, at_sites)


def _level_record(layout: Layout, depth: int) -> _Level:
    bricks, level = layout.bricks, layout.levels[depth]
    return _Level(
        sites=layout.sites,
        site_of=layout.entries.sites,
        entries=level.entries,
        brick_of=level.bricks,
        corners=bricks.corners,
        cell_sizes=bricks.cell_sizes,
        nodes=bricks.nodes,
        cuts=bricks.cuts,
        count=len(level.entries),
        first_node=int(bricks.nodes[bricks.levels == depth].min()),
    )


def _belief(
    measured: Floats, prior: Floats, noise: Floats, sampled: NDArray[np.bool_], nodes: NDArray[np.int32]
) -> Floats:
    """Wiener's share of each node's departure that is real, judged by the bricks around it and then by itself."""

    def around(quantity: Floats) -> Floats:
        of_brick = (quantity * sampled)[nodes].sum(1) / np.maximum(sampled[nodes].sum(1), 1)
        return floats(np.bincount(nodes.ravel(), np.repeat(of_brick, NODES)) / np.bincount(nodes.ravel()))

    bright, before = measured[:, COLOR].mean(1), prior[:, COLOR].mean(1)
    scale = np.maximum((bright + before) / 2, 1e-15) ** 2
    departure, noise = (bright - before) ** 2 / scale, np.minimum(noise / scale, 4)
    usual_noise = around(noise)
    signal = np.maximum(around(departure) - usual_noise, 0)
    noise = np.maximum(noise, usual_noise)
    signal = np.maximum(signal, departure - 8 * noise)
    return np.asarray(sampled * (signal + 1e-12) / (signal + noise + 1e-12), np.float32)


def _evened(values: Floats, measured: Floats, noise: Floats, nodes: NDArray[np.int32]) -> Floats:
    """Each node, averaged with those beside it that differ by no more than their noise explains."""
    doubts = floats(np.minimum(noise / np.maximum(measured[:, COLOR].mean(1), 1e-15) ** 2, 1))
    for _ in range(_EVENINGS):
        sums = floats(values.copy())
        _add_neighbours(np.ascontiguousarray(nodes, np.int32), nodes.size, doubts, floats(values), sums)
        values = sums / np.maximum(sums[:, COUNT:], 1e-15)
    return values


@kernel
def _add_neighbours(
    nodes: Array[int], count: int, doubts: Array[float], values: Array[Wide], sums: Array[Wide]
) -> None:
    """The difference is judged against the darker of the two, so that no light creeps into the dark."""
    for index in range(count):
        stride = 1
        for _axis in range(3):
            if index // stride % (CELLS + 1) < CELLS:
                one, other = nodes[index], nodes[index + stride]
                first, second = values[one], values[other]
                a, b = first[0] + first[1] + first[2], second[0] + second[1] + second[2]
                if min(a, b) > 0.0:
                    contrast = (a - b) / min(a, b)
                    weight = exp(-contrast * contrast / (_ALIKE * (doubts[one] + doubts[other]) + 1e-9))
                    sums[one] += second * weight
                    sums[other] += first * weight
            stride *= CELLS + 1


@device
def _locate(level: _Level, index: int) -> tuple[int, Vec]:
    """Where in `nodes` the cell of an entry starts, and how far across the cell the entry is."""
    brick, site = level.brick_of[index], level.sites[level.site_of[level.entries[index]]]
    at = (site.position - level.corners[brick]) / level.cell_sizes[brick]
    cell, low = cell_of(at)
    fraction = on_own_side(level.cuts, CELLS * CELLS * CELLS * brick + cell, minimum(maximum(at - low, 0.0), 1.0))
    return NODES * brick + int((low.x * (CELLS + 1) + low.y) * (CELLS + 1) + low.z), fraction


@device
def _corner(level: _Level, start: int, fraction: Vec, corner: int) -> tuple[int, float]:
    """One of the eight nodes of a cell, and its trilinear weight."""
    x, y, z = corner >> 2, corner >> 1 & 1, corner & 1
    share = where(Vec(x, y, z) > 0.0, fraction, 1.0 - fraction)
    node = level.nodes[start + (x * (CELLS + 1) + y) * (CELLS + 1) + z] - level.first_node
    return node, share.x * share.y * share.z


@kernel
def _spread(
    level: _Level,
    weights: Array[float],
    trust: Array[float],
    means: Array[Wide],
    variances: Array[float],
    expected: Array[Wide],
    measured: Array[Wide],
    prior: Array[Wide],
    noise: Array[float],
) -> None:
    """Weighted sums at the nodes: of the sites' light, of what the level above expects there, and of variances."""
    for index in range(level.count):
        entry = level.entries[index]
        site = level.site_of[entry]
        start, fraction = _locate(level, index)
        believed = where(Wide(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0) > 0.0, Wide(1.0), expected[entry])
        for corner in range(8):
            node, share = _corner(level, start, fraction, corner)
            weight = share * weights[entry]
            measured[node] += means[site] * (weight * trust[site])
            prior[node] += believed * (weight * max(trust[site], 1e-3))
            noise[node] += variances[site] * (weight * trust[site]) * (weight * trust[site])


@kernel
def _darken_walled(
    level: _Level,
    finest: Array[float],
    means: Array[Wide],
    trust: Array[float],
    witnesses: Array[float],
    values: Array[Wide],
) -> None:
    """Where a node serves both sides of a wall that no cut follows, the dark side wins.

    A node's `SQUARE` lane holds the share of samples that find light at the lit sites around it, or 0 if none is lit.
    """
    for index in range(level.count):
        site = level.site_of[level.entries[index]]
        if finest[level.brick_of[index]] == 0.0 or trust[site] == 0.0:
            continue
        start, fraction = _locate(level, index)
        own = means[site]
        for corner in range(8):
            node, share = _corner(level, start, fraction, corner)
            value = values[node]
            far_darker = _BEHIND_A_WALL * (own[0] + own[1] + own[2]) < value[0] + value[1] + value[2]
            if share > 0.0 and far_darker and (witnesses[site] * value[SQUARE] > _SURE or value[SQUARE] == 0.0):
                values[node] = where(Wide(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0) > 0.0, value, own)


@kernel
def _interpolate(level: _Level, values: Array[Wide], expected: Array[Wide]) -> None:
    for index in range(level.count):
        start, fraction = _locate(level, index)
        light = Wide(0.0)
        for corner in range(8):
            node, share = _corner(level, start, fraction, corner)
            light += values[node] * share
        expected[level.entries[index]] = light
