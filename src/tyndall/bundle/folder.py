"""Writing a site into a folder that may hold other things. Only what an export wrote is ever replaced or removed."""

import contextlib
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints, ValidationError

from tyndall.atomic import check_writable, replacing
from tyndall.errors import InputError

RECORD = ".tyndall-export.json"
_ENTRIES = ("manifest.json", "index.html")
"""These name the other files, so they are written last."""

_Name = Annotated[str, StringConstraints(pattern=r"^([\w-][\w.-]*/)*[\w-][\w.-]*$")]


class _Record(BaseModel):
    format: Literal[1] = 1
    files: dict[_Name, list[str]] = {}
    """The hashes that each may have: two, while an export is under way."""


def check_folder(folder: Path) -> None:
    """Raises `InputError` now if `write_site` is bound to later."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file, and a site is a folder. Choose another name.")
    check_writable(folder / RECORD)
    _check_ours(folder, _read_record(folder), _ENTRIES)


def write_site(folder: Path, files: Mapping[str, bytes]) -> None:
    """An earlier site in the folder goes on working until this one is whole."""
    old = _read_record(folder)
    hashes = {name: _hash(content) for name, content in files.items()}
    changed = [name for name in files if _hash_at(folder / name) != hashes[name]]
    _check_ours(folder, old, changed)
    _write_record(folder, old.files | {name: [*old.files.get(name, []), hashes[name]] for name in changed})
    for name in sorted(changed, key=lambda name: _ENTRIES.index(name) if name in _ENTRIES else -1):
        _write(folder / name, files[name])
    for name in old.files.keys() - files.keys():
        if _hash_at(folder / name) in old.files[name]:
            _remove(folder, name)
    _write_record(folder, {name: [hashed] for name, hashed in hashes.items()})


def _check_ours(folder: Path, record: _Record, names: Iterable[str]) -> None:
    for name in names:
        if (folder / name).exists() and _hash_at(folder / name) not in record.files.get(name, []):
            story = "has been edited since it was exported" if name in record.files else "is not from an export"
            raise InputError(f"{folder / name}: {story}, and would be lost. Move it, or export to another folder.")


def _read_record(folder: Path) -> _Record:
    try:
        return _Record.model_validate_json((folder / RECORD).read_bytes())
    except FileNotFoundError:
        return _Record()
    except ValidationError:
        raise InputError(
            f"{folder / RECORD}: is damaged, or from a newer Tyndall. Export to another folder, or empty this one."
        ) from None


def _write_record(folder: Path, files: dict[str, list[str]]) -> None:
    _write(folder / RECORD, _Record(files=files).model_dump_json().encode())


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def _remove(folder: Path, name: str) -> None:
    """With the folders that this leaves empty."""
    (folder / name).unlink()
    with contextlib.suppress(OSError):
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _hash_at(path: Path) -> str | None:
    return _hash(path.read_bytes()) if path.is_file() else None
