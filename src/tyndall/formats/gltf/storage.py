"""From URIs to buffers, views and accessors: every offset is checked before it is used."""

import base64
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

import numpy as np

from tyndall.errors import InputError
from tyndall.formats import limits
from tyndall.formats.arrays import Array, as_fractions
from tyndall.formats.gltf.document import Accessor, BufferView, Document, Meshopt, invalid, pick
from tyndall.formats.side_files import SideFiles, is_url

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MOST_UNSTORED = 1 << 20
"""An accessor with no buffer view is zeros, so the file's size does not bound its count."""
_MESHOPT_RATIO = 1024
"""The most that meshopt can compress by: one byte for 256 four-byte values."""


class Storage:
    """A document's binary data, read as it is asked for."""

    def __init__(self, document: Document, binary: memoryview | None, folder: Path) -> None:
        self.document = document
        self.side_files = SideFiles()
        self._binary = binary
        self._folder = folder
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}
        self._accessors: dict[int, Array] = {}

    def find(self, uri: str) -> Path | None:
        """The file that a URI names. Some exporters do not escape a `%` in a name."""
        return self.side_files.find(unquote(uri), self._folder) or self.side_files.find(uri, self._folder)

    def view(self, index: int) -> memoryview:
        """A buffer view's bytes, decompressed."""
        if index not in self._views:
            view = pick(self.document.buffer_views, index, "bufferViews")
            packed = view.ext_meshopt or view.khr_meshopt
            data = self._slice(packed or view, index)
            self._views[index] = _decode_meshopt(data, packed, index) if packed else data
        return self._views[index]

    def accessor(self, index: int, widths: tuple[int, ...], count: int | None = None) -> Array:
        """An accessor's values, a row each, which must have one of `widths` and, if it is given, `count` rows."""
        accessor = pick(self.document.accessors, index, "accessors")
        if _WIDTHS.get(accessor.type) not in widths:
            raise invalid(f"accessors.{index} is a {accessor.type}, which does not suit its use")
        if count not in (None, accessor.count):
            raise invalid(f"accessors.{index} has {accessor.count:,} values where {count:,} are needed")
        if accessor.buffer_view is None and count is None:
            limits.check(accessor.count, _MOST_UNSTORED, f"values with no data in accessors.{index}")
        if index not in self._accessors:
            values = self._stored(accessor, index)
            self._accessors[index] = as_fractions(values) if accessor.normalized else values
        return self._accessors[index]

    def _stored(self, accessor: Accessor, index: int) -> Array:
        row = np.dtype((COMPONENTS[accessor.component_type], (_WIDTHS[accessor.type],)))
        if accessor.buffer_view is None:
            values = np.zeros(accessor.count, row)
        else:
            values = self._rows(accessor.buffer_view, accessor.byte_offset, accessor.count, row, index)
        if sparse := accessor.sparse:
            place = np.dtype(COMPONENTS[sparse.indices.component_type])
            places = self._rows(sparse.indices.buffer_view, sparse.indices.byte_offset, sparse.count, place, index)
            if (places >= accessor.count).any():
                raise invalid(f"accessors.{index} has a sparse index past its count")
            values = values.copy()
            values[places] = self._rows(sparse.values.buffer_view, sparse.values.byte_offset, sparse.count, row, index)
        return values

    def _rows(self, view: int, offset: int, count: int, row: np.dtype[np.generic], index: int) -> Array:
        data = self.view(view)
        stride = self.document.buffer_views[view].byte_stride or row.itemsize
        if count == 0:
            return np.zeros(0, row)
        if stride < row.itemsize or offset + (count - 1) * stride + row.itemsize > len(data):
            raise invalid(f"accessors.{index} claims {count:,} values, more than bufferViews.{view} holds")
        return np.ndarray(count, row, data, offset, (stride,))

    def _slice(self, view: BufferView | Meshopt, index: int) -> memoryview:
        if view.buffer not in self._buffers:
            self._buffers[view.buffer] = self._load(view.buffer)
        data = self._buffers[view.buffer]
        if view.byte_offset + view.byte_length > len(data):
            raise InputError(
                f"bufferViews.{index} runs past the end of buffers.{view.buffer}, which has {len(data):,} bytes and "
                "may be cut off. Export or copy the model again, with its .bin file if it has one."
            )
        return data[view.byte_offset : view.byte_offset + view.byte_length]

    def _load(self, index: int) -> memoryview:
        buffer = pick(self.document.buffers, index, "buffers")
        if buffer.uri is None:
            if index != 0 or self._binary is None:
                raise invalid(f"buffers.{index} has no data")
            return self._binary
        if buffer.uri.startswith("data:"):
            return memoryview(embedded(buffer.uri))
        if is_url(buffer.uri):
            raise InputError(
                f'buffers.{index} is at "{buffer.uri}", and Tyndall never opens a URL. '
                "Save that file beside the model and put its name in `uri`."
            )
        path = self.find(buffer.uri)
        if path is None:
            raise InputError(f'its geometry is in "{unquote(buffer.uri)}", which is missing. Put it beside the model.')
        with path.open("rb") as file:
            return memoryview(file.read(min(buffer.byte_length, path.stat().st_size)))


def embedded(uri: str) -> bytes:
    """The content of a `data:` URI."""
    kind, _, payload = uri.partition(",")
    try:
        data = unquote_to_bytes(payload)
        return base64.b64decode(data + b"==") if kind.endswith(";base64") else data
    except ValueError:
        raise invalid("a data URI is not base64") from None


def _decode_meshopt(data: memoryview, packed: Meshopt, index: int) -> memoryview:
    import meshopt

    if not 0 < packed.count * packed.byte_stride <= _MESHOPT_RATIO * len(data):
        raise invalid(f"bufferViews.{index} claims {packed.count:,} values, which its compressed data cannot hold")
    try:
        decoded = meshopt.decode_gltf_buffer(bytes(data), packed.count, packed.byte_stride, packed.mode, packed.filter)
    except (ValueError, RuntimeError):
        raise invalid(f"the meshopt data of bufferViews.{index} is damaged") from None
    return memoryview(decoded).cast("B")
