"""Fitting solids to fog that is not yet a few analytic volumes, by its optical depth along many segments."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.contents import Volume
from tyndall.contents.extent import fog_outline
from tyndall.fitting.blobs import blobs, lacking, parts_of, seen_points, spread_sizes
from tyndall.fitting.drawing import Run, draw, draw_each, in_parts
from tyndall.fitting.selection import not_negative
from tyndall.fitting.sights import Floats, Sight, Sights, clear_sights
from tyndall.fitting.solids import Solids, new_solids, solid_of
from tyndall.fitting.tables import fog_table
from tyndall.fitting.viewpoints import unit_rows
from tyndall.jit import Array, Record, Vec, kernel, local, rows
from tyndall.optics.fog_profiles import BOX, GRID, SPHERE, Span
from tyndall.optics.point import Point
from tyndall.optics.vectors import Ray, length, mean
from tyndall.world.fog import Fogs, build_fogs, find_span
from tyndall.world.stretch import describe_fog

_BLOBS, _PARTS = 180, 80
_MOST_STEPS = 128
_DESCRIBING = 12000
"""Sights from which the solids get their albedo, anisotropy and emission."""


class _Column(Record):
    """Integrals along a ray."""

    depth: Vec
    scattering: Vec
    emission: Vec
    forward: float
    """Of the scattering times the anisotropy."""


def march(run: Run, fogs: Fogs, sights: Sights) -> NDArray[Any]:
    """A table of `_Column`."""
    columns = rows(_Column, len(sights))
    in_parts(run, functools.partial(_march, fogs, sights, columns), len(sights))
    return columns


@kernel
def _march(fogs: Fogs, sights: Array[Sight], columns: Array[_Column], first: int, end: int) -> None:
    span, point = local(Span), local(Point)
    for index in range(first, end):
        ray, sums = Ray(sights[index].origin, sights[index].direction), columns[index]
        for fog in range(fogs.count):
            if not find_span(fogs, fog, ray, sights[index].length, span):
                continue
            travelled = span.end - span.start
            steps = int(min(length(span.step) * travelled, float(_MOST_STEPS))) + 1 if span.shape == GRID else 1
            for step in range(steps):
                describe_fog(fogs, span, ray, span.start + travelled * (step + 0.5) / steps, point)
                depth = (
                    point.extinction * (travelled / steps)
                    if span.shape == GRID
                    else fogs.items[fog].density * span.column
                )
                sums.depth += depth
                sums.scattering += depth * point.matte
                sums.emission += depth * point.emission
                sums.forward += mean(depth * point.matte) * point.anisotropy


class Density:
    """Some bounded fog, as a target. In its solids, `ambient` stands for the density."""

    def __init__(
        self, run: Run, volumes: list[Volume], origin: Floats, count: int, random: np.random.Generator
    ) -> None:
        self.run, self.origin, self.random = run, origin, random
        outlines = [fog_outline(volume) - origin for volume in volumes]
        self.size = float(np.median([np.ptp(outline, axis=0).max() for outline in outlines]))
        self.sights = self._segments(outlines, count)
        self.columns = march(run, build_fogs(tuple(volumes), origin)[0], self.sights)
        depths = self.columns["depth"]
        self.typical = float(depths.mean())
        """Its optical depth along a segment."""
        self.sights["wanted"], self.sights["behind"] = depths, min(4 * self.typical, 0.5) + 1e-12
        self.wholes = np.concatenate([self._whole(*pair) for pair in zip(volumes, outlines, strict=True)])

    def _segments(self, outlines: list[Floats], count: int) -> Sights:
        """Long ones see the fog's outline, and short ones its inside."""
        random = self.random
        which = random.integers(len(outlines), size=count)
        lows, highs = (np.array([end(outline, axis=0) for outline in outlines])[which] for end in (np.min, np.max))
        middles = lows + (highs - lows) * random.uniform(-0.25, 1.25, (count, 3))
        for index, outline in enumerate(outlines):
            near = np.flatnonzero((which == index) & (random.random(count) < 0.5) & (len(outline) > 64))
            middles[near] = random.choice(outline, len(near)) + (highs - lows)[near] * random.normal(
                0, 0.05, (len(near), 3)
            )
        directions = unit_rows(random.normal(size=(count, 3)))
        lengths = (highs - lows).max(1) * spread_sizes(0.1, 3, count, random)
        return clear_sights(middles - directions * lengths[:, None] / 2, directions, lengths)

    def _whole(self, volume: Volume, outline: Floats) -> Solids:
        if volume.grid is None:
            whole = solid_of(volume, self.origin)
            whole["fixed"], whole["ambient"], whole["glow"] = False, 1, 0
            return whole
        low, high = outline.min(0), outline.max(0)
        return new_solids(
            [(low + high) / 2] * 2, np.diag(high - low) / 2, shape=[BOX, SPHERE], softness=[0, 1], ambient=1
        )

    def offer(self, solids: Solids, sights: Sights, lack: Floats) -> Solids:
        random = self.random
        centres = seen_points(
            lacking(sights, lack / np.sqrt(sights["length"] / sights["length"].min()), _BLOBS, random), random
        )
        others = blobs(centres, spread_sizes(0.04 * self.size, 0.4 * self.size, _BLOBS, random), random)
        # Soft ellipsoids blend into each other; other shapes would show their edges.
        others["shape"], others["hardest"] = SPHERE, 0 if len(solids) < 8 else 1
        others["softness"] = random.uniform(others["hardest"], 1)
        # Descent is slow to trade softness for size. An even ellipsoid spreads as far as a soft one 18% larger.
        even = solids[(solids["hardest"] == 0) & (solids["softness"] > 0.2)]
        even["axes"] /= (1 + 0.18 * even["softness"] ** 2)[:, None, None]
        even["softness"], wholes = 0, random.permutation(self.wholes)[:_BLOBS]
        return np.concatenate([wholes, others, even, parts_of(solids, _PARTS, random)])

    def error(self, solids: Solids) -> float:
        """In percent, of the optical depth."""
        some = self.sights[:_DESCRIBING]
        return float(100 * np.abs(draw(self.run, solids, some) - some["wanted"]).sum() / (some["wanted"].sum() + 1e-30))

    def tables(self, solids: Solids) -> list[dict[str, Any]]:
        """The solids as `[[fog]]` tables, each with the albedo and anisotropy of the fog that it stands for."""
        solids = solids[solids["ambient"].any(1)]
        each, columns = draw_each(self.run, solids, self.sights[:_DESCRIBING]), self.columns[:_DESCRIBING]
        weights = each.mean(1).T.astype(float) + 1e-20
        depth, scattering = weights @ columns["depth"] + 1e-30, weights @ columns["scattering"]
        forward = weights @ columns["forward"] / (scattering.mean(1) + 1e-30)
        each = each.transpose(1, 0, 2).astype(float)
        moments = np.einsum("crs,rc->cs", each, columns["emission"])
        emission = not_negative(each.transpose(0, 2, 1) @ each, moments, np.zeros_like(moments)).T
        return [
            fog_table(
                solid, self.origin, density=solid["ambient"], albedo=albedo.clip(0, 1), anisotropy=g, emission=glow
            )
            for solid, albedo, g, glow in zip(
                solids, scattering / depth, forward.clip(-0.99, 0.99), emission, strict=True
            )
        ]
