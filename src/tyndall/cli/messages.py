"""What the command says, and the exit status that goes with it."""

import logging
import os
import signal
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tyndall.errors import InputError, InputWarning

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

# Names come from other people's files: a terminal must show their control characters, not obey them.
_HARMLESS = {code: f"\\x{code:02x}" for code in (*range(0x0A), *range(0x0B, 0x20), *range(0x7F, 0xA0))}


def say(text: str) -> None:
    print(text.translate(_HARMLESS), file=sys.stderr, flush=True)


def print_table(rows: Iterable[tuple[str, str]]) -> None:
    """Two columns on standard output. A label that repeats is shown once."""
    rows = list(rows)
    width = max(len(label) for label, _ in rows) + 2
    for (label, text), (above, _) in zip(rows, [("", ""), *rows], strict=False):
        line = f"{'' if label == above else label:{width}}{text}".translate(_HARMLESS)
        print(line.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))


@contextmanager
def reporting() -> Iterator[None]:
    """Says each warning once, and turns an exception into one message and an exit status."""
    said: set[str] = set()

    def show(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            say(f"Warning: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = show
        try:
            yield
        except InputError as error:
            say(f"Error: {error}")
            sys.exit(BAD_INPUT)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except Exception as error:
            if os.environ.get("TYNDALL_DEBUG"):
                raise
            say(f"Error: {_failure(error)}")
            sys.exit(FAILED)


@contextmanager
def stopping_as_on_ctrl_c() -> Iterator[None]:
    """When asked to end, as SLURM and Docker ask before they kill, a render still saves its checkpoint."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def without_dask_logs(in_use: bool) -> Iterator[None]:
    """Dask logs a page of tracebacks for a lost connection, which we report in one line."""
    if in_use and not os.environ.get("TYNDALL_DEBUG"):
        logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def _failure(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory. Try a smaller --size, or a lighter model or volume."
    if isinstance(error, OSError):
        return str(error)
    return f"{type(error).__name__}: {error}\nThis is a fault in Tyndall. Set TYNDALL_DEBUG=1 to see where it arose."
