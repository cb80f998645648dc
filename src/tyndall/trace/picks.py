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

_ROUNDS = 3
_HALVES = 2
_JOINS = 8
_STREAM = -2 << 20
_TRUST = 0.7
"""How many trials the estimate so far counts as."""


def with_picks(plan: Plan, picks: Floats) -> Plan:
    sums = np.pad(picks.cumsum(1), ((0, 0), (1, 0))).astype(np.float32)
    return dataclasses.replace(plan, guide=dataclasses.replace(plan.guide, pick_sums=sums))


def refine_picks(plan: Plan, picks: Floats, visits: NDArray[Any], seed: int, run: Run) -> tuple[Floats, float]:
    """Each visit's `weight` is its worth. Also returns the mean light that joins bring to a visit, times its worth."""

    def trial(plan: Plan, number: int) -> NDArray[np.float32]:
        pool, _ = Pass(plan).prepare(seed, number)
        tallies, own = np.zeros(2 * picks.size + 1, np.float32), picked(visits, slice(number % _HALVES, None, _HALVES))
        _try_joins(plan.world, plan.guide, pool, own, len(own), seed, number, tallies, picks.size)
        return tallies

    for first in range(0, _ROUNDS * _HALVES, _HALVES):
        tallies = sum(run(functools.partial(trial, with_picks(plan, picks), first + half) for half in range(_HALVES)))
        squares, trials = tallies[:-1].reshape(2, *picks.shape)
        picks = np.sqrt((plan.guide.T[8] ** 2 * squares + _TRUST * picks**2) / (trials + _TRUST))
    return picks, float(tallies[-1]) / len(visits)


@kernel
def _try_joins(
    world: World,
    guide: Guide,
    pool: Pool,
    visits: Array[Visit],
    count: int,
    seed: int,
    trial: int,
    tallies: Array[float],
    size: int,
) -> None:
    """The tallies are a table of sums of squares, one of counts, and the sum of all the light."""
    sampler, join = local(Sampler), local(Join)
    start(sampler, world.sobol, seed, _STREAM, 0, trial)
    for index in range(count):
        visit, u = visits[index], noise(sampler)
        edge = Edge(region_of(guide, visit.point).cell, visit.weight, 0.0)
        first = edge.cell * (guide.clusters + 1)
        for repeat in range(_JOINS if guide.pick_sums[first + guide.clusters] > 0.0 else 0):
            cluster, chance, _ = choose(guide.pick_sums, first, guide.clusters, (repeat + u.x) / _JOINS)
            join.cluster = cluster
            begin_join(pool, join, noise(sampler).x)
            choose_photon(guide, pool, visit.point, visit.to_eye, edge, join)
            weigh_join(guide, pool, visit.point, visit.to_eye, edge, world.max_bounces - visit.bounces - 1, join)
            light = mean(across(world, visit.point, join, sampler))
            tallies[edge.cell * guide.clusters + cluster] += light * light
            tallies[size + edge.cell * guide.clusters + cluster] += 1.0
            tallies[2 * size] += visit.weight * light / (chance * _JOINS)
