"""Fewer triangles for a whole scene at once, taken wherever they are missed least."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.bundle.geometry.batching import Batch
from tyndall.bundle.geometry.collapsing import Corner, Point, Surface, choose_targets, collapse_edges, measure_planes
from tyndall.bundle.geometry.vertices import distinct_rows, with_triangles
from tyndall.formats.model import Mesh
from tyndall.jit import rows

_DRAWN_PER_STORED = 4
"""A budget of triangles may be drawn this many times over, by instancing."""


def triangle_costs(batches: Sequence[Batch]) -> dict[Mesh, float]:
    """What one triangle of each mesh takes from a budget: 1, or more if it is drawn very often."""
    copies: dict[Mesh, int] = {}
    for batch in batches:
        copies[batch.mesh] = copies.get(batch.mesh, 0) + batch.copies
    return {mesh: max(1.0, count / _DRAWN_PER_STORED) for mesh, count in copies.items()}


class Simplifier:
    """Meshes that are in their place are welded to each other, so that no crack opens between them."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        costs = triangle_costs(batches)
        self.meshes = list(costs)
        scales = {batch.mesh: scale_of(batch) for batch in batches if batch.matrices is not None}
        counts = [len(mesh.positions) for mesh in self.meshes]
        self.starts = np.cumsum([0, *counts])
        self.costs = np.repeat(list(costs.values()), counts)
        self.scales = [np.float32(scales.get(mesh, 1)) for mesh in self.meshes]

        positions = np.concatenate([mesh.positions * s for mesh, s in zip(self.meshes, self.scales, strict=True)])
        spaces = np.repeat([index if mesh in scales else -1 for index, mesh in enumerate(self.meshes)], counts)
        firsts, numbers = distinct_rows([positions, spaces.astype(np.int32)[:, None]])
        # Points in the order of the meshes' vertices keep neighbours near in memory.
        order = np.argsort(firsts)
        self.points, self.corners = rows(Point, len(firsts)), rows(Corner, len(positions))
        self.points["position"], self.corners["point"] = positions[firsts[order]], np.argsort(order)[numbers]
        for mesh, start in zip(self.meshes, self.starts, strict=False):
            own = self.corners[start : start + len(mesh.positions)]
            own["normal"] = 0 if mesh.normals is None else mesh.normals
            own["color"] = 0 if mesh.colors is None else mesh.colors[:, :3]
        shifted = [mesh.triangles + start for mesh, start in zip(self.meshes, self.starts, strict=False)]
        self._keep_whole(np.concatenate(shifted).astype(np.int32))
        self.fans = np.zeros(self.triangles.size, np.int32)
        measure_planes(self._surface())

    def reduce_to(self, budget: int) -> dict[Mesh, Mesh]:
        """Each mesh once all fit the budget, or can shrink no further. Call again for a smaller one."""
        costs = np.zeros(len(self.points), np.float32)
        while (spent := self.costs[self.triangles[:, 0]].sum()) > budget:
            before = len(self.triangles)
            choose_targets(self._surface(), costs)
            movable = np.flatnonzero(costs < np.inf)
            # A collapse takes two triangles. Only the cheaper points are tried: the rest may never have to move.
            wanted = int(before * (1 - budget / spent) / 2) + before // 500 + 1
            order = movable[np.argsort(costs[movable])[: min(2 * wanted, len(movable) // 3 + 1)]].astype(np.int32)
            collapse_edges(self._surface(), order, len(order), wanted)
            self._keep_whole(self.triangles)
            if len(self.triangles) == before:
                break
        return self._meshes()

    def _surface(self) -> Surface:
        return Surface(
            points=self.points,
            corners=self.corners,
            triangles=self.triangles,
            fans=self.fans,
            point_count=len(self.points),
            triangle_count=len(self.triangles),
        )

    def _keep_whole(self, triangles: NDArray[Any]) -> None:
        first, second, third = np.ascontiguousarray(self.corners["point"])[triangles].T
        self.triangles: NDArray[np.int32] = triangles[(first != second) & (second != third) & (third != first)]

    def _meshes(self) -> dict[Mesh, Mesh]:
        positions = self.points["position"][self.corners["point"]]
        owners = np.searchsorted(self.starts, self.triangles[:, 0], side="right") - 1
        groups = np.split(self.triangles, np.searchsorted(owners, np.arange(1, len(self.meshes))))
        return {
            mesh: with_triangles(replace(mesh, positions=positions[start:end] / scale), triangles - start)
            for mesh, scale, triangles, start, end in zip(
                self.meshes, self.scales, groups, self.starts, self.starts[1:], strict=False
            )
        }


def scale_of(batch: Batch) -> float:
    """Metres in one unit of an instanced mesh, where it is largest."""
    return 1.0 if batch.matrices is None else float(np.linalg.norm(batch.matrices[:, :3, :3], axis=1).max())
