"""From many scenes to a folder of items."""

import json
import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from tyndall.atomic import check_writable
from tyndall.contents import gather
from tyndall.errors import InputError, InputWarning
from tyndall.image import Frame
from tyndall.jobs.options import check_choice, check_whole
from tyndall.jobs.request import Request
from tyndall.rendering import render_each
from tyndall.scene import Scene
from tyndall.series.encoding import encoded
from tyndall.series.items import DESCRIPTION, FORMAT, Items, as_json
from tyndall.series.options import checked_options
from tyndall.series.tally import Tally

Item = Scene | tuple[Scene, Mapping[str, Any]]

_FOR_LOOKING, _RAW = ("png", "jpg", "webp"), ("npz", "exr")
_MOST_COMPARED = 16
"""Finished items that are compared with their scenes. Reading all would make starting again slow."""
_OF_THE_PICTURE = ("spp", "time", "size", "method", "passes")


def render_many(
    scenes: Iterable[Item],
    folder: str | os.PathLike[str],
    *,
    formats: Sequence[str] = ("png", "npz"),
    seed: int = 0,
    shard: tuple[int, int] = (0, 1),
    denoise: bool = True,
    cluster: Any = None,
    progress: Callable[[Tally], None] | None = None,
    **options: Any,
) -> Tally:
    """Render a data set: for each scene, a folder named by its index. Those that are there already are skipped.

    Args:
        scenes: Scenes, or pairs of a scene and a dict of parameters to keep with it. They are taken one at a time,
            so a generator may be of any length. Of a sequence, only those to be rendered are asked for.
        folder: Where the items go.
        formats: Any of `png`, `jpg` and `webp`, for looking at, and of `npz` and `exr`, which hold raw passes.
        seed: Item i has the seed `seed + i`.
        shard: `(i, n)` renders every n-th item from item i, for task i of a job array of n.
        denoise: Whether pictures for looking at are denoised.
        cluster: A Dask client, its address, or `"local"`. Each worker takes whole items.
        progress: Called after each item with how far it has got.
        options: As for `render`, for each item.

    Raises:
        InputError: If a scene or an option cannot be used. The items before it are kept.
    """
    if isinstance(scenes, Scene | str) or not isinstance(scenes, Iterable):
        raise InputError(f"`render_many` takes a list or a generator of scenes, not a {type(scenes).__name__}.")
    formats = [name.lstrip(".").lower() for name in ([formats] if isinstance(formats, str) else formats)]
    for name in formats or [""]:
        check_choice("format", name, _FOR_LOOKING + _RAW)
    request = checked_options({"resume": options.get("checkpoint") is not False, "seed": seed} | options)
    if set(request.passes) - {"clear"} and not set(formats) & set(_RAW):
        raise InputError("Only `npz` and `exr` can hold these passes. Add one of them to `formats`.")
    check_writable(Path(folder, DESCRIPTION))
    job = _Job(Items(Path(folder)), request, progress or (lambda _: None))
    finish = partial(_files, formats=formats, denoise=denoise)
    for files, facts in render_each(
        job.unfinished(scenes, *_checked(shard)), cluster=cluster, threads=job.request.threads, finish=finish
    ):
        job.keep(files, facts)
    return job.tally


def _checked(shard: tuple[int, int]) -> tuple[int, int]:
    if not isinstance(shard, tuple | list) or len(shard) != 2:
        raise InputError(f"`shard` should be (i, n), for task i of n, counting from 0; not {shard!r}.")
    count = check_whole("shard[1]", shard[1], 1, 2**31)
    return check_whole("shard[0]", shard[0], 0, count - 1), count


def _files(frame: Frame, formats: Sequence[str], denoise: bool) -> tuple[dict[str, bytes], dict[str, Any]]:
    """An item's files, and what only its frame can tell of it."""
    shown = [name for name in formats if name in _FOR_LOOKING]
    names = [(Path(f"image.{name}"), False) for name in formats]
    names += [(Path(f"clear.{name}"), True) for name in shown if "clear" in frame.passes]
    files = {path.name: data for path, data in encoded(frame, names, denoise).items()}
    camera = None if frame.camera is None else frame.camera.as_dict()
    return files, {"spp": frame.spp, "exposure": frame.ev100 if shown else None, "camera": camera}


class _Job:
    def __init__(self, items: Items, request: Request, report: Callable[[Tally], None]) -> None:
        self.items, self.request, self.report = items, request, report
        self.tally = Tally()
        self._waiting: deque[dict[str, Any]] = deque()
        self._to_compare = _MOST_COMPARED

    def unfinished(self, scenes: Iterable[Item], first: int, step: int) -> Iterator[tuple[Scene, dict[str, Any]]]:
        for index, fetch in self._numbered(scenes, first, step):
            if index in self.items.finished:
                self._skip(index, fetch)
                continue
            scene, description = self._described(index, fetch())
            try:
                scene = self.request.staged(scene)
                gather(scene)
            except InputError as error:
                raise InputError(f"Item {index}: {error}") from None
            self._waiting.append(description)
            yield scene, vars(self.request) | {"seed": description["seed"]}

    def keep(self, files: dict[str, bytes], facts: dict[str, Any]) -> None:
        """Writes the item that has waited longest."""
        description = self._waiting.popleft() | facts
        self.items.write(description["index"], files | {DESCRIPTION: json.dumps(description).encode()})
        self._count(rendered=self.tally.rendered + 1)

    def _numbered(self, scenes: Iterable[Item], first: int, step: int) -> Iterator[tuple[int, Callable[[], Item]]]:
        if isinstance(scenes, Sequence):
            indices = range(first, len(scenes), step)
            self.tally = Tally(total=len(indices))
            return ((index, partial(scenes.__getitem__, index)) for index in indices)
        return ((index, iter([item]).__next__) for index, item in islice(enumerate(scenes), first, None, step))

    def _described(self, index: int, item: Item) -> tuple[Scene, dict[str, Any]]:
        scene, parameters = item if isinstance(item, tuple) and len(item) == 2 else (item, {})
        if not isinstance(scene, Scene) or not isinstance(parameters, Mapping):
            raise InputError(f"Item {index} should be a Scene, or a Scene and a dict of parameters; not {item!r:.80}.")
        options = {key: getattr(self.request, key) for key in _OF_THE_PICTURE}
        try:
            given = as_json({"parameters": parameters, "options": options, "scene": scene})
        except TypeError as error:
            raise InputError(f"Item {index}: {error}. Keep its parameters to numbers, text, lists and dicts.") from None
        return scene, {"format": FORMAT, "index": index, "seed": (self.request.seed + index) % 2**32} | given

    def _skip(self, index: int, fetch: Callable[[], Item]) -> None:
        if self._to_compare:
            self._to_compare -= 1
            wanted, found = self._described(index, fetch())[1], self.items.description(index)
            if differences := [key for key in wanted if json.dumps(wanted[key]) != json.dumps(found.get(key))]:
                self._to_compare = 0
                message = f"{self.items.path(index)} is finished, but with another `{differences[0]}`."
                warnings.warn(f"{message} Finished items are kept: for a new set, use a new folder.", InputWarning, 2)
        self._count(skipped=self.tally.skipped + 1)

    def _count(self, **counts: Any) -> None:
        self.tally = self.tally._replace(**counts)
        self.report(self.tally)
