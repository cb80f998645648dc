"""Bakes kept in the user's cache folder, under a hash of what they were made from."""

import contextlib
import dataclasses
import functools
import inspect
import zipfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from tyndall.atomic import replacing
from tyndall.bake.pieces import Baked
from tyndall.contents import gather
from tyndall.errors import InputError
from tyndall.jit.cache import cache_folder
from tyndall.jobs.fingerprint import digest
from tyndall.scene import Scene
from tyndall.staging import complete

Description = TypeVar("Description", bound=BaseModel)

_MOST_BYTES = 1 << 30
_DESCRIPTION = "description.json"


def cached(
    kind: type[Description], scene: Scene, settings: Any, make: Callable[[], Baked[Description]]
) -> Baked[Description]:
    """What `make` returns, or once returned for these contents and settings. The camera does not count."""
    found = recall(kind, scene, settings)
    if found is None:
        keep(found := make(), scene, settings)
    return found


def recall(kind: type[Description], scene: Scene, settings: Any) -> Baked[Description] | None:
    """None also if what was kept is damaged."""
    path = _path(kind, scene, settings)
    try:
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        found = Baked(kind.model_validate_json(files.pop(_DESCRIPTION)), files)
    except (OSError, KeyError, zipfile.BadZipFile, ValidationError):
        return None
    with contextlib.suppress(OSError):
        path.touch()
    return found


def keep(baked: Baked[Any], scene: Scene, settings: Any) -> None:
    """Those used longest ago make room. A cache that cannot be written only costs time."""
    path = _path(type(baked.description), scene, settings)
    with contextlib.suppress(OSError, InputError):
        with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
            for name, data in {_DESCRIPTION: baked.description.model_dump_json().encode(), **baked.files}.items():
                archive.writestr(name, data)
        room = _MOST_BYTES
        for other in sorted(path.parent.glob("[!.]*.zip"), key=lambda other: -other.stat().st_mtime):
            room -= other.stat().st_size
            if room < 0 and other != path:
                other.unlink()


def _path(kind: type[BaseModel], scene: Scene, settings: Any) -> Path:
    scene = complete(scene)
    contents = gather(scene)
    # A fitted volume's own light is no part of any bake.
    dense = [volume for volume in contents.volumes if max(volume.density) > 0]
    volumes = [dataclasses.replace(own, fog=own.fog.model_copy(update={"light": None})) for own in dense]
    held = contents.shapes, contents.lights, volumes, contents.sky, scene.render.max_bounces
    return cache_folder() / "bakes" / f"{kind.__name__}-{digest(_code_of(kind), held, settings)}.zip"


@functools.cache
def _code_of(kind: type[BaseModel]) -> str:
    """Stands for the code that makes such a bake: the release, and the package that describes it."""
    sources = sorted(Path(inspect.getfile(kind)).parent.glob("*.py"))
    return digest(version("tyndall"), [path.read_bytes() for path in sources])
