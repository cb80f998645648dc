"""The small fit that an exported site shows first."""

from typing import Any

from pydantic import BaseModel

from tyndall.bake.pieces import Baked
from tyndall.bake.store import cached
from tyndall.fitting.fitter import Fitter, NoFogError
from tyndall.jobs.threads import Threads, usable_cores
from tyndall.scene import Scene
from tyndall.trace.passes import Run

_VOLUMES, _EFFORT = 24, 0.12


class QuickFit(BaseModel):
    tables: list[dict[str, Any]]


def quick_fit(scene: Scene, effort: float = 1.0, run: Run | None = None) -> list[dict[str, Any]]:
    """`[[fog]]` tables, ready for JSON, and none if the scene has no fog. They are cached by content and views."""
    if run is None:
        with Threads(usable_cores(), lambda: None) as threads:
            return quick_fit(scene, effort, threads.run)

    def make() -> Baked[QuickFit]:
        try:
            fitter = Fitter(scene, run, 0, max(_EFFORT * effort, 0.005))
        except NoFogError:
            return Baked(QuickFit(tables=[]), {})
        *_, last = fitter.steps(_VOLUMES)
        return Baked(QuickFit(tables=last.tables), {})

    settings = effort, [view.position for view in scene.views]
    return list(cached(QuickFit, scene, settings, make).description.model_dump(mode="json")["tables"])
