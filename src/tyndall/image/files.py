"""Pictures to files."""

import zlib
from collections.abc import Collection
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from tyndall.atomic import check_writable
from tyndall.errors import InputError
from tyndall.spelling import suggestion

Arrays = dict[str, NDArray[Any]]

_JPEG = {"format": "JPEG", "quality": 95, "subsampling": "4:4:4"}
# Dither leaves no long matches, so runs alone pack a PNG as well as a search does, and sooner.
_FOR_LOOKING: dict[str, dict[str, Any]] = {
    ".png": {"format": "PNG", "compress_type": zlib.Z_RLE},
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".webp": {"format": "WEBP", "quality": 95, "method": 2},
}
_RAW = (".exr", ".npz")
_WEBP_SIDE = 16383
_WORTH_THREADS = 1 << 20


def is_video(path: Path) -> bool:
    return path.suffix.lower() == ".mp4"


def is_raw(path: Path) -> bool:
    """Whether a file of that name holds numbers, rather than a picture to look at."""
    return path.suffix.lower() in _RAW


def files_for(outputs: list[Path], passes: Collection[str]) -> list[tuple[Path, bool]]:
    """The outputs, then the further files that the passes need. With each goes whether it shows `Frame.clear`."""
    files = [(path, False) for path in outputs]
    if "clear" in passes:
        files += [(path.with_suffix(f".clear{path.suffix}"), True) for path in outputs if not is_raw(path)]
    if set(passes) - {"clear"} and not any(map(is_raw, outputs)):
        files.append((outputs[0].with_suffix(".passes.exr"), False))
    return files


def check_picture_path(path: Path, size: tuple[int, int] = (1, 1)) -> None:
    """Raises `InputError` unless a picture of that width and height can be saved there."""
    suffix = path.suffix.lower()
    if not is_raw(path) and suffix not in _FOR_LOOKING:
        remedy = suggestion(suffix, [*_FOR_LOOKING, *_RAW])
        raise InputError(f"{path}: its ending is not that of a picture format that Tyndall writes; {remedy}")
    if suffix == ".webp" and max(size) > _WEBP_SIDE:
        raise InputError(f"{path}: WebP holds at most {_WEBP_SIDE} pixels a side. Save it as .png.")
    check_writable(path)


def write_exr(
    file: IO[bytes],
    pixels: NDArray[np.float32],
    passes: Arrays | None = None,
    matrices: Arrays | None = None,
    threads: int = 1,
) -> None:
    """32-bit RGB, compressed without loss. Each pass is a layer, and each matrix an attribute."""
    import OpenEXR

    header = {"type": OpenEXR.scanlineimage, "compression": OpenEXR.ZIP_COMPRESSION, "whiteLuminance": 1.0}
    channels = {"RGB": np.ascontiguousarray(pixels)}
    for name, values in (passes or {}).items():
        letters = "Z" if values.ndim == 2 else "XYZ" if name == "normal" else "RGB"
        for letter, plane in zip(letters, np.moveaxis(np.atleast_3d(values), 2, 0), strict=True):
            channels[f"{name}.{letter}"] = np.ascontiguousarray(plane)
    header |= {name: np.ascontiguousarray(matrix) for name, matrix in (matrices or {}).items()}
    # The pool is the whole process's, and would not survive a fork, so it is put back as it was.
    before = OpenEXR.global_thread_count()
    OpenEXR.set_global_thread_count(max(threads if threads > 1 and pixels.size > _WORTH_THREADS else 0, before))
    try:
        OpenEXR.File(header, channels).write(file)
    finally:
        OpenEXR.set_global_thread_count(before)


def write_npz(file: IO[bytes], pixels: NDArray[np.float32], passes: Arrays, matrices: Arrays) -> None:
    arrays: dict[str, Any] = {"image": pixels, **passes, **matrices}
    np.savez(file, **arrays)


def write_8_bit(file: IO[bytes], shown: NDArray[np.uint8], suffix: str) -> None:
    from PIL import Image

    Image.fromarray(shown).save(file, **_FOR_LOOKING[suffix])
