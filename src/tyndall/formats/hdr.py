"""Radiance `.hdr` pictures: three bytes of colour and a shared exponent for each pixel."""

import re
from pathlib import Path

import numpy as np

from tyndall.colorimetry import RGB_FROM_XYZ
from tyndall.errors import InputError
from tyndall.formats import limits
from tyndall.formats.arrays import Array

_SIZE = re.compile(rb"\n([-+])([XY]) +(\d{1,9}) +([-+])(?!\2)[XY] +(\d{1,9}) *\r?\n")
_BYTE = [bytes([value]) for value in range(256)]


def read_picture(path: Path) -> Array:
    """Height x width x RGB, top row first. `EXPOSURE` lines are not applied, as in three.js and Blender."""
    data = path.read_bytes()
    size = _SIZE.search(data, 0, 1 << 16)
    if not data.startswith(b"#?") or size is None or 0 in (int(size[3]), int(size[5])):
        raise InputError("it does not have the header of a Radiance picture. Save it again as .hdr or .exr.")
    lines, length = int(size[3]), int(size[5])
    limits.check(lines * length, limits.IMAGE_PIXELS, "pixels")
    coded = 8 <= length < 1 << 15 and data.startswith(_line_marker(length), size.end())
    rgbe = (_coded_lines if coded else _flat_lines)(data, size.end(), lines, length)
    scales = np.ldexp(np.float32(1), np.arange(256) - 136, dtype=np.float32)
    scales[0] = 0
    picture: Array = rgbe[..., :3] * scales[rgbe[..., 3:]]
    if b"32-bit_rle_xyze" in data[: size.start()]:
        picture = picture @ RGB_FROM_XYZ.T.astype(np.float32)
    signs = (size[1], size[4])
    if size[2] == b"X":
        picture, signs = picture.transpose(1, 0, 2), signs[::-1]
    return picture[:: 1 if signs[0] == b"-" else -1, :: 1 if signs[1] == b"+" else -1]


def _line_marker(length: int) -> bytes:
    return b"\2\2" + length.to_bytes(2)


def _coded_lines(data: bytes, at: int, lines: int, length: int) -> Array:
    """Each line holds its four channels one after another, as runs of one byte and stretches of plain bytes."""
    decoded, marker = bytearray(), _line_marker(length)
    for line in range(lines):
        if not data.startswith(marker, at):
            raise _damaged(line, lines)
        at, left = at + 4, 4 * length
        try:
            while left > 0:
                count = data[at]
                if count > 128:
                    decoded += _BYTE[data[at + 1]] * (count - 128)
                    at, left = at + 2, left - count + 128
                else:
                    decoded += data[at + 1 : at + 1 + count]
                    at, left = at + 1 + count, left - count if count else -1
        except IndexError:
            raise _damaged(line, lines) from None
        if left != 0 or at > len(data):
            raise _damaged(line, lines)
    return np.frombuffer(decoded, np.uint8).reshape(lines, 4, length).transpose(0, 2, 1)


def _flat_lines(data: bytes, at: int, lines: int, length: int) -> Array:
    """Whole pixels. In old files, (1, 1, 1, n) repeats the pixel before; a second such in a row counts 256s."""
    pixels = np.frombuffer(data, np.uint8, (len(data) - at) // 4 * 4, at).reshape(-1, 4)
    is_run = (pixels[:, :3] == 1).all(axis=1)
    source = np.maximum.accumulate(np.where(is_run, 0, np.arange(len(pixels))))
    order = np.clip(np.arange(len(pixels)) - source - 1, 0, 3)
    counts = np.where(is_run, pixels[:, 3].astype(np.int64) << 8 * order, 1)
    ends = np.minimum(np.cumsum(counts), lines * length)
    if ends.max(initial=0) < lines * length:
        raise _damaged(int(ends.max(initial=0)) // length, lines)
    return np.repeat(pixels[source], np.diff(ends, prepend=0), axis=0).reshape(lines, length, 4)


def _damaged(line: int, lines: int) -> InputError:
    return InputError(f"it is cut off or damaged at row {line:,} of {lines:,}. Download or copy it again.")
