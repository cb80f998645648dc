"""Dividing space into cubes that are smallest where a scene has detail, and finding the sites in them."""

import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.bake.light.sites import LEANING, find_sites
from tyndall.contents.extent import fog_outline
from tyndall.contents.parts import Contents
from tyndall.jit import joined, picked
from tyndall.trace.passes import Run
from tyndall.world.assembly import Assembly
from tyndall.world.world import World

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

AIR_KIND = 6
"""Surfaces are kinds 0 to 5, by whether they face along +X, -X, +Y, -Y, +Z or -Z."""
FINEST_LEVEL = 13
OCTANTS = np.array(list(itertools.product((0, 1), repeat=3)))

_LANDMARKS = 1500
_SNUG = 1.0
"""Metres. Nobody looks from inside a closed thing that is narrower, unless the whole scene is small."""
_FREE_PATHS = 5
"""How far beyond everything else endless fog is baked."""
_ASKEW = np.array([0.00713, 0.00389, 0.00547])
"""Moves the cells' faces off the round numbers where walls stand."""


@dataclass(frozen=True, eq=False)
class Space:
    """What decides where cubes go, relative to the world's origin."""

    corner: Floats
    side: float
    landmarks: Floats
    """Some of the meshes' vertices, and the lamps."""
    fog_boxes: Floats
    snug: float


class Leaves(NamedTuple):
    """Cubes that are not divided, and the sites in them."""

    levels: Integers
    places: Integers
    sites: NDArray[Any]


def space_of(contents: Contents, assembly: Assembly, world: World) -> Space:
    lamps = np.asarray(world.lights.lamps)["position"].astype(float)
    volumes = [volume for volume in contents.volumes if max(volume.density) > 0]
    outlines = [fog_outline(volume) - assembly.origin for volume in volumes]
    points = np.concatenate([assembly.boxes.reshape(-1, 3), lamps, *outlines])
    low, high = (points.min(0), points.max(0)) if len(points) else (-np.ones(3), np.ones(3))
    size = max(float((high - low).max()), 1e-3)
    paths = [1 / max(own.density) for own, ends in zip(volumes, outlines, strict=True) if not len(ends)]
    side = 1.03 * (size + 2 * min(_FREE_PATHS * min(paths, default=0), 30 * max(size, 1)))
    endless = [[-np.inf] * 3, [np.inf, world.fog_ceiling, np.inf]]
    boxes = [[ends.min(0), ends.max(0)] if len(ends) else endless for ends in outlines]
    random = np.random.default_rng(0)
    some_lamps = random.permutation(lamps)[: _LANDMARKS // 6]
    landmarks = np.concatenate([_vertices(contents, assembly, random), *[some_lamps] * 3, [(low + high) / 2] * 3])
    corner = (low + high - side) / 2 + side * _ASKEW
    return Space(corner, side, landmarks, np.array(boxes).reshape(-1, 2, 3), min(_SNUG, 0.05 * size))


def _vertices(contents: Contents, assembly: Assembly, random: np.random.Generator) -> Floats:
    """A dense mesh gets more of them than a plain one, but not all."""
    meshes = [part.mesh.positions for part in contents.shapes.parts] + [OCTANTS - 0.5] * len(contents.shapes.balls)
    weights = np.sqrt([len(points) for points in meshes])
    counts = random.multinomial(_LANDMARKS, weights / weights.sum()) if meshes else np.zeros(0, int)
    chosen = [np.zeros((0, 3))]
    for row in np.flatnonzero(counts):
        points = np.unique(meshes[row][random.integers(len(meshes[row]), size=counts[row])], axis=0)
        chosen.append(points @ assembly.matrices[row, :3, :3].T + assembly.matrices[row, :3, 3])
    return np.concatenate(chosen)


def shares_of(normals: NDArray[Any]) -> Floats:
    """How much a site counts toward each kind. The browser blends the same way, but starts at a steeper slant."""
    leaning = np.maximum(np.repeat(normals, 2, 1) * np.tile([1, -1], 3) - LEANING, 0) ** 2
    leaning = np.c_[leaning, ~leaning.any(1)]
    return np.asarray(leaning / leaning.sum(1, keepdims=True))


class _Cube(NamedTuple):
    level: int
    place: Integers
    sites: NDArray[Any]
    bricks: int
    need: float

    @property
    def cost(self) -> float:
        """In bricks. One full of foliage takes more time and bytes than one across a wall."""
        return self.bricks + len(self.sites) / 80


def divide(space: Space, world: World, in_air: bool, budget: int, run: Run) -> Leaves:
    """Split the cubes that need it most, until they cost about `budget`."""
    cubes = _examine(space, world, np.zeros(1, int), np.zeros((1, 3), int), in_air, run)
    while cubes:
        cubes.sort(key=lambda cube: -cube.need)
        room = budget - sum(cube.cost for cube in cubes)
        growth = np.cumsum([(7 if in_air else 3) * max(cube.cost, 1) for cube in cubes])
        count = min(sum(cube.need > 0.7 * cubes[0].need for cube in cubes), int(np.searchsorted(growth, room)))
        if count == 0:
            break
        levels = np.repeat([cube.level + 1 for cube in cubes[:count]], 8)
        places = np.concatenate([2 * cube.place + OCTANTS for cube in cubes[:count]])
        cubes[:count] = _examine(space, world, levels, places, in_air, run)
    cubes = [cube for cube in cubes if cube.bricks]
    for number, cube in enumerate(cubes):
        cube.sites["cube"] = number
    sites = joined([find_sites(world, np.zeros((0, 3)), np.zeros(0), in_air, 0, run), *(cube.sites for cube in cubes)])
    places = np.array([cube.place for cube in cubes], np.int64).reshape(-1, 3)
    return Leaves(np.array([cube.level for cube in cubes], np.int64), places, sites)


def _examine(space: Space, world: World, levels: Integers, places: Integers, in_air: bool, run: Run) -> list[_Cube]:
    """Those of some cubes that hold anything. They should grow as the root of the distance from detail."""
    sides = space.side / 2.0**levels
    corners = space.corner + places * sides[:, None]
    sites = find_sites(world, corners, sides, in_air, space.snug, run)
    faced = np.zeros((len(sides), AIR_KIND + 1), bool)
    which, kind = np.nonzero(shares_of(sites["normal"]))
    faced[sites["cube"][which], kind] = True

    centres, marks = corners + sides[:, None] / 2, space.landmarks
    squares = (centres**2).sum(1)[:, None] - 2 * centres @ marks.T + (marks**2).sum(1)
    nearest, _, third = np.sqrt(np.maximum(np.sort(np.partition(squares, 2)[:, :3]), 0)).T
    needs = sides**2 / (third + sides)
    if in_air:
        boxes = space.fog_boxes[:, :, None]
        foggy = ((corners < boxes[:, 1]) & (corners + sides[:, None] > boxes[:, 0])).all(2).any(0)
        needs *= np.where(foggy, 1, 0.1)
    else:
        creased = faced[:, :AIR_KIND].reshape(-1, 3, 2).any(2).sum(1) > 1
        needs *= np.where(creased, 1, 0.5)
    needs *= levels < FINEST_LEVEL
    # The rays may miss a small thing in a large cube, so one with a landmark is kept too.
    kept, ends = faced.any(1) | (nearest < 0.87 * sides), np.searchsorted(sites["cube"], np.arange(len(sides) + 1))
    return [
        _Cube(levels[at], places[at], picked(sites, slice(ends[at], ends[at + 1])), faced[at].sum(), needs[at])
        for at in np.flatnonzero(kept)
    ]
