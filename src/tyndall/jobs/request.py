"""What `render` is asked for, checked, apart from the scene."""

import dataclasses
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tyndall.errors import InputError
from tyndall.image.frame import PASSES
from tyndall.jobs.checkpoints import Provisional
from tyndall.jobs.devices import DEVICES
from tyndall.jobs.options import check_choice, check_seconds, check_whole
from tyndall.jobs.order import Order, is_brief
from tyndall.scene import Scene
from tyndall.staging import complete

_MOST_SAMPLES = 1 << 24


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of `tyndall.render`, which describes them."""

    spp: int | None = None
    time: float | None = None
    seed: int = 0
    size: tuple[int, int] | None = None
    method: str = "path"
    device: str = "auto"
    threads: int | None = None
    passes: Iterable[str] | str = ()
    resume: bool = False
    checkpoint: str | os.PathLike[str] | Provisional | Literal[False] | None = None

    def checked(self) -> "Request":
        """With plain numbers, a tuple of passes and a `Path`. Raises `InputError` for what cannot be used."""
        check_choice("device", self.device, DEVICES)
        if self.device == "cuda" and self.method != "path":
            raise InputError(f"Only the `path` method runs on `cuda`. Leave `device` out for `{self.method}`.")
        if self.spp is not None and self.time is not None:
            raise InputError("Give either `spp` or `time`, not both.")
        if self.resume not in (True, False) or (self.resume and self.checkpoint is False):
            raise InputError("`resume` should be True or False, and needs checkpoints. `checkpoint` names their file.")
        is_path = isinstance(self.checkpoint, str | os.PathLike)
        if not (is_path or isinstance(self.checkpoint, Provisional | None) or self.checkpoint is False):
            raise InputError(f"`checkpoint` should be a file's path, or False for none, not {self.checkpoint!r}.")
        return dataclasses.replace(
            self,
            spp=None if self.spp is None else check_whole("spp", self.spp, 1, _MOST_SAMPLES),
            time=None if self.time is None else check_seconds(self.time),
            seed=check_whole("seed", self.seed, 0, 2**32 - 1),
            threads=None if self.threads is None else check_whole("threads", self.threads, 1, 4096),
            passes=pass_names(self.passes),
            checkpoint=Path(self.checkpoint) if isinstance(self.checkpoint, str | os.PathLike) else self.checkpoint,
        )

    def staged(self, scene: Scene) -> Scene:
        if self.size is not None:
            # Only the settings are checked again, which saves a loop over a scene of many objects most of its time.
            settings = Scene(render=scene.render).updated({"render.size": self.size}).render
            scene = scene.model_copy(update={"render": settings})
        return complete(scene)

    def samples(self, order: Order) -> int:
        """The most that each pixel gets."""
        if self.spp is not None or self.time is not None:
            return self.spp or _MOST_SAMPLES
        return 1 if self.method == "whitted" else order.view.render.spp

    def order(self, scene: Scene) -> Order:
        order = Order.of(self.staged(scene), self.method, self.seed, "fog" in self.passes)
        return dataclasses.replace(order, brief=self.method == "path" and is_brief(order.pixels, self.samples(order)))


def pass_names(passes: Iterable[str] | str | None) -> tuple[str, ...]:
    if isinstance(passes, str):
        passes = passes.replace(",", " ").split()
    if not isinstance(passes, Iterable | None):
        raise InputError(f'`passes` should be a list of names, such as ["depth", "clear"], not {passes!r}.')
    names = list(passes or ())
    for name in names:
        check_choice("pass", name, (*PASSES, "all"))
    return PASSES if "all" in names else tuple(dict.fromkeys(names))
