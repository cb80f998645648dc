"""Serving files from memory to a browser on this machine."""

import mimetypes
import secrets
import threading
from collections.abc import Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

# Python's own table of types defers to the Windows registry, which may call a script plain text.
TYPES = mimetypes.MimeTypes(filenames=())


class FileHost(ThreadingHTTPServer):
    """A server on loopback. Each site lies in a folder whose name cannot be guessed."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.sites: dict[str, Mapping[str, bytes]] = {}
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.1}, daemon=True).start()

    def publish(self, files: Mapping[str, bytes]) -> str:
        """Serve `files` by their names, and return the address of their folder."""
        folder = secrets.token_urlsafe(12)
        self.sites[folder] = files
        return f"http://127.0.0.1:{self.server_port}/{folder}/"

    def withdraw(self, address: str) -> None:
        del self.sites[urlsplit(address).path.strip("/")]

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """A page that closes drops its connections, which is no fault."""


class _Handler(BaseHTTPRequestHandler):
    server: FileHost

    def do_GET(self) -> None:
        folder, _, name = unquote(urlsplit(self.path).path).lstrip("/").partition("/")
        name = name or "index.html"
        content = self.server.sites.get(folder, {}).get(name)
        if content is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", TYPES.guess_type(name)[0] or "application/octet-stream")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not worth printing."""
