"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tyndall.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write, with the same suffix, which takes the place of `path` if nothing goes wrong."""
    target = Path(os.path.realpath(path))
    draft = _start_draft(path)
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Raises `InputError` now if `replacing(path)` would later. Missing folders are made."""
    _start_draft(path).unlink()


def _start_draft(path: Path) -> Path:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".tyndall-{secrets.token_hex(6)}{path.suffix}")
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"{path}: cannot be written, as it is a folder or a device. Give a file's name.")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"{path}: is read-only. Choose another name, or allow writing to it.")
        if not target.parent.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from None
    return draft
