"""From a scene's parts to few draw calls: small and single things are merged, and repeated ones instanced."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tyndall.bundle.geometry.vertices import joined, layout, moved, pieces, tidied, unit_ball
from tyndall.contents.parts import Shapes
from tyndall.formats.model import Material, Mesh

Matrices = NDArray[np.float64]

_PIECE = 64_000
"""Triangles. Larger meshes are cut up, so that a piece can be culled, and can arrive, by itself."""
_MOST_COPIED = 1_000
"""Triangles. A repeated mesh is instanced if copying it would add more."""
_MOST_APART = 24
"""Glass and mirrors are sorted and given reflections one by one, if there are no more than this."""
_BALL_TRIANGLES = 60_000
_MIRROR = np.diag([-1.0, 1, 1, 1])


@dataclass(frozen=True, eq=False)
class Batch:
    """One draw call."""

    mesh: Mesh
    material: Material
    matrices: Matrices | None = None
    """N x 4 x 4, none of them mirrored or sheared; None if the mesh is already in its place."""

    @property
    def copies(self) -> int:
        return 1 if self.matrices is None else len(self.matrices)


def batches(shapes: Shapes, origin: NDArray[np.float64]) -> list[Batch]:
    """Every surface, in a space whose zero is at `origin`."""
    uses = _uses(shapes, origin)
    apart = sum(len(matrices) for (_, material), matrices in uses.items() if _stands_apart(material)) <= _MOST_APART
    prepared, mirrored = cache(_prepared), cache(lambda mesh: moved(mesh, _MIRROR))
    cut = cache(lambda mesh: pieces(mesh, _PIECE))
    result: list[Batch] = []
    merged: dict[object, list[Batch]] = defaultdict(list)
    for (source, material), matrices in uses.items():
        mesh = prepared(source, *_needs(material))
        if apart and _stands_apart(material):
            result += [Batch(moved(mesh, matrix), material) for matrix in matrices]
            continue
        instanced = _is_rigid(matrices)
        instanced &= (instanced.sum() - 1) * len(mesh.triangles) > _MOST_COPIED
        flipped = np.linalg.det(matrices) < 0
        if (chosen := instanced & ~flipped).any():
            result += [Batch(piece, material, matrices[chosen]) for piece in cut(mesh)]
        if (chosen := instanced & flipped).any():
            result += [Batch(piece, material, matrices[chosen] @ _MIRROR) for piece in cut(mirrored(mesh))]
        merged[material, layout(mesh)] += [Batch(moved(mesh, matrix), material) for matrix in matrices[~instanced]]
    for group in filter(None, merged.values()):
        result += [Batch(piece, group[0].material) for piece in pieces(joined([one.mesh for one in group]), _PIECE)]
    return result


def _uses(shapes: Shapes, origin: NDArray[np.float64]) -> dict[tuple[Mesh, Material], Matrices]:
    uses: dict[tuple[Mesh, Material], list[Matrices]] = defaultdict(list)
    for part in shapes.parts:
        uses[part.mesh, part.material].append(part.world_from_mesh)
    ball_of = cache(unit_ball)
    for ball in shapes.balls:
        rings = np.sqrt(_BALL_TRIANGLES / len(shapes.balls) / 4)
        uses[ball_of(int(np.clip(rings, 6, 32))), ball.material].append(ball.world_from_unit)
    shift = np.zeros((4, 4))
    shift[:3, 3] = origin
    return {key: np.array(matrices) - shift for key, matrices in uses.items()}


def _needs(material: Material) -> tuple[int, bool]:
    """How many sets of UVs it reads, and whether it reads tangents."""
    return max((texture.uv_set + 1 for texture in material.textures()), default=0), material.normal_texture is not None


def _prepared(mesh: Mesh, uv_sets: int, tangents: bool) -> Mesh:
    missing = (np.zeros((len(mesh.positions), 2), np.float32),) * (uv_sets - len(mesh.uvs))
    return tidied(replace(mesh, uvs=mesh.uvs[:uv_sets] + missing, tangents=mesh.tangents if tangents else None))


def _stands_apart(material: Material) -> bool:
    polished = material.kind == "pbr" and material.metallic > 0.5 and material.roughness < 0.2
    return (
        material.kind in ("glass", "mirror") or material.transmission > 0 or material.alpha_mode == "blend" or polished
    )


def _is_rigid(matrices: Matrices) -> NDArray[np.bool_]:
    """Whether each keeps its axes square and of some length, as three.js's instances must."""
    products = matrices[:, :3, :3].swapaxes(1, 2) @ matrices[:, :3, :3]
    lengths = np.sqrt(np.diagonal(products, axis1=1, axis2=2))
    askew = abs(products * (1 - np.eye(3))) > 1e-2 * lengths[:, :, None] * lengths[:, None, :]
    return np.asarray(~askew.any(axis=(1, 2)) & (lengths.min(axis=1) > 0))
