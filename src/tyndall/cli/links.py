"""What a server prints: its links, and then any problem with an edit."""

import logging
import sys

import segno

from tyndall.cli.messages import print_table, say
from tyndall.server import Server
from tyndall.server.problems import log

_BLACK_ON_WHITE, _PLAIN = "\x1b[30;107m", "\x1b[0m"


class _Saying(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"Error: {record.getMessage()}")


def announce(server: Server) -> None:
    log.addHandler(_Saying(logging.ERROR))
    if server.url == server.edit_url:
        print_table([("Serving at", server.url)])
    else:
        others = [("Also at", f"{address}/...") for address in server.other_addresses]
        print_table([("To view", server.url), ("To edit", server.edit_url), *others])
        sys.stdout.flush()
        sys.stdout.buffer.write(qr_code(server.url, coloured=sys.stdout.isatty()).encode())
    sys.stdout.flush()
    say("Ctrl-C stops the server.")


def qr_code(link: str, *, coloured: bool) -> str:
    """Two rows of modules to a line. In a terminal it sets its own colours, since some phones read no negative."""
    rows = [list(row) for row in segno.make(link, error="l", micro=False).matrix_iter(border=4)]
    pairs = zip(rows[::2], [*rows[1::2], rows[0]], strict=True)
    lines = ["".join(" ▀▄█"[top + 2 * low] for top, low in zip(*pair, strict=True)) for pair in pairs]
    return "".join(f"{_BLACK_ON_WHITE}{line}{_PLAIN}\n" if coloured else f"{line}\n" for line in lines)
