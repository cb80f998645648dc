"""A bake's pilot run: that of a render, with some of the sites in place of pixels."""

import dataclasses
import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.bake.light.field import COLOR
from tyndall.bake.light.measuring import Order, explore
from tyndall.jit import floats, joined, picked, rows
from tyndall.trace.glance import Glance, blurred
from tyndall.trace.guide import plain_guide
from tyndall.trace.passes import Pass, Plan, Run
from tyndall.trace.pilot import Pilot
from tyndall.trace.state import Visit
from tyndall.world.world import Survey

SITES_PER_PASS = 1 << 16

_TRIED = 1 << 13
_VISITS_PER_PATH = 12
_SEED = 0x2F6E2B1


def orders_for(sites: NDArray[Any], numbers: NDArray[Any]) -> NDArray[Any]:
    orders = rows(Order, len(numbers))
    orders["site"], orders["number"] = picked(sites, numbers), numbers
    return orders


def dimmest_that_counts(brightness: NDArray[Any]) -> float:
    """A dark room matters as much as the daylight outside it, so this goes by the dim sites and not by the mean."""
    lit = brightness[brightness > 0]
    return float(max(0.3 * np.quantile(lit, 0.3), 1e-3 * lit.mean())) if len(lit) else 1e-9


def plan_bake(survey: Survey, sites: NDArray[Any], run: Run) -> tuple[Plan, NDArray[np.float32]]:
    """The plan, and a first guess at the brightness of each site."""
    numbers = np.linspace(0, len(sites) - 1, _TRIED).astype(int)
    # The pilot reads from the lens only how many paths share a pass's photons.
    lens = dataclasses.replace(survey.world.lens, width=min(len(sites), SITES_PER_PASS), height=1)
    survey = dataclasses.replace(survey, world=dataclasses.replace(survey.world, lens=lens))
    pilot = _SitePilot(survey, orders_for(sites, numbers), run)
    return pilot.plan(), np.interp(np.arange(len(sites)), numbers, pilot.references[0]).astype(np.float32)


class _SitePilot(Pilot):
    def __init__(self, survey: Survey, orders: NDArray[Any], run: Run) -> None:
        self.orders, self.run = orders, run
        super().__init__(survey, self._look(Plan(survey.world, plain_guide()), _VISITS_PER_PATH, _SEED), _SEED, run)

    def find_references(self) -> NDArray[np.float32]:
        smooth = blurred(self.glance.pictures.mean(0), 24)
        return np.hypot(smooth, dimmest_that_counts(smooth)).astype(np.float32)

    def look_again(self, plan: Plan) -> Glance:
        self.orders["reference"] = self.references[0]
        return self._look(plan, 0, _SEED + 2)

    def _look(self, plan: Plan, visits_per_path: int, seed: int) -> Glance:
        def once(seed: int) -> tuple[NDArray[Any], NDArray[Any]]:
            count, (pool, _) = len(self.orders), Pass(plan).prepare(seed, 0)
            out, visits = floats(np.zeros((count, 8))), rows(Visit, visits_per_path * count)
            noted = explore(plan.world, plan.guide, pool, self.orders, count, seed, out, visits, len(visits))
            return out[None, :, COLOR].mean(2, dtype=float), visits[:noted]

        pictures, visits = zip(*self.run(functools.partial(once, seed + half) for half in range(2)), strict=True)
        return Glance(plan.world.lens, np.array(pictures), joined(list(visits)))
