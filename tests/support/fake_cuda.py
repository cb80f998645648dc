"""CUDA's driver as this machine's CPU can play it.

Kernels are the GPU's variants, with the same entry, compiled for the CPU. Their threads run last to first, in memory
of their own that starts as rubbish.
"""

# ruff: noqa: N802

import ctypes
import functools
import threading

import llvmlite.binding as llvm
import numpy as np
from cuda.bindings import driver

from tyndall.jit import cache
from tyndall.jit.functions import SCALARS, Parallel
from tyndall.jobs.gpu import finding

DONE, FULL = driver.CUresult.CUDA_SUCCESS, driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY
_registers = {"ctaid": 0, "ntid": 0, "tid": 0}
_readers = {name: ctypes.CFUNCTYPE(ctypes.c_int32)(functools.partial(_registers.get, name)) for name in _registers}


@functools.cache
def _code_of(kernel):
    def compile_now():
        from tyndall.jit import backend

        machine = cache.host_machine()
        return machine.emit_object(backend.as_on_gpu(kernel, machine))

    for name, reader in _readers.items():
        llvm.add_symbol(name, ctypes.cast(reader, ctypes.c_void_p).value)
    kinds = [SCALARS.get(kind, ctypes.c_uint64) for kind in kernel.parameters]
    code = cache.cached(kernel.source, ("as on a GPU", cache.processor()), compile_now)
    return ctypes.CFUNCTYPE(None, *kinds)(cache.link(code)), kinds


class FakeCuda:
    CUresult, CUdevice_attribute = driver.CUresult, driver.CUdevice_attribute

    def __init__(self, monkeypatch):
        self.memory, self.kernels, self.launches = {}, {}, []
        self.capacity, self.capability, self.before_launch = 1 << 30, 8, lambda kernel: DONE
        self._thread = threading.local()
        monkeypatch.setattr("tyndall.jobs.gpu.driver.driver", self)
        monkeypatch.setattr(Parallel, "ptx", lambda kernel: self._name(kernel))
        monkeypatch.setattr(finding, "_has_driver", lambda: True)
        for name in ("_search", "_card", "_gpu"):
            monkeypatch.setattr(finding, name, functools.cache(getattr(finding, name).__wrapped__))

    def _name(self, kernel):
        self.kernels[name := kernel.__name__.encode()] = kernel
        return name

    def _check(self, address=None, size=0):
        assert self._thread.contexts > 0
        assert address is None or any(0 <= address - at <= len(held) - size for at, held in self.memory.copy().items())

    def cuInit(self, flags):
        return (DONE,)

    def cuDeviceGet(self, ordinal):
        return DONE, driver.CUdevice(ordinal)

    def cuDeviceGetName(self, length, device):
        return DONE, b"Paper Card\0".ljust(length)

    def cuDriverGetVersion(self):
        return DONE, 12090

    def cuDeviceGetAttribute(self, attribute, device):
        return DONE, self.capability if attribute.name.endswith("MAJOR") else 0

    def cuDevicePrimaryCtxRetain(self, device):
        return DONE, driver.CUcontext(1)

    def cuCtxPushCurrent(self, context):
        self._thread.contexts = getattr(self._thread, "contexts", 0) + 1
        return (DONE,)

    def cuCtxPopCurrent(self):
        self._thread.contexts -= 1
        return DONE, driver.CUcontext(1)

    def cuCtxSynchronize(self):
        return (DONE,)

    def cuMemAlloc(self, size):
        self._check()
        if size + sum(map(len, self.memory.copy().values())) > self.capacity:
            return FULL, None
        held = np.full(size, 0xFF, np.uint8)
        self.memory[held.ctypes.data] = held
        return DONE, driver.CUdeviceptr(held.ctypes.data)

    def cuMemFree(self, address):
        del self.memory[address]
        return (DONE,)

    def cuMemsetD8(self, address, byte, size):
        self._check(address, size)
        ctypes.memset(address, byte, size)
        return (DONE,)

    def cuMemcpyHtoD(self, address, source, size):
        self._check(address, size)
        ctypes.memmove(address, source, size)
        return (DONE,)

    def cuMemcpyDtoH(self, target, address, size):
        self._check(address, size)
        ctypes.memmove(target, address, size)
        return (DONE,)

    def cuModuleLoadData(self, image):
        assert image.endswith(b"\0")
        return DONE, self.kernels[image[:-1]]

    def cuModuleGetFunction(self, module, name):
        return DONE, module

    def cuLaunchKernel(self, kernel, blocks, _y, _z, threads, *rest):
        if (status := self.before_launch(kernel)) != DONE:
            return (status,)
        code, kinds = _code_of(kernel)
        places = (ctypes.c_void_p * len(kinds)).from_address(rest[-2])
        arguments = [kind.from_address(place).value for kind, place in zip(kinds, places, strict=True)]
        for kind, value in zip(kinds, arguments, strict=True):
            self._check(value if kind is ctypes.c_uint64 else None)
        self.launches.append((kernel.__name__, blocks * threads))
        for index in reversed(range(blocks * threads)):
            _registers.update(ctaid=index // threads, ntid=threads, tid=index % threads)
            code(*arguments)
        return (DONE,)
