"""Machine code kept in the user's cache folder, under a hash of all that it depends on."""

import contextlib
import functools
import hashlib
import os
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
from platformdirs import user_cache_path

ENTRY = "entry"
_PACKAGE = Path(__file__).parents[1]
_KERNEL_PACKAGES = ("jit", "optics", "world", "trace")
_engines: list[Any] = []


@functools.cache
def processor() -> tuple[str, str]:
    """LLVM's name for the processor, and its features. Numba's own variables override them."""
    if name := os.environ.get("NUMBA_CPU_NAME"):
        return name, os.environ.get("NUMBA_CPU_FEATURES", "")
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def host_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=name, features=features, opt=3, codemodel="jitdefault", jit=True)


def cache_folder() -> Path:
    return Path(os.environ.get("TYNDALL_CACHE") or user_cache_path("tyndall", appauthor=False))


def cached(function: Callable[..., Any], target: object, compile_now: Callable[[], bytes]) -> bytes:
    """A kernel's code for a target, which is compiled only if the cache lacks it."""
    source = Path(function.__code__.co_filename)
    own = source.relative_to(_PACKAGE).parts[:1] if source.is_relative_to(_PACKAGE) else ()
    tools = repr((llvmlite.__version__, target)).encode()
    key = hashlib.sha256(sources_key(*own) + tools + source.read_bytes()).hexdigest()[:24]
    path = cache_folder() / "kernels" / f"{function.__name__}-{function.__code__.co_firstlineno}-{key}.bin"
    code = _read(path)
    if code is None:
        code = compile_now()
        _write(path, code)
    return code


def load(function: Callable[..., Any], compile_now: Callable[[], bytes]) -> int:
    """The address of a kernel's entry, once its code is in this process."""
    return link(cached(function, (llvm.get_process_triple(), processor()), compile_now))


def link(code: bytes) -> int:
    """Put machine code in this process, and return the address of its entry."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), host_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    return int(engine.get_function_address(ENTRY))


@functools.cache
def sources_key(*others: str) -> bytes:
    """A kernel may call into any file of the kernel packages or of its own, so an edit to one counts for all."""
    digest = hashlib.sha256()
    for package in dict.fromkeys((*_KERNEL_PACKAGES, *others)):
        for path in sorted((_PACKAGE / package).rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.digest()


def _read(path: Path) -> bytes | None:
    """Code starts with its own checksum, since damaged code would crash the process."""
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return stored[32:]
    return None


def _write(path: Path, code: bytes) -> None:
    """Many processes may write one file at once, and a cache that cannot be written only costs time."""
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(hashlib.sha256(code).digest() + code)
        draft.replace(path)
    with contextlib.suppress(OSError):
        draft.unlink(missing_ok=True)
