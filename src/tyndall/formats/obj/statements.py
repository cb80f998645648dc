"""An OBJ file's statements as arrays. Lines are sorted by their keyword, and each kind is parsed in bulk."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from os import fsdecode
from pathlib import Path

import numpy as np

from tyndall.errors import InputError
from tyndall.formats.arrays import Array
from tyndall.formats.meshes import POINTS_AND_LINES
from tyndall.formats.text import NEWLINE, SPACE, count_on_each_line, parse_numbers, pieces, word_starts

ABSENT = -1
_LISTS = {"v": 3, "vt": 2, "vn": 3}
"""How many numbers are kept of each."""
_SLASH_TO_SPACE = bytes.maketrans(b"/", b" ")
_HARMLESS = {"g", "mg", "vp", "lod", "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj", "ctech", "stech"}
_FREE_FORM = {"cstype", "deg", "bmat", "step", "curv", "curv2", "surf", "parm", "trim", "hole", "scrv", "sp", "end"}


@dataclass
class Statements:
    """Indices count from 0, and are not yet checked."""

    lists: dict[str, Array]
    """`v`, `vt`, `vn` and, if any vertex has one, `color`."""
    sizes: Array
    """How many corners each face has."""
    corners: dict[str, Array]
    """For every corner, its index into `v`, `vt` and `vn`, or `ABSENT`."""
    changes: dict[str, list[tuple[int, str]]]
    """For `usemtl`, `o`, `s` and `mtllib`: the number of the next face, and the rest of the line."""


@dataclass
class _Progress:
    parts: defaultdict[str, list[Array]] = field(default_factory=lambda: defaultdict(list))
    counts: defaultdict[str, int] = field(default_factory=lambda: defaultdict(int))
    changes: dict[str, list[tuple[int, str]]] = field(
        default_factory=lambda: {keyword: [] for keyword in ("usemtl", "o", "s", "mtllib")}
    )
    unknown: dict[str, None] = field(default_factory=dict)


def read_statements(path: Path, ignored: list[str]) -> Statements:
    """Parse the file a piece at a time."""
    progress = _Progress()
    with path.open("rb") as file:
        for piece in pieces(file):
            if b"\0" in piece:
                raise InputError("it is not plain text, as an OBJ file is. Export it again, or save it as UTF-8.")
            _read_piece(_tidied(piece), progress)
    unknown = progress.unknown.keys() - _HARMLESS
    if unknown & {"l", "p"}:
        ignored.append(POINTS_AND_LINES)
    if unknown & _FREE_FORM:
        ignored.append("Free-form curves and surfaces are left out. Export them as polygons.")
    if rest := sorted(unknown - {"l", "p"} - _FREE_FORM):
        ignored.append(f"Lines that start with {', '.join(map(repr, rest[:5]))} are not understood.")

    def joined(name: str) -> Array:
        return np.concatenate(progress.parts.pop(name))

    lists = {name: joined(name) for name in _LISTS}
    if progress.counts["color"]:
        lists["color"] = joined("color")
    return Statements(lists, joined("sizes"), {name: joined(f"f {name}") for name in _LISTS}, progress.changes)


def _tidied(piece: bytes) -> bytes:
    """With no comment lines, indents or continued lines."""
    piece = b"".join([b"\n", piece, b"\n\n\n"])
    if _has_pair(piece, b"\n ") or _has_pair(piece, b"\n\t"):
        piece = re.sub(rb"\n[ \t]+", b"\n", piece)
    if b"#" in piece:
        piece = re.sub(rb"\n#.*", b"", piece)
    return piece.replace(b"\\\n", b" ") + b"\n" if b"\\" in piece else piece


def _has_pair(text: bytes, pair: bytes) -> bool:
    """Several times as fast as `pair in text`, when the pair's bytes are common."""
    characters = np.frombuffer(text, np.uint8)
    return pair[1:] in text and bool(((characters[:-1] == pair[0]) & (characters[1:] == pair[1])).any())


