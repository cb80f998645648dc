"""The pilot run, which plans a `path` render.

It depends on the scene and the seed alone, adds nothing to the film, and what it learns is then frozen.
"""

import dataclasses
import functools
import math

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import picked
from tyndall.trace.glance import Glance, glance_at, references_from, repeats_from, small_lens, steadied
from tyndall.trace.grouping import thinned
from tyndall.trace.guide import plain_guide
from tyndall.trace.passes import Plan, Run, splats_of
from tyndall.trace.picks import picks_of, refine_picks, with_picks
from tyndall.trace.populations import BATCHES, Population, trace_population
from tyndall.trace.regions import Regions
from tyndall.trace.sources import blend, first_chances, has_endless_glow, learned_chances, spheres_around
from tyndall.world.camera import pixel_width
from tyndall.world.world import Survey

Floats = NDArray[np.float64]

_PILOT_SEED = 0x5BD1E995
_SHORT_EDGE = 0.1
"""Of the length of a typical camera path."""
_MOST_PATHS = 1 << 15
"""In one batch of photons."""


def needs_pilot(survey: Survey) -> bool:
    """Whether some light may be found only by the photons that a pilot run aims: a point's caustic, or a sun's."""
    world = survey.world
    return len(survey.sharp_boxes) > 0 and world.max_bounces > 1 and survey.has_pinpoint_light


