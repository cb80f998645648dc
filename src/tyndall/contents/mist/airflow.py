"""The steady wind among obstacles: potential flow, which neither gathers anywhere nor crosses a closed face."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.contents.mist.obstacles import Faces

Field = NDArray[Any]
"""Of 32-bit floats."""

_RIM = 0.06
"""Walls within this share of the box's ends let the wind in, or a box that fits a room would hold dead air."""
_TOLERANCE = 2e-3
_MOST_ROUNDS = 400


class Airflow:
    """The air in a lattice of cells, whose sides are `cell` metres. Fields are indexed [x, y, z, axis]."""

    def __init__(self, closed: Faces, cell: NDArray[np.float64]) -> None:
        self.closed, self.cell = closed, cell
        self._unit_flows: dict[int, Field] = {}

    def velocity(self, wind: NDArray[np.float64]) -> Field:
        """At the cells' centres. It is linear in the wind, so a wind that veers needs no new solution."""
        total = np.zeros_like(self.blockage)
        for axis in np.flatnonzero(abs(wind) > 1e-6 * abs(wind).max()).tolist():
            if axis not in self._unit_flows:
                self._unit_flows[axis] = self._unit_flow(axis)
            total += np.float32(wind[axis]) * self._unit_flows[axis]
        return total

    @cached_property
    def blockage(self) -> Field:
        """From 0 to 1: how close a cell is to a surface that stops air moving along each axis."""
        beside = [_lower(faces, axis) | _upper(faces, axis) for axis, faces in enumerate(self.closed)]
        near = np.stack(beside, axis=-1).astype(np.float32)
        return np.asarray(np.maximum(near, np.minimum(1.5 * _blurred(_blurred(near)), 1)))

    def _unit_flow(self, along: int) -> Field:
        """For a wind of 1 m/s along an axis: that wind, less the gradient of a pressure that is 0 outside the box."""
        passable = [(~faces).astype(np.float32) for faces in self.closed]
        ends = np.moveaxis(passable[along], along, 0)
        rim = 1 + int(np.ceil(_RIM * len(ends)))
        ends[:rim] = ends[-rim:] = 1
        cell = (self.cell / self.cell[along]).tolist()
        conductances = [faces / side**2 for faces, side in zip(passable, cell, strict=True)]
        pressure = _solved(conductances, -np.diff(passable[along], axis=along))
        flows = [passable[axis] * ((axis == along) - _rise(pressure, axis) / cell[axis]) for axis in range(3)]
        return np.stack([(_lower(flow, axis) + _upper(flow, axis)) / 2 for axis, flow in enumerate(flows)], axis=-1)


def _solved(conductances: list[Field], inflow: Field) -> Field:
    """The pressure that drives each cell's `inflow` out again, by conjugate gradients with Jacobi's preconditioner."""
    diagonal = sum(_lower(faces, axis) + _upper(faces, axis) for axis, faces in enumerate(conductances))
    inner = [_lower(_upper(faces, axis), axis).copy() for axis, faces in enumerate(conductances)]
    inverse = np.float32(1) / np.where(diagonal, diagonal, np.float32(1))
    pressure, residual, direction = np.zeros_like(inflow), inflow.copy(), inverse * inflow
    size = first = _dot(residual, direction)
    for _ in range(_MOST_ROUNDS):
        if size <= _TOLERANCE**2 * first:
            break
        outflow = diagonal * direction
        for axis, faces in enumerate(inner):
            _lower(outflow, axis)[:] -= faces * _upper(direction, axis)
            _upper(outflow, axis)[:] -= faces * _lower(direction, axis)
        step = size / _dot(direction, outflow)
        pressure += step * direction
        residual -= step * outflow
        scaled = inverse * residual
        size, before = _dot(residual, scaled), size
        direction = scaled + size / before * direction
    return pressure


def _dot(a: Field, b: Field) -> float:
    """Not by BLAS, whose rounding depends on its threads."""
    return float(np.einsum("ijk,ijk->i", a, b).sum(dtype=float))


def _rise(values: Field, axis: int) -> Field:
    return np.diff(values, axis=axis, prepend=np.float32(0), append=np.float32(0))


def _lower(values: NDArray[Any], axis: int) -> NDArray[Any]:
    return values[(slice(None),) * axis + (slice(None, -1),)]


def _upper(values: NDArray[Any], axis: int) -> NDArray[Any]:
    return values[(slice(None),) * axis + (slice(1, None),)]


def _blurred(values: Field) -> Field:
    for axis in range(3):
        padded = np.pad(values, [(int(axis == other),) * 2 for other in range(values.ndim)], "edge")
        pairs = _lower(padded, axis) + _upper(padded, axis)
        values = (_lower(pairs, axis) + _upper(pairs, axis)) / 4
    return values
