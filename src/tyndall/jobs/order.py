"""What decides each sample of a render: all that another machine, or a later run, needs to make the same ones."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property

from tyndall.contents import gather
from tyndall.contents.parts import Contents
from tyndall.jobs.fingerprint import digest
from tyndall.scene import Scene
from tyndall.trace.guide import plain_guide
from tyndall.trace.passes import Plan, Run
from tyndall.trace.pilot import needs_pilot, plan_render
from tyndall.world.world import Survey, build_world


@dataclass(frozen=True, eq=False)
class Order:
    """It names no file that is still to be read."""

    view: Scene
    """The camera and the render settings alone."""
    contents: Contents
    method: str = "path"
    seed: int = 0
    splits_fog: bool = False
    brief: bool = False
    """Whether so few paths are wanted that a pilot run would cost more than it saves."""

    @classmethod
    def of(cls, scene: Scene, method: str = "path", seed: int = 0, splits_fog: bool = False) -> "Order":
        """The scene is complete."""
        return cls(Scene(camera=scene.camera, render=scene.render), gather(scene), method, seed, splits_fog)

    @property
    def pixels(self) -> int:
        return self.view.render.size[0] * self.view.render.size[1]

    def without_fog(self) -> "Order":
        return dataclasses.replace(self, contents=dataclasses.replace(self.contents, volumes=()), splits_fog=False)

    @cached_property
    def fingerprint(self) -> str:
        """The same for orders whose samples may be added up. The exposure, for one, makes no difference."""
        contents, settings = self.contents, self.view.render
        seen = self.view.camera, settings.size, settings.max_bounces
        things = contents.shapes, contents.lights, contents.volumes, contents.sky
        return digest(*seen, *things, self.method, self.seed, self.splits_fog)

    def survey(self) -> Survey:
        survey = build_world(self.view, self.contents)
        survey.world.splits_fog = self.splits_fog
        return survey

    def plan(self, survey: Survey, run: Run) -> Plan:
        """For the `path` method."""
        if self.brief and not needs_pilot(survey):
            return Plan(survey.world, plain_guide())
        return plan_render(survey, self.seed, run)


def is_brief(pixels: int, spp: int) -> bool:
    """A pilot run costs about three samples, and never less than a few thousand paths."""
    return pixels * spp <= (1 << 17 if spp <= 4 else 1 << 13)
