"""A scene from whatever a user names."""

import os
from pathlib import Path
from typing import Literal

from tyndall import examples, formats
from tyndall.errors import InputError
from tyndall.scene import Scene, read_scene
from tyndall.scene.numbered import numbered_files
from tyndall.spelling import closest
from tyndall.staging import bare
from tyndall.staging.cameras import with_camera
from tyndall.staging.completing import stage

_SUFFIXES = tuple(dict.fromkeys((".toml", *formats.MODEL_SUFFIXES, *formats.VOLUME_SUFFIXES, *formats.SKY_SUFFIXES)))


def load(
    source: str | os.PathLike[str],
    *,
    fog: float | None = None,
    camera: str | None = None,
    size: tuple[int, int] | None = None,
    up: Literal["y", "z"] | None = None,
) -> Scene:
    """The scene in a scene file, the built-in example of that name, or a lit view of a model, volume or sky.

    `fog` is the density of a box of fog to put around it, `camera` picks one of its cameras by name or number, and
    `size` is the picture's. `up` says which axis of a model or a volume points up, where that is guessed wrongly.
    """
    path = Path(source)
    is_example = os.fspath(source) in examples.EXAMPLES
    suffix = path.suffix.lower()
    if not (is_example or os.path.isfile(path) or (suffix in formats.VOLUME_SUFFIXES and numbered_files(path))):
        raise InputError(_not_found(path))
    if suffix in formats.MODEL_SUFFIXES:
        scene = bare.lit_model(with_camera(bare.model(path, up), camera))
        camera = None
    elif suffix in formats.VOLUME_SUFFIXES:
        scene = bare.volume(path, up)
    elif up is not None:
        raise InputError(f"{path}: --up is for a bare model or volume. In a scene, set `up` on the mesh or the grid.")
    elif suffix in formats.SKY_SUFFIXES:
        scene = bare.sky(path)
    elif suffix == ".toml":
        scene = read_scene(path)
    elif is_example:
        scene = examples.build(os.fspath(source))
    else:
        raise InputError(f"{path}: Tyndall does not read this kind of file. Give it one of {', '.join(_SUFFIXES)}.")
    if size is not None:
        scene = scene.updated({"render.size": size})
    return with_camera(scene, camera) if fog is None else stage(scene, fog=fog, camera=camera)


def _not_found(path: Path) -> str:
    if os.path.isdir(path):
        return f"{path}: this is a folder. Name a scene, model or volume in it."
    neighbours = path.parent.glob("*") if os.path.isdir(path.parent) else ()
    names = [other.name for other in neighbours if other.suffix.lower() in _SUFFIXES]
    if match := closest(path.name, [*names, *examples.EXAMPLES]):
        return f"{path}: there is no such file or example; did you mean `{match}`?"
    return f"{path}: there is no such file. Check the path, or name an example: {', '.join(examples.EXAMPLES)}."
