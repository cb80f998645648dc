"""Decode the values of one node, which a file may thin out by a mask, halve in precision and compress."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from tyndall.formats.arrays import Array
from tyndall.formats.vdb.stream import Stream, damaged

ZIP, ACTIVE_MASK, BLOSC = 1, 2, 4

# How a node's inactive values are stored.
_BACKGROUND, _MINUS_BACKGROUND, _ONE_VALUE, _MASK, _MASK_AND_ONE_VALUE, _MASK_AND_TWO_VALUES, _ALL_VALUES = range(7)


def bits(mask: bytes) -> Array:
    """A bit mask as booleans."""
    return np.unpackbits(np.frombuffer(mask, np.uint8), bitorder="little").view(bool)


@dataclass(frozen=True)
class Codec:
    """How one grid stores its values."""

    full: np.dtype[Any]
    """The type of the background, root tiles and inactive values."""
    stored: np.dtype[Any]
    """The type of all others: the same, or half floats."""
    flags: int
    background: Array

    def read(self, stream: Stream, active: bytes, values: Array) -> None:
        """Fill `values`, one for each bit of the `active` mask."""
        mode = stream.take(1)[0]
        if mode > _ALL_VALUES:
            raise damaged(f"a node's values are stored in the unknown way {mode}")
        usual = self.background if mode == _BACKGROUND else -self.background
        chosen = self.background
        if mode in (_ONE_VALUE, _MASK_AND_ONE_VALUE, _MASK_AND_TWO_VALUES):
            usual = stream.array(self.full, 1)
        if mode == _MASK_AND_TWO_VALUES:
            chosen = stream.array(self.full, 1)
        choice = stream.take(len(active)) if _MASK <= mode <= _MASK_AND_TWO_VALUES else None
        thinned = self.flags & ACTIVE_MASK and mode != _ALL_VALUES
        count = int.from_bytes(active).bit_count() if thinned else len(values)
        stored = np.frombuffer(self._unpacked(stream, count * self.stored.itemsize), self.stored)
        if count == len(values):
            values[:] = stored
            return
        values[:] = usual
        if choice:
            values[bits(choice)] = chosen
        values[bits(active)] = stored

    def _unpacked(self, stream: Stream, size: int) -> bytes:
        if not self.flags & (ZIP | BLOSC) or (size == 0 and self.stored != self.full):
            return stream.take(size)
        packed_size = int.from_bytes(stream.take(8), "little", signed=True)
        data = stream.take(abs(packed_size))
        if size == 0:
            return b""
        if packed_size > 0:
            data = _unblosc(data, size) if self.flags & BLOSC else _unzip(data, size)
        if len(data) != size:
            raise damaged(f"the voxels before byte {stream.at:,} cannot be decompressed")
        return data


def _unzip(data: bytes, size: int) -> bytes:
    try:
        return zlib.decompressobj().decompress(data, size + 1)
    except zlib.error:
        return b""


def _unblosc(data: bytes, size: int) -> bytes:
    import blosc

    # The header's own size decides how much memory the library takes.
    if len(data) < 16 or int.from_bytes(data[4:8], "little") != size:
        return b""
    try:
        unpacked: bytes = blosc.decompress(data)
    except blosc.blosc_extension.error:
        return b""
    return unpacked
