"""Dividing a scene into regions, and grouping those into cells of camera vertices and clusters of photons."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import Vec, rows
from tyndall.trace.grouping import build_octree, centres_of, group, sums_by, thinned
from tyndall.trace.guide import KINDS, OUTSIDE, Guide, Region
from tyndall.trace.picks import JOINS_PER_LIGHT
from tyndall.trace.populations import BATCHES, Population

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_PHOTONS_PER_REGION = 64
_PIXELS_SHARING = 64
"""Neighbours use the same photons, whose noise does not average out over them; so many pixels are reckoned to."""
_NO_FLUX = 1e30


class _Groups(NamedTuple):
    of_region: Integers
    centres: Floats
    spreads: Floats
    """Mean square distances from the centres."""
    amounts: Floats


class Regions:
    """An octree that is fine wherever the camera's paths or the photons are dense."""

    def __init__(self, visits: NDArray[Any], worth: Floats, count: int, *populations: Population) -> None:
        """`worth` is the share of the picture that a radiance of 1 at each visit gives; `count`, the cells wanted."""
        self.points, self.worth, self.count = visits["point"], worth, count
        low, high = np.quantile(self.points["position"][thinned(worth, 1024)].astype(float), [0.002, 0.998], axis=0)
        side = 1.25 * float((high - low).max()) + 1e-3
        photons = [(each.points, np.full(len(each.photons), 1 / _PHOTONS_PER_REGION)) for each in populations]
        self.octree = build_octree(
            (low + high - side) / 2, side, (self.points, worth * 8 * count / worth.sum()), *photons
        )
        self.visited, self.bounced = self.octree.regions_of(self.points), visits["rough_bounces"] > 0
        self.measure = self.octree.sizes ** np.where(self.octree.kinds == KINDS - 1, 3, 2)

    def values(self, population: Population, with_film: bool) -> Floats:
        """The share of the picture that each photon gives: by joins, and if asked, by being seen."""
        return self._values(population, self.octree.regions_of(population.points), with_film)

    def _values(self, population: Population, regions: Integers, with_film: bool) -> Floats:
        worth = sums_by(self.visited, self.worth * (self.bounced | with_film), len(self.measure))
        worth[OUTSIDE] = 0
        extinction = np.where(population.points["in_fog"], population.points["extinction"].T, 1).mean(0, dtype=float)
        spread_over = np.pi * np.where(population.points["in_fog"], 4 * extinction + 1e-30, 1)
        return np.asarray(population.brightness * (worth / self.measure)[regions] / spread_over)

    def _group(
        self, regions: Integers, positions: NDArray[Any], amounts: Floats, weights: Floats, count: int
    ) -> _Groups:
        """Group the regions that hold points. Any other goes with the last such one before it on the curve."""
        size = len(self.measure)
        amount, weight = sums_by(regions, amounts, size), sums_by(regions, weights, size)
        held = np.flatnonzero(amount > 0) if amount.any() else np.array([OUTSIDE])
        places = centres_of(regions, positions, amounts, size)[held]
        labels = group(places, weight[held] + 0.02 * weight[held].mean() + 1e-30, self.octree.kinds[held], count)
        of_region = labels[np.maximum(np.searchsorted(held, np.arange(size), "right") - 1, 0)]
        centres, totals = centres_of(labels, places, amount[held], 0), sums_by(labels, amount[held])
        squares = ((places - centres[labels]) ** 2).sum(1) + self.octree.sizes[held] ** 2 / 6
        return _Groups(of_region, centres, sums_by(labels, amount[held] * squares) / (totals + 1e-300), totals)

    def _clusters(self, population: Population, count: int) -> tuple[_Groups, Floats, Floats]:
        """With each cluster's scarcity, and each region's flux."""
        regions, brightness = self.octree.regions_of(population.points), population.brightness
        values = self._values(population, regions, False)
        clusters = self._group(regions, population.points["position"], brightness, values, count)
        squares = sums_by(clusters.of_region[regions], brightness**2, len(clusters.amounts))
        effective_photons = (clusters.amounts**2 + 1e-290) / (BATCHES * squares + 1e-300)
        return clusters, _PIXELS_SHARING / effective_photons, sums_by(regions, brightness, len(self.measure))

    def guide(self, plain: Guide, ordinary: Population, caustic: Population) -> tuple[Guide, Floats]:
        """The guide with its regions and clusters, and a first guess at its picks that ignores shadows and angles."""
        weights = self.worth * np.where(self.bounced, 0.3, 1)
        cells = self._group(self.visited, self.points["position"], self.worth, weights, self.count)
        clusters, scarcity, flux = self._clusters(ordinary, self.count)
        caustic_clusters, caustic_scarcity, _ = self._clusters(caustic, self.count // 8)
        first_caustic = len(clusters.amounts)
        table = rows(Region, len(self.measure))
        table["cell"], table["cluster"] = cells.of_region, clusters.of_region
        table["caustic_cluster"] = caustic_clusters.of_region + first_caustic
        table["share"] = flux / self.measure / (clusters.amounts[clusters.of_region] + 1e-300)
        table["share"][OUTSIDE] = 0

        used = [clusters, caustic_clusters] if caustic.source else [clusters]
        centres, spreads, amounts = map(np.concatenate, zip(*(each[1:] for each in used), strict=True))
        distances_squared = ((cells.centres[:, None] - centres) ** 2).sum(2) + cells.spreads[:, None] + spreads + 1e-12
        guide = dataclasses.replace(
            plain,
            corner=Vec.of(self.octree.corner),
            scale=1 / self.octree.side,
            nodes=self.octree.nodes,
            regions=table,
            scarcity=np.r_[scarcity, caustic_scarcity].astype(np.float32),
            cluster_flux=np.where(amounts > 0, amounts, _NO_FLUX).astype(np.float32),
            clusters=len(amounts),
            first_caustic=first_caustic,
            joins=True,
        )
        return guide, JOINS_PER_LIGHT * 0.02 * amounts / distances_squared
