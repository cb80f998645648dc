"""The ASGI app: the page, the bundle's files from memory, the edited scene and the WebSocket. It opens no file."""

import asyncio
import functools
import gzip
import zlib
from collections import ChainMap
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import quote

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from tyndall import bundle
from tyndall.server.access import Access, Pass, RefusedError
from tyndall.server.download import scene_download
from tyndall.server.editions import Edition
from tyndall.server.hub import Hub
from tyndall.server.session import Session
from tyndall.server.snapshot import with_light

_BROKE_THE_RULES, _TRY_LATER = 1008, 1013
_REASON_BYTES = 123
_POSTER = "poster.jpg"
_LIGHTS_KEPT = 8
_TEXT_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".json": "application/json"}
_PICTURE_TYPES = {".jpg": "image/jpeg", ".png": "image/png", ".webp": "image/webp"}
_SAFETY = {
    "Content-Security-Policy": (
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; base-uri 'none'; form-action 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Site:
    def __init__(self, hub: Hub, access: Access) -> None:
        self._hub, self._access = hub, access
        self._light_files: ChainMap[str, bytes] = ChainMap()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        try:
            allowed = self._access.admit(scope["path"], headers)
        except RefusedError as refusal:
            response: Response = PlainTextResponse(str(refusal), 403)
        else:
            if scope["type"] == "websocket" and allowed.name == "live":
                await self._converse(WebSocket(scope, receive, send), allowed.may_edit)
                return
            response = await self._respond(scope, headers, allowed)
        response.headers.update(_SAFETY)
        await response(scope, receive, send)

    async def _respond(self, scope: Scope, headers: Headers, allowed: Pass) -> Response:
        if allowed.name == "live":
            # A browser hides why a WebSocket was refused, so the page asks here.
            return Response(status_code=204)
        if scope.get("method") not in ("GET", "HEAD"):
            return PlainTextResponse("This server only hands out files.", 405, {"Allow": "GET, HEAD"})
        if allowed.name is None:
            return RedirectResponse(f"{scope['path'].rpartition('/')[2]}/")
        await self._hub.has_begun.wait()
        if (edition := self._hub.editor.edition) is None:
            return PlainTextResponse(self._hub.problems.text(in_full=allowed.may_edit), 503, {"Refresh": "2"})
        if allowed.name == "download":
            return await self._download(edition, allowed.may_edit)
        if allowed.name == "manifest.json":
            whole = with_light(edition.bundle, self._hub.light.light)
            self._light_files = self._light_files.new_child(whole.files)
            del self._light_files.maps[_LIGHTS_KEPT:]
            return await _page_file(allowed.name, whole.manifest.model_dump_json().encode(), headers)
        if (data := self._light_files.get(allowed.name) or self._hub.editor.file(allowed.name)) is not None:
            return _file(allowed.name, data, {"Cache-Control": "private, max-age=31536000, immutable"})
        if allowed.name == _POSTER:
            return _file(_POSTER, await self._hub.poster.of(edition), {"Cache-Control": "no-store"})
        name, manifest = allowed.name or "index.html", edition.bundle.manifest.model_copy(update={"poster": _POSTER})
        if (data := (await asyncio.to_thread(bundle.page_files, manifest, live=True)).get(name)) is not None:
            return await _page_file(name, data, headers)
        return PlainTextResponse("There is no such file.", 404)

    async def _download(self, edition: Edition, may_edit: bool) -> Response:
        if not may_edit:
            return PlainTextResponse("This link is for viewing. The link for editing can download the scene.", 403)
        source = self._hub.source
        name, data = await asyncio.to_thread(scene_download, edition.desk.scene(), source and source.file)
        attachment = f"attachment; filename*=UTF-8''{quote(name, errors='replace')}"
        return _file(name, data, {"Content-Disposition": attachment, "Cache-Control": "no-store"})

    async def _converse(self, socket: WebSocket, may_edit: bool) -> None:
        with suppress(WebSocketDisconnect):
            await socket.accept()
            if len(self._hub.sessions) >= self._hub.most_viewers:
                await socket.close(_TRY_LATER, f"The server is full: it takes {self._hub.most_viewers} viewers.")
                return
            try:
                with self._hub.session(may_edit=may_edit) as session:
                    await _exchange(socket, session)
            except RefusedError as refusal:
                await socket.close(_BROKE_THE_RULES, str(refusal).encode()[:_REASON_BYTES].decode(errors="ignore"))


async def _exchange(socket: WebSocket, session: Session) -> None:
    async def listen() -> None:
        while (message := await socket.receive())["type"] == "websocket.receive":
            if message.get("text") is None:
                raise RefusedError("Bad message: it should be JSON, sent as text.")
            session.receive(message["text"])

    both = [asyncio.create_task(listen()), asyncio.create_task(session.feed(socket.send_bytes))]
    try:
        await next(asyncio.as_completed(both))
    finally:
        for task in both:
            task.cancel()
        await asyncio.gather(*both, return_exceptions=True)


def _file(name: str, data: bytes, headers: dict[str, str]) -> Response:
    kind = (_TEXT_TYPES | _PICTURE_TYPES).get(PurePosixPath(name).suffix, "application/octet-stream")
    return Response(data, headers=headers, media_type=kind)


async def _page_file(name: str, data: bytes, request: Headers) -> Response:
    headers = {"Cache-Control": "private, no-cache", "ETag": f'W/"{zlib.crc32(data):x}"', "Vary": "Accept-Encoding"}
    if request.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    if "gzip" in request.get("accept-encoding", ""):
        return _file(name, await asyncio.to_thread(_zipped, data), headers | {"Content-Encoding": "gzip"})
    return _file(name, data, headers)


@functools.lru_cache(16)
def _zipped(data: bytes) -> bytes:
    return gzip.compress(data, 6)
