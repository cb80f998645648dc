"""Which solids earn their place. Light is linear in each one's brightness, so least squares answers that exactly."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tyndall.fitting.drawing import Run, draw_each
from tyndall.fitting.sights import Floats, Sights
from tyndall.fitting.solids import Solids
from tyndall.jit import Array, Vec, floats, kernel, maximum

_DAMPING = 3e-3
"""A solid is not credited with what only its difference from a near twin could explain."""
_SWEEPS = 200
_LEAST_COST, _FULL_SCREEN = 0.5, 20.0
"""A solid must earn the time that it takes to draw, which grows with the share of rays that cross it."""


@dataclass(frozen=True)
class _Equations:
    """The normal equations of each colour, with every column scaled to length 1."""

    gram: Floats
    moments: Floats
    lengths: Floats
    costs: Floats
    energy: float
    """The squared error that the present solids leave."""


def choose(run: Run, present: Solids, offered: Solids, sights: Sights, count: int, least_gain: float) -> Solids:
    """At most `count` of the present and offered solids, with their best brightness.

    A solid must remove the share `least_gain` of the squared error, times its cost, to come; a quarter to stay.
    Fixed ones always stay.
    """
    solids = np.concatenate([present, offered])
    equations = _equations(run, solids, sights, len(present))
    worth = least_gain * equations.energy
    factors = np.zeros((3, len(solids)))
    factors[:, : len(present)] = equations.lengths[:, : len(present)]
    chosen = np.arange(len(solids)) < len(present)
    # A few more than fit are taken, so that a newcomer may oust a weaker one.
    chosen[_most_useful(equations, chosen, count - len(present) + max(count // 12, 1), worth)] = True
    while True:
        factors = _solve(equations, chosen, factors)
        losses = np.where(chosen & ~solids["fixed"], _losses(equations, chosen, factors), np.inf)
        if chosen.sum() <= max(count, solids["fixed"].sum()) and (losses.min() >= worth / 4 or chosen.sum() == 1):
            break
        chosen[losses.argmin()] = False
    solids, scales = solids[chosen], (factors / equations.lengths).T[chosen]
    # What is at exactly zero could never grow again.
    scales = np.maximum(scales, np.where(solids["fixed"][:, None], 1e-3, 0.02 * scales.max(1, keepdims=True)))
    solids["ambient"] *= scales
    solids["directed"] *= scales
    return solids


def _equations(run: Run, solids: Solids, sights: Sights, present: int) -> _Equations:
    unlit, glowing = solids.copy(), solids[solids["glow"].any(1)]
    unlit["glow"] = glowing["ambient"] = glowing["directed"] = 0
    each, glow = draw_each(run, unlit, sights), draw_each(run, glowing, sights).sum(2)
    drawn, wanted = each[..., :present].sum(2) + glow, sights["wanted"]
    weights = 1 / (0.85 * drawn + 0.15 * wanted.clip(0) + sights["behind"])
    each *= weights[..., None]
    columns = each.transpose(1, 0, 2)
    gram = np.array([channel.T @ channel for channel in columns], float)
    moments = np.array([aim @ channel for aim, channel in zip(((wanted - glow) * weights).T, columns, strict=True)])
    lengths = np.sqrt(np.einsum("cii->ci", gram)) + 1e-30
    gram /= lengths[:, None] * lengths[:, :, None]
    costs = _LEAST_COST + _FULL_SCREEN * (each[:2048, 1] > 0).mean(0) ** 1.5
    return _Equations(gram, moments / lengths, lengths, costs, float((((drawn - wanted) * weights) ** 2).sum()))


def _damped(equations: _Equations, chosen: NDArray[np.bool_]) -> Floats:
    return np.asarray(equations.gram[:, chosen][:, :, chosen] + _DAMPING * np.eye(chosen.sum()))


def _most_useful(equations: _Equations, chosen: NDArray[np.bool_], count: int, worth: float) -> list[int]:
    """One by one, the column that removes most error once all before it have adapted: a pivoted Cholesky."""
    lower = np.linalg.cholesky(_damped(equations, chosen))
    basis = np.linalg.solve(lower, equations.gram[:, chosen])
    explained = np.linalg.solve(lower, equations.moments[:, chosen, None])
    left = equations.moments - (basis * explained).sum(1)
    spare = np.einsum("cii->ci", equations.gram) + _DAMPING - (basis**2).sum(1)
    taken, picks = chosen.copy(), []
    for _ in range(count):
        gains = np.where(taken, 0, (left.clip(0) ** 2 / spare.clip(_DAMPING)).sum(0) / equations.costs)
        best = int(gains.argmax())
        if gains[best] <= worth:
            break
        root = np.sqrt(spare[:, best, None].clip(_DAMPING))
        row = (equations.gram[:, best] - (basis[:, :, best, None] * basis).sum(1)) / root
        left, spare = left - row * left[:, best, None] / root, spare - row**2
        basis, taken[best] = np.concatenate([basis, row[:, None]], axis=1), True
        picks.append(best)
    return picks


def _losses(equations: _Equations, chosen: NDArray[np.bool_], factors: Floats) -> Floats:
    """How much the squared error would grow without each solid, for its cost."""
    losses = np.zeros(len(chosen))
    losses[chosen] = (factors[:, chosen] ** 2 / np.einsum("cii->ci", np.linalg.inv(_damped(equations, chosen)))).sum(0)
    return losses / equations.costs


def _solve(equations: _Equations, chosen: NDArray[np.bool_], start: Floats) -> Floats:
    factors = np.zeros_like(start)
    factors[:, chosen] = not_negative(
        equations.gram[:, chosen][:, :, chosen], equations.moments[:, chosen], start[:, chosen]
    )
    return factors


def not_negative(gram: Floats, moments: Floats, start: Floats) -> Floats:
    """Least squares with nothing below zero, for three colours: 3 x N x N and 3 x N give 3 x N."""
    unknowns = floats(start.T).copy()
    _relax(floats(gram.transpose(1, 2, 0)), floats(moments.T), unknowns, len(unknowns))
    return np.asarray(unknowns.T, np.float64)


@kernel
def _relax(gram: Array[Vec], moments: Array[Vec], unknowns: Array[Vec], count: int) -> None:
    """Projected Gauss-Seidel."""
    for _ in range(_SWEEPS):
        for row in range(count):
            left = moments[row]
            for other in range(count):
                left -= gram[row * count + other] * unknowns[other]
            unknowns[row] = maximum(unknowns[row] + left / (gram[row * count + row] + 1e-30), 0.0)
