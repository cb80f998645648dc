"""The pilot run, which plans a `path` render. It depends on the scene and the seed alone, and adds nothing to the film."""

import dataclasses
import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import Vec, joined, picked, rows
from tyndall.trace.emission import Source
from tyndall.trace.glance import Glance, glance_at, references_from, repeats_from, small_lens
from tyndall.trace.grouping import Octree, build_octree, centres_of, group, thinned
from tyndall.trace.guide import KINDS, OUTSIDE, TUNING, Guide, Region, plain_guide
from tyndall.trace.passes import PhotonStore, Plan, Run, splats_of
from tyndall.trace.picks import refine_picks, with_picks
from tyndall.trace.sources import (
    Spheres,
    blend,
    first_chances,
    has_endless_glow,
    learned_chances,
    source_record,
    spheres_around,
)
from tyndall.world.camera import pixel_width
from tyndall.world.world import Survey

Floats, Integers = NDArray[np.float64], NDArray[np.int64]

_PILOT_SEED = 0x5BD1E995
_BATCHES = 4
_PHOTONS_PER_REGION = 32
_LEAST_JOINED = 0.05
"""The share of the picture's light that joins must bring to be worth their cost."""
_MOST_CAUSTIC_PATHS = 1 << 15


class _Population(NamedTuple):
    """A source, and the photons of a few of its batches."""

    chances: Floats
    spheres: Spheres
    source: Source | None
    photons: NDArray[Any]

    @property
    def brightness(self) -> Floats:
        points = self.photons["point"]
        gloss = 0.1 * (points["finished"] > 0) * (self.photons["source_radiance"] > 0)
        return np.asarray(
            np.einsum("ij,ij->i", self.photons["power"], points["matte"] + gloss[:, None]) / (3 * _BATCHES)
        )


class _Clusters(NamedTuple):
    of_region: Integers
    centres: Floats
    spreads: Floats
    """Mean square distances from the centres."""
    amounts: Floats


def plan_render(survey: Survey, seed: int, run: Run) -> Plan:
    pixels, seed = survey.world.lens.width * survey.world.lens.height, seed ^ _PILOT_SEED
    glance = glance_at(
        Plan(survey.world, plain_guide()),
        small_lens(survey.world.lens, int(np.clip(pixels * TUNING[20], 256, 1 << 14))),
        True,
        seed,
        run,
    )
    pilot = _Pilot(survey, glance, seed, run)
    return pilot.plan() if len(glance.visits) else Plan(survey.world, plain_guide())


