"""What the path tracer sees along a fit's rays, and how far a fit is from that."""

import functools
from dataclasses import dataclass

import numpy as np

from tyndall.bake.tracer import Tracer
from tyndall.fitting.density import march
from tyndall.fitting.drawing import Run, draw, in_parts
from tyndall.fitting.looking import Looker
from tyndall.fitting.sights import FARTHEST, Floats, Sights, clear_sights, dim_sights
from tyndall.fitting.solids import Solids
from tyndall.fitting.viewpoints import Viewpoints
from tyndall.jit import picked
from tyndall.world.fog import Fogs

_DARK = 0.1
"""Errors are relative to the light plus this share of the view's mean."""


@dataclass(frozen=True)
class Truth:
    """Rays, view by view, relative to the tracer's origin."""

    sights: Sights
    views: int
    total: Floats
    fog: Floats
    """The part of the total that the fog before the first surface gave."""
    clear: Floats | None
    beyond: Floats | None
    """The fog's transmittance, and the light that it dims. They matter only if a fit may have other densities."""

    def through(self, run: Run, fogs: Fogs) -> Sights:
        """The sights as a fit's fog dims them, wanting the light that would then make up the total."""
        sights = picked(self.sights, np.arange(len(self.sights)))
        in_parts(run, functools.partial(dim_sights, fogs, sights), len(sights))
        rest = self.total - self.fog
        if self.clear is not None and self.beyond is not None:
            rest = rest + (np.exp(-sights["depth"]) - self.clear) * self.beyond
        sights["wanted"], sights["behind"] = self.total - rest, rest.clip(0) + self._dark()
        return sights

    def error(self, run: Run, solids: Solids, sights: Sights) -> float:
        """In percent: the mean difference, relative to the traced light."""
        return float(100 * (np.abs(draw(run, solids, sights) - sights["wanted"]) / (self.total + self._dark())).mean())

    def _dark(self) -> Floats:
        means = self.total.reshape(self.views, -1).mean(1)
        # A view of a dark corner would otherwise outweigh all others.
        floors = _DARK * np.maximum(means, 0.3 * np.median(means) + 0.1 * means.mean()) + 1e-12
        return np.asarray(np.repeat(floors, len(self.total) // self.views)[:, None])


def trace(
    looker: Looker, tracer: Tracer, eyes: Viewpoints, views: int, each: int, samples: int, *, remade: bool
) -> Truth:
    """`remade` says that the fit will not keep the fog's density as it is."""
    origins, directions, lengths = eyes.rays(views, each)
    seed = int(eyes.random.integers(2**30))
    sights = clear_sights(origins - tracer.origin, directions, lengths)
    total, fog = looker.look(sights, samples, seed)
    if not remade:
        return Truth(sights, views, total, fog, None, None)
    clear = np.exp(-march(looker.run, tracer.survey.world.fogs, sights)["depth"])
    ends = origins + directions * (0.999 * np.minimum(lengths, FARTHEST))[:, None]
    return Truth(sights, views, total, fog, clear, tracer.radiance(ends, directions, samples // 2 + 1, seed))
