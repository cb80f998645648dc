"""The viewer's built scripts. A wheel carries them; a checkout builds them when its sources have changed."""

import contextlib
import functools
import hashlib
import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

_PACKED = Path(__file__).with_name("built")
_WEB = Path(__file__).parents[3] / "web"
_CHECKOUT_BUILDS = _WEB / "build"


@functools.cache
def built_viewer() -> dict[str, bytes]:
    """What `web/tools/build.js viewer` writes."""
    folder = _built_here() if (_WEB / "tools" / "build.js").exists() and not _PACKED.exists() else _PACKED
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def _built_here() -> Path:
    sources = sorted([*(_WEB / "src").rglob("*.*"), *(_WEB / "tools").glob("*.js"), _WEB / "package-lock.json"])
    folder = _CHECKOUT_BUILDS / hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    if not folder.exists():
        _CHECKOUT_BUILDS.mkdir(exist_ok=True)
        # Several processes may build at once, and none may see half a build.
        with tempfile.TemporaryDirectory(dir=_CHECKOUT_BUILDS) as draft:
            if not any((parent / "node_modules" / "esbuild").exists() for parent in (_WEB, *_WEB.parents)):
                _run("npm", "ci", "--no-audit", "--no-fund")
            _run("node", "tools/build.js", "viewer", str(Path(draft, "viewer")))
            with contextlib.suppress(OSError):
                Path(draft, "viewer").rename(folder)
    return folder


def _run(program: str, *arguments: str) -> None:
    # `make` puts a Node.js beside Python if the machine has none.
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    found = shutil.which(program, path=path)
    if found is None:
        raise OSError(f"A checkout builds the viewer with Node.js 20 or later, and `{program}` is not on PATH.")
    done = subprocess.run(
        [found, *arguments], cwd=_WEB, env=os.environ | {"PATH": path}, capture_output=True, text=True, encoding="utf-8"
    )
    if done.returncode:
        raise OSError(f"The viewer could not be built:\n{done.stderr}")
