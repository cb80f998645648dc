"""Adding samples to a film, a batch of passes at a time, and developing it into a frame.

A pass depends only on the scene, the seed and its own number, and batches only on the picture's size, so the threads
make no difference to the picture.
"""

import functools
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tyndall.image import Frame
from tyndall.scene import RenderSettings
from tyndall.trace.film import GUIDE_SAMPLES, Band, Film, blank_film
from tyndall.trace.passes import Run

_PATHS_PER_BATCH = 300_000
_MOST_PASSES = 64
_PATHS_PER_BAND = 6000
_FEWEST_BANDS = 16


class Method(Protocol):
    @property
    def power(self) -> dict[str, float] | None:
        """Where the lights' power went, if the method can tell."""

    def begin(self, film: Film, samples: range) -> Callable[[Band], object]:
        """Do what some samples share, and return what adds them to a band of the film."""


class Exposure:
    """A film, and how many samples each of its rows has."""

    def __init__(self, settings: RenderSettings) -> None:
        self.settings = settings
        self.width, self.height = settings.size
        self.film, self.samples = blank_film(self.width * self.height), np.zeros(self.height, np.int64)
        self.batch = min(max(_PATHS_PER_BATCH // (self.width * self.height), 1), _MOST_PASSES)

    def add(self, method: Method, samples: range, run: Run) -> None:
        trace = method.begin(self.film, samples)

        def fill(first: int, end: int) -> None:
            trace(Band(first_row=first, end_row=end, first_sample=samples.start, end_sample=samples.stop))
            self.samples[first:end] = samples.stop

        rows = max(min(_PATHS_PER_BAND // (self.width * len(samples)), self.height // _FEWEST_BANDS), 1)
        run(functools.partial(fill, first, min(first + rows, self.height)) for first in range(0, self.height, rows))

    def develop(self, with_unlit: bool, **details: Any) -> Frame:
        """The guides' sums are turned into means where they lie, so this is done once."""

        def per_sample(sums: Any, most: float) -> NDArray[np.float32]:
            table = np.reshape(sums, (self.height, self.width, -1))
            table /= np.clip(self.samples, 1, most)[:, None, None]
            return table.astype(np.float32, copy=False)

        with np.errstate(divide="ignore"):
            distance = np.reciprocal(per_sample(self.film.nearness, GUIDE_SAMPLES)[..., 0])
        return Frame(
            per_sample(self.film.light, np.inf),
            albedo=per_sample(self.film.albedo, GUIDE_SAMPLES).clip(0, 1).astype(np.float16),
            normal=per_sample(self.film.normal, GUIDE_SAMPLES).clip(-1, 1).astype(np.float16),
            distance=distance,
            unlit=per_sample(self.film.unlit, np.inf) if with_unlit else None,
            exposure=self.settings.exposure,
            white_balance=self.settings.white_balance,
            spp=int(self.samples.min()),
            **details,
        )
