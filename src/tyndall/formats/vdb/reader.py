"""Choose which of a file's grids are its fog and its fire, and read them."""

import re
from pathlib import Path

import numpy as np

from tyndall.errors import InputError
from tyndall.formats import limits
from tyndall.formats.grid import GridInfo, SparseGrid, VolumeData, VolumeListing
from tyndall.formats.vdb.archive import Archive, Entry, opened
from tyndall.formats.vdb.fog import sparse_grid
from tyndall.formats.vdb.tree import is_scalar
from tyndall.spelling import suggestion

_DENSITY_NAMES = ("density", r".*(density|smoke|fog|cloud).*")
_FLAME_NAMES = "flames?|fire"
_HEAT_NAMES = ("temperature", _FLAME_NAMES, "heat")
_OTHER_NAMES = (
    r"shadow|fuel|react|burn|pressure|divergence|collision|emission|obstacles?|rest\d?|(v|vel|color|cd)[._].*"
)
_Z_UP_PROGRAMS = r"blender|mantaflow|embergen|3ds ?max|unreal"


def read(path: Path, grid: str | None, temperature: str | None) -> VolumeData:
    """The grids of these names; for no `grid`, the likeliest density."""
    ignored: list[str] = []
    with opened(path) as archive:
        fog = _density(archive) if grid is None else _named(archive, grid, "grid")
        if fog is None:
            holds = ", ".join(f"`{entry.name}` ({_kind(entry)})" for entry in archive.entries[:20]) or "no grids"
            raise InputError(f"it holds {holds}, and fog needs a grid of single numbers. Export a density grid.")
        heat = None if temperature is None else _named(archive, temperature, "temperature")
        if unused := [f"`{entry.name}`" for entry in archive.entries if entry not in (fog, heat)]:
            ignored.append(f"The fog is the grid `{fog.name}`. Not used: {', '.join(unused)}.")
        density = _sparse(archive, fog, ignored)
        temperatures = None if heat is None else density if heat is fog else _sparse(archive, heat, ignored)
    return VolumeData(density, temperatures, ignored=tuple(dict.fromkeys(ignored)))


def list_grids(path: Path) -> VolumeListing:
    """What the file says of its grids."""
    with opened(path) as archive:
        fog, creator = _density(archive), _creator(archive)
        heat = _temperature(archive, creator)
        return VolumeListing(
            tuple(map(_info, archive.entries)),
            fog.name if fog else None,
            heat.name if heat else None,
            creator,
            "z" if re.search(_Z_UP_PROGRAMS, creator or "", re.IGNORECASE) else "y",
        )


def _sparse(archive: Archive, entry: Entry, ignored: list[str]) -> SparseGrid:
    matrix = entry.world_from_index
    assert matrix is not None
    if not np.abs(matrix).max() < limits.COORDINATE or np.linalg.svd(matrix[:3, :3])[1].min() < 1 / limits.COORDINATE:
        raise InputError(f"the transform of the grid `{entry.name}` is flat, huge or NaN. Export it again.")
    return sparse_grid(archive.tree(entry), matrix, _is_level_set(entry), ignored)


def _named(archive: Archive, name: str, key: str) -> Entry:
    for entry in archive.entries:
        if name in (entry.name, f"{entry.name}[0]"):
            if not _is_usable(entry):
                raise InputError(
                    f"`{key}` names `{name}`, a {_kind(entry)} grid. Name a grid of single numbers in box voxels."
                )
            return entry
    usable = [entry.name for entry in archive.entries if _is_usable(entry)]
    raise InputError(f"`{key}` names `{name}`, which is not among its grids: {suggestion(name, usable)}")


def _matching(archive: Archive, pattern: str) -> list[Entry]:
    """The usable grids whose names match, the empty ones last."""
    usable = filter(_is_usable, archive.entries)
    return sorted((e for e in usable if re.fullmatch(rf"(?i)({pattern})(\[\d+])?", e.name, re.DOTALL)), key=_is_empty)


def _density(archive: Archive) -> Entry | None:
    """A grid named for density; else one with a name that means nothing else; else a flame; else any."""
    unknown = rf"(?!({'|'.join((*_HEAT_NAMES, _OTHER_NAMES))})$).*"
    for pattern in (*_DENSITY_NAMES, unknown, _FLAME_NAMES, *_HEAT_NAMES, ".*"):
        if found := _matching(archive, pattern):
            return found[0]
    return None


def _temperature(archive: Archive, creator: str | None) -> Entry | None:
    """Plain smoke is warm too. Where a file would hold a flame grid, only a flame that burns makes it a fire."""
    flames = _matching(archive, _FLAME_NAMES)
    if all(map(_is_empty, flames)) and (flames or "blender" in (creator or "").lower()):
        return None
    return next((e for pattern in _HEAT_NAMES for e in _matching(archive, pattern) if not _is_empty(e)), None)


def _creator(archive: Archive) -> str | None:
    """Blender's fluid solver does not sign its caches, but gives their grids metadata of its own."""
    if "creator" in archive.metadata:
        return str(archive.metadata["creator"])
    keys = {key for entry in archive.entries for key in entry.metadata}
    return "Blender (Mantaflow)" if keys & {"file_base_resolution", "file_voxel_size"} else None


def _info(entry: Entry) -> GridInfo:
    count, size = entry.metadata.get("file_voxel_count"), None
    if entry.world_from_index is not None:
        x, y, z = np.linalg.norm(entry.world_from_index[:3, :3], axis=0).tolist()
        size = (x, y, z)
    active = count if isinstance(count, int) else None
    return GridInfo(entry.name, _kind(entry), _is_usable(entry), _is_level_set(entry), active, size)


def _kind(entry: Entry) -> str:
    return entry.value_type if entry.world_from_index is not None else f"{entry.value_type} frustum"


def _is_usable(entry: Entry) -> bool:
    return is_scalar(entry.value_type) and entry.world_from_index is not None


def _is_level_set(entry: Entry) -> bool:
    return entry.metadata.get("class") == "level set"


def _is_empty(entry: Entry) -> bool:
    return entry.metadata.get("file_voxel_count") == 0
