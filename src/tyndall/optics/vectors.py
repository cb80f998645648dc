"""Vector algebra, rays and affine maps."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import Record, Vec, Wide, copysign, device, sqrt, total

FAR = 1e8
"""Metres: where a ray that meets nothing ends."""

BLACK = Vec(0.0)
WHITE = Vec(1.0)


class Ray(NamedTuple):
    origin: Vec
    direction: Vec


class WideVec(NamedTuple):
    """Eight vectors."""

    x: Wide
    y: Wide
    z: Wide


class Affine(Record):
    """The columns of a 3 x 4 matrix."""

    x: Vec
    y: Vec
    z: Vec
    origin: Vec


def affine(matrix: NDArray[np.float64]) -> Affine:
    x, y, z, origin = map(Vec.of, matrix[:3].T)
    return Affine(x=x, y=y, z=z, origin=origin)


def store_affines(column: NDArray[Any], matrices: NDArray[np.float64]) -> None:
    """Fill a table's `Affine` field from a stack of 4 x 4 matrices."""
    for index, name in enumerate(("x", "y", "z", "origin")):
        column[name] = matrices[:, :3, index]


def inverse_about_origin(matrices: NDArray[np.float64]) -> NDArray[np.float64]:
    """Matrices for `into`: the linear part inverted and the translation kept."""
    result = matrices.copy()
    result[..., :3, :3] = np.linalg.inv(matrices[..., :3, :3])
    return result


@device
def dot(a: Vec, b: Vec) -> float:
    return total(a * b)


@device
def cross(a: Vec, b: Vec) -> Vec:
    return Vec(a.y, a.z, a.x) * Vec(b.z, b.x, b.y) - Vec(a.z, a.x, a.y) * Vec(b.y, b.z, b.x)


@device
def length(a: Vec) -> float:
    return sqrt(dot(a, a))


@device
def unit(a: Vec) -> Vec:
    return a / length(a)


@device
def mean(color: Vec) -> float:
    return total(color) * (1.0 / 3.0)


@device
def along(ray: Ray, distance: float) -> Vec:
    return ray.origin + ray.direction * distance


@device
def reflect(direction: Vec, normal: Vec) -> Vec:
    """Both the direction and its mirror image point away from the surface."""
    return normal * (2.0 * dot(direction, normal)) - direction


@device
def tangents(axis: Vec) -> tuple[Vec, Vec]:
    """Two unit vectors that make a right-handed frame with a third (Duff et al. 2017)."""
    pole = copysign(1.0, axis.z)
    fold = -1.0 / (pole + axis.z)
    mixed = axis.x * axis.y * fold
    first = Vec(1.0 + pole * axis.x * axis.x * fold, pole * mixed, -pole * axis.x)
    return first, Vec(mixed, pole + axis.y * axis.y * fold, -axis.y)


@device
def about(axis: Vec, local: Vec) -> Vec:
    """A vector given in the frame whose Z is `axis`."""
    first, second = tangents(axis)
    return first * local.x + second * local.y + axis * local.z


@device
def turn(matrix: Affine, direction: Vec) -> Vec:
    return matrix.x * direction.x + matrix.y * direction.y + matrix.z * direction.z


@device
def turn_transposed(matrix: Affine, direction: Vec) -> Vec:
    """With a map's inverse, this carries normals the way that the map carries points."""
    return Vec(dot(matrix.x, direction), dot(matrix.y, direction), dot(matrix.z, direction))


@device
def place(matrix: Affine, point: Vec) -> Vec:
    return matrix.origin + turn(matrix, point)


@device
def into(inverse: Affine, ray: Ray) -> Ray:
    """A ray in an object's own space, with distances unchanged. Subtracting first keeps precision far from zero."""
    return Ray(turn(inverse, ray.origin - inverse.origin), turn(inverse, ray.direction))


@device
def offsets(start: Vec, ends: WideVec) -> WideVec:
    return WideVec(ends.x - start.x, ends.y - start.y, ends.z - start.z)


@device
def dots(a: WideVec, b: WideVec) -> Wide:
    return a.x * b.x + a.y * b.y + a.z * b.z


@device
def spread(a: Vec) -> WideVec:
    return WideVec(Wide(a.x), Wide(a.y), Wide(a.z))


@device
def shifted(a: WideVec, step: WideVec, amount: Wide) -> WideVec:
    return WideVec(a.x + step.x * amount, a.y + step.y * amount, a.z + step.z * amount)
