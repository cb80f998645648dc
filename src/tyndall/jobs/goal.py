"""When to stop taking samples."""

from time import perf_counter


class Goal:
    """So many samples in all, or as many more as fit in so many seconds."""

    def __init__(self, spp: int, seconds: float | None = None) -> None:
        self.spp, self.seconds = spp, seconds
        self.start(0)

    def start(self, done: int, seconds_ago: float = 0.0) -> None:
        """Start the clock, with so many samples taken already."""
        self._first, self._started = done, perf_counter() - seconds_ago

    @property
    def spent(self) -> float:
        return perf_counter() - self._started

    def next_count(self, begun: int, done: int, most: int) -> int:
        """How many more samples to begin now. Of those `begun`, some may not be `done` yet."""
        if self.seconds is not None:
            new = done - self._first
            in_time = round(self.seconds * new / self.spent) - (begun - self._first)
            most = min(most, new, in_time) if new else 1
        return max(min(most, self.spp - begun), 0)

    def fraction(self, samples: float) -> float:
        return min(samples / self.spp if self.seconds is None else self.spent / self.seconds, 1.0)