def _read_piece(piece: bytes, progress: _Progress) -> None:
    characters = np.frombuffer(piece, np.uint8)
    bounds = np.flatnonzero(characters[:-2] == NEWLINE) + 1
    starts = bounds[:-1]
    lines = {}
    blanked = characters.copy()
    for keyword in (*_LISTS, "f"):
        lines[keyword] = characters[starts + len(keyword)] <= SPACE
        for offset, letter in enumerate(keyword.encode()):
            lines[keyword] &= characters[starts + offset] == letter
        blanked[starts[lines[keyword], None] + np.arange(len(keyword))] = SPACE

    def arguments(keyword: str) -> bytes:
        edges = bounds[np.flatnonzero(np.diff(lines[keyword], prepend=False, append=False))].tolist()
        text = b"".join([blanked.data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)])
        return re.sub(rb"#.*", b"", text) if b"#" in text else text

    faces_before = progress.counts["f"] + np.cumsum(lines["f"])
    is_other = ~np.logical_or.reduce(list(lines.values())) & (np.diff(bounds) > 1)
    for line in np.flatnonzero(is_other).tolist():
        keyword, rest, *_ = *fsdecode(piece[bounds[line] : bounds[line + 1]]).strip().split(None, 1), "", ""
        if keyword in progress.changes:
            progress.changes[keyword].append((int(faces_before[line]), rest))
        elif keyword and len(progress.unknown) < 100:
            progress.unknown[keyword[:20]] = None
    _read_faces(arguments("f"), lines, progress)
    for keyword in _LISTS:
        _read_list(keyword, arguments(keyword), progress)


def _read_list(keyword: str, text: bytes, progress: _Progress) -> None:
    starts = word_starts(text)
    values = np.append(parse_numbers(text, np.float32, starts), np.float32(0))
    sizes = count_on_each_line(text, starts)
    if (sizes < (1 if keyword == "vt" else 3)).any():
        raise InputError(f"it is cut off or damaged: a `{keyword}` line has too few numbers. Export or copy it again.")
    places = (np.cumsum(sizes) - sizes)[:, None] + np.arange(_LISTS[keyword])
    if keyword == "vt":
        places[sizes < 2, 1] = -1
    progress.parts[keyword].append(values[places])
    progress.counts[keyword] += len(sizes)
    if keyword == "v":
        colors = np.broadcast_to(np.float32("nan"), (len(sizes), 3))
        if (tinted := sizes >= 6).any():
            colors = colors.copy()
            colors[tinted] = values[places[tinted] + 3]
            progress.counts["color"] += 1
        progress.parts["color"].append(colors)


def _read_faces(text: bytes, lines: dict[str, Array], progress: _Progress) -> None:
    """A corner is v, v/vt, v//vn or v/vt/vn. An index of 0, which OBJ never uses, stands in for a missing one."""
    if _has_pair(text, b"//"):
        text = text.replace(b"//", b"/0/")
    spaced = text.translate(_SLASH_TO_SPACE)
    starts = word_starts(spaced)
    numbers = parse_numbers(spaced, np.int64, starts)
    firsts = np.flatnonzero(np.frombuffer(text, np.uint8)[starts - 1] != ord("/"))
    if _has_pair(text, b" /"):
        raise InputError("it is damaged: a face has a corner with no vertex. Export it again.")
    sizes, widths = count_on_each_line(text, starts[firsts]), np.diff(firsts, append=len(starts))
    width = widths.max(initial=1)
    for slot, keyword in enumerate(_LISTS):
        if slot < width and width * len(firsts) == len(numbers):
            indices = numbers[slot::width]
        else:
            indices = numbers.take(firsts + slot, mode="clip") * (widths > slot)
        if (backward := indices < 0).any():
            so_far = np.repeat(progress.counts[keyword] + np.cumsum(lines[keyword])[lines["f"]], sizes)
            counted = indices + so_far + 1
            indices = np.where(backward, np.where(counted > 0, counted, -1), indices)
        progress.parts[f"f {keyword}"].append(np.clip(indices - 1, -2, np.iinfo(np.int32).max).astype(np.int32))
    progress.parts["sizes"].append(sizes.astype(np.int32))
    progress.counts["f"] += len(sizes)
