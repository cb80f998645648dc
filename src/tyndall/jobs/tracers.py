"""What takes a render's samples on this machine."""

import warnings
from collections.abc import Iterator
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from tyndall.jobs.devices import GpuError, choose_gpu
from tyndall.jobs.goal import Goal
from tyndall.jobs.order import Order
from tyndall.jobs.sampling import Exposure, Method, start_method
from tyndall.trace.passes import Run
from tyndall.trace.path_method import PathMethod


class Tracer(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def samples(self) -> NDArray[np.int64]:
        """For each row so far. The exposure may be behind."""

    def expose(self, exposure: Exposure, goal: Goal) -> Iterator[None]:
        """Add samples until the goal is met, and yield after each batch. The exposure's rows must be level."""

    def flush(self) -> None:
        """Bring the exposure up to date."""


class CpuTracer:
    name = "cpu"

    def __init__(self, method: Method, run: Run) -> None:
        self._method, self._run = method, run
        self.samples = np.zeros(1, np.int64)

    def expose(self, exposure: Exposure, goal: Goal) -> Iterator[None]:
        self.samples = exposure.samples
        while count := goal.next_count(exposure.done, exposure.done, exposure.batch):
            exposure.add(self._method, range(exposure.done, exposure.done + count), self._run)
            yield

    def flush(self) -> None:
        """It works on the exposure itself."""


class _WithFallback:
    """A GPU for as long as it works, and then the CPU, from the last samples that were brought back."""

    def __init__(self, gpu: Tracer, cpu: Tracer) -> None:
        self._tracer, self._cpu = gpu, cpu

    @property
    def name(self) -> str:
        return self._tracer.name

    @property
    def samples(self) -> NDArray[np.int64]:
        return self._tracer.samples

    def expose(self, exposure: Exposure, goal: Goal) -> Iterator[None]:
        if self._tracer is not self._cpu:
            try:
                for _ in self._tracer.expose(exposure, goal):
                    yield
                    if self._tracer is self._cpu:
                        break
                else:
                    return self._tracer.flush()
            except GpuError as error:
                self._give_up(error)
        yield from self._cpu.expose(exposure, goal)

    def flush(self) -> None:
        try:
            self._tracer.flush()
        except GpuError as error:
            self._give_up(error)

    def _give_up(self, error: GpuError) -> None:
        warnings.warn(f"The CPU takes over, as {error}", stacklevel=2)
        self._tracer = self._cpu


def start_tracer(order: Order, device: str, run: Run) -> Tracer:
    gpu = choose_gpu(device) if order.method == "path" else None
    method = start_method(order, run)
    if gpu is None or not isinstance(method, PathMethod):
        return CpuTracer(method, run)
    from tyndall.jobs.gpu.tracer import GpuTracer

    tracer = GpuTracer(gpu, method.plan, order.seed, run)
    return tracer if device == "cuda" else _WithFallback(tracer, CpuTracer(method, run))
