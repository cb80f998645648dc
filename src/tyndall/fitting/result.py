"""A finished fit: its size, and the files that it is saved as."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from tyndall.atomic import check_writable, replacing
from tyndall.contents import Volume
from tyndall.errors import InputError
from tyndall.fitting.fitter import Tables
from tyndall.scene import Scene


@dataclass(frozen=True)
class Fit:
    scene: Scene
    error: float | None
    """In percent, on views that were not fitted. None if it was stopped before its light was fitted."""
    bytes_before: int
    tables: Tables = field(repr=False)
    """The scene's fog, as the keys that the three.js library takes."""

    @property
    def bytes_after(self) -> int:
        return len(_as_json(self.tables))

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a scene file, or its fog alone as .json for the three.js library."""
        path = Path(path)
        self.check_path(path)
        if path.suffix.lower() == ".json":
            with replacing(path) as draft:
                draft.write_text(_as_json(self.tables), encoding="utf-8")
        else:
            self.scene.save(path)

    @staticmethod
    def check_path(path: Path) -> None:
        if path.suffix.lower() not in (".toml", ".json"):
            raise InputError(f"{path}: a fit's name should end in .toml, or in .json for three.js.")
        check_writable(path)


def fog_bytes(volumes: list[Volume]) -> int:
    """The fog's keys as JSON, and its voxels."""
    tables = [volume.fog.model_dump(exclude_unset=True, exclude={"values", "file"}) for volume in volumes]
    grids = [grid for volume in volumes for grid in (volume.grid, volume.heat) if grid is not None]
    return len(_as_json(tables)) + sum(grid.values.nbytes for grid in grids)


def _as_json(tables: Tables) -> str:
    return json.dumps(tables, separators=(",", ":"), default=str)
