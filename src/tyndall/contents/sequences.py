"""Numbered volume files: which one a frame shows."""

from pathlib import Path

from tyndall import formats
from tyndall.contents.cache import Cache
from tyndall.errors import InputError
from tyndall.scene import Animation, GridFog
from tyndall.scene.numbered import is_pattern, numbered_files, with_number

_MOST_PROBED = 9
"""How many files of a fire are read to find how hot it gets."""


def sequence_of(fog: object) -> dict[int, Path]:
    """The numbered files of a grid fog, by the scene's frame that shows each. Any other fog has none."""
    if not isinstance(fog, GridFog) or fog.file is None or not is_pattern(fog.file):
        return {}
    return {number + 1 - fog.frame: path for number, path in numbered_files(fog.file).items()}


def file_at(fog: GridFog, files: dict[int, Path], frame: int) -> Path:
    """The first file is held before the sequence, and the last after it."""
    frame = min(max(frame, min(files)), max(files))
    if frame not in files:
        assert fog.file is not None
        missing = with_number(fog.file, frame + fog.frame - 1)
        raise InputError(f"{missing}: is missing from its sequence, and frame {frame} needs it. Export it again.")
    return files[frame]


def one_file(fog: GridFog, clock: Animation, cache: Cache) -> GridFog:
    """The fog with the file for the scene's time in place of a sequence. A fire keeps one scale throughout."""
    files = sequence_of(fog)
    if not files:
        return fog
    keys = fog.stated() | {"file": file_at(fog, files, clock.frame_at(clock.time or 0.0)), "frame": None}
    if fog.temperature is not None and fog.hottest is None:
        paths, count = list(files.values()), min(len(files), _MOST_PROBED)
        probed = [paths[round(step * (len(paths) - 1) / max(count - 1, 1))] for step in range(count)]
        keys["hottest"] = max(_hottest(path, fog.temperature, cache) for path in probed) or None
    return GridFog(**keys)


def _hottest(path: Path, name: str, cache: Cache) -> float:
    def read() -> float:
        return float(formats.read_volume(path, grid=name).density.values.max(initial=0))

    return cache.get(("hottest", path, name), read, path)
