"""Fits the frames of `cloud` mode to the server's load and to the viewer's link."""

import math
from typing import NamedTuple

from tyndall.image.sizes import shrunk
from tyndall.server.flow import Window

_FRAME_SECONDS = 0.1
"""For all moving viewers together."""
_LINK_SHARE = 0.7
_FEWEST_PIXELS = 128 * 72
_QUALITIES = {80: 1.0, 65: 0.72, 45: 0.55}
"""JPEG's, and their sizes relative to the best."""
_MOST_SAMPLES = 16
_LATE = 0.1
"""Seconds that a frame may wait on the link before the next is held back."""


class FramePlan(NamedTuple):
    size: tuple[int, int]
    samples: int
    quality: int


class Pace:
    """Learns what one viewer's frames cost, in time and in bytes."""

    def __init__(self) -> None:
        self._paths_per_second = 200_000.0
        self._bytes_per_pixel = 0.15
        self._last = FramePlan((1, 1), 1, 80)

    def has_room(self, window: Window) -> bool:
        return window.is_open and window.seconds_behind() < _LATE

    def plan(self, size: tuple[int, int], viewers: int, bytes_per_second: float) -> FramePlan:
        """Quality gives way to a slow link before size does. Time that the size leaves over goes to samples."""
        paths = self._paths_per_second * _FRAME_SECONDS / max(viewers, 1)
        carried = bytes_per_second * _LINK_SHARE * _FRAME_SECONDS / self._bytes_per_pixel
        wanted = min(paths, math.prod(size))
        quality = next((q for q, bulk in _QUALITIES.items() if wanted * bulk <= carried), min(_QUALITIES))
        pixels = min(paths, carried / _QUALITIES[quality])
        # In steps of half an octave, since the denoiser is set up anew for each size.
        fitted = shrunk(size, _FEWEST_PIXELS * 2 ** (max(math.floor(2 * math.log2(pixels / _FEWEST_PIXELS)), 0) / 2))
        self._last = FramePlan(fitted, min(max(int(paths / math.prod(fitted)), 1), _MOST_SAMPLES), quality)
        return self._last

    def learn(self, seconds: float, size_in_bytes: int) -> None:
        """From the frame that was last planned."""
        pixels = math.prod(self._last.size)
        self._paths_per_second = _toward(self._paths_per_second, pixels * self._last.samples / seconds)
        self._bytes_per_pixel = _toward(self._bytes_per_pixel, size_in_bytes / pixels / _QUALITIES[self._last.quality])


def _toward(old: float, new: float) -> float:
    return float(old**0.6 * new**0.4)
