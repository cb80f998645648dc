"""A frame as the bytes of its files, made wherever it was rendered."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from tyndall.image import Frame

File = tuple[Path, bool]
"""A name, and whether it shows `Frame.clear`."""


def encoded(frame: Frame, files: Iterable[File], denoise: bool) -> dict[Path, bytes]:
    """What `save` would write under each name."""
    contents = {}
    with TemporaryDirectory(prefix="tyndall-") as folder:
        for path, is_clear in files:
            scratch = Path(folder, f"frame{path.suffix}")
            (frame.clear if is_clear else frame).save(scratch, denoise=denoise)
            contents[path] = scratch.read_bytes()
    return contents
