"""A frame as the bytes of its files, made wherever it was rendered."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tyndall.image import Frame


def encoded(frame: Frame, suffixes: Sequence[str], denoise: bool) -> dict[str, bytes]:
    """What `frame.save` writes for each suffix."""
    with TemporaryDirectory(prefix="tyndall-") as folder:
        paths = {suffix: Path(folder, f"frame{suffix}") for suffix in suffixes}
        for path in paths.values():
            frame.save(path, denoise=denoise)
        return {suffix: path.read_bytes() for suffix, path in paths.items()}
