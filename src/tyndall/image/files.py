"""Pictures to files."""

from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from tyndall.atomic import check_writable
from tyndall.errors import InputError
from tyndall.spelling import suggestion

_JPEG = {"format": "JPEG", "quality": 95, "subsampling": "4:4:4"}
_FOR_LOOKING: dict[str, dict[str, Any]] = {
    ".png": {"format": "PNG", "compress_level": 3},
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".webp": {"format": "WEBP", "quality": 95},
}
_WEBP_SIDE = 16383


def check_picture_path(path: Path, size: tuple[int, int] = (1, 1)) -> None:
    """Raises `InputError` unless a picture of that width and height can be saved there."""
    suffix = path.suffix.lower()
    if suffix != ".exr" and suffix not in _FOR_LOOKING:
        remedy = suggestion(suffix, [*_FOR_LOOKING, ".exr"])
        raise InputError(f"{path}: its ending is not that of a picture format that Tyndall writes; {remedy}")
    if suffix == ".webp" and max(size) > _WEBP_SIDE:
        raise InputError(f"{path}: WebP holds at most {_WEBP_SIDE} pixels a side. Save it as .png.")
    check_writable(path)


def write_exr(file: IO[bytes], pixels: NDArray[np.float32]) -> None:
    """32-bit RGB, compressed without loss."""
    import OpenEXR

    header = {"type": OpenEXR.scanlineimage, "compression": OpenEXR.ZIP_COMPRESSION, "whiteLuminance": 1.0}
    OpenEXR.File(header, {"RGB": np.ascontiguousarray(pixels)}).write(file)


def write_8_bit(file: IO[bytes], shown: NDArray[np.uint8], suffix: str) -> None:
    from PIL import Image

    Image.fromarray(shown).save(file, **_FOR_LOOKING[suffix])
