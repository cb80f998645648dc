"""What was typed, as the values that the library takes."""

import itertools
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from tyndall import staging
from tyndall.errors import InputError
from tyndall.image.files import check_picture_path
from tyndall.jobs.checkpoints import Provisional, beside
from tyndall.scene import BoxFog, RenderSettings, Scene

_SECONDS = {"h": 3600, "min": 60, "ms": 0.001, "m": 60, "s": 1}
_AMOUNT = r"\d+\.?\d*|\.\d+"
_SPAN = rf"({_AMOUNT}) ?({'|'.join(_SECONDS)}) ?"


def duration(text: str | None, spp: int | None) -> float | None:
    """`--time` in seconds, from such as 90, 30s, 5m or 1h30m."""
    if text is None:
        return None
    if spp is not None:
        raise InputError("--spp and --time each say when to stop. Give one of them.")
    spelled = f"{text}s" if re.fullmatch(_AMOUNT, text) else text.lower()
    seconds = sum(float(amount) * _SECONDS[unit] for amount, unit in re.findall(_SPAN, spelled))
    if re.sub(_SPAN, "", spelled) or seconds <= 0:
        raise InputError(f"--time should be a duration such as 30s, 5m or 1h30m, not {text!r}.")
    return seconds


def unused_path(stem: str, suffix: str) -> Path:
    """A name that the user did not choose never replaces a file."""
    return next(path for path in _names(stem, suffix) if not path.exists())


def last_checkpoint(source: str) -> Provisional | None:
    """Beside the last picture that was given a name of ours, unless the next name has one."""
    unused = unused_path(Path(source).stem, ".png")
    names = [*itertools.takewhile(unused.__ne__, _names(Path(source).stem, ".png")), unused]
    return next((Provisional(path) for name in reversed(names) if (path := beside(name)).exists()), None)


def _names(stem: str, suffix: str) -> Iterator[Path]:
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    return (Path(f"{stem}{ending}{suffix}") for ending in endings)


def picture_paths(outputs: list[Path] | None, source: str) -> list[Path]:
    """Where the pictures go, found writable."""
    paths = outputs or [unused_path(Path(source).stem, ".png")]
    for path in paths:
        check_picture_path(path)
    return paths


def scene(
    source: str,
    size: str | None,
    fog: float | None,
    camera: str | None,
    up: Literal["y", "z"] | None,
    changes: list[str] | None,
    **settings: float | None,
) -> Scene:
    """The scene that the options describe. `settings` are further options that stand for keys of `[render]`."""
    keys = dict(map(_change, changes or []))
    stated_size = keys.pop("render.size", None)  # Needed before the other changes: a camera is framed to fit it.
    pixels = _checked("--size", RenderSettings, "size", size or stated_size)
    _checked("--fog", BoxFog, "density", fog)
    for key, value in settings.items():
        if value is not None:
            keys[f"render.{key}"] = _checked(f"--{key}", RenderSettings, key, value)
    staged = staging.load(source, fog=fog, camera=camera, size=pixels, up=up)
    try:
        return staged.updated(keys)
    except InputError as error:
        raise InputError(f"{source} with --set: {error}") from None


def _checked(option: str, table: type[RenderSettings | BoxFog], key: str, value: Any) -> Any:
    """An option's value, by the rules of the scene key that it stands for."""
    try:
        return None if value is None else getattr(table(**{key: value}), key)
    except InputError as error:
        raise InputError(f"{option} {str(error).partition(f'`{key}`: ')[2]}") from None


def _change(text: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise InputError(f"--set takes KEY=VALUE, such as fog.0.density=0.1, not {text!r}.")
    return key, None if value.lower() == "none" else _value(value)


def _value(text: str) -> Any:
    """A TOML value. A list of numbers may go without its brackets, and text without its quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        pass
    try:
        numbers = [float(number) for number in text.strip("[]()").split(",")]
    except ValueError:
        return text
    return numbers if len(numbers) > 1 else numbers[0]
