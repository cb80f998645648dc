"""Checking what `render` is asked for."""

import math
from numbers import Integral, Real
from typing import Any

from tyndall.errors import InputError
from tyndall.spelling import suggestion


def check_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"There is no {name} `{value}`: {suggestion(str(value), choices)}")


def check_whole(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"`{name}` should be a whole number from {least:,} to {most:,}, not {value!r}.")
    return int(value)


def check_number(name: str, value: Any, least: float, most: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(f"`{name}` should be a number from {least:g} to {most:g}, not {value!r}.")


def check_effort(effort: Any) -> None:
    """Of a bake."""
    if isinstance(effort, bool) or not isinstance(effort, Real) or not 0 < float(effort) <= 100:
        raise InputError(f"`effort` should be a number above 0 and up to 100, not {effort!r}.")


def check_seconds(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"`time` should be a number of seconds above 0, not {value!r}.")
    return float(value)
