"""`serve` and `show`."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

from tyndall import examples, staging
from tyndall.jobs.options import check_choice, check_effort, check_whole
from tyndall.jobs.threads import usable_cores
from tyndall.scene import Scene
from tyndall.server import limits
from tyndall.server.access import Access
from tyndall.server.hub import Hub
from tyndall.server.listening import check_certificate, listen
from tyndall.server.protocol import Mode
from tyndall.server.running import Server
from tyndall.server.sliders import Desk
from tyndall.server.stamps import stamps_of
from tyndall.server.watching import Source

File = str | os.PathLike[str]


def serve(
    scene: Scene | File,
    *,
    mode: Mode = "hybrid",
    host: str = "127.0.0.1",
    port: int = 0,
    cert: File | None = None,
    key: File | None = None,
    public_url: str | None = None,
    secret: str | None = None,
    max_viewers: int = limits.VIEWERS,
    effort: float = 1.0,
    threads: int | None = None,
    load: Callable[[str], Scene] = staging.load,
) -> Server:
    """Serve a scene to browsers, and return without waiting for its light.

    Args:
        scene: A Scene, an example's name, or a file, which is loaded again whenever it is saved.
        mode: The one that viewers start in: `hybrid`, `cloud` or `device`.
        host: Where to listen. Anywhere but on loopback, the links hold tokens.
        port: By default, any that is free.
        cert: A PEM certificate, for HTTPS.
        key: Its private key, if that is in a file of its own.
        public_url: Where a reverse proxy shows the server, or its certificate's name. The links then hold tokens.
        secret: Makes the same tokens each time, so that links outlast a restart. By default they are random.
        max_viewers: More are turned away.
        effort: Scales the work that goes into the light before it counts as converged.
        threads: By default, one for each core that the process may use.
        load: How a file or a name becomes a Scene.

    Raises:
        InputError: If the scene or an option cannot be used, or the port is taken.
    """
    check_choice("mode", mode, get_args(Mode))
    max_viewers = check_whole("max_viewers", max_viewers, 1, 100_000)
    check_effort(effort)
    threads = usable_cores() if threads is None else check_whole("threads", threads, 1, 4096)
    cert_file, key_file = (None if file is None else Path(file) for file in (cert, key))
    check_certificate(cert_file, key_file)
    access = Access(host, public_url, secret)
    listener = listen(host, check_whole("port", port, 0, 65535))
    try:
        first, source = _first(scene, load)
        title = "Tyndall" if isinstance(scene, Scene) else Path(scene).stem
        make_hub = functools.partial(Hub, first, title, source, mode, max_viewers, effort, threads)
        return Server(make_hub, access, listener, host=host, cert=cert_file, key=key_file, threads=threads)
    except BaseException:
        listener.close()
        raise


_shown: list[Server] = []


def show(scene: Scene | File, *, height: int = 540, **options: Any) -> Server:
    """The live viewer, for a notebook: leave it as a cell's last value, or pass it to `display`.

    `options` are those of `serve`. Cells get run again and again, so only the last four shown are kept running.
    """
    height = check_whole("height", height, 50, 10_000)
    for old in _shown[:-3] + [old for old in _shown[-3:] if old.port == options.get("port")]:
        old.close()
        _shown.remove(old)
    server = serve(scene, **options)
    server.height = height
    _shown.append(server)
    return server


def _first(scene: Scene | File, load: Callable[[str], Scene]) -> tuple[Desk, Source | None]:
    if not isinstance(scene, str | os.PathLike):
        return Desk(scene), None
    if os.fspath(scene) in examples.EXAMPLES:
        return Desk(load(os.fspath(scene))), None
    file = Path(scene).absolute()
    source = Source(file, lambda: Desk(load(os.fspath(file))), stamps_of([file]))
    return Desk(load(os.fspath(scene))), source
