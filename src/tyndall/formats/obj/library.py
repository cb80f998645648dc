"""Find and parse MTL files, and load the images that they name."""

import math
import re
from contextlib import suppress
from os import fsdecode
from pathlib import Path

from tyndall.formats.model import Material, Texture
from tyndall.formats.obj.materials import MAPS, Definition, to_material
from tyndall.formats.side_files import SideFiles
from tyndall.formats.text import BYTE_ORDER_MARK
from tyndall.formats.textures import decode_all, read_texture

_OPTION = re.compile(
    r"(?:^|\s)-(?:([ost]|mm|bm|boost|texres)((?:\s+[-+]?[\d.]+(?:e[-+]?\d+)?(?=\s|$)){1,3})"
    r"|(clamp|blendu|blendv|cc|imfchan|type|colorspace)\s+(\S+))",
    re.IGNORECASE,
)
_SYNONYMS = {"bump": "map_bump", "map_kn": "norm", "map_norm": "norm", "refl": "map_refl", "kt": "tf"}


def read_libraries(
    libraries: list[str], names: list[str], model: Path, side_files: SideFiles, ignored: list[str]
) -> dict[str, Material]:
    """The materials called `names`. One that no library defines is matte grey, but keeps its name."""
    names = [name for name in names if name not in ("", "(null)")]
    found: dict[str, Definition] = {}
    for path in _library_paths(libraries, model, side_files, ignored) if names else ():
        found = _parse(path) | found
    if missing := [f'"{name}"' for name in names if name not in found]:
        ignored.append(f"No MTL file defines these materials, so they are matte grey: {', '.join(missing[:8])}.")
    definitions = [found[name] for name in names if name in found]
    _load_maps(definitions, side_files, ignored)
    return {name: Material(name) for name in names} | {each.name: to_material(each, ignored) for each in definitions}


def _library_paths(libraries: list[str], model: Path, side_files: SideFiles, ignored: list[str]) -> list[Path]:
    """A line may name one file with spaces in it, or several. Failing all, a renamed model's own name is tried."""
    paths: list[Path] = []
    lost = []
    for line in dict.fromkeys(libraries):
        whole = side_files.find(line.strip('"'), model.parent)
        each = {line: whole} if whole else {name: side_files.find(name, model.parent) for name in line.split()}
        paths += filter(None, each.values())
        lost += [name for name, path in each.items() if not path] if any(each.values()) else [line]
    if not paths and (namesake := side_files.find(f"{model.stem}.mtl", model.parent)):
        return [namesake]
    ignored += [f'The material file "{name}" is missing.' for name in lost if not name.startswith("#")]
    return list(dict.fromkeys(paths))


def _parse(path: Path) -> dict[str, Definition]:
    lines = path.read_bytes().removeprefix(BYTE_ORDER_MARK).splitlines()
    from_blender = any(line.startswith(b"# Blender") for line in lines[:3])
    definitions: dict[str, Definition] = {}
    current = None
    for line in lines:
        keyword, rest, *_ = *fsdecode(line).strip().split(None, 1), "", ""
        keyword = _SYNONYMS.get(keyword.lower(), keyword.lower())
        if keyword == "newmtl":
            current = definitions[rest] = Definition(rest, path.parent, from_blender)
        elif current and keyword and not keyword.startswith("#"):
            rest = re.sub(r"\s#(\s.*|$)", "", rest).strip()
            if keyword.startswith("map_") or keyword in MAPS:
                current.map_lines[keyword] = rest
            else:
                current.values[keyword] = _numbers(rest.partition("#")[0])
    return definitions


def _numbers(text: str) -> list[float]:
    """None at all, unless each word is a number. Some exporters write a decimal comma."""
    with suppress(ValueError):
        numbers = [float(word.replace(",", ".")) for word in text.replace("-halo", "").split()]
        if all(math.isfinite(number) for number in numbers):
            return [min(max(number, -1e30), 1e30) for number in numbers]
    return []


def _load_maps(definitions: list[Definition], side_files: SideFiles, ignored: list[str]) -> None:
    uses = [
        (definition, keyword, line, (definition.folder, _OPTION.sub("", line).strip().strip('"')))
        for definition in definitions
        for keyword, line in definition.map_lines.items()
        if definition.reads(keyword)
    ]
    files = dict.fromkeys(file for *_, file in uses)
    images = decode_all(
        {file: read_texture(file[1], side_files.find(file[1], file[0]), ignored) for file in files}, ignored
    )
    for definition, keyword, line, file in uses:
        if file in images:
            options = {(a or c).lower(): b or d for a, b, c, d in _OPTION.findall(line)}
            left, bottom, *_ = *_numbers(options.get("o", "")), 0.0, 0.0
            across, up, *_ = *_numbers(options.get("s", "")), 1.0, 1.0
            # OBJ's V runs up the image, and a `Texture`'s runs down.
            transform = (across, 0.0, left, 0.0, up, 1 - up - bottom)
            clamped = options.get("clamp", "").lower() == "on"
            definition.maps[keyword] = Texture(
                images[file], 0, transform, ("clamp", "clamp") if clamped else ("repeat", "repeat")
            )
            if keyword in ("norm", "map_bump"):
                definition.values["-bm"] = _numbers(options.get("bm", "1"))
