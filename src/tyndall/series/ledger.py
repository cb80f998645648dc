"""Which of an animation's files are finished, and what they were made from.

Each has a note of its own in a hidden folder beside it, so that many processes can share one output folder.
"""

import hashlib
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from tyndall.atomic import replacing
from tyndall.errors import InputError

FOLDER = ".tyndall-frames"


class Recipe(NamedTuple):
    scene: str
    """A digest of the scene, the seed and the method."""
    finish: str
    """One of the samples, the passes and the denoising, which a resumed render may change."""


class _Note(BaseModel):
    format: Literal[1] = 1
    recipe: Recipe
    sha256: str


def record(path: Path, recipe: Recipe) -> None:
    """Notes that the file, as it is now, was made from the recipe."""
    with replacing(_note_of(path)) as draft:
        draft.write_text(_Note(recipe=recipe, sha256=_checksum(path)).model_dump_json(), encoding="utf-8")


def recipe_of(path: Path) -> Recipe | None:
    """None if the file is missing, has no note, or has been changed since."""
    try:
        note = _Note.model_validate_json(_note_of(path).read_bytes())
        return note.recipe if note.sha256 == _checksum(path) else None
    except (OSError, ValidationError):
        return None


def is_finished(path: Path, recipe: Recipe, resume: bool) -> bool:
    """Resuming must not replace the work on another scene, which a render that starts afresh may."""
    found = recipe_of(path)
    if resume and found is not None and found.scene != recipe.scene:
        raise InputError(
            f"{path}: was rendered from another scene, seed or method, so it cannot be resumed. "
            "Leave out --resume to replace it, or choose another name."
        )
    return found == recipe


def _note_of(path: Path) -> Path:
    return path.parent / FOLDER / f"{path.name}.json"


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
