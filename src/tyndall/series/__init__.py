"""Many renders as one job: the frames of an animation, and the items of a data set."""

from tyndall.series.data_sets import render_many
from tyndall.series.frames import render_frames
from tyndall.series.tally import Tally

__all__ = ["Tally", "render_frames", "render_many"]
