"""How much may go over one viewer's link."""

from collections import deque
from time import monotonic

from tyndall.server import limits


class Allowance:
    """A token bucket, which may be overdrawn."""

    def __init__(self, per_second: float, most: float) -> None:
        self._per_second, self._most = per_second, most
        self._left, self._counted = most, monotonic()

    def left(self) -> float:
        now = monotonic()
        self._left, self._counted = min(self._left + (now - self._counted) * self._per_second, self._most), now
        return self._left

    def spend(self, amount: float) -> None:
        self._left = self.left() - amount

    def seconds_until(self, amount: float) -> float:
        return max(amount - self.left(), 0) / self._per_second


class Window:
    """The messages that a viewer has yet to read, and from their timing the speed of its link.

    Sockets and proxies would hold megabytes for a slow viewer, all of it out of date by the time it arrived.
    """

    def __init__(self) -> None:
        self._unread: deque[tuple[int, float]] = deque()
        self._last_read, self._round_trip = 0.0, float("inf")
        self._bytes, self._seconds = 25_000.0, 0.05
        self.unread_bytes = 0

    def __len__(self) -> int:
        return len(self._unread)

    @property
    def is_open(self) -> bool:
        return self.unread_bytes < limits.UNREAD_BYTES and len(self._unread) < limits.UNREAD_MESSAGES

    @property
    def bytes_per_second(self) -> float:
        return self._bytes / self._seconds

    def seconds_behind(self) -> float:
        """How long the oldest message has waited, beyond the link's own delay."""
        if not self._unread:
            return 0.0
        return monotonic() - self._unread[0][1] - min(self._round_trip, 1.0)

    def sent(self, size: int) -> None:
        self._unread.append((size, monotonic()))
        self.unread_bytes += size

    def read(self) -> None:
        (size, sent), now = self._unread.popleft(), monotonic()
        self.unread_bytes -= size
        self._round_trip = min(self._round_trip, now - sent)
        if size > 1000:
            on_the_wire = now - max(sent + self._round_trip, self._last_read)
            self._bytes, self._seconds = 0.7 * self._bytes + size, 0.7 * self._seconds + max(on_the_wire, 1e-4)
        self._last_read = now
