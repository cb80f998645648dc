"""Adding samples to a film, a batch of passes at a time, and developing it into a frame.

A pass depends only on the scene, the seed and its own number, and a pixel's passes are added in order. So neither the
threads nor the batches make any difference to the picture.
"""

import functools
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tyndall.image import Frame
from tyndall.jobs.order import Order
from tyndall.trace.film import GUIDE_SAMPLES, SUMS, Band, Film, blank_film
from tyndall.trace.forward import ForwardMethod, power_of
from tyndall.trace.passes import Run
from tyndall.trace.path_method import PathMethod
from tyndall.trace.whitted import WhittedMethod

METHODS = ("path", "whitted", "forward")

_PATHS_PER_BATCH = 300_000
_MOST_PASSES = 64
_PATHS_PER_BAND = 6000
_FEWEST_PATHS_PER_BAND = 64
_FEWEST_BANDS = 16

Sums = dict[str, NDArray[Any]]
"""Some of a film's `SUMS`, by name. Those that are all zero are left out."""


class Method(Protocol):
    def begin(self, film: Film, samples: range) -> Callable[[Band], object]:
        """Do what some samples share, and return what adds them to a band of the film."""


def start_method(order: Order, run: Run) -> Method:
    survey = order.survey()
    if order.method == "path":
        return PathMethod(order.plan(survey, run), order.seed, run)
    return (WhittedMethod if order.method == "whitted" else ForwardMethod)(survey, order.seed, run)


class Exposure:
    """A film, and how many samples each of its rows has. Rows differ only while a batch is unfinished."""

    def __init__(self, order: Order) -> None:
        self.settings = order.view.render
        self.width, self.height = self.settings.size
        self.batch = min(max(_PATHS_PER_BATCH // order.pixels, 1), _MOST_PASSES)
        self.film = blank_film(order.pixels, 1 << (self.batch - 1).bit_length(), order.splits_fog)
        self.samples = np.zeros(self.height, np.int64)

    @property
    def done(self) -> int:
        """The samples that every pixel has."""
        return int(self.samples.min())

    def add(self, method: Method, samples: range, run: Run) -> None:
        run(self.begin(method, samples))

    def level(self, method: Method, run: Run) -> None:
        """Finish a batch that was cut short, which on a GPU may have been longer than one here."""
        while self.done < (ahead := int(self.samples.max())):
            self.add(method, range(self.done, min(self.done + self.batch, ahead)), run)

    def begin(self, method: Method, samples: range) -> list[Callable[[], None]]:
        """The jobs that add a batch to the rows that lack it."""
        trace, lacking = method.begin(self.film, samples), self.samples < samples.stop
        if not lacking.all():
            for splats in (self.film.splats, self.film.fog_splats):
                np.asarray(splats).reshape(-1, self.height, 3 * self.width)[:, ~lacking] = 0

        def fill(first: int, end: int) -> None:
            trace(Band(first_row=first, end_row=end, first_sample=samples.start, end_sample=samples.stop))
            self.samples[first:end] = samples.stop

        paths = self.width * len(samples)
        rows = max(min(_PATHS_PER_BAND // paths, self.height // _FEWEST_BANDS), _FEWEST_PATHS_PER_BAND // paths, 1)
        stretches = np.flatnonzero(np.diff(lacking, prepend=False, append=False)).reshape(-1, 2).tolist()
        return [
            functools.partial(fill, first, min(first + rows, end))
            for start, end in stretches
            for first in range(start, end, rows)
        ]

    def sums(self) -> Sums:
        return {name: table for name in SUMS if (table := getattr(self.film, name)).any()}

    def merge(self, sums: Sums, samples: int) -> None:
        """Take in the sums of the next samples, which bring each row to so many."""
        for name, table in sums.items():
            getattr(self.film, name)[...] += table
        self.samples[:] = samples

    def develop(self, **details: Any) -> Frame:
        film = self.film
        with np.errstate(divide="ignore"):
            distance = np.reciprocal(self._mean(film.nearness, GUIDE_SAMPLES)[..., 0])
        return Frame(
            self._mean(film.light),
            albedo=self._mean(film.albedo, GUIDE_SAMPLES).clip(0, 1).astype(np.float16),
            normal=self._mean(film.normal, GUIDE_SAMPLES).clip(-1, 1).astype(np.float16),
            distance=distance,
            unlit=self._mean(film.unlit) if np.any(np.asarray(film.unlit)) else None,
            passes={"fog": self._mean(film.fog).clip(0)} if film.splits_fog else {},
            exposure=self.settings.exposure,
            white_balance=self.settings.white_balance,
            spp=self.done,
            power=power_of(film),
            **details,
        )

    def _mean(self, sums: Any, most: float = np.inf) -> NDArray[np.float32]:
        table = np.reshape(sums, (self.height, self.width, -1))
        counts = np.minimum(np.maximum(self.samples, 1), most).astype(table.dtype)
        return np.asarray(np.divide(table, counts[:, None, None], out=np.empty(table.shape, np.float32)))
