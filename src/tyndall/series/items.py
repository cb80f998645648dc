"""A data set's items on disk: a folder for each, which appears whole or not at all."""

import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tyndall.jobs.fingerprint import array_digest
from tyndall.scene.table import Table

FORMAT = 1
DESCRIPTION = "item.json"

_DRAFT = ".draft-"
_ABANDONED_SECONDS = 3600


class Items:
    """The items in one folder. Other processes may be adding to it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        names = os.listdir(folder)
        self.finished = {int(name) for name in names if re.fullmatch("[0-9]{6,}", name)}
        for name in names:
            if name.startswith(_DRAFT) and _seconds_since_change(folder / name) > _ABANDONED_SECONDS:
                shutil.rmtree(folder / name, ignore_errors=True)

    def path(self, index: int) -> Path:
        return self.folder / f"{index:06}"

    def description(self, index: int) -> dict[str, Any]:
        """Empty if it cannot be read."""
        try:
            return dict(json.loads((self.path(index) / DESCRIPTION).read_bytes()))
        except (OSError, ValueError):
            return {}

    def write(self, index: int, files: Mapping[str, bytes]) -> None:
        draft = self.folder / f"{_DRAFT}{secrets.token_hex(6)}"
        draft.mkdir()
        try:
            for name, data in files.items():
                with (draft / name).open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
            draft.rename(self.path(index))
        except OSError:
            # A job that was queued twice may have got there first.
            if not self.path(index).is_dir():
                raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def as_json(value: Any) -> Any:
    """Tables as the keys that they state. Of their arrays only a shape and a digest, and of their files the name."""
    if isinstance(value, Table):
        return {key: _in_table(inner) for key, inner in value.stated().items()}
    if isinstance(value, Mapping):
        return {str(key): as_json(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(inner) for inner in value]
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"a {type(value).__name__} cannot be written as JSON")


def _in_table(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"shape": list(value.shape), "digest": array_digest(value).hex()[:32]}
    if isinstance(value, Path):
        return value.name
    return "trimesh" if type(value).__module__.startswith("trimesh") else as_json(value)


def _seconds_since_change(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except OSError:
        return 0.0
