"""`tyndall init`: a scene file to start from."""

import shlex
from pathlib import Path

from tyndall import staging
from tyndall.cli.messages import say
from tyndall.errors import InputError
from tyndall.scene import Scene

STARTER = str(Path(__file__).with_name("starter.toml"))


def free_path(output: Path | None, source: str | None, *, force: bool) -> Path:
    path = output or Path(f"{Path(source).stem if source else 'scene'}.toml")
    if path.exists() and not force:
        raise InputError(f"{path}: exists already. Choose another name with -o, or replace it with --force.")
    return path


def write(scene: Scene, path: Path) -> None:
    staging.complete(scene).save(path, comments=True)
    say(f"Wrote {path}. Edit it, then run: tyndall render {shlex.quote(str(path))}")
