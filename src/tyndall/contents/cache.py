"""Keep what the last scenes read and built, for as long as the files behind it stay the same."""

import functools
import os
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

Value = TypeVar("Value")
Owner = TypeVar("Owner")
P = ParamSpec("P")

_SCENES_KEPT = 2
_RESULTS_KEPT = 16


class Same:
    """Stands for an array in a key: it is equal only for that very object, and keeps it alive."""

    def __init__(self, thing: object) -> None:
        self.thing = thing

    def __hash__(self) -> int:
        return id(self.thing)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other.thing is self.thing


class _Entry(NamedTuple):
    value: Any
    stamps: dict[Path, tuple[int, int] | None]


class Cache:
    """What one scene uses. Whatever a recent scene made is taken over, not made again."""

    def __init__(self, recent: Iterable[dict[Hashable, _Entry]]) -> None:
        self._recent = recent
        self.entries: dict[Hashable, _Entry] = {}

    def get(
        self,
        key: Hashable,
        make: Callable[[], Value],
        file: Path | None = None,
        side_files: Callable[[Value], Iterable[Path]] = lambda _: (),
    ) -> Value:
        """What `make` returns, or returned for this key while `file` and the value's `side_files` were as now."""
        entry = self.entries.get(key) or self._inherited(key)
        if entry is None:
            # Stamped before it is read, so that a change made meanwhile is seen next time.
            stamps = {file: _stamp(file)} if file else {}
            made = make()
            entry = _Entry(made, {path: _stamp(path) for path in side_files(made)} | stamps)
        self.entries[key] = entry
        value: Value = entry.value
        return value

    def files(self) -> tuple[Path, ...]:
        """Those that all it has been asked for came from."""
        return tuple(dict.fromkeys(path for entry in self.entries.values() for path in entry.stamps))

    def _inherited(self, key: Hashable) -> _Entry | None:
        for entries in self._recent:
            entry = entries.get(key)
            if entry and all(_stamp(path) == stamp for path, stamp in entry.stamps.items()):
                return entry
        return None


_recent: list[dict[Hashable, _Entry]] = []
_lock = threading.RLock()


@contextmanager
def scene_cache() -> Iterator[Cache]:
    """A cache for one scene. Memory is bounded by what the last few different scenes use."""
    with _lock:
        cache = Cache(_recent)
        yield cache
        others = [old for old in _recent if not old.keys() <= cache.entries.keys()]
        _recent[:] = [cache.entries, *others][:_SCENES_KEPT]


def remembered(function: Callable[Concatenate[Owner, P], Value]) -> Callable[Concatenate[Owner, P], Value]:
    """Keeps a function's last few results for as long as its first argument lives. The others are hashable."""
    results: WeakKeyDictionary[Owner, dict[Hashable, Value]] = WeakKeyDictionary()

    @functools.wraps(function)
    def recall(owner: Owner, /, *arguments: P.args, **keywords: P.kwargs) -> Value:
        known, key = results.get(owner, {}), (arguments, *keywords.items())
        if key not in known:
            known = dict(list(known.items())[-_RESULTS_KEPT:]) | {key: function(owner, *arguments, **keywords)}
            results[owner] = known
        return known[key]

    return recall


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
