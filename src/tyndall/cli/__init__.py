"""The `tyndall` command: arguments and printing only."""

import os

from tyndall.cli.app import app
from tyndall.cli.messages import reporting


def main() -> None:
    # Tyndall shares out its own work. The threads of NumPy's BLAS would spin against it, and ignore --threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with reporting():
        app(prog_name="tyndall")
