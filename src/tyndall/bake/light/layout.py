"""Where a bake keeps its light: for each kind of place, an octree of bricks, with nodes at their cells' corners."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.bake.light.cuts import cut_air, cut_surfaces
from tyndall.bake.light.octree import AIR_KIND, FINEST_LEVEL, Leaves, Space, divide, shares_of
from tyndall.bake.light.sites import CELLS
from tyndall.jit import floats, joined
from tyndall.trace.passes import Run
from tyndall.world.world import World

Integers = NDArray[np.int32]

NODES = (CELLS + 1) ** 3
_NODE_PLACES = np.array(list(itertools.product(range(CELLS + 1), repeat=3)))


class Bricks(NamedTuple):
    """By level, and within a level along a curve that keeps neighbours together."""

    kinds: Integers
    levels: Integers
    places: NDArray[np.int64]
    corners: NDArray[Any]
    cell_sizes: NDArray[Any]
    parents: Integers
    nodes: Integers
    """Neighbours of one level and kind share the nodes between them."""
    cuts: NDArray[np.uint8]


class Entries(NamedTuple):
    """A site has one for each kind that it counts toward."""

    sites: Integers
    bricks: Integers
    """The finest that holds it."""
    weights: NDArray[np.float32]


class Level(NamedTuple):
    """The entries that reach down to one level, and the brick there that holds each."""

    entries: Integers
    bricks: Integers


@dataclass(frozen=True, eq=False)
class Layout:
    space: Space
    sites: NDArray[Any]
    """Neighbours lie together; `cube` numbers the cubes of surfaces and then those of air."""
    entries: Entries
    bricks: Bricks
    levels: list[Level]


def lay_out(space: Space, world: World, surface_budget: int, air_budget: int, run: Run) -> Layout:
    surfaces, air = divide(space, world, False, surface_budget, run), divide(space, world, True, air_budget, run)
    air.sites["cube"] += len(surfaces.levels)
    sites = joined([surfaces.sites, air.sites])
    leaves = Leaves(np.r_[surfaces.levels, air.levels], np.r_[surfaces.places, air.places], sites)
    shares = shares_of(sites["normal"])
    site_of, kinds = np.nonzero(shares)
    pairs, pair_of = np.unique(sites["cube"][site_of] * 8 + kinds, return_inverse=True)
    bricks, of_pair = _bricks(space, pairs & 7, leaves.levels[pairs >> 3], leaves.places[pairs >> 3])
    brick_of = of_pair[pair_of]
    measure = (bricks.cell_sizes[brick_of] / bricks.cell_sizes.min(initial=np.inf)) ** np.where(kinds == AIR_KIND, 3, 2)
    entries = Entries(site_of.astype(np.int32), brick_of, floats(shares[site_of, kinds] * measure.clip(1, 1e6)))
    layout = Layout(space, sites, entries, bricks, _levels(entries, bricks))
    _find_cuts(world, layout, run)
    return layout


def _levels(entries: Entries, bricks: Bricks) -> list[Level]:
    holding, levels = entries.bricks.copy(), []
    for depth in range(bricks.levels.max(initial=-1), -1, -1):
        reaching = np.flatnonzero(bricks.levels[holding] == depth).astype(np.int32)
        levels.append(Level(reaching, holding[reaching]))
        holding[reaching] = bricks.parents[holding[reaching]]
    return levels[::-1]


def curve_order(levels: NDArray[Any], places: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where cubes lie along Morton's curve."""
    finest = places << (FINEST_LEVEL - levels)[:, None]
    bits = (finest[:, :, None] >> np.arange(FINEST_LEVEL) & 1) << (3 * np.arange(FINEST_LEVEL) + np.c_[[2, 1, 0]])
    return np.asarray(bits.sum((1, 2)))


def _bricks(space: Space, kinds: NDArray[Any], levels: NDArray[Any], places: NDArray[Any]) -> tuple[Bricks, Integers]:
    """Some finest bricks and all above them; and where each of the first is among all."""

    def keys_of(kinds: NDArray[Any], levels: NDArray[Any], places: NDArray[Any]) -> NDArray[np.int64]:
        return np.asarray(levels.astype(np.int64) << 48 | curve_order(levels, places) << 3 | kinds)

    finest = keys_of(kinds, levels, places)
    leaf, rise = np.nonzero(np.arange(FINEST_LEVEL + 1) <= levels[:, None])
    kinds, levels, places = kinds[leaf], levels[leaf] - rise, places[leaf] >> rise[:, None]
    keys, first = np.unique(keys_of(kinds, levels, places), return_index=True)
    kinds, levels, places = kinds[first], levels[first], places[first]
    parents = np.searchsorted(keys, keys_of(kinds, np.maximum(levels - 1, 0), places >> 1))

    x, y, z = np.moveaxis(CELLS * places[:, None] + _NODE_PLACES, 2, 0)
    _, nodes = np.unique((levels << 3 | kinds)[:, None] << 48 | x << 32 | y << 16 | z, return_inverse=True)
    sides = space.side / 2.0**levels
    bricks = Bricks(
        kinds.astype(np.int32),
        levels.astype(np.int32),
        places,
        floats(space.corner + places * sides[:, None]),
        floats(sides / CELLS),
        parents.astype(np.int32),
        nodes.reshape(-1, NODES).astype(np.int32),
        np.zeros((len(keys), CELLS**3, 3), np.uint8),
    )
    return bricks, np.searchsorted(keys, finest).astype(np.int32)


def _find_cuts(world: World, layout: Layout, run: Run) -> None:
    """In the finest bricks, and in those that share nodes with them."""
    bricks, entries = layout.bricks, layout.entries
    shown = np.zeros(bricks.nodes.size, bool)
    shown[bricks.nodes[np.unique(entries.bricks)]] = True
    wanted, in_air = shown[bricks.nodes].any(1), bricks.kinds == AIR_KIND
    sums, shape = np.zeros((*bricks.cuts.shape, 2), np.float32), (bricks.corners, bricks.cell_sizes)
    for level in layout.levels:
        chosen = np.flatnonzero((wanted & ~in_air)[level.bricks])
        chosen = chosen[np.argsort(level.bricks[chosen], kind="stable")]
        site_of, brick_of = entries.sites[level.entries[chosen]], level.bricks[chosen]
        # Jobs end where bricks do, so that no two add to one cell.
        ends = [*np.unique(np.searchsorted(brick_of, brick_of[::8192])), len(chosen)]
        skim = functools.partial(cut_surfaces, world, layout.sites, site_of, brick_of, *shape, bricks.kinds, sums)
        run(functools.partial(skim, int(first), int(end)) for first, end in itertools.pairwise(ends))
    air = np.flatnonzero(wanted & in_air).astype(np.int32)
    cross = functools.partial(cut_air, world, air, *shape, sums)
    run(functools.partial(cross, first, min(first + 32, len(air))) for first in range(0, len(air), 32))
    total, count = sums[..., 0], sums[..., 1]
    bricks.cuts[:] = np.where(count > 0, 1 + np.rint(254 * (total / np.maximum(count, 1)).clip(0, 1)), 0)
