"""The choices that give a bare file, or a scene that leaves things out, a good first picture."""

from tyndall.staging.completing import complete, settled, stage
from tyndall.staging.loading import load
from tyndall.staging.touring import tour

__all__ = ["complete", "load", "settled", "stage", "tour"]
