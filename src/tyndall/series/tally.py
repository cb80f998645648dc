"""How far a series has got."""

from typing import NamedTuple

from tyndall.jobs.progress import Progress


class Tally(NamedTuple):
    rendered: int = 0
    skipped: int = 0
    """Those that were finished already."""
    total: int | None = None
    """None if the scenes cannot be counted beforehand."""
    current: Progress | None = None
    """Of the render in hand."""
