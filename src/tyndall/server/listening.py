"""The server's socket, and the addresses at which others find it."""

import errno
import ipaddress
import os
import socket
import ssl
from pathlib import Path

import psutil

from tyndall.errors import InputError

_BACKLOG = 1024


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError):
        raise InputError(f"`{host}` is not a host's name or address. Try 127.0.0.1, or 0.0.0.0 for all.") from None
    try:
        return socket.create_server(address, family=family, backlog=_BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another, or 0 for any that is free.") from None
        raise InputError(f"Cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}.") from None


def check_certificate(cert: Path | None, key: Path | None) -> None:
    if cert is None:
        if key is not None:
            raise InputError("A key needs its certificate. Give both.")
        return
    for file in (cert, key or cert):
        if not file.is_file():
            raise InputError(f"{file}: there is no such file.")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key, password="")
    except OSError:
        raise InputError(f"{cert}: HTTPS needs a PEM certificate and its own key, with no passphrase.") from None


def authorities(host: str, port: int) -> list[str]:
    """`host:port` for links, the likeliest to work from a phone first."""
    names = [*_network_addresses(), "localhost"] if host in ("0.0.0.0", "::") else [host]
    if host == "::":
        names = [socket.gethostname(), "::1"]
    return [f"[{name}]:{port}" if ":" in name else f"{name}:{port}" for name in names]


def _network_addresses() -> list[str]:
    working = {name for name, status in psutil.net_if_stats().items() if status.isup}
    addresses = [
        ipaddress.IPv4Address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in working and entry.family == socket.AF_INET
    ]
    useful = [str(address) for address in addresses if not (address.is_loopback or address.is_link_local)]
    # Home networks use 192.168, and containers' bridges 172.
    return sorted(useful, key=lambda address: (not address.startswith("192.168."), address.startswith("172.")))
