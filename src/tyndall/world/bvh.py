"""An eight-wide bounding volume hierarchy over boxes, built top down by the binned surface area heuristic."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import Array, Record, Vec, device, greatest, kernel, local, maximum, minimum, rows
from tyndall.optics.elementary import INFINITY, clamp

_BINS = 16
_DEEPEST_HEURISTIC = 20
STACK = 256
"""Enough for any tree: below the deepest level that the heuristic may reach, groups are halved by count."""


class Node(Record):
    bounds: Annotated[Array[float], 48]
    """Eight children's low X, then their high X, and so for Y and Z. An absent child's box is inside out."""
    children: Annotated[Array[int], 8]
    """A node's number, or a leaf's number with its bits inverted."""
    padding: Annotated[Array[int], 8]


class Group(Record):
    """A box around the `count` items from `first`. An item is itself a group of one, with its own number."""

    low: Vec
    high: Vec
    first: int
    count: int


class Tree(NamedTuple):
    nodes: NDArray[Any]
    order: NDArray[np.int32]
    """The items, leaf by leaf."""
    leaves: NDArray[np.int32]
    """Each leaf's first place in `order`, and its count."""


class _Task(Record):
    group: Group
    node: int
    depth: int


class _Workspace(Record):
    tasks: Annotated[Array[_Task], STACK]
    children: Annotated[Array[Group], 8]
    bins: Annotated[Array[Group], 3 * _BINS]
    costs_after: Annotated[Array[float], _BINS]
    side: Group
    spare: Group


def boxes(low: NDArray[Any], high: NDArray[Any]) -> NDArray[Any]:
    """Items for `build_tree`, grown by more than rounding to float32 takes away."""
    items = rows(Group, len(low))
    margin = 4e-7 * np.maximum(abs(low), abs(high))
    items["low"], items["high"], items["first"] = low - margin, high + margin, np.arange(len(low))
    return items


def build_tree(items: NDArray[Any], leaf_size: int) -> Tree:
    """The items are reordered. Nodes come before their children."""
    # These are upper bounds, and pages that are never touched cost no memory.
    nodes = rows(Node, len(items) // min(leaf_size, 3) + 1)
    leaves, counts = np.zeros((len(items), 2), np.int32), np.zeros(2, np.int32)
    _build(items, len(items), leaf_size, nodes, leaves, counts)
    return Tree(nodes[: counts[0]], items["first"].copy(), leaves[: counts[1]])


@device
def _clear(group: Group) -> None:
    group.low, group.high, group.count = Vec(INFINITY), Vec(-INFINITY), 0


@device
def _grow(group: Group, other: Group, count: int) -> None:
    group.low, group.high = minimum(group.low, other.low), maximum(group.high, other.high)
    group.count += count


@device
def _enclose(group: Group, items: Array[Group], first: int, count: int) -> None:
    _clear(group)
    group.first = first
    for index in range(first, first + count):
        _grow(group, items[index], 1)


@device
def _area(group: Group) -> float:
    size = group.high - group.low
    return size.x * (size.y + size.z) + size.y * size.z


@device
def _cost(group: Group, leaf_size: int) -> float:
    """A leaf costs the same however full it is."""
    return _area(group) * ((group.count + leaf_size - 1) // leaf_size) if group.count > 0 else INFINITY


@device
def _bin(item: Group, low: Vec, scale: Vec, axis: int) -> int:
    return int(clamp(((item.low + item.high - low) * scale)[axis], 0.0, _BINS - 1.0))


@device
def _partition(items: Array[Group], group: Group, leaf_size: int, work: _Workspace) -> int:
    """Sort a group about the cheapest plane, and return how many items are before it; 0 if none parts them."""
    low, high = Vec(INFINITY), Vec(-INFINITY)
    for index in range(group.first, group.first + group.count):
        doubled_centre = items[index].low + items[index].high
        low, high = minimum(low, doubled_centre), maximum(high, doubled_centre)
    if greatest(high - low) <= 0.0:
        return 0
    scale = _BINS / maximum(high - low, 1e-30)
    for index in range(3 * _BINS):
        _clear(work.bins[index])
    for index in range(group.first, group.first + group.count):
        for axis in range(3):
            _grow(work.bins[axis * _BINS + _bin(items[index], low, scale, axis)], items[index], 1)

    best_cost, best_axis, best_bin = INFINITY, 0, -1
    for axis in range(3):
        _clear(work.side)
        for index in range(_BINS - 1, 0, -1):
            _grow(work.side, work.bins[axis * _BINS + index], work.bins[axis * _BINS + index].count)
            work.costs_after[index - 1] = _cost(work.side, leaf_size)
        _clear(work.side)
        for index in range(_BINS - 1):
            _grow(work.side, work.bins[axis * _BINS + index], work.bins[axis * _BINS + index].count)
            cost = _cost(work.side, leaf_size) + work.costs_after[index]
            if cost < best_cost:
                best_cost, best_axis, best_bin = cost, axis, index

    middle = group.first
    for index in range(group.first, group.first + group.count):
        if _bin(items[index], low, scale, best_axis) <= best_bin:
            work.spare = items[index]
            items[index] = items[middle]
            items[middle] = work.spare
            middle += 1
    return middle - group.first


@device
def _divide(items: Array[Group], task: _Task, leaf_size: int, work: _Workspace) -> int:
    """Fill `work.children` by splitting the largest one until there are eight, and return how many there are."""
    work.children[0] = task.group
    deep = task.depth > _DEEPEST_HEURISTIC
    for count in range(1, 8):
        largest, largest_size = -1, -1.0
        for child in range(count):
            group = work.children[child]
            size = float(group.count) if deep else _area(group)
            if group.count > leaf_size and size > largest_size:
                largest, largest_size = child, size
        if largest < 0:
            return count
        group = work.children[largest]
        before = 0 if deep else _partition(items, group, leaf_size, work)
        before = before if before > 0 else group.count // 2
        _enclose(work.children[count], items, group.first + before, group.count - before)
        _enclose(group, items, group.first, before)
    return 8


@kernel
def _build(
    items: Array[Group], count: int, leaf_size: int, nodes: Array[Node], leaves: Array[int], counts: Array[int]
) -> None:
    work = local(_Workspace)
    _enclose(work.tasks[0].group, items, 0, count)
    work.tasks[0].node, work.tasks[0].depth = 0, 0
    waiting, node_count, leaf_count = 1, 1, 0
    while waiting > 0:
        waiting -= 1
        task = work.tasks[waiting]
        node, depth = nodes[task.node], task.depth
        present = _divide(items, task, leaf_size, work)
        for lane in range(8):
            child = work.children[lane]
            if lane >= present:
                _clear(child)
            for axis in range(3):
                node.bounds[16 * axis + lane], node.bounds[16 * axis + 8 + lane] = child.low[axis], child.high[axis]
            if child.count > leaf_size:
                later = work.tasks[waiting]
                later.group, later.node, later.depth = child, node_count, depth + 1
                node.children[lane] = node_count
                waiting, node_count = waiting + 1, node_count + 1
            elif child.count > 0:
                leaves[2 * leaf_count], leaves[2 * leaf_count + 1] = child.first, child.count
                node.children[lane] = ~leaf_count
                leaf_count += 1
    counts[0], counts[1] = node_count, leaf_count
