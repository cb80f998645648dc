"""The choices that give a bare file, or a scene that leaves things out, a good first picture."""

from tyndall.staging.completing import complete, stage
from tyndall.staging.loading import load

__all__ = ["complete", "load", "stage"]
