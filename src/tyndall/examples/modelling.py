"""The few kinds of surface that the examples are modelled from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tyndall.scene import Mesh

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles that are shaded smoothly across the vertices they share."""

    positions: Floats
    triangles: NDArray[np.int64]

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> "Surface":
        return replace(self, positions=self.positions + np.array([x, y, z]))

    def scaled(self, x: float = 1, y: float = 1, z: float = 1) -> "Surface":
        return replace(self, positions=self.positions * np.array([x, y, z]))

    def turned(self, axis: str, degrees: float) -> "Surface":
        """Rotated anticlockwise about the axis "x", "y" or "z"."""
        first, second = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
        plane = (self.positions[:, first] + 1j * self.positions[:, second]) * np.exp(1j * np.radians(degrees))
        positions = self.positions.copy()
        positions[:, first], positions[:, second] = plane.real, plane.imag
        return replace(self, positions=positions)

    def mesh(self, material: str, colors: ArrayLike | None = None) -> Mesh:
        """As an object of a scene; `colors`, one for each vertex, multiply the material's."""
        return Mesh(
            material=material, vertices=self.positions, faces=self.triangles, normals=self._normals(), colors=colors
        )

    def _normals(self) -> Floats:
        """For each vertex, the area-weighted mean of the normals around it."""
        a, b, c = self.positions[self.triangles].transpose(1, 0, 2)
        faces = np.repeat(np.cross(b - a, c - a), 3, axis=0)
        sums = [np.bincount(self.triangles.ravel(), axis, len(self.positions)) for axis in faces.T]
        return unit(np.stack(sums, axis=1))


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))


def placed(mesh: Mesh, **placement: ArrayLike) -> Mesh:
    """Another instance of a mesh, with its `position`, `rotation` or `scale` rounded for a scene file."""
    return Mesh(**mesh.stated() | {key: np.round(np.asarray(value), 2) for key, value in placement.items()})


def joined(surfaces: Iterable[Surface]) -> Surface:
    pieces = list(surfaces)
    starts = np.cumsum([0] + [len(piece.positions) for piece in pieces[:-1]])
    return Surface(
        np.concatenate([piece.positions for piece in pieces]),
        np.concatenate([piece.triangles + start for piece, start in zip(pieces, starts, strict=True)]),
    )


def facets(polygons: ArrayLike) -> Surface:
    """Separate flat polygons, from N x corners x 3. Each must be visible whole from its first corner."""
    corners = np.asarray(polygons, float)
    count, sides, _ = corners.shape
    fan = np.array([(0, corner, corner + 1) for corner in range(1, sides - 1)])
    return Surface(corners.reshape(-1, 3), (np.arange(count)[:, None, None] * sides + fan).reshape(-1, 3))


def sheet(points: Floats, *, closed: bool = False) -> Surface:
    """A smooth surface through rows x columns x 3 points; `closed` joins the last column to the first."""
    rows, columns, _ = points.shape
    index = np.arange(rows * columns).reshape(rows, columns)
    if closed:
        index = np.c_[index, index[:, 0]]
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return Surface(points.reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))


def lathe(profile: ArrayLike, sides: int = 24) -> Surface:
    """A profile of (radius, height) spun about Y. A point given twice makes a crease."""
    radius, height = np.asarray(profile, float).T[:, :, None]
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    rings = np.broadcast_arrays(radius * np.sin(angle), height, radius * np.cos(angle))
    spun = sheet(np.stack(rings, axis=-1), closed=True)
    a, b, c = spun.positions[spun.triangles].transpose(1, 0, 2)
    return replace(spun, triangles=spun.triangles[np.cross(b - a, c - a).any(axis=1)])


def stepped(profile: ArrayLike, sides: int = 24) -> Surface:
    """A `lathe` with a crease at every point."""
    return lathe(np.repeat(profile, 2, axis=0), sides)


def ball(radius: float, sides: int = 14) -> Surface:
    latitude = np.linspace(0, np.pi, sides // 2 + 2)
    return lathe(radius * np.c_[np.sin(latitude), -np.cos(latitude)], sides)


def tube(path: ArrayLike, radius: ArrayLike, sides: int = 8) -> Surface:
    """A round pipe along a path, with one radius or one for each point."""
    centres = np.asarray(path, float)
    along = unit(np.gradient(centres, axis=0))
    # The axis that the path follows least is never parallel to it.
    across = unit(np.cross(along, np.eye(3)[np.abs(along).max(axis=0).argmin()]))
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    rings = across[:, None] * np.cos(angle) + np.cross(along, across)[:, None] * np.sin(angle)
    return sheet(centres[:, None] + rings * np.reshape(radius, (-1, 1, 1)), closed=True)


def prism(outline: ArrayLike, near: float, far: float) -> Surface:
    """An outline in X and Y, visible whole from its first corner, drawn out along Z from `near` to `far`."""
    corners = np.asarray(outline, float)
    front, back = (np.c_[corners, np.full(len(corners), z)] for z in (near, far))
    sides = np.stack([front, np.roll(front, -1, axis=0), np.roll(back, -1, axis=0), back], axis=1)
    return joined([facets([front, back]), facets(sides)])


def block(x: tuple[float, float], y: tuple[float, float], z: tuple[float, float]) -> Surface:
    """A box, from its range on each axis."""
    return prism([(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])], *z)


def chequer(size: float, columns: int, rows: int) -> tuple[Surface, Surface]:
    """The two colours of a level board of square tiles, centred on the origin."""
    x, z = np.indices((columns, rows)).reshape(2, -1)
    square = np.array([(0, 0, 0), (0, 0, 1), (1, 0, 1), (1, 0, 0)])
    tiles = size * (np.c_[x - columns / 2, 0 * x, z - rows / 2][:, None] + square)
    return facets(tiles[(x + z) % 2 == 0]), facets(tiles[(x + z) % 2 == 1])
