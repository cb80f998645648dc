"""A scene with its files read and its names resolved: what the renderer builds its arrays from."""

from tyndall.contents.extent import bounds
from tyndall.contents.gathering import gather
from tyndall.contents.parts import Backdrop, Ball, Contents, Shapes, Volume

__all__ = ["Backdrop", "Ball", "Contents", "Shapes", "Volume", "bounds", "gather"]
