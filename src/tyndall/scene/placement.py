"""How things stand in the world: right-handed, Y up, in metres and degrees."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tyndall.scene.table import Table
from tyndall.scene.values import Direction, Scale, Size2, Triple, Vector

Matrix = NDArray[np.float64]

_Y_UP_FROM_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def unit(vector: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(vector, np.float64)
    return array / float(np.linalg.norm(array))


def rotation_matrix(degrees: Triple) -> Matrix:
    """3 x 3: turns about the world's X, then its Y, then its Z."""
    if not any(degrees):
        return np.eye(3)
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    about_x = np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    about_z = np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
    turned: Matrix = about_z @ about_y @ about_x
    return turned


def looking_along(direction: ArrayLike, up: ArrayLike = (0, 1, 0)) -> Matrix:
    """3 x 3, columns right, up and back. Looking along `up`, -Z takes its place (or Y, if that is no better)."""
    back = -unit(direction)
    sides = (_cross(candidate, back) for candidate in (unit(up), np.array([0.0, 0, -1]), np.array([0.0, 1, 0])))
    right = unit(next(side for side in sides if side @ side > 1e-12))
    return np.stack([right, _cross(back, right), back], axis=1)


def _cross(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """As `np.cross`, which takes ten times as long on one pair."""
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


class Placed(Table):
    """Something with a place of its own."""

    position: Vector = (0.0, 0.0, 0.0)
    """Where its centre, or a file's origin, goes."""
    rotation: Vector = (0.0, 0.0, 0.0)
    """Degrees about X, then Y, then Z."""
    scale: Scale = (1.0, 1.0, 1.0)
    """One factor or three, applied before the rotation."""

    def matrix(self) -> Matrix:
        """4 x 4, for column vectors: scale, then rotation, then position. A `size` or `radius` is not in it."""
        world_from_local = np.eye(4)
        world_from_local[:3, :3] = rotation_matrix(self.rotation) * self.scale
        world_from_local[:3, 3] = self.position
        return world_from_local


class Imported(Placed):
    """Something made in another program, which may have had another idea of up."""

    up: Literal["y", "z"] = "y"
    """Which of the data's axes points up: "z" stands a Z-up file upright."""

    def matrix(self) -> Matrix:
        """4 x 4, for column vectors: upright, then scale, then rotation, then position."""
        return super().matrix() @ _Y_UP_FROM_Z_UP if self.up == "z" else super().matrix()


class Rectangle(Placed):
    """A flat shape with a front."""

    direction: Direction = (0.0, 1.0, 0.0)
    """The way that its front faces."""
    size: Size2 = (1.0, 1.0)
    """Its sides in metres. The first is level, and along X if it lies flat."""

    def corners(self) -> NDArray[np.float64]:
        """4 x 3, in world space, anticlockwise seen from the front."""
        right, up, _ = looking_along(-unit(self.direction)).T
        if np.prod(self.scale) < 0:
            right = -right
        across, along = right * self.size[0] / 2, up * self.size[1] / 2
        local = np.array([-across - along, across - along, across + along, along - across])
        world_from_local = self.matrix()
        corners: NDArray[np.float64] = local @ world_from_local[:3, :3].T + world_from_local[:3, 3]
        return corners

    @property
    def axis(self) -> NDArray[np.float64]:
        """The unit normal of its front, in world space."""
        return unit(rotation_matrix(self.rotation) @ (unit(self.direction) / self.scale))
