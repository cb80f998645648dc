"""Frames, and how they become pictures to look at."""

from tyndall.image.frame import Frame

__all__ = ["Frame"]
