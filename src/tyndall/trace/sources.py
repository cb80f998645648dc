"""Planning where photons start: the chance of each light, and the spheres to aim at."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import rows
from tyndall.optics.fog_profiles import EVEN, EXPONENTIAL
from tyndall.trace.emission import Aims, Source
from tyndall.trace.grouping import centres_of, group, sums_by, thinned
from tyndall.world.world import Survey

Floats = NDArray[np.float64]

_AIMED = 0.8
_MOST_TARGETS = 2048


class Spheres(NamedTuple):
    centres: Floats
    radii: Floats
    chances: Floats


NO_SPHERES = Spheres(np.zeros((0, 3)), np.zeros(0), np.zeros(0))


def spheres_around(positions: NDArray[Any], radii: Floats | float, weights: Floats, count: int) -> Spheres:
    """A few spheres around many small ones, each as likely as what it holds is heavy."""
    if not weights.sum() > 0:
        return NO_SPHERES
    chosen, repeats = np.unique(thinned(weights, _MOST_TARGETS), return_counts=True)
    places, heft = positions[chosen].astype(float), repeats / _MOST_TARGETS
    # Bare points only sample what is to be covered, so a sphere needs several to have its size.
    count = min(count, 1 + len(chosen) // 8) if np.isscalar(radii) else count
    labels = group(places, heft, np.zeros(len(chosen), np.int64), count)
    centres = centres_of(labels, places, heft, 0)
    needed = 1.1 * np.linalg.norm(places - centres[labels], axis=1) + np.broadcast_to(radii, weights.shape)[chosen]
    reach = np.zeros(len(centres))
    np.maximum.at(reach, labels, needed)
    return Spheres(centres, np.maximum(reach, 1e-4), sums_by(labels, heft))


def blend(*parts: tuple[Spheres, float]) -> Spheres:
    """Several sets of spheres, each with its weight."""
    weighted = [spheres._replace(chances=spheres.chances * weight) for spheres, weight in parts]
    centres, radii, chances = map(np.concatenate, zip(*weighted, strict=True))
    return Spheres(centres, radii, chances / max(chances.sum(), 1e-300))


def has_endless_glow(survey: Survey) -> bool:
    """No photon can start there, so only paths from the camera find its light."""
    fogs = survey.world.fogs
    return any(
        fogs.items[i].shape in (EVEN, EXPONENTIAL) and max(fogs.items[i].emission.values) > 0 for i in range(fogs.count)
    )


def first_chances(survey: Survey, caustic: bool) -> Floats:
    """For each light. The lamps together, each distant light and each glowing fog are equally likely."""
    lights, fogs = survey.world.lights, survey.world.fogs
    glows = [
        not caustic and fog.shape not in (EVEN, EXPONENTIAL) and (max(fog.emission.values) > 0 or fog.glow_steps > 0)
        for fog in (fogs.items[index] for index in range(fogs.count))
    ]
    lamps = survey.lamp_power / max(survey.lamp_power.sum(), 1e-300)
    chances = np.r_[lamps, np.ones(lights.sun_count), lights.has_sky and not (caustic and lights.sky.smooth), glows]
    return np.asarray(chances / max(chances.sum(), 1e-300))


def learned_chances(before: Floats, paths: int, lights: NDArray[Any], values: Floats) -> Floats:
    """From what each photon of so many paths was worth. A light with few paths is taken to be nearly average."""
    if not values.sum() > 0:
        return before
    tried = before * paths
    merit = (np.bincount(lights, values, len(before)) * (paths / values.sum()) + 16) / (tried + 16)
    chances = before * merit
    return np.asarray(0.9 * chances / chances.sum() + 0.1 * before)


def source_record(survey: Survey, chances: Floats, spheres: Spheres, paths: int, caustic: bool) -> Source:
    """Lamps light what is near them anyway, so only their caustic photons are aimed."""
    count = len(spheres.radii)
    aims = rows(Aims, (count + 7) // 8)
    aims["radius"] = 1
    for name, values in zip(("x", "y", "z", "radius", "chance"), (*spheres.centres.T, *spheres[1:]), strict=True):
        aims[name].flat[:count] = values
    world = survey.world
    fogs = [world.fogs.items[index] for index in range(world.fogs.count)]
    free_paths = [1 / max(fog.density.values) for fog in fogs if fog.shape == EVEN]
    return Source(
        # The floor keeps every light's chance above what float32 sums would lose.
        light_sums=np.r_[0, np.where(chances > 0, np.maximum(chances, 5e-7), 0).cumsum()].astype(np.float32),
        aims=aims,
        aim_sums=np.r_[0, spheres.chances.cumsum()].astype(np.float32),
        aim_count=count,
        lamp_aiming=_AIMED * (count > 0 and caustic),
        distant_aiming=_AIMED * (count > 0),
        beam_radius=max(world.radius, min(free_paths, default=0)),
        paths=paths,
        caustic=caustic,
        short_edge=0.0,
    )
