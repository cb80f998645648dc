"""Which glass meshes enclose something. Light that entered an open one would never leave it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tyndall.contents.cache import remembered
from tyndall.contents.placing import transformed
from tyndall.formats.model import Material, Mesh, Part

_SEAM = 2e-6
"""How far apart the two sides of a seam may lie, as a share of the largest coordinate: some tens of roundings."""


def with_open_solids_as_panes(parts: Sequence[Part]) -> tuple[list[Part], list[str]]:
    """The parts, with solid glass made thin wherever it is not closed, and the names of the materials affected."""
    unclosed: dict[int, list[Part]] = defaultdict(list)
    for part in parts:
        if _is_solid(part.material) and not _is_closed(part.mesh):
            unclosed[part.body].append(part)
    panes: set[Part] = set()
    for body in unclosed.values():
        # Taking one part away may open another that it was closing.
        while leaks := _open_parts(body) if len(body) > 1 else set(body):
            panes |= leaks
            body = [part for part in body if part not in leaks]
    thinned = {material: replace(material, thin=True) for material in {part.material for part in panes}}
    checked = [replace(part, material=thinned[part.material]) if part in panes else part for part in parts]
    return checked, sorted({material.name for material in thinned})


def _is_solid(material: Material) -> bool:
    return not material.thin and (material.kind == "glass" or (material.kind == "pbr" and material.transmission > 0))


@remembered
def _is_closed(mesh: Mesh) -> bool:
    return not _open_parts([Part(mesh, Material(), np.eye(4))])


def _open_parts(parts: Sequence[Part]) -> set[Part]:
    """Those that touch a hole in the surface which the parts make together."""
    mesh_from_world = np.linalg.pinv(parts[0].world_from_mesh)
    places = [mesh_from_world @ part.world_from_mesh for part in parts]
    vertices = [transformed(part.mesh.positions, place) for part, place in zip(parts, places, strict=True)]
    starts = np.cumsum([0, *map(len, vertices)])
    triangles = [part.mesh.triangles.astype(np.int64) + start for part, start in zip(parts, starts, strict=False)]
    positions = np.concatenate(vertices)
    tolerance = _SEAM * np.abs(positions).max()
    # A sheet with a second face on its back has no rim, but nothing inside it either.
    centred = positions - positions.mean(axis=0)
    if np.ptp(centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, 0]) <= tolerance:
        return set(parts)
    rim = np.concatenate(triangles)[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    rim = rim[_unpaired(rim)]
    # Only what is still unpaired is welded, exactly and then loosely, so that fine detail elsewhere cannot collapse.
    for gap in (0.0, tolerance):
        rim = rim[_unpaired(_welded(positions[rim.ravel()], gap).reshape(-1, 2))]
    return {parts[index] for index in np.unique(np.searchsorted(starts, rim[:, 0], side="right") - 1)}


def _unpaired(edges: NDArray[np.int64]) -> NDArray[np.intp]:
    """The index of one copy of each edge that occurs an odd number of times, in either direction."""
    low, high = edges.min(axis=1), edges.max(axis=1)
    _, first, counts = np.unique((low << 32) | high, return_index=True, return_counts=True)
    return np.asarray(first[(counts % 2 == 1) & (low[first] != high[first])])


def _welded(points: NDArray[np.float64], gap: float) -> NDArray[np.int64]:
    """A number for each point, shared by those within `gap` of each other.

    Groups are split at the gaps along each axis in turn. Rounding to a lattice instead would part neighbours that lie
    either side of a cell's face.
    """
    groups = np.zeros(len(points), np.int64)
    for values in points.T if len(points) else ():
        order = np.lexsort((values, groups))
        splits = (np.diff(groups[order]) != 0) | (np.diff(values[order]) > gap)
        groups[order] = np.r_[0, np.cumsum(splits)]
    return groups
