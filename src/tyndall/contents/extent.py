"""Where a scene's contents are."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from tyndall.contents.cache import remembered
from tyndall.contents.parts import Ball, Contents, Shapes, Volume
from tyndall.contents.placing import transformed
from tyndall.formats.grid import BLOCK, SparseGrid
from tyndall.formats.model import Mesh

Points = NDArray[np.float64]

_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_DIRECTIONS = np.array([axis for axis in product((-1.0, 0.0, 1.0), repeat=3) if any(axis)])
_DIRECTIONS /= np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True)


def bounds(contents: Contents) -> tuple[Points, Points] | None:
    """The low and high corners of a box around the surfaces and all fog that ends; None if there are none."""
    points = np.concatenate([np.empty((0, 3)), *shape_outlines(contents.shapes), *map(fog_outline, contents.volumes)])
    return (points.min(axis=0), points.max(axis=0)) if len(points) else None


@remembered
def shape_outlines(shapes: Shapes) -> list[Points]:
    """For each part and ball, a few of its outermost points."""
    parts = [transformed(_outermost(part.mesh), part.world_from_mesh) for part in shapes.parts]
    return parts + [_ball_outline(ball) for ball in shapes.balls]


def fog_outline(volume: Volume, faintest: float = 0.0) -> Points:
    """Points around a fog, or none if it has no end. Of a grid, only voxels above the value `faintest` count."""
    if volume.is_mist:
        return transformed(_CORNERS / 2, volume.world_from_local)
    if volume.grid is not None:
        return transformed(_occupied(volume.grid, faintest), volume.world_from_local @ volume.grid.world_from_index)
    if volume.fog.type in ("uniform", "height"):
        return np.empty((0, 3))
    return transformed(_DIRECTIONS if volume.fog.type == "sphere" else _CORNERS, volume.world_from_local)


@remembered
def _outermost(mesh: Mesh) -> NDArray[np.float32]:
    """The vertices that reach furthest in 26 directions. Files hold vertices that no triangle uses."""
    used = np.zeros(len(mesh.positions), bool)
    used[mesh.triangles] = True
    positions = mesh.positions if used.all() else mesh.positions[used]
    if len(positions) <= len(_DIRECTIONS):
        return positions
    reaches = (positions @ direction for direction in _DIRECTIONS[:13].astype(np.float32))
    return positions[[end for reach in reaches for end in (reach.argmin(), reach.argmax())]]


def _ball_outline(ball: Ball) -> Points:
    """An ellipsoid reaches furthest along d at the image of the unit vector along Mᵀd."""
    normals = _DIRECTIONS @ ball.world_from_unit[:3, :3]
    return transformed(normals / np.linalg.norm(normals, axis=1, keepdims=True), ball.world_from_unit)


@remembered
def _occupied(grid: SparseGrid, faintest: float) -> Points:
    """In index space, the corners of a box around the voxels that count in each block."""
    counts = grid.values > faintest
    spans = np.stack([counts.any(axis=others) for others in ((2, 3), (1, 3), (1, 2))], axis=1)[grid.rows]
    used = spans[:, 0].any(axis=1)
    # Interpolation carries a voxel's value as far as its neighbours' centres.
    low = grid.blocks[used] * BLOCK + spans[used].argmax(axis=2) - 1.0
    high = (grid.blocks[used] + 1) * BLOCK - spans[used, :, ::-1].argmax(axis=2) + 0.0
    corners = np.where(_CORNERS[:, None] < 0, low, high).reshape(-1, 3)
    return corners if grid.clip is None else np.asarray(np.clip(corners, *grid.clip))
