"""Turns edits into editions: the scene as it stands, and its bundle. Of edits that pile up, the newest is built."""

import asyncio
import gzip
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, get_args

from tyndall import bundle
from tyndall.bundle import TECHNIQUES, Bundle
from tyndall.bundle.building import SlowPart
from tyndall.bundle.manifest import Technique
from tyndall.bundle.stills import exposure_of
from tyndall.contents import gather
from tyndall.contents.cache import Same
from tyndall.image.sizes import shrunk
from tyndall.jobs.progressive import Progressive
from tyndall.scene import Scene
from tyndall.server.problems import Problems
from tyndall.server.protocol import SceneNews, encoded
from tyndall.server.sliders import Desk
from tyndall.server.stamps import Stamps, stamps_of
from tyndall.staging import complete

_PAUSE = 0.05
"""Seconds between editions, so that a dragged slider leaves the cores time for other work."""
_GLANCE_PIXELS, _GLANCE_SAMPLES = 32 * 18, 16
_ADAPTS_AT = 2.0
"""An edit has to change the picture by this many stops before the exposure follows, or edits would not show."""


@dataclass(frozen=True, eq=False)
class Edition:
    number: int
    desk: Desk
    scene: Scene
    """Complete, and with an exposure."""
    bundle: Bundle
    lighting: Hashable
    """Equal for editions that have the same light."""
    sources: Stamps
    """The files that it was made from."""

    @cached_property
    def news_for_editors(self) -> bytes:
        return encoded(SceneNews(edition=self.number, sliders=self.desk.sliders()), self._manifest)

    @cached_property
    def news_for_visitors(self) -> bytes:
        return encoded(SceneNews(edition=self.number, sliders=[]), self._manifest)

    @cached_property
    def _manifest(self) -> bytes:
        return gzip.compress(self.bundle.manifest.model_dump_json().encode(), 6)


class Editor:
    def __init__(self, desk: Desk, title: str, problems: Problems, announce: Callable[[Edition], None]) -> None:
        self.desk, self._title, self._problems, self._announce = desk, title, problems, announce
        self._wanted, self._should_meter = asyncio.Event(), True
        self._earlier_files: Mapping[str, bytes] = {}
        self.edition: Edition | None = None
        self.is_behind = True
        self._wanted.set()

    def replace(self, desk: Desk) -> None:
        self._want(desk, meter=True)

    def reload(self, desk: Desk) -> None:
        self._want(self.desk.carried_to(desk), meter=True)

    def slide(self, slider: str, value: float) -> None:
        self._want(self.desk.slid(slider, value))

    def reset(self) -> None:
        self._want(self.desk.with_sliders({}))

    def supplement(self, edition: Edition, fuller: Bundle) -> None:
        """Takes in parts that were made later."""
        if self.edition is not None and self.edition.number == edition.number:
            self._publish(replace(edition, bundle=fuller))

    def file(self, name: str) -> bytes | None:
        """A viewer may still be fetching what the last edit replaced."""
        return None if self.edition is None else self.edition.bundle.files.get(name, self._earlier_files.get(name))

    async def run(self) -> None:
        while await self._wanted.wait():
            self._wanted.clear()
            desk, meter, self._should_meter = self.desk, self._should_meter, False
            with self._problems.catching("edit"):
                self._publish(await asyncio.to_thread(_next_edition, self.edition, desk, meter, self._title))
            if not self._wanted.is_set():
                self.is_behind = False
                self.desk = desk if self.edition is None else self.edition.desk
            await asyncio.sleep(_PAUSE)

    def _want(self, desk: Desk, *, meter: bool = False) -> None:
        self.desk, self._should_meter, self.is_behind = desk, self._should_meter or meter, True
        self._wanted.set()

    def _publish(self, edition: Edition) -> None:
        if self.edition is not None and self.edition.bundle.files.keys() - edition.bundle.files.keys():
            self._earlier_files = self.edition.bundle.files
        self.edition = edition
        self._announce(edition)


def bundle_of(
    scene: Scene, in_use: Collection[Technique], previous: Bundle | None, *making: SlowPart, **options: Any
) -> Bundle:
    """A bundle that offers every technique, and has the data of those in use. Of its slow parts, only some are made."""
    without = [part for part in get_args(SlowPart) if part not in making]
    return _with(
        bundle.build(scene, tuple(in_use), previous=previous, without=without, **options), techniques=TECHNIQUES
    )


def _with(old: Bundle, **keys: Any) -> Bundle:
    return Bundle(old.manifest.model_copy(update=keys), old.files)


def _next_edition(last: Edition | None, desk: Desk, meter: bool, title: str) -> Edition:
    scene = complete(desk.scene())
    contents = gather(scene)
    sources = stamps_of(contents.files)
    if scene.render.exposure is None:
        scene = scene.updated(
            {"render.exposure": _exposure(scene, last.scene.render.exposure if last else None, meter)}
        )
    # Voxels and cards stand in until they are made anew. A panorama would hide the edit.
    built = bundle_of(scene, TECHNIQUES, _with(last.bundle, panoramas=None) if last else None, title=title)
    fog = tuple((volume.fog, Same(volume.grid)) for volume in contents.volumes)
    sky = scene.sky, Same(contents.sky.image if contents.sky else None)
    lighting = Same(contents.shapes), contents.lights, fog, sky, scene.render.max_bounces
    number = 1 if last is None else last.number + 1
    return Edition(number, desk, scene, built, lighting, sources)


def _exposure(scene: Scene, last: float | None, meter: bool) -> float:
    if last is not None and not (meter and abs(_glance(scene) - last) > _ADAPTS_AT):
        return last
    return exposure_of(scene)


def _glance(scene: Scene) -> float:
    """Roughly the scene's EV100, from too few paths to hold up an edit."""

    def run(jobs: Iterable[Callable[[], Any]]) -> list[Any]:
        return [job() for job in jobs]

    film = Progressive(scene.updated({"render.size": shrunk(scene.render.size, _GLANCE_PIXELS)}), run, quick=True)
    while film.samples < _GLANCE_SAMPLES:
        film.step(run)
    return film.frame().ev100
