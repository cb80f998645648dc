"""A scene as a static web site."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tyndall.bundle.building import Bundle, build
from tyndall.bundle.folder import check_folder, write_site
from tyndall.bundle.manifest import TECHNIQUES
from tyndall.bundle.page import page_files
from tyndall.bundle.surfaces import Budget
from tyndall.errors import InputError
from tyndall.jobs.options import check_choice, check_effort, check_whole
from tyndall.scene import Scene

_USUAL = Budget()


def export(
    scene: Scene,
    folder: str | os.PathLike[str],
    *,
    techniques: str | Sequence[str] = TECHNIQUES,
    title: str | None = None,
    triangles: int = _USUAL.triangles,
    texture_size: int = _USUAL.texture_size,
    effort: float = 1.0,
    progress: Callable[[str], object] | None = None,
) -> Bundle:
    """Write a static site that shows a scene, and return what it holds.

    Args:
        scene: What to show. The visitor starts at its camera.
        folder: Made if it is missing. An earlier export in it is replaced, and all else is left alone.
        techniques: Those that the visitor can choose from, starting with the first. Fewer take less time to bake.
        title: The page's; by default the folder's name.
        triangles: Meshes are simplified to this many in all.
        texture_size: Textures are shrunk to this many pixels along a side, and further if they exceed 96 MB.
        effort: The share of the usual time that baking takes: 0.1 for a quick look, 4 for smoother light.
        progress: Told the name of each part before it is made, and how far the views have got, as in "views 35%".

    Raises:
        InputError: If the scene or an option cannot be used, or if a file that no export wrote would be replaced.
    """
    if not isinstance(scene, Scene):
        raise InputError(f"`export` takes a Scene, not {scene!r:.80}. Read a file with `tyndall.load` first.")
    chosen: list[Any] = list(dict.fromkeys([techniques] if isinstance(techniques, str) else techniques))
    if not chosen:
        raise InputError(f"Give at least one technique: {', '.join(TECHNIQUES)}.")
    for technique in chosen:
        check_choice("technique", technique, TECHNIQUES)
    budget = Budget(
        check_whole("triangles", triangles, 100, 100_000_000), check_whole("texture_size", texture_size, 1, 8192)
    )
    check_effort(effort)
    folder = Path(folder)
    check_folder(folder)
    bundle = build(scene, chosen, title=title or folder.resolve().name, budget=budget, effort=effort, progress=progress)
    write_site(folder, bundle.files | page_files(bundle.manifest))
    return bundle
