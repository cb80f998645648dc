"""The geometry's files: one small level to start with, then finer pieces that can arrive in any order."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import meshopt
import numpy as np
from numpy.typing import NDArray

from tyndall.bundle.description import Description, Triple
from tyndall.bundle.geometry.batching import Batch
from tyndall.bundle.geometry.encoding import Shape, encode_shape
from tyndall.bundle.geometry.simplifying import Simplifier, scale_of, triangle_costs
from tyndall.bundle.geometry.vertices import attributes, is_loose, thinned
from tyndall.bundle.packing import Files, pack
from tyndall.formats.model import Material, Mesh
from tyndall.world.assembly import placed_boxes

_FIRST_TRIANGLES = (24_000, 240_000)
"""The first level has an eighth of the triangles, but within this range."""
_FILE_TRIANGLES = 40_000
_FEW_VERTICES = 256
"""A mesh with no more is not rounded: that would save nothing."""
_LARGEST_STEP = 2.0**-10
"""Metres. Coarser rounding would sink a poster into its wall."""


class Placement(Description):
    shape: int
    material: int
    matrices: int | None
    """The block that holds its instances' matrices, as 32-bit floats in three.js's order."""


class GeometryPack(Description):
    """The header of a geometry file. Only the first file has placements."""

    shapes: tuple[Shape, ...]
    placements: tuple[Placement, ...] = ()


class FinerGeometry(Description):
    file: str
    low: Triple
    high: Triple
    """With `low`, a box around where its shapes are drawn."""


class Geometry(Description):
    first: str
    finer: tuple[FinerGeometry, ...]
    triangles: int
    """How many are drawn at the finest level."""
    gpu_bytes: int


class _Precision(NamedTuple):
    steps_per_edge: int
    normal_bits: int


_ROUGH, _FINE = _Precision(8, 7), _Precision(24, 9)


def pack_geometry(batches: Sequence[Batch], materials: Mapping[Material, int], most: int, files: Files) -> Geometry:
    """`most` is the budget of triangles for the finest level."""
    costs = triangle_costs(batches)
    numbers = {mesh: number for number, mesh in enumerate(costs)}
    scales = {batch.mesh: scale_of(batch) for batch in batches}
    first, finest = _levels(batches, costs, most)

    fine = _Encoder(finest, numbers, scales, _FINE)
    blocks: list[bytes] = []
    shapes = (fine if first is finest else _Encoder(first, numbers, scales, _ROUGH)).shapes(list(costs), blocks)
    placements = tuple(_placement(batch, numbers[batch.mesh], materials[batch.material], blocks) for batch in batches)
    first_file = files.add("shapes.bin", pack(GeometryPack(shapes=shapes, placements=placements), blocks))

    finer = []
    boxes = _boxes(batches)
    for group in _neighbourhoods(boxes, finest) if first is not finest else ():
        blocks = []
        file = files.add("shapes.bin", pack(GeometryPack(shapes=fine.shapes(group, blocks)), blocks))
        corners = np.concatenate([boxes[mesh] for mesh in group])
        finer.append(FinerGeometry(file=file, low=corners.min(axis=0).tolist(), high=corners.max(axis=0).tolist()))
    held = [*finest.values(), *(first.values() if finer else ())]
    return Geometry(
        first=first_file,
        finer=tuple(finer),
        triangles=sum(len(finest[batch.mesh].triangles) * batch.copies for batch in batches),
        gpu_bytes=sum(array.nbytes for mesh in held for array in (mesh.triangles, *attributes(mesh))),
    )


def _levels(batches: Sequence[Batch], costs: Mapping[Mesh, float], most: int) -> tuple[dict[Mesh, Mesh], ...]:
    """Each mesh at the first and at the finest level; the same object twice if one level will do."""
    finest = {mesh: mesh for mesh in costs}
    total = sum(len(mesh.triangles) * cost for mesh, cost in costs.items())
    stored = sum(len(mesh.triangles) for mesh in costs)
    # The first level is there to be small in bytes, which instances add nothing to.
    least = int(np.clip(stored / 8, *_FIRST_TRIANGLES) * min(total / max(stored, 1), 2))
    if total <= min(least, most):
        return finest, finest
    simplifier = Simplifier(batches)
    if total > most:
        finest = simplifier.reduce_to(most)
    if least >= most:
        return finest, finest
    # By their error alone, all leaves would go before any branch did.
    leaves = {mesh: thinned(mesh, least / total) for mesh in costs if is_loose(mesh)}
    return simplifier.reduce_to(least) | leaves, finest


class _Encoder:
    """Rounds one level. The step is the same throughout, so that meshes that meet still do."""

    def __init__(
        self,
        level: Mapping[Mesh, Mesh],
        numbers: Mapping[Mesh, int],
        scales: Mapping[Mesh, float],
        precision: _Precision,
    ) -> None:
        self.level, self.numbers, self.scales, self.precision = level, numbers, scales, precision
        self.common_step = min(self._step_for(list(level)), _LARGEST_STEP)

    def shapes(self, sources: Sequence[Mesh], blocks: list[bytes]) -> tuple[Shape, ...]:
        bits = self.precision.normal_bits
        return tuple(encode_shape(self.numbers[one], self.level[one], self._step(one), bits, blocks) for one in sources)

    def _step(self, source: Mesh) -> float:
        """In the mesh's own units."""
        if len(source.positions) <= _FEW_VERTICES:
            return 0.0
        # Loose triangles, such as leaves, meet nothing and lie on nothing.
        step = min(self._step_for([source]), 4 * _LARGEST_STEP) if is_loose(source) else 0.0
        return max(step, self.common_step) / self.scales[source]

    def _step_for(self, sources: Sequence[Mesh]) -> float:
        """In metres: a small share of the shorter edges."""
        ends = [self.level[one].positions[self.level[one].triangles[::7, :2]] * self.scales[one] for one in sources]
        lengths = np.linalg.norm(np.diff(np.concatenate([np.empty((0, 2, 3)), *ends]), axis=1), axis=-1)
        return float(np.quantile(lengths[lengths > 0], 0.2)) / self.precision.steps_per_edge if lengths.any() else 0.0


