"""A checkpoint as a file: a ZIP of NumPy arrays, with no pickles."""

import json
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tyndall.atomic import replacing
from tyndall.errors import InputError
from tyndall.jobs.sampling import Exposure
from tyndall.trace.film import SUMS

FORMAT = 1
"""It goes up whenever a pass with the same number would hold other samples than before."""
_ABOUT = "about.json"
_DAMAGE = (OSError, EOFError, zipfile.BadZipFile, KeyError, ValueError, TypeError, NotImplementedError, RuntimeError)


class About(NamedTuple):
    fingerprint: str
    samples: int
    """Those that every pixel has."""
    seconds: float
    brief: bool
    """Whether it was rendered without a pilot run, so that later samples do not follow on from it."""


def write_checkpoint(path: Path, about: About, exposure: Exposure) -> None:
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(_ABOUT, json.dumps({"format": FORMAT, **about._asdict()}))
        for name, table in {"samples": exposure.samples, **exposure.sums()}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array_header_1_0(member, np.lib.format.header_data_from_array_1_0(table))
                member.write(table.data.cast("B"))


def read_about(path: Path) -> About:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_ABOUT) as member:
            keys = json.loads(member.read(4096))
        if keys["format"] == FORMAT:
            return About(str(keys["fingerprint"]), int(keys["samples"]), float(keys["seconds"]), bool(keys["brief"]))
    except _DAMAGE:
        raise _damaged(path) from None
    raise InputError(
        f"{path}: is a checkpoint of another version of Tyndall. Finish it with that one, or start afresh."
    )


def read_sums(path: Path, exposure: Exposure) -> None:
    """Into a blank exposure of the same order. Nothing in the file decides how much memory is taken."""
    tables = {"samples": exposure.samples} | {name: getattr(exposure.film, name) for name in SUMS}
    try:
        with zipfile.ZipFile(path) as archive:
            for name, table in tables.items():
                if f"{name}.npy" in archive.namelist():
                    with archive.open(f"{name}.npy") as member:
                        np.lib.format.read_magic(member)
                        if np.lib.format.read_array_header_1_0(member) != (table.shape, False, table.dtype):
                            raise ValueError
                        table[...] = np.frombuffer(member.read(table.nbytes + 1), table.dtype).reshape(table.shape)
        levels = np.unique(exposure.samples)
        if len(levels) > 3 or levels[0] < 0 or not levels[-1]:
            raise ValueError
    except _DAMAGE:
        raise _damaged(path) from None


def _damaged(path: Path) -> InputError:
    return InputError(f"{path}: is not a checkpoint, or is damaged. Remove it, or do not resume, to start afresh.")