class _Pilot:
    def __init__(self, survey: Survey, glance: Glance, seed: int, run: Run) -> None:
        self.survey, self.glance, self.visits, self.seed, self.run = survey, glance, glance.visits, seed, run
        self.pixels = survey.world.lens.width * survey.world.lens.height
        self.paths = _power_of_two(self.pixels * TUNING[9], 32, 1 << 15)

    def plan(self) -> Plan:
        survey, visits = self.survey, self.visits
        caustic = self._first_caustics()
        references = references_from(self.glance.pictures.mean(0) + self._caustic_picture(caustic))
        plain = dataclasses.replace(
            plain_guide(),
            references=references,
            repeats=np.ones(references.shape, np.int32),
            reference_width=references.shape[1],
            reference_height=len(references),
        )
        if not references.any() and caustic.source is None:
            return Plan(survey.world, plain)
        references += not references.any()
        self.reference = references.ravel()[visits["pixel"]].astype(float)
        self.worth = visits["weight"] / self.reference / self.glance.paths
        ordinary = self._first_ordinary()
        if ordinary.source is None and caustic.source is None:
            return Plan(survey.world, plain)
        self._divide_space(ordinary, caustic)

        ordinary = self._aim_again(ordinary, visits["rough_bounces"] > 0, self.paths)
        seen = self._values(caustic, visits["rough_bounces"] >= 0).sum()
        wanted = _power_of_two(self.pixels * np.clip(TUNING[10] * math.sqrt(seen), 1 / 256, 1), 32, 1 << 23)
        caustic = self._aim_again(caustic, visits["rough_bounces"] >= 0, min(wanted, _MOST_CAUSTIC_PATHS))
        batches = max(wanted // _MOST_CAUSTIC_PATHS, 1)
        guide, picks, first_caustic = self._guide(plain, ordinary, caustic, batches)
        plan = Plan(survey.world, guide, ordinary.source, caustic.source, batches)

        chosen = thinned(
            visits["weight"] * visits["point"]["matte"].max(1) + 0.01 * visits["weight"],
            int(self.glance.paths * TUNING[11]),
        )
        trials = picked(visits, chosen)
        trials["weight"] = 1 / self.reference[chosen]
        picks = refine_picks(plan, picks, trials, self.seed, self.run)
        # Only joins can bring a caustic from a light with no size on to another surface, so none may be left out.
        floor = 1e-4 * picks.sum(1, keepdims=True) + 0.01 * references.mean() / picks.shape[1]
        picks[:, first_caustic:] = np.maximum(picks[:, first_caustic:], floor)
        plan = with_picks(plan, picks)
        if caustic.source is None:
            return plan
        # Caustics that are seen in glass or mirrors are left to luck, so a few pixels hold most of the noise.
        noise = glance_at(plan, self.glance.lens, False, self.seed + 2, self.run).noise(references)
        return dataclasses.replace(plan, guide=dataclasses.replace(plan.guide, repeats=repeats_from(noise, TUNING[18])))

    def _trace(self, chances: Floats, spheres: Spheres, paths: int, caustic: bool) -> _Population:
        source = source_record(self.survey, chances, spheres, paths, caustic) if chances.any() else None
        jobs = (
            functools.partial(PhotonStore().trace, self.survey.world, source, self.seed, b) for b in range(_BATCHES)
        )
        return _Population(chances, spheres, source, joined(self.run(jobs)))

    def _first_caustics(self) -> _Population:
        """Aimed at every sharp part, and most at those that the camera's paths met."""
        boxes, points = self.survey.sharp_boxes, self.visits["point"]
        radii = np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1) / 2
        met = self.visits["weight"] * ((points["finished"] > 0) & (points["finish"]["alpha"] == 0))
        parts = spheres_around(boxes.mean(1), radii, np.ones(len(boxes)), 16)
        spheres = blend((parts, 1), (spheres_around(points["position"], 0.0, met, 16), 1))
        chances = first_chances(self.survey, True) * (len(boxes) > 0 and self.survey.world.max_bounces > 1)
        return self._trace(chances, spheres, self.glance.paths // 8, True)

    def _caustic_picture(self, caustic: _Population) -> Floats:
        """What the glance could not find."""
        splats = splats_of(
            Plan(
                dataclasses.replace(self.survey.world, lens=self.glance.lens), plain_guide(), caustic_batches=_BATCHES
            ),
            caustic.photons,
            self.seed,
            0,
        )
        picture = self.glance.pictures[0]
        return np.bincount(splats["pixel"], splats["light"].mean(1), picture.size).reshape(picture.shape)

    def _first_ordinary(self) -> _Population:
        """Aimed at where the suns and the sky were found to light something that matters."""
        lit = self.visits["from_afar"] / self.reference * np.where(self.visits["rough_bounces"] > 0, 1, 0.1)
        spheres = spheres_around(self.visits["point"]["position"], 0.0, lit, 32)
        chances = first_chances(self.survey, False) * (
            not has_endless_glow(self.survey) and self.survey.world.max_bounces > 1
        )
        return self._trace(chances * (not self._is_open_cloud()), spheres, max(self.paths // 2, 256), False)

    def _is_open_cloud(self) -> bool:
        """Whether paths stay in dense grids, where a join seldom gets through and costs as much as going on."""
        points = self.visits["point"]
        in_grid = (points["in_fog"] > 0) & (points["lamp_reach"] < 0.25 * self.survey.world.radius)
        return bool(self.worth[in_grid].sum() > 0.75 * self.worth.sum())

    def _divide_space(self, *populations: _Population) -> None:
        points = self.visits["point"]
        low, high = np.quantile(points["position"][thinned(self.worth, 1024)].astype(float), [0.002, 0.998], axis=0)
        side = 1.25 * float((high - low).max()) + 1e-3
        photons = [(each.photons["point"], np.full(len(each.photons), 1 / TUNING[16])) for each in populations]
        cameras = (points, self.worth * (self.paths / 4 / self.worth.sum()))
        self.octree: Octree = build_octree((low + high - side) / 2, side, cameras, *photons)
        self.visited = self.octree.regions_of(points)
        self.in_fog = self.octree.kinds == KINDS - 1
        self.measure = self.octree.sizes ** np.where(self.in_fog, 3, 2)

    def _values(self, population: _Population, counted: NDArray[np.bool_]) -> Floats:
        """The share of the picture that each photon gives, through the counted visits of its region."""
        worth = np.bincount(self.visited, self.worth * counted, len(self.measure))
        worth[OUTSIDE] = 0
        points = population.photons["point"]
        spread_over = np.where(points["in_fog"], 4 * np.pi * points["extinction"].mean(1, dtype=float) + 1e-30, np.pi)
        return np.asarray(population.brightness * (worth / self.measure)[self.octree.regions_of(points)] / spread_over)

    def _aim_again(self, population: _Population, counted: NDArray[np.bool_], paths: int) -> _Population:
        if population.source is None:
            return population
        values, photons = self._values(population, counted), population.photons
        chances = learned_chances(population.chances, _BATCHES * population.source.paths, photons["light"], values)
        caustic = population.source.stream > 1
        spheres = population.spheres
        if caustic:
            spheres = blend((spheres, 1), (spheres_around(photons["first_stop"], 0.0, values, 16), 3))
        return self._trace(chances, spheres, paths, caustic)

    def _cluster(
        self, regions: Integers, positions: NDArray[Any], amounts: Floats, weights: Floats, count: int
    ) -> _Clusters:
        """Group the regions that hold points. Any other takes the cluster of the last before it on the curve."""
        size = len(self.measure)
        amount, weight = np.bincount(regions, amounts, size), np.bincount(regions, weights, size)
        held = np.flatnonzero(amount > 0) if amount.any() else np.array([OUTSIDE])
        places = centres_of(regions, positions, amounts, size)[held]
        labels = group(places, weight[held] + 0.02 * weight[held].mean() + 1e-30, self.octree.kinds[held], count)
        of_region = labels[np.maximum(np.searchsorted(held, np.arange(size), "right") - 1, 0)]
        centres, totals = centres_of(labels, places, amount[held], 0), np.bincount(labels, amount[held])
        squares = ((places - centres[labels]) ** 2).sum(1) + self.octree.sizes[held] ** 2 / 6
        return _Clusters(of_region, centres, np.bincount(labels, amount[held] * squares) / (totals + 1e-300), totals)

    def _guide(
        self, plain: Guide, ordinary: _Population, caustic: _Population, batches: int
    ) -> tuple[Guide, Floats, int]:
        """The guide without its picks, a first guess at those, and the number of the first caustic cluster."""
        bounced, count = self.visits["rough_bounces"] > 0, int(np.clip(self.paths * TUNING[12], 8, TUNING[15]))
        cells = self._cluster(
            self.visited,
            self.visits["point"]["position"],
            self.worth,
            self.worth * np.where(bounced, 0.3, 1),
            int(count * TUNING[17]),
        )
        clusters, scarcities, fluxes = [], [], []
        for population, wanted in ((ordinary, count), (caustic, count // 8)):
            regions, brightness = self.octree.regions_of(population.photons["point"]), population.brightness
            made = self._cluster(
                regions, population.photons["point"]["position"], brightness, self._values(population, bounced), wanted
            )
            squares = np.bincount(made.of_region[regions], brightness**2, len(made.amounts))
            scarcities.append(TUNING[13] * _BATCHES * (squares + 1e-300) / (made.amounts**2 + 1e-290))
            fluxes.append(np.bincount(regions, brightness, len(self.measure)))
            clusters.append(made)
        first_caustic = len(clusters[0].amounts)
        table = rows(Region, len(self.measure))
        table["cell"], table["cluster"], table["caustic_cluster"] = (
            cells.of_region,
            clusters[0].of_region,
            clusters[1].of_region + first_caustic,
        )
        table["share"] = fluxes[0] / self.measure / (clusters[0].amounts[clusters[0].of_region] + 1e-300)
        table["share"][OUTSIDE] = 0
        kept = clusters if caustic.source else clusters[:1]
        centres, spreads, amounts = (np.concatenate([each[field] for each in kept]) for field in (1, 2, 3))
        distances = ((cells.centres[:, None] - centres) ** 2).sum(2) + cells.spreads[:, None] + spreads + 1e-12
        brightness = caustic.brightness * _BATCHES
        guide = dataclasses.replace(
            plain,
            corner=Vec.of(self.octree.corner),
            scale=1 / self.octree.side,
            nodes=self.octree.nodes,
            regions=table,
            scarcity=np.concatenate(scarcities).astype(np.float32),
            caustic_flux=np.r_[
                np.zeros(first_caustic), np.where(clusters[1].amounts > 0, clusters[1].amounts, 1e30)
            ].astype(np.float32),
            clusters=len(amounts),
            first_caustic=first_caustic,
            has_fog=self.survey.world.fogs.count > 0,
            joins=True,
            caustics=caustic.source is not None,
            caustic_power=float(brightness.mean()) * TUNING[14] / batches if len(brightness) else 1e30,
            merge_radius=self._merge_radius() if caustic.source else 0.0,
        )
        return guide, TUNING[8] * 0.02 * amounts / distances, first_caustic

    def _merge_radius(self) -> float:
        """About two pixels, where the camera sees rough things by way of sharp ones."""
        lens, visits = self.survey.world.lens, self.visits
        behind = (visits["bounces"] > 0) & (visits["rough_bounces"] == 0)
        distance = float(np.median(visits["travelled"][behind] if behind.any() else visits["travelled"]))
        return max(2 * pixel_width(lens, distance), 1e-5)


def _power_of_two(wanted: float, least: int, most: int) -> int:
    return int(2 ** round(math.log2(min(max(wanted, least), most))))
