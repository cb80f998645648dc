"""Read a file's little-endian fields in order, never past its end."""

import struct
from mmap import mmap
from typing import Any

import numpy as np

from tyndall.errors import InputError
from tyndall.formats.arrays import Array


class Stream:
    """A position in a file. What it returns is copied, so the file can be closed."""

    def __init__(self, data: mmap, at: int = 0) -> None:
        self.data = data
        self.at = at

    def expect(self, size: int) -> None:
        """Refuse the file unless `size` more bytes follow."""
        if size < 0 or not 0 <= self.at <= len(self.data) - size:
            raise InputError(
                f"it is cut off or damaged: it has {len(self.data):,} bytes, and claims {size:,} at byte {self.at:,}. "
                "Export or copy it again."
            )

    def take(self, size: int) -> bytes:
        """The next `size` bytes."""
        self.expect(size)
        self.at += size
        return self.data[self.at - size : self.at]

    def fields(self, layout: str) -> tuple[Any, ...]:
        """Numbers, by the codes of `struct`."""
        return struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout)))

    def sized(self) -> bytes:
        """Bytes that follow their own count."""
        return self.take(*self.fields("I"))

    def text(self) -> str:
        """A string that follows its own length."""
        return self.sized().decode(errors="replace")

    def array(self, kind: np.dtype[Any], count: int) -> Array:
        """`count` values."""
        return np.frombuffer(self.take(count * kind.itemsize), kind)

    def metadata(self) -> dict[str, str | int]:
        """The strings and 64-bit integers of a list of named values."""
        found: dict[str, str | int] = {}
        (count,) = self.fields("I")
        self.expect(12 * count)
        for _ in range(count):
            name, kind, value = self.text(), self.text(), self.sized()
            if not kind:
                raise damaged("metadata has no type")
            is_count = kind == "int64"
            found[name] = int.from_bytes(value[:8], "little") if is_count else value[:256].decode(errors="replace")
        return found


def damaged(cause: str) -> InputError:
    """The error for a file that breaks the format."""
    return InputError(f"it is damaged: {cause}. Export or copy it again.")
