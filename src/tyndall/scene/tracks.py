"""Keyframes and the tables that they act on."""

import functools
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import TypeAdapter, ValidationError

from tyndall.scene.animation import Animation, Keyframes
from tyndall.scene.changes import original
from tyndall.scene.curves import Floats, interpolated
from tyndall.scene.problems import KeyProblem, reason
from tyndall.scene.table import Table
from tyndall.spelling import suggestion

_FIXED = ("animation", "keyframes", "format", "render.size")


class _Target(NamedTuple):
    table: Table
    name: str
    part: int | None
    """Which number of a vector, if only one changes."""


class _Track(NamedTuple):
    values: Floats
    whole: bool
    """Whether the key takes only whole numbers."""


def check_tracks(scene: Table, tracks: Sequence[Keyframes]) -> None:
    """Blames the first track whose key the scene lacks, or whose values that key does not take."""
    taken: dict[str, int] = {}
    for index, track in enumerate(tracks):
        try:
            _track(track, _target(scene, track.key))
            if taken.setdefault(track.key, index) != index:
                raise KeyProblem("key", f"`{track.key}` has keyframes already. Put all its values in one table.")
        except KeyProblem as problem:
            raise KeyProblem(f"keyframes.{index}.{problem.key}", str(problem)) from None


def values_at(scene: Table, tracks: Sequence[Keyframes], clock: Animation, time: float) -> dict[str, Any]:
    """The changes that the tracks make at that time."""
    changes = {}
    for track in tracks:
        values, whole = _track(track, _target(scene, track.key))
        value = interpolated(np.array(track.seconds(clock)), values, time, track.interpolation)
        changes[track.key] = (value.round().astype(int) if whole else value).tolist()
    return changes


def surviving(scene: Table, tracks: Sequence[Keyframes], changes: Mapping[str, Any], keys: Any) -> list[Keyframes]:
    """The tracks of a scene that is being changed into `keys`.

    Setting a key ends its keyframes, which would hide the new value. The others follow their tables along a list.
    """
    kept = []
    for track in tracks:
        steps, target = track.key.split("."), _target(scene, track.key)
        home = steps[: -1 if target.part is None else -2]
        rivals = {name for group in target.table.alternatives if target.name in group for name in group}
        paths = [".".join([*home, name]) for name in rivals | {target.name}]
        if isinstance(items := getattr(scene, steps[0]), tuple):
            place, now = int(steps[1]), [original(item) for item in keys.get(steps[0], ())]
            places = [index for index, item in enumerate(now) if item is items[place]]
            if not places:
                continue
            steps[1] = str(place if place in places else places[0])
        elif any(f"{track.key}.".startswith(f"{change}.") for change in changes):
            continue
        if not any(f"{change}.".startswith(f"{path}.") for change in changes for path in paths):
            key = ".".join(steps)
            kept.append(track if key == track.key else track.model_copy(update={"key": key}))
    return kept


def _target(scene: Table, key: str) -> _Target:
    if any(f"{key}.".startswith(f"{fixed}.") for fixed in _FIXED):
        raise KeyProblem("key", f"`{key}` cannot change during an animation.")
    steps, holder = key.split("."), scene
    while True:
        name = steps.pop(0)
        if name not in type(holder).model_fields:
            raise KeyProblem("key", f"there is no `{name}` in `{key}`; {suggestion(name, type(holder).model_fields)}")
        inner = getattr(holder, name)
        if steps and isinstance(inner, dict | tuple) and not (inner and isinstance(next(iter(inner)), float)):
            items = inner if isinstance(inner, dict) else {str(index): item for index, item in enumerate(inner)}
            if steps[0] not in items:
                have = f"it has {', '.join(list(items)[:8])}" if items else "it is empty"
                raise KeyProblem("key", f"there is no `{name}.{steps[0]}`: {have}.")
            inner = items[steps.pop(0)]
        if isinstance(inner, Table) and steps:
            holder = inner
        elif not steps and not isinstance(inner, Table):
            return _Target(holder, name, None)
        elif isinstance(inner, tuple) and len(steps) == 1 and steps[0] in map(str, range(len(inner))):
            return _Target(holder, name, int(steps[0]))
        elif inner is None:
            raise KeyProblem("key", f"the scene has no `{name}` for `{key}` to change. Give it one.")
        else:
            raise KeyProblem("key", f"`{key}` is not a number or a vector.")


def _track(track: Keyframes, target: _Target) -> _Track:
    """The values as the key reads them, so that a colour may be "3200K" here too."""
    if target.part is None:
        return _read(track, type(target.table), target.name)
    if not all(type(value) in (int, float) for value in track.values):
        raise KeyProblem("values", f"should be single numbers, since `{track.key}` is one.")
    return _Track(np.array(track.values, float), False)


@functools.lru_cache(maxsize=1024)
def _read(track: Keyframes, table: type[Table], name: str) -> _Track:
    try:
        values = [_reader(table, name).validate_python(value) for value in track.values]
    except ValidationError as error:
        raise KeyProblem("values", f"`{track.key}` {reason(error.errors()[0], track.key)}") from None
    numbers = np.array(values)
    if numbers.dtype.kind not in "if":
        raise KeyProblem("key", f"`{track.key}` is not a number or a vector.")
    return _Track(numbers.astype(float), numbers.dtype.kind == "i")


@functools.cache
def _reader(table: type[Table], name: str) -> TypeAdapter[Any]:
    field = table.model_fields[name]
    kind: Any = Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation
    return TypeAdapter(kind, config={"arbitrary_types_allowed": True})
