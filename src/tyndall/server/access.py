"""Who may look, who may edit, and under which names the server answers.

A token is the first part of a link's path. The page's relative addresses then carry it along, so it needs no cookie
and works in a frame and behind a proxy.
"""

import base64
import hmac
import ipaddress
import secrets
import socket
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from tyndall.errors import InputError

_SHORTEST_SECRET = 16
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_REMEDY = "Behind a proxy or under another name, start it with --public-url."


class RefusedError(Exception):
    """A request or a message is turned down. The text is for the visitor."""


class Pass(NamedTuple):
    may_edit: bool
    name: str | None
    """What is asked for within the site: empty for the page, and None if that lacks its closing slash."""


class Access:
    def __init__(self, host: str, public_url: str | None = None, secret: str | None = None) -> None:
        """Tokens are needed unless the server is for this machine alone. Without a `secret` they are random."""
        if secret is not None and len(secret) < _SHORTEST_SECRET:
            raise InputError(f"The secret that links are made from should have at least {_SHORTEST_SECRET} characters.")
        self.public = None if public_url is None else _checked_url(public_url)
        self._private = _is_loopback(host) and self.public is None and secret is None
        key = secrets.token_bytes(32) if secret is None else secret.encode()
        self._tokens = {may_edit: _token(key, may_edit) for may_edit in (False, True)}
        machine = socket.gethostname().lower()
        self._names = {"localhost", host.lower(), self.public and self.public.hostname}
        if not self._private:
            self._names |= {machine, f"{machine.partition('.')[0]}.local"}

    def path(self, *, may_edit: bool) -> str:
        """The end of a link."""
        return "/" if self._private else f"/{self._tokens[may_edit]}/"

    def admit(self, path: str, headers: Mapping[str, str]) -> Pass:
        """What a request may do. Raises `RefusedError` if nothing."""
        self._check_host(headers)
        self._check_origin(headers)
        if self._private:
            return Pass(True, path[1:])
        prefix = unquote(self.public.path) if self.public else ""
        within = path.removeprefix(prefix) if path.startswith(f"{prefix}/") else path
        token, slash, name = within[1:].partition("/")
        for may_edit, known in self._tokens.items():
            if hmac.compare_digest(token.encode(errors="replace"), known.encode()):
                return Pass(may_edit, name if slash else None)
        raise RefusedError("This link is incomplete, or from an earlier run. Use the one that the server printed.")

    def _check_host(self, headers: Mapping[str, str]) -> None:
        """A stranger's site can point a name of its own at this machine, but it cannot be an address."""
        name = _split(f"//{headers.get('host', '')}").hostname
        if name is None or not (name in self._names or _address(name)):
            raise RefusedError(f"This server does not answer to that name. {_REMEDY}")
        if self._private and any(header in headers for header in _PROXY_HEADERS):
            raise RefusedError(f"This server is for its own machine alone. {_REMEDY}")

    def _check_origin(self, headers: Mapping[str, str]) -> None:
        if "origin" not in headers:
            return
        origin = _split(headers["origin"].lower())
        is_public = self.public is not None and _site(origin) == _site(self.public)
        if not is_public and origin.netloc != headers["host"].lower():
            raise RefusedError(f"This server answers its own page alone. {_REMEDY}")


def _token(key: bytes, may_edit: bool) -> str:
    """120 bits, in letters and digits that survive a chat program. Neither token gives the other away."""
    return base64.b32encode(hmac.digest(key, b"edit" if may_edit else b"view", "sha256")[:15]).decode().lower()


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _split(url: str) -> SplitResult:
    """Nothing at all, if it is malformed."""
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        return urlsplit("")
    return parts


def _site(url: SplitResult) -> tuple[str, str | None, int]:
    return url.scheme, url.hostname, url.port or (443 if url.scheme == "https" else 80)


def _checked_url(url: str) -> SplitResult:
    parts = _split(url.rstrip("/"))
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise InputError(f"The public URL should be like https://example.com/fog/, not {url!r}.")
    return parts
