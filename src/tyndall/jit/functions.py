"""The decorators: `device` for functions that kernels call, and `kernel` for those that Python calls."""

import contextlib
import contextvars
import ctypes
import functools
import inspect
import threading
from collections.abc import Callable, Iterator
from typing import Any, ParamSpec, TypeVar, cast, get_type_hints

from tyndall.jit import cache
from tyndall.jit.memory import address

P = ParamSpec("P")
T = TypeVar("T")

SCALARS: dict[Any, Any] = {int: ctypes.c_int64, float: ctypes.c_float, bool: ctypes.c_bool, type(None): None}
_LOADING = threading.Lock()
_announce: contextvars.ContextVar[Callable[[], None]] = contextvars.ContextVar("announce", default=lambda: None)


class DeviceFunction:
    """A Python function to be compiled for the types that it is annotated with."""

    def __init__(self, source: Callable[..., Any], attribute: str = "") -> None:
        self.source, self.attribute = source, attribute
        functools.update_wrapper(cast(Any, self), source)

    @functools.cached_property
    def annotations(self) -> tuple[list[Any], Any]:
        """The parameters' annotations, and the result's."""
        hints = get_type_hints(self.source, include_extras=True)
        return [hints[name] for name in inspect.signature(self.source).parameters], hints["return"]


class Kernel(DeviceFunction):
    """A device function that takes numbers, arrays and records from Python, and runs without the GIL."""

    _compiled: Callable[..., Any] | None = None

    @property
    def parameters(self) -> list[Any]:
        """The annotations of what Python hands it."""
        return self.annotations[0]

    def __call__(self, *arguments: Any) -> Any:
        kept: list[Any] = []
        pairs = zip(self.parameters, arguments, strict=True)
        return self.load()(*[value if kind in SCALARS else address(kind, value, kept) for kind, value in pairs])

    def load(self) -> Callable[..., Any]:
        """The machine code, from the cache or else compiled now."""
        if self._compiled is None:
            with _LOADING:
                c_types = [SCALARS.get(kind, ctypes.c_void_p) for kind in self.parameters]
                prototype = ctypes.CFUNCTYPE(SCALARS[self.annotations[1]], *c_types)
                self._compiled = self._compiled or prototype(cache.load(self.source, self._compile))
        return self._compiled

    def _compile(self) -> bytes:
        return bytes(_backend().machine_code(self))


class Parallel(Kernel):
    """A kernel whose first parameter is the index of one item of work, and which returns nothing.

    Items may run in any order or all at once, so each writes only to memory of its own. In place of the index, its
    compiled forms take the first index and the end of a range.
    """

    @property
    def parameters(self) -> list[Any]:
        return [int, *self.annotations[0]]

    def bound(self, *arguments: Any) -> Callable[[int, int], None]:
        """What does a range of items on this thread. The arguments are those after the index."""
        kept: list[Any] = []
        code, pairs = self.load(), zip(self.parameters[2:], arguments, strict=True)
        values = [value if kind in SCALARS else address(kind, value, kept) for kind, value in pairs]

        def do(first: int, end: int, _kept: list[Any] = kept) -> None:
            code(first, end, *values)

        return do

    def ptx(self) -> bytes:
        """For CUDA, with one thread for each item."""
        return cache.cached(self.source, "ptx", lambda: _backend().ptx(self).encode())


def announce_compiling() -> None:
    _announce.get()()


def _backend() -> Any:
    announce_compiling()
    from tyndall.jit import backend  # Numba is slow to import, and a warm start needs none of it.

    return backend


def device(function: Callable[P, T]) -> Callable[P, T]:
    return cast(Callable[P, T], DeviceFunction(function))


def inlined(function: Callable[P, T]) -> Callable[P, T]:
    """As `device`, for a step of an inner loop that is too long for the compiler to inline unasked."""
    return cast(Callable[P, T], DeviceFunction(function, "alwaysinline"))


def outlined(function: Callable[P, T]) -> Callable[P, T]:
    """As `device`, for a long function that many scenes never reach. Kept apart, it costs its callers nothing."""
    return cast(Callable[P, T], DeviceFunction(function, "noinline"))


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    return cast(Callable[P, T], Kernel(function))


def parallel(function: Callable[..., None]) -> Parallel:
    """For work that a CPU's threads or a GPU may share out. Launch it with a device's `launch`."""
    return Parallel(function)


def preload(*kernels: Callable[..., Any]) -> None:
    """Compile or load kernels now, so that doing so is not timed as part of their work."""
    for each in kernels:
        cast(Kernel, each).load()


@contextlib.contextmanager
def compiling(announce: Callable[[], None]) -> Iterator[None]:
    """Within this block, call `announce` before any kernel is compiled."""
    token = _announce.set(announce)
    try:
        yield
    finally:
        _announce.reset(token)
