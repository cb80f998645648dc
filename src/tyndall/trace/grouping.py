"""Two ways of dividing weighted points: an octree that kernels can look places up in, and compact groups."""

import heapq
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.trace.guide import KINDS, OCTREE_BITS, OUTSIDE

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
_SPREAD_BITS = (np.arange(1 << OCTREE_BITS)[:, None] >> np.arange(OCTREE_BITS) & 1) @ 8 ** np.arange(OCTREE_BITS)


class Octree(NamedTuple):
    """Regions are numbered along a space-filling curve, after `OUTSIDE`."""

    corner: Floats
    side: float
    nodes: NDArray[np.int32]
    first_keys: Integers
    sizes: Floats
    """The side of each region."""

    @property
    def kinds(self) -> Integers:
        return np.maximum(self.first_keys, 0) >> 3 * OCTREE_BITS

    def regions_of(self, points: NDArray[Any]) -> Integers:
        return np.searchsorted(self.first_keys, _keys(points, self.corner, self.side), "right") - 1


def _keys(points: NDArray[Any], corner: Floats, side: float) -> Integers:
    """Each `Point`'s kind, as `kind_of` gives it, and then its place along the curve; -1 outside the cube."""
    normal = points["normal"]
    axis = abs(normal).argmax(1)
    kind = np.where(points["in_fog"], KINDS - 1, 2 * axis + (normal[np.arange(len(axis)), axis] < 0))
    x, y, z = np.floor((points["position"].T - corner[:, None]) * ((1 << OCTREE_BITS) / side)).astype(np.int64)
    bits = [_SPREAD_BITS.take(along, mode="clip") for along in (x, y, z)]
    return np.where((x | y | z) >> OCTREE_BITS, -1, kind << 3 * OCTREE_BITS | bits[0] << 2 | bits[1] << 1 | bits[2])


def build_octree(corner: Floats, side: float, *weighted: tuple[NDArray[Any], Floats]) -> Octree:
    """Over tables of `Point`s. A region is divided if their weights in it come to more than 1."""
    keys = np.concatenate([_keys(points, corner, side) for points, _ in weighted])
    order = np.argsort(keys)
    keys, sums = keys[order], np.r_[0, np.concatenate([weights for _, weights in weighted])[order].cumsum()]
    parents, count = np.arange(KINDS) << 3 * OCTREE_BITS, KINDS
    entries, starts, sizes = [], [], []
    for bits in reversed(range(OCTREE_BITS)):
        edges = parents[:, None] + (np.arange(9) << 3 * bits)
        divide = (np.diff(sums[np.searchsorted(keys, edges)]) > 1).ravel() & (bits > 0)
        entries.append(np.where(divide, count + divide.cumsum() - 1, -1))
        starts.append(edges[:, :8].ravel())
        sizes.append(np.full(len(divide), side * 2.0 ** (bits - OCTREE_BITS)))
        parents, count = starts[-1][divide], count + int(divide.sum())
    nodes, first_keys = np.concatenate(entries).astype(np.int32), np.concatenate(starts)
    leaves = np.flatnonzero(nodes < 0)
    leaves = leaves[np.argsort(first_keys[leaves])]
    nodes[leaves] = ~(OUTSIDE + 1 + np.arange(len(leaves)))
    return Octree(corner, side, nodes, np.r_[-1, first_keys[leaves]], np.r_[side, np.concatenate(sizes)[leaves]])


def group(positions: Floats, weights: Floats, kinds: Integers, count: int) -> Integers:
    """Each point's group. Kinds never mix, and the heaviest, widest groups are halved until there are enough."""
    labels = np.unique(kinds, return_inverse=True)[1]
    made, waiting = int(labels.max(initial=-1)) + 1, list[tuple[float, int, Integers, Integers]]()

    def consider(label: int, members: Integers) -> None:
        own, heft = positions[members], weights[members]
        offsets = own - heft @ own / heft.sum()
        spread = heft @ offsets**2
        beyond = offsets[:, spread.argmax()] > 0
        if beyond.any() and not beyond.all():
            heapq.heappush(waiting, (-float(heft.sum() * spread.sum()), label, members[beyond], members[~beyond]))

    for label in range(made):
        consider(label, np.flatnonzero(labels == label))
    while waiting and made < count:
        _, label, moved, kept = heapq.heappop(waiting)
        labels[moved] = made
        consider(label, kept)
        consider(made, moved)
        made += 1
    return labels


def sums_by(labels: Integers, values: Floats, count: int = 0) -> Floats:
    """The sum for each label, of at least `count` labels."""
    return np.bincount(labels, values, count).astype(float)


def centres_of(labels: Integers, positions: NDArray[Any], weights: Floats, count: int) -> Floats:
    """The weighted mean position for each label."""
    sums = np.stack([sums_by(labels, weights * positions[:, axis], count) for axis in range(3)], 1)
    return sums / np.maximum(sums_by(labels, weights, count), 1e-300)[:, None]


def thinned(weights: Floats, count: int) -> Integers:
    """So many indices, each as often as its weight deserves."""
    sums = np.cumsum(weights)
    return np.asarray(np.searchsorted(sums, (np.arange(count) + 0.5) / count * sums[-1]))
