"""Numbered files: `smoke_####.vdb`, also written `smoke_%04d.vdb` or `smoke_$F4.vdb`."""

import os
import re
from pathlib import Path

_NUMBER = re.compile(r"(.*)((?<!#)#+|%0?(\d?)d|\$F(\d?)|\$\{F(\d?)\})(.*)", re.DOTALL)


def is_pattern(path: Path) -> bool:
    """Whether it stands for numbered files. A file that has that very name is just that file."""
    return _NUMBER.fullmatch(path.name) is not None and not os.path.isfile(path)


def numbered_files(pattern: Path) -> dict[int, Path]:
    """Those that exist, by rising number, however many zeros that has in front."""
    match = _NUMBER.fullmatch(pattern.name)
    if match is None or not os.path.isdir(pattern.parent):
        return {}
    name = re.compile(rf"{re.escape(match[1])}([0-9]{{1,9}}){re.escape(match[6])}")
    found = {int(digits[1]): each for each in sorted(os.listdir(pattern.parent)) if (digits := name.fullmatch(each))}
    return {number: pattern.parent / found[number] for number in sorted(found)}


def as_pattern(path: Path) -> Path:
    """A name with no place for a number gets one of four digits before its suffix."""
    if _NUMBER.fullmatch(path.name):
        return path
    return path.with_name(f"{path.stem}{'' if path.stem[-1:] in '_-.' else '_'}####{path.suffix}")


def with_number(path: Path, number: int) -> Path:
    """The file of that number."""
    match = _NUMBER.fullmatch(as_pattern(path).name)
    assert match is not None
    width = len(match[2]) if match[2][0] == "#" else int(match[3] or match[4] or match[5] or 1)
    return path.with_name(f"{match[1]}{number:0{width}}{match[6]}")
