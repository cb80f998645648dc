"""Where people might stand in a scene, and which way they might look. Positions are the scene's own."""

import numpy as np

from tyndall.contents import Contents
from tyndall.contents.extent import fog_outline, shape_outlines
from tyndall.fitting.sights import Floats
from tyndall.scene import Scene
from tyndall.world.probe import cast

_STRIDES = 5
_GO_ON = 0.55
"""The chance of each further stride, so that far corners count for less than where the cameras are."""
_SPREAD = 0.45
"""Of a view's rays about its axis, in radians."""


def unit_rows(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-30))


class Viewpoints:
    """Eyes walk from the scene's cameras along lines of sight. Around fog that stands alone, they orbit."""

    def __init__(self, scene: Scene, contents: Contents, random: np.random.Generator) -> None:
        self.contents, self.random = contents, random
        self.cameras = np.array([view.position for view in (scene.camera, *scene.views) if view.position], float)
        self.fog = np.concatenate(
            [np.empty((0, 3)), *(fog_outline(each) for each in contents.volumes if any(each.density))]
        )
        lamps = [light.position for light in contents.lights if light.type != "sun"]
        self.lamps = np.reshape(lamps, (-1, 3))
        things = np.concatenate([self.cameras, self.lamps, *shape_outlines(contents.shapes)])
        self.low, self.high = things.min(0), things.max(0)
        margin = max(float((self.high - self.low).max()), 1.0) * (
            0.02 if len(things) > len(self.cameras) + len(lamps) else 0.5
        )
        self.low, self.high = self.low - margin, self.high + margin
        around = len(self.fog) and ((self.cameras < self.fog.min(0)) | (self.cameras > self.fog.max(0))).any(1).all()
        self.orbits = (0.3 if contents.shapes.parts or contents.shapes.balls else 0.9) if around else 0.0
        """The share of eyes that look at the fog from outside it."""

    def rays(self, eyes: int, each: int) -> tuple[Floats, Floats, Floats]:
        """The origins, directions and free lengths of some rays from each eye, eye by eye."""
        random, places = self.random, self._walk(eyes)
        axes, spreads = unit_rows(random.normal(size=(eyes, 3)) * (1, 0.35, 1)), np.full(eyes, _SPREAD)
        if len(self.lamps):
            drawn = random.random(eyes) < 0.3
            axes[drawn] = unit_rows(random.choice(self.lamps, eyes) - places + (0, 0, 1e-9))[drawn]
        if self.orbits:
            chosen = random.random(eyes) < self.orbits
            places[chosen], axes[chosen], spreads[chosen] = (part[chosen] for part in self._orbit(eyes))
        origins = np.repeat(places, each, axis=0)
        scatter = random.uniform(-1.5, 1.5, (eyes, each, 3)) * spreads[:, None, None]
        directions = unit_rows(
            axes[:, None] + scatter - axes[:, None] * (scatter * axes[:, None]).sum(2, keepdims=True)
        )
        directions = directions.reshape(-1, 3)
        return origins, directions, cast(self.contents.shapes, origins, directions).distance

    def _walk(self, count: int) -> Floats:
        places, walking = self.random.choice(self.cameras, count), np.ones(count, bool)
        for _ in range(_STRIDES):
            # Of a few ways, an eye takes one by how far it leads, and so spreads evenly down a hall or a street.
            starts = np.repeat(places[walking], 8, axis=0)
            ways = unit_rows(self.random.normal(size=starts.shape) * (1, 0.4, 1))
            to_bounds = ((np.where(ways > 0, self.high, self.low) - starts) / ways).min(1)
            free = np.minimum(cast(self.contents.shapes, starts, ways).distance, to_bounds).reshape(-1, 8)
            taken = np.arange(len(free)), (free**2 / self.random.exponential(size=free.shape)).argmax(1)
            strides = free[taken] * self.random.uniform(0, 0.9, len(free))
            places[walking] += ways.reshape(-1, 8, 3)[taken] * strides[:, None]
            walking &= self.random.random(count) < _GO_ON
        return np.asarray(places)

    def _orbit(self, count: int) -> tuple[Floats, Floats, Floats]:
        """Places on all sides of the fog, but not behind a surface, with the way to it and its size from there."""
        centre, radius = (self.fog.min(0) + self.fog.max(0)) / 2, np.ptp(self.fog, axis=0).max() / 2
        ways = unit_rows(self.random.normal(size=(count, 3)))
        far = np.maximum(np.linalg.norm(self.cameras - centre, axis=1).mean(), 1.5 * radius)
        free = cast(self.contents.shapes, np.tile(centre, (count, 1)), ways).distance
        distances = np.minimum(far * self.random.uniform(0.5, 1.3, count), 0.9 * free)
        return centre + ways * distances[:, None], -ways, np.minimum(0.6 * radius / distances.clip(1e-9), _SPREAD)
