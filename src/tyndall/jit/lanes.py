"""Numbers that kernels work on several at a time, each type in one SIMD register.

Operators work lane by lane, and a plain number stands for itself in every lane. They exist only inside kernels:
outside, these classes just hold constants and the fields of records.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Self, TypeVar


class Mask:
    """The result of comparing lanes."""

    if TYPE_CHECKING:

        def __and__(self, other: Self) -> Self: ...
        def __or__(self, other: Self) -> Self: ...
        def __invert__(self) -> Self: ...


class Lanes:
    """Floats side by side. Give one value for all lanes, or one for each."""

    x: float
    y: float
    z: float

    def __init__(self, *values: float) -> None:
        self.values = values

    @classmethod
    def of(cls, values: Iterable[float]) -> Self:
        """From a sequence, outside kernels."""
        return cls(*map(float, values))

    if TYPE_CHECKING:

        def __getitem__(self, lane: int) -> float: ...
        def __neg__(self) -> Self: ...
        def __abs__(self) -> Self: ...
        def __add__(self, other: Self | float) -> Self: ...
        def __sub__(self, other: Self | float) -> Self: ...
        def __mul__(self, other: Self | float) -> Self: ...
        def __truediv__(self, other: Self | float) -> Self: ...
        def __radd__(self, other: float) -> Self: ...
        def __rsub__(self, other: float) -> Self: ...
        def __rmul__(self, other: float) -> Self: ...
        def __rtruediv__(self, other: float) -> Self: ...
        def __lt__(self, other: Self | float) -> Mask: ...
        def __le__(self, other: Self | float) -> Mask: ...
        def __gt__(self, other: Self | float) -> Mask: ...
        def __ge__(self, other: Self | float) -> Mask: ...


class Vec(Lanes):
    """A point, a direction or an RGB colour."""


class Quad(Vec):
    """Four floats. Used as a `Vec`, it is its first three."""

    w: float


class Wide(Lanes):
    """Eight floats."""


class Words:
    """Four unsigned 32-bit integers, which wrap around."""

    def __init__(self, *values: int) -> None:
        self.values = values

    if TYPE_CHECKING:

        def __add__(self, other: Self | int) -> Self: ...
        def __mul__(self, other: Self | int) -> Self: ...
        def __and__(self, other: Self | int) -> Self: ...
        def __or__(self, other: Self | int) -> Self: ...
        def __xor__(self, other: Self | int) -> Self: ...
        def __lshift__(self, other: Self | int) -> Self: ...
        def __rshift__(self, other: Self | int) -> Self: ...


Number = TypeVar("Number", float, Vec, Wide)
"""A function on `Number` is compiled once for each of these that it is called with."""
