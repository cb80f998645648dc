"""A PLY file's tables, whatever they mean: elements with named properties, each a number or a list."""

import struct
from array import array
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from tyndall.errors import InputError
from tyndall.formats.arrays import Array, ranks
from tyndall.formats.text import BYTE_ORDER_MARK, parse_numbers, pieces

_TYPES = {
    **dict(zip(("char", "uchar", "short", "ushort", "int", "uint", "float", "double"), "bBhHiIfd", strict=True)),
    **dict(zip(("int8", "uint8", "int16", "uint16", "int32", "uint32"), "bBhHiI", strict=True)),
    "float32": "f",
    "float64": "d",
    "int64": "q",
    "uint64": "Q",
}
_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_LONGEST_HEADER = 1 << 20


class Property(NamedTuple):
    """Types are codes that `struct` and NumPy share."""

    name: str
    type: str
    size_type: str | None = None
    """Only a list has one."""


class Column(NamedTuple):
    """One property of every row. A list's values lie end to end."""

    values: Array
    declared: np.dtype[Any]
    """The header's type; in a text file every value is held as a double."""
    sizes: Array | None = None


@dataclass
class Element:
    """A table."""

    name: str
    count: int
    properties: list[Property] = field(default_factory=list)


def read_tables(path: Path) -> tuple[dict[str, dict[str, Column]], list[str]]:
    """Each element that has rows, as columns by name, and the header's comments."""
    with path.open("rb") as file:
        order, elements, comments = _read_header(file)
        # Text becomes one run of doubles, and is then laid out like a binary file of those.
        body = _text_as_doubles(file) if order == "=" else file.read()
    tables, at = {}, 0
    for element in elements:
        if element.count and element.properties:
            stored = [
                Property(name, "d", size_type and "d") if order == "=" else Property(name, kind, size_type)
                for name, kind, size_type in element.properties
            ]
            columns, at = _read_rows(body, at, Element(element.name, element.count, stored), order)
            tables[element.name] = {
                declared.name: Column(values, np.dtype(declared.type), sizes)
                for declared, (values, sizes) in zip(element.properties, columns, strict=True)
            }
    return tables, comments


def _read_header(file: BinaryIO) -> tuple[str, list[Element], list[str]]:
    start = file.read(_LONGEST_HEADER)
    lines = start[: start.find(b"\n", start.find(b"end_header")) + 1 or None]
    if not start.removeprefix(BYTE_ORDER_MARK).lower().startswith(b"ply") or b"end_header" not in lines:
        raise InputError("it is cut off, or does not have the header of a PLY file. Export or copy it again.")
    file.seek(len(lines))
    order, comments = None, []
    elements: list[Element] = []
    for line in lines.decode(errors="replace").splitlines():
        try:
            match line.split():
                case ["format", name, *_]:
                    order = _BYTE_ORDERS[name]
                case ["element", name, count]:
                    elements.append(Element(name, range(1 << 62).index(int(count))))
                case ["property", "list", size_type, kind, name]:
                    elements[-1].properties.append(Property(name, _TYPES[kind], _TYPES[size_type]))
                case ["property", kind, name]:
                    elements[-1].properties.append(Property(name, _TYPES[kind]))
                case ["comment", *_]:
                    comments.append(line.strip().removeprefix("comment").strip())
                case ["element" | "property", *_]:
                    raise ValueError
        except (LookupError, ValueError):
            raise InputError(f"its header has the line {line[:60]!r}, which is not PLY. Export it again.") from None
    if order is None:
        raise InputError("its header has no `format` line. Export it again.")
    return order, elements, comments


def _text_as_doubles(file: BinaryIO) -> bytearray:
    body = bytearray()
    for piece in pieces(file):
        body += parse_numbers(piece, np.float64).data
    return body


Rows = list[tuple[Array, Array | None]]


def _read_rows(body: bytes | bytearray, at: int, element: Element, order: str) -> tuple[Rows, int]:
    """Each property's values and list sizes, and where the next element starts."""
    least = sum(struct.calcsize(order + (each.size_type or each.type)) for each in element.properties)
    if at + element.count * least > len(body):
        raise _cut_off(element)
    # Nearly always, every row is as long as the first, and the columns are views of the file.
    sizes, end = _walk(body, at, element, order, 1)
    stride, offset = end - at, at
    if at + element.count * stride > len(body):
        return _uneven_rows(body, at, element, order)
    columns: Rows = []
    first_sizes = iter(sizes[0].tolist())
    for _, kind, size_type in element.properties:
        counts, size = None, 1
        if size_type:
            counts, size = np.ndarray(element.count, order + size_type, body, offset, (stride,)), next(first_sizes)
            if (counts != size).any():
                return _uneven_rows(body, at, element, order)
            offset += counts.itemsize
        values = np.ndarray((element.count, size), order + kind, body, offset, (stride, struct.calcsize(order + kind)))
        columns.append((values.reshape(-1), None if counts is None else np.broadcast_to(size, element.count)))
        offset += size * values.itemsize
    return columns, at + element.count * stride


def _uneven_rows(body: bytes | bytearray, at: int, element: Element, order: str) -> tuple[Rows, int]:
    sizes, end = _walk(body, at, element, order, element.count)
    each_sizes = iter(sizes.T)
    counts = [next(each_sizes) if each.size_type else None for each in element.properties]
    headers = [struct.calcsize(order + (each.size_type or "")) for each in element.properties]
    widths = [struct.calcsize(order + each.type) for each in element.properties]
    lengths = [head + width * (1 if n is None else n) for head, width, n in zip(headers, widths, counts, strict=True)]
    row_lengths = sum(lengths, np.zeros(element.count, np.int64))
    offsets = at + np.cumsum(row_lengths) - row_lengths
    columns: Rows = []
    for each, count, header, width, length in zip(element.properties, counts, headers, widths, lengths, strict=True):
        value_at_byte = np.ndarray(max(len(body) - width + 1, 0), order + each.type, body, 0, (1,))
        places = offsets if count is None else np.repeat(offsets + header, count) + width * ranks(count)
        columns.append((value_at_byte[places], count))
        offsets = offsets + length
    return columns, end


def _walk(body: bytes | bytearray, at: int, element: Element, order: str, rows: int) -> tuple[Array, int]:
    """Step through `rows` rows. Returns their lists' sizes, a row for each, and where they end."""
    steps, fixed = [], 0
    for _, kind, size_type in element.properties:
        if size_type:
            size_of = struct.Struct(f"{order}{fixed}x{size_type}")
            steps.append((size_of.unpack_from, size_of.size, struct.calcsize(order + kind)))
        fixed = 0 if size_type else fixed + struct.calcsize(order + kind)
    sizes = array("I")
    try:
        for _ in range(rows):
            for unpack, skipped, width in steps:
                sizes.append(int(unpack(body, at)[0]))
                at += skipped + sizes[-1] * width
            at += fixed
    except (struct.error, ValueError, OverflowError):
        raise _cut_off(element) from None
    if at > len(body):
        raise _cut_off(element)
    return np.array(sizes, np.int64).reshape(rows, len(steps)), at


def _cut_off(element: Element) -> InputError:
    return InputError(
        f"it is cut off or damaged: it does not hold the {element.count:,} of `{element.name}` that its header claims. "
        "Export or copy it again."
    )
