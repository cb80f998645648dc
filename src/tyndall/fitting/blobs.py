"""Solids to try that know nothing of the scene: blobs where something is lacking, and parts of present solids."""

import numpy as np

from tyndall.fitting.sights import Floats, Sights, points_on
from tyndall.fitting.solids import Solids, new_solids
from tyndall.jit import picked
from tyndall.optics.fog_profiles import BOX, CONE, SPHERE


def lacking(sights: Sights, lack: Floats, count: int, random: np.random.Generator) -> Sights:
    """Some of the sights, mostly those that lack most."""
    chances = lack.astype(float).clip(0, 1) ** 2 + 1e-12
    return picked(sights, random.choice(len(sights), count, p=chances / chances.sum()))


def seen_points(sights: Sights, random: np.random.Generator) -> Floats:
    """A point on each sight, where its fog is seen."""
    knots, share = sights["knots"], random.random(len(sights))
    opacity = -np.expm1(-knots)
    places = np.where(
        knots[:, -1] > 0, (opacity < share[:, None] * opacity[:, -1:]).sum(1) - random.random(len(sights)), 0
    )
    shares = np.where(knots[:, -1] > 0, places.clip(0) / (knots.shape[1] - 1), share)
    return points_on(sights, sights["first"] + shares * (sights["last"] - sights["first"]))


def spread_sizes(low: float, high: float, count: int, random: np.random.Generator) -> Floats:
    """As many in each octave."""
    return np.asarray(low * (high / low) ** random.random(count))


def blobs(centres: Floats, radii: Floats, random: np.random.Generator) -> Solids:
    """Soft ellipsoids, and some boxes, somewhat stretched along the world's axes."""
    count = len(centres)
    halves = radii[:, None] * np.exp(random.normal(0, 0.35, (count, 3)))
    shapes = np.where(random.random(count) < 0.2, BOX, SPHERE)
    return new_solids(centres, halves[:, None] * np.eye(3), shape=shapes, ambient=1)


def parts_of(solids: Solids, count: int, random: np.random.Generator) -> Solids:
    """Smaller copies that lie inside some of the solids, with the same kind of light. A beam's keep its tip."""
    parents: Solids = solids[~solids["fixed"]]
    if not len(parents):
        return parents
    parts: Solids = parents[random.integers(len(parents), size=count)]
    kept = np.where(random.random((count, 3)) < 0.6, random.uniform(0.25, 0.7, (count, 3)), 1)
    kept[(parts["shape"] == CONE) | (kept == 1).all(1), ::2] *= 0.8
    kept[parts["pinned"], 1] = 1
    offsets = parts["axes"] @ ((1 - kept) * random.uniform(-1, 1, (count, 3)))[..., None]
    parts["axes"] *= kept[:, None]
    offsets = offsets[..., 0] * np.where(parts["pinned"], 0.5, 1)[:, None]
    parts["centre"] += offsets
    parts["axes"][parts["pinned"], :, 1] -= offsets[parts["pinned"]]
    return parts
