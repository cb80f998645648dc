"""A running server, on a thread of its own."""

import asyncio
import html
import socket
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import uvicorn

from tyndall.errors import InputError
from tyndall.jobs.threads import Threads
from tyndall.scene import Scene
from tyndall.server import limits
from tyndall.server.access import Access
from tyndall.server.hub import Hub, Status
from tyndall.server.listening import authorities
from tyndall.server.site import Site
from tyndall.server.sliders import Desk
from tyndall.trace.passes import Run

Result = TypeVar("Result")

_CONNECTIONS_PER_VIEWER = 7
"""A browser opens up to six for files, and one for the WebSocket."""
_WORKERS = 8


class _Workers(ThreadPoolExecutor):
    """A closing server does not wait for them, since a bake can take a minute."""

    def submit(self, work: Callable[..., Result], /, *args: Any, **keys: Any) -> Future[Result]:
        try:
            return super().submit(work, *args, **keys)
        except RuntimeError:
            # Python is exiting, and takes the server's thread with it.
            return Future()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait=False, cancel_futures=True)


class Server:
    """What `serve` returns. It runs until it is closed, or until the program ends."""

    def __init__(
        self,
        make_hub: Callable[[Run], Hub],
        access: Access,
        listener: socket.socket,
        *,
        host: str,
        cert: Path | None,
        key: Path | None,
        threads: int,
    ) -> None:
        self.port: int = listener.getsockname()[1]
        sites = [f"{'https' if cert else 'http'}://{authority}" for authority in authorities(host, self.port)]
        site, *self.other_addresses = [access.public.geturl()] if access.public else sites
        self.url = site + access.path(may_edit=False)
        """The link for viewing."""
        self.edit_url = site + access.path(may_edit=True)
        """The link that can also edit. On loopback the two are the same."""
        self.height = 540
        """Of its frame in a notebook, in pixels."""
        self._pool = Threads(threads, lambda: None)
        self._hub = make_hub(self._share)
        self._uvicorn = uvicorn.Server(_config(Site(self._hub, access), self._hub.most_viewers, cert, key))
        started: Future[asyncio.AbstractEventLoop] = Future()
        self._thread = threading.Thread(target=self._run, args=(listener, started), name="tyndall server", daemon=True)
        self._failure: BaseException | None = None
        self._thread.start()
        self._loop = started.result()

    @property
    def scene(self) -> Scene:
        """The newest good scene, with the sliders as they stand."""
        return self._call(lambda: self._hub.editor.desk).scene()

    @property
    def status(self) -> Status:
        return self._call(self._hub.status)

    def update(self, scene: Scene) -> None:
        """Shows another scene to every viewer, and returns at once. Raises `InputError` if it cannot be used."""
        desk = Desk(scene)
        self._call(lambda: self._hub.editor.replace(desk))

    def wait(self) -> None:
        """Blocks until the server is closed, or until Ctrl-C."""
        while self._thread.is_alive():
            time.sleep(0.2)
        if self._failure is not None:
            raise self._failure

    def close(self) -> None:
        """Frees the port. A part of the bundle that is being baked runs out by itself."""
        self._uvicorn.should_exit = True
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Server at {self.url}>" if self._thread.is_alive() else "<Server, closed>"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        return (
            f'<iframe src="{html.escape(self.edit_url)}" title="Tyndall viewer" '
            f'allow="fullscreen; xr-spatial-tracking; clipboard-write" '
            f'style="width: 100%; height: {self.height:d}px; border: 0"></iframe>'
        )

    def _share(self, jobs: Iterable[Callable[[], Any]]) -> list[Any]:
        """A closing pool drops jobs, and nothing may be built on what is left, lest it be cached."""
        results = self._pool.run(jobs)
        if self._uvicorn.should_exit:
            raise CancelledError
        return results

    def _call(self, function: Callable[[], Result]) -> Result:
        async def call() -> Result:
            return function()

        if self._uvicorn.should_exit:
            raise InputError("This server is closed. Start another with `tyndall.serve`.")
        return asyncio.run_coroutine_threadsafe(call(), self._loop).result()

    def _run(self, listener: socket.socket, started: Future[asyncio.AbstractEventLoop]) -> None:
        async def main() -> None:
            loop = asyncio.get_running_loop()
            loop.set_default_executor(_Workers(_WORKERS, "tyndall server"))
            started.set_result(loop)
            work = asyncio.create_task(self._hub.run())
            work.add_done_callback(lambda _: setattr(self._uvicorn, "should_exit", True))
            await self._uvicorn.serve([listener])
            work.cancel()
            with suppress(asyncio.CancelledError):
                await work

        try:
            with self._pool, listener:
                asyncio.run(main())
        except BaseException as failure:
            self._failure, self._uvicorn.should_exit = failure, True
            raise


def _config(site: Site, most_viewers: int, cert: Path | None, key: Path | None) -> uvicorn.Config:
    options: dict[str, Any] = {"ssl_certfile": cert, "ssl_keyfile": key} if cert else {}
    return uvicorn.Config(
        site,
        interface="asgi3",
        lifespan="off",
        ws="websockets-sansio",
        ws_max_size=limits.MESSAGE_BYTES,
        ws_per_message_deflate=False,
        limit_concurrency=_CONNECTIONS_PER_VIEWER * most_viewers + 64,
        timeout_graceful_shutdown=1,
        proxy_headers=False,
        server_header=False,
        # The access log would hold the tokens.
        access_log=False,
        log_config=None,
        **options,
    )
