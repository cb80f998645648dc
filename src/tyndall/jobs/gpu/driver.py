"""The few calls that we make to CUDA's driver."""

import contextlib
import ctypes
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from cuda.bindings import driver
from numpy.typing import NDArray

from tyndall.jit.cache import ENTRY
from tyndall.jobs.devices import GpuError

_OLDEST = (7, 5)
"""The compute capability that our PTX is written for."""
_BLOCK = 64
"""Threads. Small blocks fit however many registers a kernel takes, and end soon after their longest path."""


class Card:
    """The first GPU that `CUDA_VISIBLE_DEVICES` leaves. Any thread may use it."""

    def __init__(self) -> None:
        self._driver = driver
        self._call("cuInit", 0)
        self._device, kinds = self._call("cuDeviceGet", 0), driver.CUdevice_attribute
        self.name: str = self._call("cuDeviceGetName", 256, self._device).partition(b"\0")[0].decode(errors="replace")
        self.driver_version: int = self._call("cuDriverGetVersion")
        major = self._call("cuDeviceGetAttribute", kinds.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, self._device)
        minor = self._call("cuDeviceGetAttribute", kinds.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, self._device)
        if (major, minor) < _OLDEST:
            raise GpuError(f"the {self.name} has compute capability {major}.{minor}, and Tyndall needs 7.5 or later.")
        self._context: Any = None

    def _call(self, name: str, *arguments: Any) -> Any:
        """Each function returns a status, and then its result if it has one."""
        status, *results = getattr(self._driver, name)(*arguments)
        if status == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
            raise GpuError("the GPU is out of memory. Close what else uses it, or try a smaller size or the CPU.")
        if status != driver.CUresult.CUDA_SUCCESS:
            raise GpuError(f"the GPU's driver answered {name} with {status.name}.")
        return results[0] if results else None

    @contextlib.contextmanager
    def _current(self) -> Iterator[None]:
        """The context is the one that PyTorch and the like share, and is made on first use."""
        if self._context is None:
            self._context = self._call("cuDevicePrimaryCtxRetain", self._device)
        self._call("cuCtxPushCurrent", self._context)
        try:
            yield
        finally:
            self._driver.cuCtxPopCurrent()

    def allocate(self, size: int) -> int:
        """Zeroed bytes."""
        with self._current():
            address = int(self._call("cuMemAlloc", size))
            self._call("cuMemsetD8", address, 0, size)
        return address

    def free(self, address: int) -> None:
        with contextlib.suppress(GpuError), self._current():
            self._call("cuMemFree", address)

    def copy_in(self, address: int, values: NDArray[Any]) -> None:
        if values.nbytes:
            values = np.ascontiguousarray(values)
            with self._current():
                self._call("cuMemcpyHtoD", address, values.ctypes.data, values.nbytes)

    def copy_out(self, values: NDArray[Any], address: int) -> None:
        if values.nbytes:
            with self._current():
                self._call("cuMemcpyDtoH", values.ctypes.data, address, values.nbytes)

    def load(self, ptx: bytes) -> Any:
        """The driver compiles it for this card, and caches that."""
        with self._current():
            return self._call("cuModuleGetFunction", self._call("cuModuleLoadData", ptx + b"\0"), ENTRY.encode())

    def launch(self, function: Any, threads: int, arguments: Sequence[Any]) -> None:
        """Run at least so many threads, and wait for them. The arguments are ctypes values."""
        pointers = (ctypes.c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
        with self._current():
            grid, block = (-(-threads // _BLOCK), 1, 1), (_BLOCK, 1, 1)
            self._call("cuLaunchKernel", function, *grid, *block, 0, 0, ctypes.addressof(pointers), 0)
            self._call("cuCtxSynchronize")
