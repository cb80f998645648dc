"""When a render's sums are saved, where, and how they are found again.

A checkpoint is either in a file that the caller names, or on the shelf: a folder of the cache, of bounded size, where
its name holds the render's fingerprint and a hash of that file's path.
"""

import contextlib
import hashlib
import os
import shutil
import warnings
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from tyndall.atomic import check_writable
from tyndall.errors import InputError
from tyndall.jit.cache import cache_folder
from tyndall.jobs.checkpoint_file import About, read_about, read_sums, write_checkpoint
from tyndall.jobs.order import Order
from tyndall.jobs.sampling import Exposure

SUFFIX = ".checkpoint"

_SOONEST, _LATEST = 2.0, 300.0
"""Seconds between checkpoints. Within these, the gap is a twentieth of the time so far."""
_WORK_PER_SAVE = 100
"""The gap is also at least this many times as long as saving takes."""
_PIXELS_PER_SECOND = 1e7
"""A guess at how fast a film is saved, until that has been timed."""
_WORTH_KEEPING, _TOO_DEAR_FOR_THE_SHELF = 60.0, 600.0
"""Seconds that a finished render took."""
_SHELF_BYTES, _SHELF_FILES = 2 << 30, 256
_NOWHERE = "cache"


class Provisional(NamedTuple):
    """A file that holds the checkpoint only while the render is unfinished, or if it took long."""

    path: Path


def beside(output: Path) -> Path:
    """The usual name for a picture's checkpoint."""
    return output.with_name(output.name + SUFFIX)


