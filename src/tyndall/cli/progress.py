"""How far a render has come, on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
from time import monotonic
from typing import Self

from tyndall.cli.messages import say
from tyndall.jobs.progress import Progress

_SECONDS_BETWEEN_LOG_LINES = 10


def clock(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.2g} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


class ProgressReport:
    def __init__(self, *, quiet: bool) -> None:
        self._quiet = quiet
        self._bar = _Bar() if sys.stderr.isatty() and not quiet else None
        self._stage = ""
        self._told_of_compiling = False
        self._stage_began = self._last_line = monotonic()
        self._first_fraction = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def update(self, progress: Progress) -> None:
        if self._quiet:
            return
        now = monotonic()
        if progress.stage != self._stage:
            self._stage, self._first_fraction = progress.stage, progress.fraction
            self._stage_began = self._last_line = now
            if progress.stage == "compiling" and not self._told_of_compiling:
                self._told_of_compiling = True
                say("Compiling the renderer for this machine. Later runs skip this.")
            if progress.stage == "resuming":
                found = f"Resuming from {progress.samples} spp."
                say(found if progress.samples else "There are no samples to resume from, so this starts afresh.")
            if progress.stage == "waiting":
                say("Waiting for the cluster's first worker.")
        if progress.stage != "rendering":
            if self._bar:
                self._bar.show(progress.stage.capitalize())
            return
        text = f"{progress.fraction:.0%}, {progress.samples} spp"
        if (gained := progress.fraction - self._first_fraction) > 0:
            text += f", {clock((now - self._stage_began) * (1 - progress.fraction) / gained)} left"
        if self._bar:
            self._bar.show("Rendering", progress.fraction, text)
        elif now - self._last_line >= _SECONDS_BETWEEN_LOG_LINES:
            self._last_line = now
            say(f"Rendering: {text}")

    def saving(self) -> None:
        if self._bar:
            self._bar.show("Saving")

    def stop(self) -> None:
        if self._bar:
            self._bar.live.stop()


class _Bar:
    def __init__(self) -> None:
        from rich.console import Console
        from rich.live import Live

        # Redrawn seldom: each time takes the interpreter from the threads that hand out tiles.
        self.live = Live(console=Console(stderr=True), transient=True, refresh_per_second=4)

    def show(self, label: str, fraction: float | None = None, text: str = "") -> None:
        """Without a `fraction`, the bar pulses."""
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        line = Table.grid(padding=(0, 1))
        line.add_row(label, ProgressBar(1, fraction or 0, width=32, pulse=fraction is None), text)
        self.live.update(line)
        self.live.start()