def _placement(batch: Batch, shape: int, material: int, blocks: list[bytes]) -> Placement:
    if batch.matrices is None:
        return Placement(shape=shape, material=material, matrices=None)
    blocks.append(batch.matrices.swapaxes(1, 2).astype("<f4").tobytes())
    return Placement(shape=shape, material=material, matrices=len(blocks) - 1)


def _boxes(batches: Sequence[Batch]) -> dict[Mesh, NDArray[np.float64]]:
    """For each mesh, the low and high corners of each place where it is drawn."""
    boxes: dict[Mesh, NDArray[np.float64]] = {}
    for batch in batches:
        box = np.array([[batch.mesh.positions.min(axis=0), batch.mesh.positions.max(axis=0)]], float)
        placed = box if batch.matrices is None else placed_boxes(batch.matrices, box)
        boxes[batch.mesh] = np.concatenate([boxes.get(batch.mesh, np.empty((0, 3))), placed.reshape(-1, 3)])
    return boxes


def _neighbourhoods(boxes: Mapping[Mesh, NDArray[np.float64]], level: Mapping[Mesh, Mesh]) -> list[list[Mesh]]:
    """The meshes in groups that lie together and fill a file."""
    meshes = list(boxes)
    groups: list[list[Mesh]] = []
    filled = _FILE_TRIANGLES
    for index in meshopt.reorder_points(np.array([corners.mean(axis=0) for corners in boxes.values()])):
        if filled >= _FILE_TRIANGLES:
            groups.append([])
            filled = 0
        groups[-1].append(meshes[index])
        filled += len(level[meshes[index]].triangles)
    return groups
