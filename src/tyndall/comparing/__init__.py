"""Every method beside the path-traced picture."""

from tyndall.comparing.measuring import METHODS, compare
from tyndall.comparing.results import Comparison, Entry

__all__ = ["METHODS", "Comparison", "Entry", "compare"]
