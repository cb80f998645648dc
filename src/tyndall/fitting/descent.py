"""Gradient descent on every solid at once, by Adam (Kingma and Ba 2015).

Each step is in a solid's own terms: a share of its own size, or of its own brightness. One rate then suits a wisp and
a hall alike, and no shape can turn inside out.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.fitting.drawing import Run, slopes
from tyndall.fitting.sights import Floats, Sights
from tyndall.fitting.solids import Solids
from tyndall.optics.fog_profiles import EVEN, EXPONENTIAL

BATCH = 2048
_FORGET_SLOPE, _FORGET_SIZE = 0.15, 0.02
_MOST_FORWARD = 0.95
_TIP = np.array([0.0, 1, 0])
_SHIFT, _WARP, _AMBIENT, _DIRECTED, _TOWARD = slice(0, 3), slice(3, 12), slice(12, 15), slice(15, 18), slice(18, 21)
_SOFTNESS, _ANISOTROPY, _FADE = 21, 22, 23
_PACES = np.r_[[1.0] * 12, [1.5] * 6, [1.0] * 3, 2.0, 0.7, 2.0]
"""Each parameter's step, relative to the rate."""
_MOST_STRETCH = 300.0


def descend(
    run: Run, solids: Solids, sights: Sights, rates: Floats, random: np.random.Generator, *, lit: bool
) -> Solids:
    """One step for each rate. Unless `lit`, the solids have only their ambient part."""
    solids = solids.copy()
    trend, size = np.zeros((2, len(solids), len(_PACES)))
    for step, rate in enumerate(rates, 1):
        first = random.integers(max(len(sights) - BATCH, 0) + 1)
        slope = _flattened(solids, slopes(run, solids, sights[first : first + BATCH]))
        trend += max(_FORGET_SLOPE, 1 / step) * (slope - trend)
        size += max(_FORGET_SIZE, 1 / step) * (slope**2 - size)
        warming = min(step / 8, 1)
        _step(solids, -rate * warming * _PACES * trend / np.sqrt(_shared(size) + 1e-60), lit)
    return solids


def _flattened(solids: Solids, slope: NDArray[Any]) -> Floats:
    warp, pinned = np.stack([slope[axis] for axis in "xyz"], axis=1), solids["pinned"][:, None]
    warp[:, :, 1] -= slope["shift"] * pinned
    toward = slope["toward"] - solids["toward"] * (slope["toward"] * solids["toward"]).sum(1, keepdims=True)
    parts = [slope["shift"] * ~pinned, warp.reshape(-1, 9), slope["ambient"], slope["directed"], toward]
    parts += [slope["softness"], slope["anisotropy"], slope["fade"]]
    return np.asarray(np.nan_to_num(np.column_stack(parts)), float)


def _shared(size: Floats) -> Floats:
    """A part of a shape that hardly matters would otherwise wander as fast as the rest learns."""
    shared = size.copy()
    shared[:, :12] += 0.1 * size[:, :12].mean(1, keepdims=True)
    shared[:, _TOWARD] = size[:, _TOWARD].mean(1, keepdims=True)
    return shared


def _step(solids: Solids, change: Floats, lit: bool) -> None:
    moved = _reshape(solids, change)
    spreads = solids["has_source"]
    brightness = (solids["ambient"] + solids["directed"] / (4 * np.pi)).mean(1, keepdims=True)
    solids["ambient"] += change[:, _AMBIENT] * (solids["ambient"] + 0.1 * brightness) * ~spreads[:, None]
    solids["ambient"] = solids["ambient"].clip(0)
    if not lit:
        return
    solids["directed"] = (solids["directed"] + change[:, _DIRECTED] * (solids["directed"] + brightness)).clip(0)
    # Fading is measured from the centre, and moving that should not change the light where it is.
    solids["directed"] *= np.exp(-solids["fade"] * (moved * solids["toward"]).sum(1) * ~spreads)[:, None]
    turned = solids["toward"][~spreads] + change[~spreads, _TOWARD]
    solids["toward"][~spreads] = turned / np.linalg.norm(turned, axis=1, keepdims=True)
    solids["anisotropy"] += change[:, _ANISOTROPY] * (1 - solids["anisotropy"] ** 2)
    solids["anisotropy"] = solids["anisotropy"].clip(-_MOST_FORWARD, _MOST_FORWARD)
    reach = np.where(spreads, _longest(solids["axes"]), _longest(solids["toward"][:, None] @ solids["axes"]))
    endless = np.isin(solids["shape"], (EVEN, EXPONENTIAL))
    solids["fade"] = (solids["fade"] + change[:, _FADE] / reach).clip(0, np.where(endless, 0, 5 / reach))


def _longest(axes: Floats) -> Floats:
    return np.asarray(np.sqrt((axes**2).sum(1).max(1)))


def _reshape(solids: Solids, change: Floats) -> Floats:
    """Returns how far each centre has moved."""
    warp = change[:, _WARP].reshape(-1, 3, 3)
    shift = np.where(solids["pinned"][:, None], -warp @ _TIP, change[:, _SHIFT])
    axes = solids["axes"] @ np.linalg.inv(np.eye(3) + warp)
    thinnest = np.abs(np.linalg.det(axes)) / _longest(np.cross(axes, np.roll(axes, 1, 2), axis=1))
    free = ~solids["fixed"] & (_longest(axes) < _MOST_STRETCH * thinnest)
    moved = -(axes @ shift[..., None])[..., 0] * free[:, None]
    solids["axes"][free] = axes[free]
    solids["centre"] += moved
    solids["softness"] = (solids["softness"] + change[:, _SOFTNESS] * (free & ~solids["even"])).clip(
        solids["hardest"], 1
    )
    return np.asarray(moved)
