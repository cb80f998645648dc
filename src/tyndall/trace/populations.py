"""Trial populations of photons, which the pilot run traces to learn where light goes."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import joined
from tyndall.trace.emission import Source
from tyndall.trace.passes import PhotonStore, Run
from tyndall.trace.pool import GLOSS_BRIGHTNESS
from tyndall.trace.sources import Spheres, source_record
from tyndall.world.world import Survey

Floats = NDArray[np.float64]

BATCHES = 4


class Population(NamedTuple):
    chances: Floats
    spheres: Spheres
    source: Source | None
    """None if no light sends any."""
    photons: NDArray[Any]
    """Of `BATCHES` batches."""
    brightness: Floats
    """As the pool measures it, divided among the batches."""

    @property
    def points(self) -> NDArray[Any]:
        return self.photons["point"]


def trace_population(
    survey: Survey, seed: int, run: Run, chances: Floats, spheres: Spheres, paths: int, caustic: bool
) -> Population:
    source = source_record(survey, chances, spheres, paths, caustic) if chances.any() else None
    jobs = (functools.partial(PhotonStore().trace, survey.world, source, seed, batch) for batch in range(BATCHES))
    photons = joined(run(jobs))
    albedo = photons["point"]["matte"] + GLOSS_BRIGHTNESS * caustic * (photons["point"]["finished"] > 0)[:, None]
    return Population(
        chances, spheres, source, photons, np.einsum("ij,ij->i", photons["power"], albedo) / (3 * BATCHES)
    )
