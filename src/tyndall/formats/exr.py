"""OpenEXR pictures as skies."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import Any

import numpy as np
import OpenEXR

from tyndall.errors import InputError
from tyndall.formats import limits
from tyndall.formats.arrays import Array

_ONE_AT_A_TIME = Lock()


def read_picture(path: Path) -> Array:
    """The colour of the first part, or of its first layer that has one."""
    for part in _opened(path, header_only=True).parts:
        low, high = part.header["dataWindow"]
        width, height = (int(last) - int(first) + 1 for first, last in zip(low, high, strict=True))
        limits.check(width * height, limits.IMAGE_PIXELS, "pixels")
        if part.header.get("envmap") == OpenEXR.ENVMAP_CUBE:
            raise InputError("it is a cube map. Convert it to an equirectangular (latitude-longitude) picture.")
    channels = {name: channel.pixels for name, channel in _opened(path, separate_channels=True).channels().items()}
    for layer in sorted((name[:-1] for name in channels if name.rpartition(".")[2] == "R"), key=_layer_order):
        planes = [channels[layer + letter] for letter in "RGB" if layer + letter in channels]
        if [plane.shape for plane in planes] == [planes[0].shape] * 3:
            return np.stack(planes, axis=-1)
    if "Y" in channels and "RY" not in channels:
        return np.asarray(channels["Y"])
    raise InputError(f"it has the channels {', '.join(channels)}, and a sky needs R, G and B. Save it again as RGB.")


def _layer_order(prefix: str) -> tuple[bool, bool]:
    """Blender calls the finished picture among a file's passes `Combined`."""
    return prefix != "", "Combined" not in prefix


def _opened(path: Path, **options: bool) -> Any:
    try:
        with _quiet_on_failure():
            file = OpenEXR.File(str(path), **options)
            if not file.parts:
                raise ValueError
    except (RuntimeError, ValueError):
        raise InputError("it is cut off, damaged or not an OpenEXR picture. Download or copy it again.") from None
    return file


@contextmanager
def _quiet_on_failure() -> Iterator[None]:
    """OpenEXR prints a line for each bad chunk. Output is held back, and passed on only if all goes well."""
    with _ONE_AT_A_TIME, TemporaryFile() as errors, redirect_stdout(io.StringIO()) as printed:
        original = os.dup(2)
        try:
            os.dup2(errors.fileno(), 2)
            yield
        finally:
            os.dup2(original, 2)
            os.close(original)
        errors.seek(0)
        os.write(2, errors.read())
    sys.stdout.write(printed.getvalue())
