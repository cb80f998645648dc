"""Learning how many joins each cell of camera vertices should make to each cluster of photons.

The best number is in proportion to the root mean square of what one join gives. That depends on the shares, which
depend on the numbers, so the two are refined together.
"""

import dataclasses
import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import Array, kernel, local, picked
from tyndall.optics.sampler import Sampler, noise, start
from tyndall.optics.vectors import mean
from tyndall.optics.warps import choose
from tyndall.trace.guide import Edge, Guide, region_of
from tyndall.trace.joins import Join, across, begin_join, choose_photon, weigh_join
from tyndall.trace.passes import Pass, Plan, Run
from tyndall.trace.pool import Pool
from tyndall.trace.state import Visit
from tyndall.world.world import World

Floats = NDArray[np.float64]

JOINS_PER_LIGHT = 8
"""The joins to make for light that is as bright as the pixel."""

_ROUNDS = 3
_HALVES = 2
_JOINS = 8
_STREAM = -2 << 20
_TRUST = 1.5
"""How many trials the estimate so far counts as."""


def with_picks(plan: Plan, picks: Floats) -> Plan:
    sums = np.pad(picks.cumsum(1), ((0, 0), (1, 0))).astype(np.float32)
    return dataclasses.replace(plan, guide=dataclasses.replace(plan.guide, pick_sums=sums))


def picks_of(plan: Plan) -> Floats:
    return np.diff(np.asarray(plan.guide.pick_sums, float), axis=1)


def refine_picks(plan: Plan, picks: Floats, visits: NDArray[Any], seed: int, run: Run) -> Floats:
    """Each visit's `weight` is its worth."""

    def trial(plan: Plan, number: int) -> NDArray[np.float32]:
        pool, _ = Pass(plan).prepare(seed, number)
        tallies, own = np.zeros((2, *picks.shape), np.float32), picked(visits, slice(number % _HALVES, None, _HALVES))
        _try_joins(plan.world, plan.guide, pool, own, len(own), seed, number, tallies[0], tallies[1])
        return tallies

    for first in range(0, _ROUNDS * _HALVES, _HALVES):
        jobs = (functools.partial(trial, with_picks(plan, picks), first + half) for half in range(_HALVES))
        squares, trials = np.sum(run(jobs), 0, dtype=float)
        found, expected = JOINS_PER_LIGHT**2 * squares, picks**2
        # What was found for a whole cluster, and for a whole cell, also corrects the pairs that were hardly tried.
        for axis in (0, 1):
            ratios = np.minimum(found / (expected + 1e-300), 30 * trials)
            expected = expected * (ratios.sum(axis, keepdims=True) + 2) / (trials.sum(axis, keepdims=True) + 2)
        picks = np.sqrt((found + _TRUST * expected) / (trials + _TRUST))
    return picks


@kernel
def _try_joins(
    world: World,
    guide: Guide,
    pool: Pool,
    visits: Array[Visit],
    count: int,
    seed: int,
    trial: int,
    squares: Array[float],
    trials: Array[float],
) -> None:
    """Adds to two tables, with an entry for each cell and cluster."""
    sampler, join = local(Sampler), local(Join)
    start(sampler, world.sobol, seed, _STREAM, trial)
    for index in range(count):
        visit, u = visits[index], noise(sampler)
        edge = Edge(region_of(guide, visit.point).cell, visit.weight, 0.0)
        first = edge.cell * (guide.clusters + 1)
        for repeat in range(_JOINS if guide.pick_sums[first + guide.clusters] > 0.0 else 0):
            cluster, _, _ = choose(guide.pick_sums, first, guide.clusters, (repeat + u.x) / _JOINS)
            join.cluster, join.short_edge = cluster, guide.short_edge
            begin_join(pool, join, noise(sampler).x)
            choose_photon(guide, pool, visit.point, visit.to_eye, edge, join)
            weigh_join(guide, pool, visit.point, visit.to_eye, edge, world.max_bounces - visit.bounces - 1, join)
            light = mean(across(world, visit.point, join, sampler))
            squares[edge.cell * guide.clusters + cluster] += light * light
            trials[edge.cell * guide.clusters + cluster] += 1.0
