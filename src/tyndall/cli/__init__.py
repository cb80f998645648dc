"""The `tyndall` command: arguments and printing only."""

from tyndall.cli.app import app
from tyndall.cli.messages import reporting


def main() -> None:
    with reporting():
        app(prog_name="tyndall")
