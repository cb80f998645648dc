"""Sizes of pictures."""

import math


def shrunk(size: tuple[int, int], pixels: float) -> tuple[int, int]:
    """The same shape with at most about that many pixels."""
    scale = min(math.sqrt(pixels / math.prod(size)), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
