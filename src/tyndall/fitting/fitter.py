"""A fit from start to end: keep or remake the fog's density, and then fit light to what the path tracer sees."""

import functools
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from tyndall.bake.tracer import Tracer
from tyndall.contents import Volume, gather
from tyndall.contents.extent import fog_outline
from tyndall.errors import InputError
from tyndall.fitting.beams import LightOffers
from tyndall.fitting.density import Density
from tyndall.fitting.drawing import Run, draw
from tyndall.fitting.growth import Growth
from tyndall.fitting.looking import Looker
from tyndall.fitting.sights import Sights
from tyndall.fitting.solids import SOLID, Solids, solid_of
from tyndall.fitting.tables import fog_table, held_table, light_table
from tyndall.fitting.truth import Truth, trace
from tyndall.fitting.viewpoints import Viewpoints
from tyndall.jit import picked
from tyndall.scene import Scene
from tyndall.staging import complete
from tyndall.world.fog import build_fogs

Tables = list[dict[str, Any]]

_VIEWS, _RAYS_A_VIEW, _SAMPLES = 4096, 24, 7
_TEST_VIEWS, _RAYS_A_TEST, _TEST_SAMPLES = 48, 24, 128
_SEGMENTS = 100_000
_OPAQUE = 1.0
"""Fog with this mean optical depth is a cloud, whose look is mostly its shape."""


class NoFogError(InputError):
    """There is nothing to fit."""


class Step(NamedTuple):
    """A fit as it stands."""

    stage: Literal["density", "light"]
    fraction: float
    tables: Tables
    error: float
    """In percent: of the picture on views that are not fitted, or in the `density` stage of the optical depth."""


class Fitter:
    """Traces a scene once, for fits of any size."""

    def __init__(self, scene: Scene, run: Run, seed: int, effort: float) -> None:
        self.scene, self.run, self.seed, self.effort = complete(scene), run, seed, effort
        self.tracer = Tracer(self.scene)
        volumes = [each for each in self.tracer.contents.volumes if any(each.density)]
        self.volumes = sorted((each for each in volumes if each.grid is None or len(fog_outline(each))), key=_heft)
        if not self.volumes:
            raise NoFogError(
                "The scene has no fog to fit. Add a [[fog]] table with a density above zero, or use --fog."
            )
        self._truths: dict[bool, tuple[Truth, Truth]] = {}

    def steps(self, count: int) -> Iterator[Step]:
        """The fit of at most so many volumes, as it grows. The last step is the result."""
        growth = Growth(self.run, np.random.default_rng([self.seed, count]), self.effort)
        kept, remade = self._divide(count)
        tables = [_stated(volume) for volume in kept]
        fitted, tested = self._traced(len(kept) < len(self.volumes))
        lit, begun = bool(fitted.fog.any()), 0.0
        if remade:
            density = Density(self.run, remade, self.tracer.origin, int(_SEGMENTS * self.effort**0.5), growth.random)
            share = 1.0 if not lit or (density.typical > _OPAQUE and not kept) else 0.4
            room, begun, own = max(round(share * (count - len(kept))), min(count - len(kept), 4)), 0.6, []
            for done, solids in growth.grow(np.zeros(0, SOLID), density.sights, room, density.offer, lit=False):
                own = density.tables(solids)
                yield Step("density", begun * done, tables + own, density.error(solids))
            tables += own
        volumes = gather(self.scene.updated({"fog": tables})).volumes
        fogs, _ = build_fogs(volumes, self.tracer.origin)
        sights, tests = fitted.through(self.run, fogs), tested.through(self.run, fogs)
        sights = picked(sights, growth.random.permutation(len(sights)))
        solids = np.concatenate([np.zeros(0, SOLID), *(solid_of(volume, self.tracer.origin) for volume in volumes)])
        if not lit or not sights["depth"].any():
            yield Step("light", 1.0, tables, tested.error(self.run, solids, tests))
            return
        offers = LightOffers(self.tracer, sights, growth.random)
        for done, grown in growth.grow(self._lit(solids, sights, offers), sights, count, offers, lit=True):
            error = tested.error(self.run, grown, tests)
            yield Step("light", begun + (1 - begun) * done, self._with_light(tables, grown), error)

    def _divide(self, count: int) -> tuple[list[Volume], list[Volume]]:
        """Analytic fog is kept as it is while there is room. What has no end cannot be remade of solids."""
        analytic = [volume for volume in self.volumes if volume.grid is None]
        if len(analytic) == len(self.volumes) <= count:
            return analytic, []
        endless = sum(not len(fog_outline(volume)) for volume in analytic)
        kept = analytic[: max(count // 2, min(endless, count))]
        others = [volume for volume in self.volumes if volume not in kept and len(fog_outline(volume))]
        return kept, others if len(kept) < count else []

    def _traced(self, remade: bool) -> tuple[Truth, Truth]:
        """The views to fit, and those to judge by."""
        if remade not in self._truths:
            eyes = Viewpoints(self.scene, self.tracer.contents, np.random.default_rng(self.seed))
            looker = Looker(self.scene, self.tracer.contents, self.run, self.effort)
            look, less = functools.partial(trace, looker, self.tracer, eyes, remade=remade), self.effort**0.5
            self._truths[remade] = (
                look(int(_VIEWS * less) + 1, _RAYS_A_VIEW, int(_SAMPLES * less) + 1),
                look(_TEST_VIEWS, _RAYS_A_TEST, int(_TEST_SAMPLES * less) + 1),
            )
        return self._truths[remade]

    def _lit(self, solids: Solids, sights: Sights, offers: LightOffers) -> Solids:
        """The fog with density, in a first guess at its light: in proportion to that density, and away from the sun."""
        solids, some = solids.copy(), sights[:4096]
        densities = self.tracer.medium(solids["centre"] + self.tracer.origin).extinction.mean(1, keepdims=True)
        solids["ambient"] = solids["directed"] = densities + 0.1 * densities.mean() + 1e-9
        solids["anisotropy"] = offers.anisotropy / 2
        if offers.suns:
            solids["toward"] = offers.suns[0][1]
        level = some["wanted"].clip(0).mean(0) / (draw(self.run, solids, some).mean(0) + 1e-30)
        solids["ambient"] *= 0.5 * level
        solids["directed"] *= 2 * level
        return solids

    def _with_light(self, dense: Tables, solids: Solids) -> Tables:
        origin = self.tracer.origin
        tables = dense + [fog_table(solid, origin, density=0.0) for solid in solids[len(dense) :]]
        lights = [light_table(solid, origin) or {"ambient": 0.0} for solid in solids]
        lights[0] |= held_table(self.tracer.contents.lights)
        return [table | {"light": light} for table, light in zip(tables, lights, strict=True)]


def _heft(volume: Volume) -> tuple[bool, float]:
    """Sorts endless fog first, and then that with most substance."""
    return bool(len(fog_outline(volume))), -max(volume.density) * abs(float(np.linalg.det(volume.world_from_local)))


def _stated(volume: Volume) -> dict[str, Any]:
    return {key: value for key, value in volume.fog.stated().items() if key != "light"}
