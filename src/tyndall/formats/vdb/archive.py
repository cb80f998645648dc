"""A file's header, and the description that comes before each grid's tree."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from mmap import ACCESS_READ, mmap
from pathlib import Path

import numpy as np

from tyndall.errors import InputError
from tyndall.formats.arrays import Array
from tyndall.formats.vdb.stream import Stream, damaged
from tyndall.formats.vdb.tree import Tree, is_readable, read_tree

_MAGIC = b" BDV\0\0\0\0"
_VERSIONS = range(222, 226)


@dataclass(frozen=True, eq=False)
class Entry:
    """One grid, before its tree is read."""

    name: str
    """Unique in the file: the second `density` is `density[1]`."""
    stored_name: str
    value_type: str
    half: bool
    parent: str
    """The stored name of the grid whose tree this one shares, if any."""
    flags: int
    metadata: dict[str, str | int]
    world_from_index: Array | None
    """None for a frustum, which no matrix describes."""
    tree_at: int


@dataclass(frozen=True)
class Archive:
    """An open file."""

    data: mmap
    metadata: dict[str, str | int]
    entries: tuple[Entry, ...]

    def tree(self, entry: Entry) -> Tree:
        """Decode a grid whose type `is_readable`."""
        if entry.parent:
            parents = [other for other in self.entries if other.stored_name == entry.parent and not other.parent]
            if not parents or parents[0].value_type != entry.value_type:
                raise damaged(f"the grid `{entry.name}` is an instance of one that is not there")
            entry = parents[0]
        return read_tree(Stream(self.data, entry.tree_at), entry.value_type, entry.half, entry.flags)


@contextmanager
def opened(path: Path) -> Iterator[Archive]:
    """Map the file, so that grids which are not asked for are never read."""
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
        stream = Stream(data)
        if not _MAGIC.startswith(data[:8]):
            raise InputError("this is not an OpenVDB file. Export it again as one; NanoVDB is a different format.")
        _, version, _, _, has_offsets, _ = stream.fields("8sIII?36s")
        if version not in _VERSIONS:
            raise InputError(
                f"it has VDB file version {version}, and Tyndall reads {_VERSIONS[0]} to {_VERSIONS[-1]}. "
                "Save it again with OpenVDB 1.0 to 13."
            )
        metadata = stream.metadata()
        (count,) = stream.fields("I")
        stream.expect(40 * count)
        names: Counter[str] = Counter()
        yield Archive(data, metadata, tuple(_read_entry(stream, has_offsets, names) for _ in range(count)))


def _read_entry(stream: Stream, has_offsets: bool, names: Counter[str]) -> Entry:
    """Read one grid's description, and move on to the next."""
    stored_name, tree_type, parent = stream.text(), stream.text(), stream.text()
    _, _, end, flags = stream.fields("qqqI")
    name = stored_name.partition("\x1e")[0] or "unnamed"
    unique_name = f"{name}[{names[name]}]" if names[name] else name
    names[name] += 1
    layout = re.fullmatch(r"Tree_(\w+)_5_4_3(_HalfFloat)?", tree_type)
    value_type = re.sub(r"ptdataidx\d+", "points", layout[1]) if layout else tree_type
    metadata, matrix = stream.metadata(), _read_map(stream)
    half = tree_type.endswith("_HalfFloat")
    entry = Entry(unique_name, stored_name, value_type, half, parent, flags, metadata, matrix, stream.at)
    if has_offsets:
        stream.expect(end - stream.at)
        stream.at = end
    elif not parent:
        if not is_readable(value_type):
            raise InputError(f"it is a stream, whose {value_type} grid `{name}` cannot be skipped. Save it without it.")
        read_tree(stream, value_type, half, flags)
    return entry


def _read_map(stream: Stream) -> Array | None:
    kind, matrix = stream.text(), np.eye(4)
    if kind == "NonlinearFrustumMap":
        stream.fields("8d")
        _read_affine_map(stream, stream.text(), matrix)
        return None
    _read_affine_map(stream, kind, matrix)
    return matrix


def _read_affine_map(stream: Stream, kind: str, matrix: Array) -> None:
    if kind in ("AffineMap", "UnitaryMap"):
        matrix[:3] = np.reshape(stream.fields("16d"), (4, 4)).T[:3]
        return
    if not re.fullmatch(r"(Uniform)?Scale(Translate)?Map|TranslationMap", kind):
        raise damaged(f"a grid has the unknown transform {kind[:40]!r}")
    if "Translat" in kind:
        matrix[:3, 3] = stream.fields("3d")
    if "Scale" in kind:
        # Four more vectors follow, all derived from the scale.
        matrix[:3, :3] = np.diag(stream.fields("15d")[:3])