class Checkpoints:
    def __init__(self, order: Order, place: Path | Provisional | None) -> None:
        self.order, self._provisional = order, isinstance(place, Provisional)
        self._path = place.path if isinstance(place, Provisional) else place
        self._tag = _NOWHERE if self._path is None else _hash_of_path(self._path)
        self._saving_seconds, self._last = order.pixels / _PIXELS_PER_SECOND, perf_counter()
        self._in_use = self._cleared = self._warned = False
        self.earlier_seconds = 0.0
        if isinstance(place, Path):
            check_writable(place)
            if place.exists() and place.suffix != SUFFIX:
                read_about(place)

    def resume(self, spp: int) -> Exposure | None:
        """The most advanced checkpoint of this render. Raises `InputError` if the named file is of another."""
        named = [] if self._path is None else [self._path] if self._path.exists() else _shelved("*", self._tag)
        others = [path for path in named if read_about(path).fingerprint != self.order.fingerprint]
        own = {*named, *_shelved(self._name, f"{self._tag}*")} - {*others}
        if others and not own:
            raise InputError(
                f"Cannot resume from {others[0]}: the scene, its files, the size, the seed, the method or the `fog` "
                "pass have changed since. Change them back, or do not resume, to start afresh."
            )
        usable = []
        for path in {*own, *_shelved(self._name, "*")}:
            with contextlib.suppress(InputError):
                about = read_about(path)
                if not about.brief and (path in own or (about.samples <= spp and not self.order.brief)):
                    usable.append((about.samples, path in own, path, about.seconds))
        for _, _, path, seconds in sorted(usable, reverse=True):
            try:
                read_sums(path, exposure := Exposure(self.order))
            except InputError:
                if path == self._path:
                    raise
            else:
                self._in_use, self._cleared, self.earlier_seconds = True, not others, seconds
                return exposure
        return None

    def is_due(self, seconds: float) -> bool:
        """After so many seconds of this run."""
        gap = max(min(max((self.earlier_seconds + seconds) / 20, _SOONEST), _LATEST), self._affordable_gap)
        return perf_counter() - self._last >= gap

    def save(self, exposure: Exposure, seconds: float) -> None:
        """Of an unfinished render. If the disk is full, the checkpoint before stays, and the render goes on."""
        self._write(exposure, seconds, self._path, self._on_shelf)

    def finish(self, exposure: Exposure, seconds: float) -> None:
        """Keep a finished render, so that samples can be added, unless making it again would be about as quick."""
        total = self.earlier_seconds + seconds
        if self._path is None:
            if total >= _WORTH_KEEPING:
                self.save(exposure, seconds)
            elif self._in_use:
                _remove(self._on_shelf)
        elif not self._provisional or total >= _TOO_DEAR_FOR_THE_SHELF:
            if self._write(exposure, seconds, self._path, self._on_shelf) == self._path:
                _remove(self._on_shelf)
        elif self._in_use or total >= self._affordable_gap or self._affordable_gap < _SOONEST:
            places = self._on_shelf, self._path if self._in_use else None
            if self._write(exposure, seconds, *places) == places[0]:
                _remove(self._path)
        else:
            self._clear_the_way()

    @property
    def _affordable_gap(self) -> float:
        return _WORK_PER_SAVE * self._saving_seconds

    def _write(self, exposure: Exposure, seconds: float, *places: Path | None) -> Path | None:
        """To the first of the places that will take it."""
        started, written, problems = perf_counter(), None, []
        about = About(self.order.fingerprint, exposure.done, self.earlier_seconds + seconds, self.order.brief)
        self._clear_the_way()
        for path in filter(None, places):
            try:
                write_checkpoint(path, about, exposure)
            except (OSError, InputError) as error:
                problems.append(f"{path}: {error.strerror}" if isinstance(error, OSError) else str(error))
            else:
                written = path
                break
        if written is None and not self._warned and about.seconds >= _SOONEST:
            self._warned = True
            warnings.warn(f"The render goes on, but no checkpoint could be saved. {problems[0]}", stacklevel=2)
        if written not in (None, self._path):
            _tidy_shelf()
        self._in_use, self._last = True, perf_counter()
        self._saving_seconds = self._last - started
        return written

    def _clear_the_way(self) -> None:
        """What an earlier render left under this name goes on the shelf, where resuming that one still finds it."""
        if not self._cleared:
            for path in [self._on_shelf] if self._path is None else [*_shelved("*", self._tag), self._path]:
                with contextlib.suppress(OSError, InputError):
                    about = read_about(path)
                    kept = _shelf() / f"{_hash_of_text(about.fingerprint)}-{self._tag}.{about.samples}{SUFFIX}"
                    kept.parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(path, kept)
                    kept.touch()
        self._cleared = True

    @property
    def _name(self) -> str:
        return _hash_of_text(self.order.fingerprint)

    @property
    def _on_shelf(self) -> Path:
        return _shelf() / f"{self._name}-{self._tag}{SUFFIX}"


def _shelved(name: str, tag: str) -> list[Path]:
    return list(_shelf().glob(f"{name}-{tag}{SUFFIX}"))


def _shelf() -> Path:
    return cache_folder() / "checkpoints"


def _hash_of_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def _hash_of_path(path: Path) -> str:
    return _hash_of_text(os.path.realpath(path))


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


def _tidy_shelf() -> None:
    """The newest always stays. Of the rest, the first to go hold the least work for each second of their age."""
    with contextlib.suppress(OSError):
        files = sorted(((path.stat(), path) for path in _shelved("*", "*")), key=lambda file: -file[0].st_mtime)
        if len(files) <= _SHELF_FILES and sum(status.st_size for status, _ in files) <= _SHELF_BYTES:
            return
        (newest, _), *rest = files
        rest.sort(key=lambda file: -_seconds_in(file[1]) / (1 + newest.st_mtime - file[0].st_mtime))
        held = newest.st_size
        for count, (status, path) in enumerate(rest, 2):
            held += status.st_size
            if held > _SHELF_BYTES or count > _SHELF_FILES:
                _remove(path)


def _seconds_in(path: Path) -> float:
    try:
        return read_about(path).seconds
    except InputError:
        return 0.0
