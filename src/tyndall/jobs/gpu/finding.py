"""Finding a GPU that works."""

import contextlib
import ctypes
import functools
import hashlib
import subprocess
import sys
import threading
from typing import TYPE_CHECKING

from tyndall.jit.cache import cache_folder, sources_key
from tyndall.jit.functions import announce_compiling
from tyndall.jobs.devices import GpuError, NoGpuError

if TYPE_CHECKING:
    from tyndall.jobs.gpu.device import Gpu
    from tyndall.jobs.gpu.driver import Card

_TRIAL = (sys.executable, "-P", "-m", "tyndall.jobs.gpu.trial")
_TRIAL_SECONDS = 600
"""Most of it goes on compiling."""
_PASSED = "passed"
_lock = threading.Lock()


def find_gpu(*, insist: bool) -> "Gpu":
    """Raises `NoGpuError` if there is none, and `GpuError` if it does not work. `insist` repeats a failed trial."""
    with _lock:
        found = _search(insist)
    if isinstance(found, GpuError):
        raise type(found)(*found.args)
    return found


@functools.cache
def _search(insist: bool) -> "Gpu | GpuError":
    try:
        card = _card()
        verdict = _verdict(card, insist)
    except GpuError as error:
        # A fresh one: the traceback would keep its caller's film alive in this cache.
        return type(error)(*error.args)
    return _gpu(card) if verdict == _PASSED else GpuError(f"the {card.name} failed its first check: {verdict}")


def _has_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


@functools.cache
def _card() -> "Card":
    if not _has_driver():
        raise NoGpuError("there is no NVIDIA driver on this machine.")
    try:
        from tyndall.jobs.gpu.driver import Card

        return Card()
    except ImportError:
        raise NoGpuError("CUDA's Python bindings are missing. Install them: pip install 'tyndall[cuda]'") from None
    except (GpuError, RuntimeError) as error:
        raise NoGpuError(str(error)) from None


@functools.cache
def _gpu(card: "Card") -> "Gpu":
    from tyndall.jobs.gpu.device import Gpu

    return Gpu(card)


def _verdict(card: "Card", insist: bool) -> str:
    """It is kept for as long as the card, its driver and our code stay the same."""
    about = repr((card.name, card.driver_version)).encode() + sources_key("jobs")
    path = cache_folder() / "gpus" / f"{hashlib.sha256(about).hexdigest()[:24]}.txt"
    with contextlib.suppress(OSError):
        verdict = path.read_text(errors="replace")
        if verdict == _PASSED or (verdict and not insist):
            return verdict
    verdict = _try_out()
    # Other programs may only be holding its memory for now.
    with contextlib.suppress(OSError):
        if "out of memory" not in verdict:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(verdict, errors="replace")
    return verdict


def _try_out() -> str:
    announce_compiling()
    try:
        trial = subprocess.run(_TRIAL, capture_output=True, text=True, errors="replace", timeout=_TRIAL_SECONDS)
    except subprocess.TimeoutExpired:
        return f"it was not done in {_TRIAL_SECONDS} s."
    last_words = trial.stderr.strip().rpartition("\n")[2]
    return _PASSED if trial.returncode == 0 else last_words or f"it ended with status {trial.returncode}."
