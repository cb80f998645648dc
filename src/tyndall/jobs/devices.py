"""Where `parallel` kernels run: on this process's threads, or on a GPU."""

import functools
import warnings
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tyndall.errors import InputError
from tyndall.jit.functions import Parallel
from tyndall.jit.memory import Placed
from tyndall.jobs.options import check_choice
from tyndall.trace.passes import Run

if TYPE_CHECKING:
    from tyndall.jobs.gpu.device import Gpu

DEVICES = ("auto", "cpu", "cuda")
_CHUNKS = 256


class GpuError(OSError):
    """The GPU cannot do the work."""


class NoGpuError(GpuError):
    """There is no GPU to try."""


class Buffer(Placed):
    """An array that kernels may write. Give it wherever a kernel or a record takes an `Array`."""

    def read(self) -> NDArray[Any]:
        """What it holds now. The result may change with the next launch."""
        raise NotImplementedError

    def write(self, values: NDArray[Any]) -> None:
        raise NotImplementedError


class Device(Protocol):
    name: str

    def array(self, values: NDArray[Any]) -> Buffer:
        """A buffer that starts with these values, and may take over their memory."""

    def launch(self, kernel: Parallel, count: int, *arguments: Any) -> None:
        """Do items 0 to `count`, and wait for them.

        NumPy arrays, and records, are constants: a GPU gets its copy once, so they must never change afterwards.
        """


class _HostBuffer(Buffer):
    def __init__(self, values: NDArray[Any]) -> None:
        self._values = np.ascontiguousarray(values)
        self.address, self.dtype = self._values.ctypes.data, values.dtype

    def read(self) -> NDArray[Any]:
        return self._values

    def write(self, values: NDArray[Any]) -> None:
        self._values[...] = values


class Cpu:
    name = "cpu"

    def __init__(self, run: Run) -> None:
        self._run = run

    def array(self, values: NDArray[Any]) -> Buffer:
        return _HostBuffer(values)

    def launch(self, kernel: Parallel, count: int, *arguments: Any) -> None:
        call, size = kernel.bound(*arguments), max(count // _CHUNKS, 8)
        self._run(functools.partial(call, first, min(first + size, count)) for first in range(0, count, size))


def choose_gpu(name: str) -> "Gpu | None":
    """`auto` is a GPU if one works. For `cuda`, it is an `InputError` if none does."""
    check_choice("device", name, DEVICES)
    if name == "cpu":
        return None
    from tyndall.jobs.gpu.finding import find_gpu

    try:
        return find_gpu(insist=name == "cuda")
    except GpuError as error:
        if name == "cuda":
            raise InputError(f"The device `cuda` cannot be used: {error} The device `cpu` always can.") from None
        if not isinstance(error, NoGpuError):
            warnings.warn(f"The CPU does the work, as {error}", stacklevel=2)
    return None


def choose_device(name: str, run: Run) -> Device:
    return choose_gpu(name) or Cpu(run)
