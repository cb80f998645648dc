"""Turn a mesh and its matrices into parts whose matrices a renderer can invert."""

from dataclasses import replace

import numpy as np

from tyndall.formats import limits
from tyndall.formats.arrays import Array
from tyndall.formats.meshes import checked_mesh
from tyndall.formats.model import Part


def usable_parts(parts: list[Part], ignored: list[str]) -> tuple[Part, ...]:
    """`parts`, with every matrix invertible, every vertex within reach, and every UV set that a texture needs."""
    if not parts:
        return ()
    meshes = {id(part.mesh): part.mesh for part in parts}
    reaches = {key: max(mesh.positions.max(), -mesh.positions.min()) for key, mesh in meshes.items()}
    matrices = np.array([part.world_from_mesh for part in parts])
    stretch = np.abs(matrices[:, :3, :3]).max(axis=(1, 2))
    reach = stretch * [max(reaches[id(part.mesh)], 1) for part in parts] + np.abs(matrices[:, :3, 3]).max(axis=1)
    placed = (reach <= limits.COORDINATE) & (stretch > 1 / limits.COORDINATE)
    if not placed.all():
        ignored.append("Objects that are scaled to nothing, or are absurdly large or far away, are left out.")
    ranks = np.zeros(len(parts), int)
    ranks[placed] = np.linalg.matrix_rank(matrices[placed, :3, :3] / stretch[placed, None, None], tol=1e-7)
    kept = (part if rank == 3 else _flattened(part, ignored) for part, rank in zip(parts, ranks, strict=True) if rank)
    return _with_uv_sets([part for part in kept if part], ignored)


def _flattened(part: Part, ignored: list[str]) -> Part | None:
    """A part scaled to 0 along one axis is still a surface, but its matrix has no inverse."""
    mesh, matrix = part.mesh, part.world_from_mesh
    positions: Array = mesh.positions @ matrix[:3, :3].T
    flat = checked_mesh(positions, mesh.triangles, ignored, uvs=mesh.uvs, colors=mesh.colors)
    shift = np.eye(4)
    shift[:3, 3] = matrix[:3, 3]
    return replace(part, mesh=flat, world_from_mesh=shift) if flat else None


def _with_uv_sets(parts: list[Part], ignored: list[str]) -> tuple[Part, ...]:
    """Viewers read a missing UV set as (0, 0)."""
    materials = {id(part.material): part.material for part in parts}
    needs = {key: max((use.uv_set + 1 for use in each.textures()), default=0) for key, each in materials.items()}
    padded = {}
    for index, part in enumerate(parts):
        mesh, lacking = part.mesh, needs[id(part.material)] - len(part.mesh.uvs)
        if lacking > 0:
            if (mesh, lacking) not in padded:
                ignored.append("Textures on meshes that lack their UV coordinates show as one colour.")
                zeros = np.zeros((len(mesh.positions), 2), np.float32)
                padded[mesh, lacking] = replace(mesh, uvs=mesh.uvs + (zeros,) * lacking)
            parts[index] = replace(part, mesh=padded[mesh, lacking])
    return tuple(parts)