def plan_render(survey: Survey, seed: int, run: Run) -> Plan:
    backward, lens, seed = Plan(survey.world, plain_guide()), survey.world.lens, seed ^ _PILOT_SEED
    glance = glance_at(
        backward, small_lens(lens, min(max(lens.width * lens.height // 4, 256), 1 << 14)), True, seed, run
    )
    return Pilot(survey, glance, seed, run).plan() if len(glance.visits) else backward


def _power_of_two(wanted: float, most: int) -> int:
    """Sobol points are most even in such numbers."""
    return int(2 ** round(math.log2(min(max(wanted, 32), most))))


def _with_repeats(plan: Plan, noise: Floats) -> Plan:
    return dataclasses.replace(plan, guide=dataclasses.replace(plan.guide, repeats=repeats_from(noise)))


def _caustics_alone(plan: Plan) -> Plan:
    picks = picks_of(plan)
    picks[:, : plan.guide.first_caustic] = 0
    return with_picks(dataclasses.replace(plan, ordinary=None), picks)


class Pilot:
    def __init__(self, survey: Survey, glance: Glance, seed: int, run: Run) -> None:
        self.survey, self.glance, self.visits, self.seed, self.run = survey, glance, glance.visits, seed, run
        self.trace = functools.partial(trace_population, survey, seed, run)
        self.pixels = survey.world.lens.width * survey.world.lens.height
        self.paths = _power_of_two(self.pixels / 4, _MOST_PATHS)
        self.first_caustics = self._first_caustics()
        self.references = self.find_references()
        self.references += not self.references.any()
        self.reference = self.references.ravel()[self.visits["pixel"]].astype(float)
        self.worth = self.visits["weight"] / self.reference / glance.paths

    def plan(self) -> Plan:
        world, plain = self.survey.world, plain_guide(self.references)
        backward_noise = self.glance.noise(self.references)
        backward = _with_repeats(Plan(world, plain), backward_noise)
        ordinary, caustic = self._first_ordinary(), self.first_caustics
        if ordinary.source is None and caustic.source is None:
            return backward
        regions = Regions(self.visits, self.worth, min(max(self.paths // 32, 8), 128), ordinary, caustic)
        ordinary = self._aim_again(ordinary, regions.values(ordinary, False), self.paths)
        values = regions.values(caustic, True)
        wanted = _power_of_two(self.pixels * min(max(math.sqrt(values.sum()), 1 / 256), 1), 1 << 23)
        caustic, batches = self._aim_again(caustic, values, min(wanted, _MOST_PATHS)), max(wanted // _MOST_PATHS, 1)

        guide, picks = regions.guide(plain, ordinary, caustic)
        guide.has_fog, guide.caustics = world.fogs.count > 0, caustic.source is not None
        if guide.caustics:
            guide.merge_radius = self._merge_radius()
            guide.caustic_power = caustic.brightness.mean() * BATCHES / batches if len(caustic.photons) else 1e30
            guide.short_edge = _SHORT_EDGE * float(np.median(self.visits["travelled"]))
        caustic_source = caustic.source and dataclasses.replace(caustic.source, short_edge=guide.short_edge)
        plan = self._learn_picks(Plan(world, guide, ordinary.source, caustic_source, batches), picks)
        noise = self.look_again(plan).noise(self.references)
        # Noise is mostly rare events that a glance misses, so joins are given the benefit of the doubt.
        if steadied(noise).mean() * self._relative_cost(plan, regions) < backward_noise.mean():
            return _with_repeats(plan, noise) if guide.caustics else plan
        return _with_repeats(_caustics_alone(plan), noise) if guide.caustics else backward

    def find_references(self) -> NDArray[np.float32]:
        """The brightness against which each pixel's noise is judged."""
        return references_from(self.glance.pictures.mean(0) + self._caustic_picture())

    def look_again(self, plan: Plan) -> Glance:
        """As at first, by a plan that is on trial."""
        return glance_at(plan, self.glance.lens, False, self.seed + 2, self.run)

    def _first_caustics(self) -> Population:
        """Aimed at every sharp part, and most at those that the camera's paths met."""
        boxes, points = self.survey.sharp_boxes, self.visits["point"]
        radii = np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1) / 2
        met = self.visits["weight"] * ((points["finished"] > 0) & (points["finish"]["alpha"] == 0))
        parts = spheres_around(boxes.mean(1), radii, np.ones(len(boxes)), 16)
        spheres = blend((parts, 1), (spheres_around(points["position"], 0.0, met, 16), 1))
        possible = len(boxes) > 0 and self.survey.world.max_bounces > 1
        return self.trace(first_chances(self.survey, True) * possible, spheres, self.glance.paths // 8, True)

    def _caustic_picture(self) -> Floats:
        """What the glance could not find."""
        small = Plan(dataclasses.replace(self.survey.world, lens=self.glance.lens), plain_guide(), None, None, BATCHES)
        splats, picture = splats_of(small, self.first_caustics.photons, self.seed, 0), self.glance.pictures[0]
        return np.bincount(splats["pixel"], splats["light"].mean(1), picture.size).reshape(picture.shape).astype(float)

    def _first_ordinary(self) -> Population:
        """Aimed at where the suns and the sky were found to light something that matters."""
        lit = self.visits["from_afar"] / self.reference * np.where(self.visits["rough_bounces"] > 0, 1, 0.1)
        spheres = spheres_around(self.visits["point"]["position"], 0.0, lit, 32)
        useful = self.survey.world.max_bounces > 1 and not has_endless_glow(self.survey) and not self._is_open_cloud()
        return self.trace(first_chances(self.survey, False) * useful, spheres, max(self.paths // 4, 256), False)

    def _is_open_cloud(self) -> bool:
        """Whether paths stay in dense grids, where a join seldom gets through and costs as much as going on."""
        points = self.visits["point"]
        in_dense_grid = (points["in_fog"] > 0) & (points["lamp_reach"] < 0.25 * self.survey.world.radius)
        return bool(self.worth[in_dense_grid].sum() > 0.75 * self.worth.sum())

    def _aim_again(self, population: Population, values: Floats, paths: int) -> Population:
        """Favour the lights, and for caustics the places, whose photons were worth most."""
        if population.source is None:
            return population
        source, photons, spheres = population.source, population.photons, population.spheres
        if source.caustic:
            spheres = blend((spheres, 1), (spheres_around(photons["first_stop"], 0.0, values, 16), 3))
        chances = learned_chances(population.chances, BATCHES * source.paths, photons["light"], values)
        return self.trace(chances, spheres, paths, source.caustic)

    def _merge_radius(self) -> float:
        """About two pixels, where the camera sees rough things by way of sharp ones."""
        behind = (self.visits["bounces"] > 0) & (self.visits["rough_bounces"] == 0)
        travelled = self.visits["travelled"][behind] if behind.any() else self.visits["travelled"]
        return max(2 * pixel_width(self.survey.world.lens, float(np.median(travelled))), 1e-5)

    def _learn_picks(self, plan: Plan, guess: Floats) -> Plan:
        chosen = thinned(self.visits["weight"] * (self.visits["point"]["matte"].max(1) + 0.01), 2 * self.glance.paths)
        trials = picked(self.visits, chosen)
        trials["weight"] = 1 / self.reference[chosen]
        picks = refine_picks(plan, guess, trials, self.seed, self.run)
        # Only a join can carry the caustic of a light with no size on to another surface, so none may be left out.
        caustic = picks[:, plan.guide.first_caustic :]
        floor = 1e-4 * picks.sum(1, keepdims=True) + 0.01 * self.references.mean() / picks.shape[1]
        np.maximum(caustic, floor, out=caustic)
        return with_picks(plan, picks)

    def _relative_cost(self, plan: Plan, regions: Regions) -> float:
        """Roughly, over backward tracing: photons and joins add to it, but they also make paths shorter."""
        cells = np.asarray(plan.guide.regions)["cell"][regions.visited]
        joins = (picks_of(plan).sum(1)[cells] * self.worth).sum() * self.glance.paths
        return float(1.2 + 0.1 * joins / len(self.visits))
