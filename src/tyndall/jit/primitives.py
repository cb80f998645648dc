"""What kernels can do beside operators, `min`, `max`, `abs`, `int`, `float` and `range`.

Each is a few processor instructions, which `instructions.py` emits. Here are only their types and meanings.
"""

# mypy: disable-error-code="empty-body"

from typing import TypeVar

from tyndall.jit.lanes import Mask, Number, Quad, Vec, Wide, Words
from tyndall.jit.memory import Array, Double, Record

R = TypeVar("R", bound=Record)
T = TypeVar("T")
Bits = TypeVar("Bits", int, Words)


def local(kind: type[R]) -> R:
    """A record that lasts until the calling function returns. Set each field before it is read."""


def sqrt(x: Number) -> Number:
    """The square root."""


def floor(x: Number) -> Number:
    """Rounded down, and still a float."""


def minimum(a: Number, b: Number | float) -> Number:
    """`min`, lane by lane. Like `min` in a kernel, it gives the second if either is NaN."""


def maximum(a: Number, b: Number | float) -> Number:
    """`max`, lane by lane. Like `max` in a kernel, it gives the second if either is NaN."""


def copysign(size: Number, sign: Number) -> Number:
    """The size of the first with the sign of the second."""


def power_of_two(whole: Number) -> Number:
    """2 to a whole power from -126 to 127; -127 gives 0."""


def rounded_product(a: Number, b: Number) -> Number:
    """A product that is never fused with a following sum."""


def where(condition: Mask | bool, yes: T, no: T) -> T:
    """A choice without a branch; by a mask, lane by lane."""


def least(lanes: Vec | Wide) -> float:
    """The smallest lane."""


def greatest(lanes: Vec | Wide) -> float:
    """The largest lane."""


def total(lanes: Vec | Wide) -> float:
    """The sum of the lanes."""


def running_sum(lanes: Wide) -> Wide:
    """In each lane, the sum of it and those before it."""


def lanes_of(mask: Mask) -> int:
    """One bit for each true lane of a comparison of `Wide` values, lane 0 lowest."""


def lowest_bit(bits: int) -> int:
    """The place of the lowest bit that is set."""


def load8(array: Array[float], start: int) -> Wide:
    """Eight floats in a row."""


def push_lanes(stack: Array[T], top: int, source: Array[T] | Wide, lanes: int) -> int:
    """Write the chosen lanes of eight 32-bit items from `top` on, and return the new top. May spoil eight items."""


def prefetch(record: Record) -> None:
    """Start to bring a record into the processor's cache."""


def bits_of(x: float) -> int:
    """A float's 32 bits."""


def from_bits(bits: int) -> float:
    """The float with these 32 bits."""


def reverse_bits(bits: Bits) -> Bits:
    """The low 32 bits, in the opposite order."""


def unit_interval(bits: Words) -> Quad:
    """Bits read as binary fractions in [0, 1)."""


def accumulate(sums: Array[Double], index: int, value: float) -> None:
    """Add to a sum that is kept in double precision."""
