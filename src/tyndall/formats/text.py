"""Numbers in text files, read a large piece at a time."""

import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from tyndall.errors import InputError
from tyndall.formats.arrays import Array

PIECE_BYTES = 1 << 20
NEWLINE, SPACE = ord("\n"), ord(" ")
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_WINDOWS_NAN = re.compile(rb"1\.#(?:IND|INF|[QS]NAN)\d*")


def pieces(file: BinaryIO) -> Iterator[bytes]:
    """The rest of `file` in whole lines, each ended by a bare line feed. A line that ends in a backslash goes on."""
    while piece := file.read(PIECE_BYTES):
        lines = [piece, file.readline()]
        while (lines[-2][-2:] + lines[-1]).endswith((b"\\\n", b"\\\r\n")) and lines[-1]:
            lines.append(file.readline())
        piece = b"".join(lines).removeprefix(BYTE_ORDER_MARK)
        if b"\r" in piece:
            piece = piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if b"#" in piece:
            piece = _WINDOWS_NAN.sub(b"nan", piece)
        yield piece.rstrip(b"\0\x1a") + b"\n"


def parse_numbers(text: bytes, kind: type[np.number], starts: Array | None = None) -> Array:
    """Every word of `text` as a number. A caller that has the `word_starts` saves a pass by giving them."""
    count = len(word_starts(text) if starts is None else starts)
    try:
        values = np.fromstring(text, kind, sep=" ") if count else np.zeros(0, kind)
        if len(values) == count:
            return values
    except ValueError:
        pass
    word = next((word for word in text.split() if not _is_number(word, kind)), text.strip())
    wanted = "a whole number" if issubclass(kind, np.integer) else "a number"
    raise InputError(f"it has {word[:30].decode(errors='replace')!r} where {wanted} should be. Export it again.")


def word_starts(text: bytes) -> Array:
    """Where each word starts."""
    characters = np.frombuffer(text, np.uint8)
    starts = characters > SPACE
    starts[1:] &= characters[:-1] <= SPACE
    return np.flatnonzero(starts)


def count_on_each_line(text: bytes, places: Array) -> Array:
    """How many of the sorted `places` lie on each line, for text that ends with a line feed."""
    return np.diff(np.searchsorted(places, np.flatnonzero(np.frombuffer(text, np.uint8) == NEWLINE)), prepend=0)


def _is_number(word: bytes, kind: type[np.number]) -> bool:
    try:
        (int if issubclass(kind, np.integer) else float)(word)
    except ValueError:
        return False
    return b"_" not in word
