"""Find the files that a model names, though it was written on another machine. Nothing here touches a network."""

import os
import re
import unicodedata
from pathlib import Path


def is_url(name: str) -> bool:
    """Whether `name` starts with a scheme such as `https:`. One letter is a Windows drive."""
    return re.match(r"(?!file:)[a-z][a-z0-9+.-]+://", name, re.IGNORECASE) is not None


class SideFiles:
    """Looks for files, and remembers where, so that a caller can tell when the model must be read again."""

    def __init__(self) -> None:
        self.sought: list[Path] = []

    def find(self, name: str, folder: Path) -> Path | None:
        """The regular file that `name` most likely means, seen from `folder`.

        That is the path as written; or else the longest tail of it that exists under `folder`, in any letter case; or
        else its last part under `textures`.
        """
        name = name.replace("\\", "/")
        steps = [step for step in name.split("/") if step not in ("", ".")]
        if not steps or "\0" in name or is_url(name):
            return None
        # On Windows, merely asking after //host/share or /??/UNC/host/share contacts that host.
        written = folder / (steps[-1] if name.startswith(("//", "/??")) else name)
        tails = [steps[start:] for start in range(max(0, len(steps) - 8), len(steps))]
        guesses = (_in_any_case(folder, tail) for tail in [*tails, ["textures", steps[-1]]])
        found = written if os.path.isfile(written) else next(filter(None, guesses), None)
        self.sought.append(found or written)
        return found


def _in_any_case(folder: Path, steps: list[str]) -> Path | None:
    try:
        for step in steps:
            if step != "..":
                matches = [entry.name for entry in folder.iterdir() if _folded(entry.name) == _folded(step)]
                if not matches:
                    return None
                step = step if step in matches else min(matches)
            folder /= step
        return folder if folder.is_file() else None
    except OSError:
        return None


def _folded(name: str) -> str:
    """macOS stores an accented letter as two characters."""
    return unicodedata.normalize("NFC", name).casefold()
