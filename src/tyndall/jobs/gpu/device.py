"""A GPU as a `Device`: its copies of arrays and records, and launches that are kept short."""

import ctypes
import weakref
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tyndall.jit.functions import SCALARS, Parallel
from tyndall.jit.memory import Listed, Record, check_array, item_of, pack
from tyndall.jobs.devices import Buffer

if TYPE_CHECKING:
    from tyndall.jobs.gpu.driver import Card

_SLACK = 256
"""Bytes after each array, so that even an empty one has an address that may be read."""
_FEWEST_ITEMS, _MOST_ITEMS = 1 << 13, 1 << 18
_LAUNCH_SECONDS = 0.1
"""Ctrl-C waits this long, and a display's driver ends a launch at about two seconds."""


class GpuBuffer(Buffer):
    def __init__(self, card: "Card", dtype: DTypeLike, shape: tuple[int, ...], within: int | None = None) -> None:
        """New zeroed memory, or else that at the address `within`."""
        self._card, self.dtype, self.shape = card, np.dtype(dtype), shape
        self._whole: GpuBuffer | None = None
        self.address = within or card.allocate(self.dtype.itemsize * int(np.prod(shape)) + _SLACK)
        if within is None:
            weakref.finalize(self, card.free, self.address).atexit = False

    def read(self) -> NDArray[Any]:
        values = np.empty(self.shape, self.dtype)
        self._card.copy_out(values, self.address)
        return values

    def write(self, values: NDArray[Any]) -> None:
        if values.dtype != self.dtype or values.size != np.prod(self.shape):
            raise TypeError(f"a buffer of {self.shape} {self.dtype} cannot take {values.shape} {values.dtype}")
        self._card.copy_in(self.address, values)

    def part(self, start: int, end: int) -> "GpuBuffer":
        """Some of a flat buffer's items, in the same memory."""
        part = GpuBuffer(self._card, self.dtype, (end - start,), self.address + start * self.dtype.itemsize)
        part._whole = self
        return part


class Gpu:
    def __init__(self, card: "Card") -> None:
        self.name, self._card = f"cuda ({card.name})", card
        self._copies: dict[int, GpuBuffer] = {}
        self._functions: dict[Parallel, Any] = {}
        self._items: dict[Parallel, int] = {}

    def array(self, values: NDArray[Any]) -> GpuBuffer:
        buffer = GpuBuffer(self._card, values.dtype, values.shape)
        buffer.write(values)
        return buffer

    def zeros(self, dtype: DTypeLike, count: int) -> GpuBuffer:
        return GpuBuffer(self._card, dtype, (count,))

    def load(self, kernel: Parallel) -> Any:
        if kernel not in self._functions:
            self._functions[kernel] = self._card.load(kernel.ptx())
        return self._functions[kernel]

    def launch(self, kernel: Parallel, count: int, *arguments: Any) -> None:
        """In as many launches as keep each short. How items are split among them makes no difference to the result."""
        function, first = self.load(kernel), 0
        given = [Listed(value) if type(value) is list else value for value in arguments]
        values = [
            SCALARS[kind](value) if kind in SCALARS else ctypes.c_uint64(self._locate(kind, value))
            for kind, value in zip(kernel.parameters[2:], given, strict=True)
        ]
        while first < count:
            most, started = self._items.get(kernel, _FEWEST_ITEMS), perf_counter()
            end = min(first + most, count)
            self._card.launch(function, end - first, [ctypes.c_int64(first), ctypes.c_int64(end), *values])
            if end - first == most:
                speedup = min(_LAUNCH_SECONDS / max(perf_counter() - started, 1e-6), 2)
                self._items[kernel] = min(max(int(most * speedup), _FEWEST_ITEMS), _MOST_ITEMS)
            first = end

    def _locate(self, kind: Any, value: Any) -> int:
        """The address on the card of a buffer, or of the copy of a constant, which lasts as long as that does."""
        if not isinstance(value, Record | list):
            check_array(kind, value)
        if isinstance(value, Buffer):
            return value.address
        if id(value) not in self._copies:
            if isinstance(value, Record):
                table = pack(type(value), [value], self._locate)
            else:
                table = pack(item_of(kind), value, self._locate) if isinstance(value, list) else value
            self._copies[id(value)] = self.array(table)
            weakref.finalize(value, self._copies.pop, id(value), None).atexit = False
        return self._copies[id(value)].address
