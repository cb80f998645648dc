"""A scene file's text to its tables."""

import re
import tomllib
from pathlib import Path
from typing import Any

from tyndall.errors import InputError
from tyndall.scene import limits

_USUAL_SLIPS = {
    "\u00a0": "It holds a non-breaking space, as text copied from a web page may. Type the line again.",
    r'"[^"]*\\[^"]*"': "In double quotes a backslash starts an escape: write paths with / or in single quotes.",
    "[\u201c\u201d\u2018\u2019]": "Use straight quotes, not curly ones.",
    r"=\s*#": 'Put a hex colour in quotes, as in "#ffd9a0".',
    r"=\s*-?\d+,\d": "Write decimals with a point, and put lists in brackets.",
    r"[=\[,]\s*-?\.\d": "Write a zero before the point, as in 0.5.",
    r"=\s*\(": "Put lists in square brackets.",
    r"=\s*(True|False|TRUE|FALSE)": "Write true and false in lower case.",
    r"=\s*(?!true|false|nan|inf)[\w./]*[A-Za-z][^\"']*$": 'Put text in quotes, as in "box" or "3200K".',
}


def read_tables(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > limits.SCENE_FILE_BYTES:
            raise InputError(f"{path}: is over {limits.SCENE_FILE_BYTES >> 20} MB. Move its objects into a model file.")
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: is not UTF-8 text. Save it as UTF-8.") from None
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"{path}: is not valid TOML: {error}.{_advice(str(error), text)}") from None
    except RecursionError:
        raise InputError(f"{path}: its brackets nest too deeply for a scene file.") from None


def _advice(complaint: str, text: str) -> str:
    """The offending line, and its likely cure."""
    place = re.search(r"line (\d+)", complaint)
    line = (text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]).rstrip()[:200]
    cures = [cure for slip, cure in _USUAL_SLIPS.items() if re.search(slip, line)]
    if "twice" in complaint or "overwrite" in complaint:
        cures = ["A key may stand once in a table. Start each object, light and fog with double brackets: [[fog]]."]
    if not place:
        cures.append("The file may have been cut off.")
    return f"\n  {line}" + "".join(f"\n  {cure}" for cure in cures[:1])
