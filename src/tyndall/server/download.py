"""The edited scene as a file to keep."""

import io
import zipfile
from pathlib import Path

from tyndall.scene import Scene
from tyndall.scene.writing import scene_text


def scene_download(scene: Scene, source: Path | None) -> tuple[str, bytes]:
    """A name and its contents: a scene file to put beside the source, zipped with its arrays if it has any."""
    stem = "scene" if source is None else f"{source.stem}-edited"
    text, side_files = scene_text(scene, Path.cwd() if source is None else source.parent)
    if not side_files:
        return f"{stem}.toml", text.encode()
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, contents in {f"{stem}.toml": text.encode(), **side_files}.items():
            archive.writestr(name, contents)
    return f"{stem}.zip", data.getvalue()
