"""STL, as text or binary: separate triangles, shaded flat."""

import re
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tyndall.errors import InputError
from tyndall.formats import limits
from tyndall.formats.arrays import Array
from tyndall.formats.meshes import checked_mesh, single_mesh_model
from tyndall.formats.model import Model
from tyndall.formats.text import BYTE_ORDER_MARK, parse_numbers, pieces

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("color", "<u2")])
_FACETS_AT_ONCE = 1 << 16
_VERTEX = re.compile(rb"vertex[ \t]+(\S+[ \t]+\S+[ \t]+\S+)")


def read(path: Path) -> Model:
    """All of the file's solids as one mesh. Stored normals repeat what the corners say, so they are not read."""
    ignored: list[str] = []
    size = path.stat().st_size
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        count = int.from_bytes(header[80:], "little")
        needed = _HEADER_BYTES + count * _FACET.itemsize
        # Some binary files start with "solid" too, but only they hold a zero byte.
        says_text = header.removeprefix(BYTE_ORDER_MARK).lstrip().lower().startswith(b"solid") and b"\0" not in header
        if says_text and size != needed:
            file.seek(0)
            positions = _read_text(file)
        elif size < needed:
            raise InputError(
                f"it is cut off, or is not STL: {count:,} triangles need {needed:,} bytes, and it has {size:,}. "
                "Export or copy it again."
            )
        else:
            positions = _read_binary(file, count, ignored)
    mesh = checked_mesh(positions, np.arange(len(positions), dtype=np.int32).reshape(-1, 3), ignored)
    return replace(single_mesh_model(mesh, ignored), up="z")


def _read_binary(file: BinaryIO, count: int, ignored: list[str]) -> Array:
    limits.check(count, limits.TRIANGLES, "triangles")
    corners = np.empty((count, 3, 3), np.float32)
    for start in range(0, count, _FACETS_AT_ONCE):
        facets = np.fromfile(file, _FACET, min(_FACETS_AT_ONCE, count - start))
        corners[start : start + len(facets)] = facets["corners"]
        if (facets["color"] != facets["color"][0]).any():
            ignored.append("Facet colours are not used: programs do not agree on how STL stores them.")
    return corners.reshape(-1, 3)


def _read_text(file: BinaryIO) -> Array:
    coordinates, facets, last_line = [], 0, b""
    for piece in pieces(file):
        text = piece.lower()
        last_line = text.rstrip().rpartition(b"\n")[2] or last_line
        if b"solid" in text:
            text = re.sub(rb"solid(?:(?!facet\s+normal).)*", b"", text)
        coordinates.append(parse_numbers(b" ".join(_VERTEX.findall(text)), np.float32))
        facets += text.count(b"endloop")
    positions = np.concatenate(coordinates)
    if not re.search(rb"end\s*solid", last_line) or len(positions) != 9 * facets:
        raise InputError("it is cut off, or a facet does not have three corners. Export or copy it again.")
    return positions.reshape(-1, 3)
