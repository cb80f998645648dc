"""How data lies in memory, for kernels to reach through one pointer."""

import dataclasses
import functools
from collections.abc import Callable
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Protocol,
    TypeVar,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tyndall.jit.lanes import Lanes, Quad, Vec, Wide, Words

T = TypeVar("T")

# Narrow or wide in memory, but a plain `int` or `float` once loaded. A stored `int` has 32 bits and a sign.
Byte = Annotated[int, "u1"]
Short = Annotated[int, "u2"]
Word = Annotated[int, "u4"]
Double = Annotated[float, "f8"]

_PLAIN: dict[Any, Any] = {
    float: "f4",
    int: "i4",
    bool: "i4",
    Vec: ("f4", 3),
    Quad: ("f4", 4),
    Wide: ("f4", 8),
    Words: ("u4", 4),
}


class Array(Protocol[T]):
    """A pointer to items. Outside kernels it is a NumPy array or a list of records.

    As a field of a record, `Annotated[Array[T], n]` holds its n items in place.
    """

    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...


@dataclass_transform(kw_only_default=True)
class Record:
    """Named fields, laid out as in C. Kernels hold a record by reference and may change it; assigning one copies it.

    Outside kernels it is a dataclass, whose bytes are made when a kernel first gets it. To read what a kernel
    wrote, hand it `rows` instead.
    """

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(cls, kw_only=True, eq=False, repr=False)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if type(value) is list:
                setattr(self, name, Listed(value))

    @functools.cached_property
    def packed(self) -> tuple[NDArray[np.void], list[Any]]:
        """This record's bytes, and the arrays that they point to."""
        kept: list[Any] = []
        return pack(type(self), [self], lambda kind, value: address(kind, value, kept)), kept


class Listed(list[Any]):
    """A record's `Array` of records. Its bytes are made once, however many records come to hold it."""

    packed: tuple[NDArray[np.void], list[Any]] | None = None


class Placed:
    """An `Array` that is known by its address, which may be in a GPU's memory."""

    address: int
    dtype: np.dtype[Any]

    if TYPE_CHECKING:

        def __getitem__(self, index: int, /) -> Any: ...
        def __setitem__(self, index: int, value: Any, /) -> None: ...


def is_record(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Record)


def item_of(kind: Any) -> Any:
    """What an `Array` annotation holds, or None for any other annotation."""
    return get_args(kind)[0] if get_origin(kind) is Array else None


def inline_array(kind: Any) -> tuple[Any, int] | None:
    """The item and the length of an array that is held in place."""
    if get_origin(kind) is Annotated and (item := item_of(get_args(kind)[0])):
        return item, get_args(kind)[1]
    return None


@functools.cache
def fields_of(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


@functools.cache
def dtype_of(kind: Any) -> np.dtype[Any]:
    """The NumPy type of an annotation. In a record a `Vec` is padded to 16 bytes, so that it is one load."""
    if is_record(kind):
        offsets, end = [], 0
        formats = [dtype_of(field) for field in fields_of(kind).values()]
        for field, stored in zip(fields_of(kind).values(), formats, strict=True):
            alignment = 8 if stored.base.names else stored.base.itemsize
            offsets.append(-(-end // alignment) * alignment)
            end = offsets[-1] + (16 if field is Vec else stored.itemsize)
        names = list(fields_of(kind))
        return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": -(-end // 8) * 8})
    if inline := inline_array(kind):
        return np.dtype((dtype_of(inline[0]), (inline[1],)))
    if item_of(kind):
        return np.dtype(np.uint64)
    plain: np.dtype[Any] = np.dtype(get_args(kind)[1] if get_origin(kind) is Annotated else _PLAIN[kind])
    return plain


def rows(kind: type, count: int) -> NDArray[Any]:
    """A table of zeroed records that starts on a cache line."""
    size = count * dtype_of(kind).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype_of(kind))


def floats(values: ArrayLike) -> NDArray[Any]:
    """As an `Array` of `float`, `Vec` or `Quad` is stored."""
    return np.ascontiguousarray(values, np.float32)


def joined(tables: list[NDArray[Any]]) -> NDArray[Any]:
    """Tables of one kind of record, end to end. NumPy would copy them field by field, and drop their padding."""
    return np.concatenate([table.view(np.uint8) for table in tables]).view(tables[0].dtype)


def picked(table: NDArray[Any], indices: NDArray[Any] | slice) -> NDArray[Any]:
    """A copy of some rows of a table, made as quickly."""
    return np.ascontiguousarray(table.view(f"V{table.itemsize}")[indices]).view(table.dtype)


def address(kind: Any, value: Any, kept: list[Any]) -> int:
    """Where a record or an array is. Whatever must outlive the address is added to `kept`."""
    if isinstance(value, Record):
        kept.append(value)
        return int(value.packed[0].ctypes.data)
    if isinstance(value, list):
        listed, own = value if isinstance(value, Listed) else Listed(value), list[Any]()
        listed.packed = listed.packed or (pack(item_of(kind), listed, functools.partial(address, kept=own)), own)
        kept.append(listed.packed)
        value = listed.packed[0]
    check_array(kind, value)
    kept.append(value)
    return value.address if isinstance(value, Placed) else int(value.ctypes.data)


def check_array(kind: Any, value: NDArray[Any] | Placed) -> None:
    wanted = _element_type(kind)
    if value.dtype != wanted or not (isinstance(value, Placed) or value.flags.c_contiguous):
        raise TypeError(f"a kernel needs a contiguous array of {wanted}, and got {value.dtype}")


def pack(kind: Any, values: list[Any], locate: Callable[[Any, Any], int]) -> NDArray[Any]:
    """A table of values. `locate` gives the address of each array in them, from its annotation and itself."""
    # Padding must be zero: it is a `Vec`'s fourth lane, and rubbish there is often a denormal float, which is slow.
    store, table = _storer(kind), np.zeros(len(values), dtype_of(kind))
    for index, value in enumerate(values):
        table[index] = store(value, locate)
    return table


@functools.cache
def _element_type(kind: Any) -> np.dtype[Any]:
    return dtype_of(item_of(kind) or kind).base


@functools.cache
def _storer(kind: Any) -> Callable[[Any, Callable[[Any, Any], int]], Any]:
    """What turns a value of this kind into one that NumPy stores."""
    if is_record(kind):
        fields = [(name, _storer(field)) for name, field in fields_of(kind).items()]
        return lambda record, locate: tuple([store(getattr(record, name), locate) for name, store in fields])
    if item_of(kind):
        return lambda array, locate: locate(kind, array)
    return _plain


def _plain(value: Any, _: object) -> Any:
    if isinstance(value, Lanes | Words):
        return value.values if len(value.values) > 1 else value.values[0]
    return value
