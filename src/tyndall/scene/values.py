"""The kinds of value that scene tables hold, and the ways in which people may write them."""

import re
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from tyndall.colorimetry import blackbody_color, linear_from_srgb
from tyndall.scene import limits

Triple = tuple[float, float, float]

_HEX = r"#([0-9a-fA-F]{3}|[0-9a-fA-F]{6})"
_KELVIN = r"(\d+(?:\.\d*)?) ?[kK]"
_PIXELS = r"(\d+) ?[xX*,\u00d7] ?(\d+)"
_FRAMES = r"(\d+)(?: ?(?:-|\u2013|\.\.) ?(\d+))?"
_PERCENT = r"(\d+(?:\.\d*)?) ?%"
_COOLEST, _HOTTEST = 1000, 40000
_COLOR_FORMS = 'Write an 8-bit colour as "#ffd9a0", and a temperature as "3200K"'


def plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _not_a_switch(value: Any) -> Any:
    if isinstance(value := plain(value), bool):
        raise ValueError(f"should be a number, not {str(value).lower()}.")
    return value


def _several(count: int, *, one_for_all: bool) -> Callable[[Any], Any]:
    def spread(value: Any) -> Any:
        value = plain(value)
        if isinstance(value, list | tuple) and len(value) == count:
            return value
        if one_for_all and isinstance(value, int | float):
            return (value,) * count
        raise ValueError(
            f"should be {'one number or ' if one_for_all else ''}{count} numbers in brackets, not {value!r:.60}."
        )

    return spread


def _written_as(count: int, *others: dict[str, str]) -> WithJsonSchema:
    numbers = {"type": "array", "items": {"type": "number"}, "minItems": count, "maxItems": count}
    return WithJsonSchema({"anyOf": [numbers, *others]})


def _text(pattern: str) -> dict[str, str]:
    return {"type": "string", "pattern": f"^({pattern})$"}


def _kelvin(value: Any) -> Any:
    match = re.fullmatch(_KELVIN, value.strip()) if isinstance(value, str) else None
    return float(match[1]) if match else value


def _color(value: Any) -> Any:
    """A hex code is sRGB, as in every colour picker. A temperature has a luminance of 1."""
    if not isinstance(value, str):
        return _several(3, one_for_all=True)(value)
    if match := re.fullmatch(_HEX, value.strip()):
        digits = match[1] if len(match[1]) == 6 else "".join(2 * digit for digit in match[1])
        return linear_from_srgb([byte / 255 for byte in bytes.fromhex(digits)]).tolist()
    if isinstance(kelvin := _kelvin(value), float):
        if not _COOLEST <= kelvin <= _HOTTEST:
            raise ValueError(f"should be a temperature from {_COOLEST}K to {_HOTTEST}K, not {value}.")
        return blackbody_color(kelvin).tolist()
    raise ValueError(f'should be a colour such as 0.5, [1, 0.7, 0.4], "#ffd9a0" or "3200K", not {value!r:.60}.')


def _reflectance(value: Any) -> Any:
    """No surface returns more than it gets, so a temperature is scaled until its strongest channel is 1."""
    rgb = _color(value)
    return [channel / max(rgb) for channel in rgb] if isinstance(value, str) and max(rgb) > 1 else rgb


def _at_most_white(rgb: Triple) -> Triple:
    if max(rgb) > 1:
        raise ValueError(f"should be at most 1, not {max(rgb):g}. {_COLOR_FORMS}.")
    return rgb


def _not_bytes_or_kelvins(rgb: Triple) -> Triple:
    if max(rgb) > 100:
        raise ValueError(f"is {max(rgb):g}, where white is 1. {_COLOR_FORMS}; `intensity` sets the brightness.")
    return rgb


def _not_zero(vector: Triple) -> Triple:
    if max(map(abs, vector)) < 1e-30:
        raise ValueError("is zero, so it points nowhere. Straight down is [0, -1, 0].")
    return vector


def _not_flat(scale: Triple) -> Triple:
    if min(map(abs, scale)) < limits.SMALLEST:
        raise ValueError("should not be zero on any axis; 1 keeps the size.")
    return scale


def _about_y(value: Any) -> Any:
    return (0, value, 0) if isinstance(plain(value), int | float) else _several(3, one_for_all=False)(value)


def _picture_size(value: Any) -> Any:
    if not isinstance(value, str):
        return _several(2, one_for_all=False)(value)
    if match := re.fullmatch(_PIXELS, value.strip()):
        return match.groups()
    raise ValueError(f"should be a width and a height such as 1920x1080, not {value!r:.60}.")


def _frame_range(value: Any) -> Any:
    if isinstance(value := plain(value), list | tuple):
        return _several(2, one_for_all=False)(value)
    if match := re.fullmatch(_FRAMES, str(value).strip()):
        return match[1], match[2] or match[1]
    raise ValueError(f"should be a first and a last frame such as 1-120, not {value!r:.60}.")


def _in_order(frames: tuple[int, int]) -> tuple[int, int]:
    if frames[1] < frames[0]:
        raise ValueError(f"ends at {frames[1]}, before it starts at {frames[0]}.")
    return frames


def _percent(value: Any) -> Any:
    if isinstance(value, str) and (match := re.fullmatch(_PERCENT, value.strip())):
        return float(match[1]) / 100
    if isinstance(value, int | float) and 1 < value <= 100:
        raise ValueError(f'should be from 0 to 1, not {value:g}. Write {value / 100:g}, or "{value:g}%".')
    return value


def number(**bounds: Any) -> Any:
    """Annotates a finite number within pydantic's `gt`, `ge`, `lt` and `le`."""
    return Field(allow_inf_nan=False, **bounds)


NoSwitch = BeforeValidator(_not_a_switch)
_ONE = {"type": "number"}
_COLOR = _written_as(3, _ONE, _text(f"{_HEX}|{_KELVIN}"))
_three = BeforeValidator(_several(3, one_for_all=False))
_one_or_three = BeforeValidator(_several(3, one_for_all=True))

Coordinate = Annotated[float, number(ge=-limits.LENGTH, le=limits.LENGTH), NoSwitch]
Length = Annotated[float, number(ge=limits.SMALLEST, le=limits.LENGTH), NoSwitch]
NotNegative = Annotated[float, number(ge=0, le=limits.LENGTH), NoSwitch]
Fraction = Annotated[float, number(ge=0, le=1), NoSwitch]
Brightness = Annotated[float, number(ge=0, le=limits.BRIGHTNESS), NoSwitch]
Ior = Annotated[float, number(ge=1, le=10), NoSwitch]
_KELVINS = WithJsonSchema({"anyOf": [_ONE, _text(_KELVIN)]})
Kelvin = Annotated[float, number(ge=500, le=_HOTTEST), NoSwitch, BeforeValidator(_kelvin), _KELVINS]
WhitePoint = Annotated[float, number(ge=1500, le=_HOTTEST), NoSwitch, BeforeValidator(_kelvin), _KELVINS]
_Extinction = Annotated[float, number(ge=0, le=limits.DENSITY), NoSwitch]
Seconds = Annotated[float, number(ge=-limits.SECONDS, le=limits.SECONDS), NoSwitch]
FrameNumber = Annotated[int, Field(ge=0, le=limits.FRAME), NoSwitch]
Humidity = Annotated[Fraction, BeforeValidator(_percent), WithJsonSchema({"anyOf": [_ONE, _text(_PERCENT)]})]
_Pixels = Annotated[int, Field(ge=1, le=limits.PICTURE_SIDE), NoSwitch]

Vector = Annotated[tuple[Coordinate, Coordinate, Coordinate], _three, _written_as(3)]
Direction = Annotated[Vector, AfterValidator(_not_zero)]
Offset = Annotated[tuple[Coordinate, Coordinate], BeforeValidator(_several(2, one_for_all=False)), _written_as(2)]
Heading = Annotated[tuple[Coordinate, Coordinate, Coordinate], BeforeValidator(_about_y), _written_as(3, _ONE)]
Scale = Annotated[
    tuple[Coordinate, Coordinate, Coordinate], _one_or_three, AfterValidator(_not_flat), _written_as(3, _ONE)
]
Size2 = Annotated[tuple[Length, Length], BeforeValidator(_several(2, one_for_all=True)), _written_as(2, _ONE)]
Size3 = Annotated[tuple[Length, Length, Length], _one_or_three, _written_as(3, _ONE)]
Density = Annotated[tuple[_Extinction, _Extinction, _Extinction], _one_or_three, _written_as(3, _ONE)]
PictureSize = Annotated[tuple[_Pixels, _Pixels], BeforeValidator(_picture_size), _written_as(2, _text(_PIXELS))]
FrameRange = Annotated[
    tuple[FrameNumber, FrameNumber],
    BeforeValidator(_frame_range),
    AfterValidator(_in_order),
    _written_as(2, _ONE, _text(_FRAMES)),
]

Radiance = Annotated[tuple[Brightness, Brightness, Brightness], BeforeValidator(_color), _COLOR]
LightColor = Annotated[Radiance, AfterValidator(_not_bytes_or_kelvins)]
Reflectance = Annotated[
    tuple[Brightness, Brightness, Brightness], BeforeValidator(_reflectance), AfterValidator(_at_most_white), _COLOR
]

BLACK: Triple = (0.0, 0.0, 0.0)
GREY: Triple = (0.5, 0.5, 0.5)
WHITE: Triple = (1.0, 1.0, 1.0)
DOWN: Triple = (0.0, -1.0, 0.0)
