"""Find the places inside a model where a person could stand."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tyndall.contents import Shapes
from tyndall.contents.extent import shape_outlines
from tyndall.contents.placing import transformed
from tyndall.staging.rays import Floats, all_round, first_surface

EYE_HEIGHT = 1.6
_HEADROOM = 2.05
_COLUMNS = 600
_STOREYS = 12
_MOST_TRIED = 400
_MOST_KEPT = 96

_found: WeakKeyDictionary[Shapes, "Interior | None"] = WeakKeyDictionary()


@dataclass(frozen=True)
class Interior:
    """Places to look from, with a floor below, walls around and a roof above."""

    eyes: Floats
    daylit: NDArray[np.bool_]
    """Which of them see some sky, through an opening or through glass."""
    metre: float
    """Its length in the model's units, since some models are drawn in centimetres or millimetres."""


def find_interior(shapes: Shapes) -> Interior | None:
    """None if the model is a thing to look at rather than a place to be in."""
    if shapes not in _found:
        _found[shapes] = _survey(shapes) if shapes.parts else None
    return _found[shapes]


def are_enclosed(distances: Floats, directions: Floats) -> NDArray[np.bool_]:
    """For places x directions of rays: whether most of those that go up, and most that go sideways, are stopped."""
    stopped = np.isfinite(distances)
    roofed = stopped[:, directions[:, 1] > 0.3].mean(axis=1) >= 0.6
    return np.asarray(roofed & (stopped[:, np.abs(directions[:, 1]) <= 0.3].mean(axis=1) >= 0.6))


def _survey(shapes: Shapes) -> Interior | None:
    outline = np.concatenate(shape_outlines(shapes))
    low, high = outline.min(axis=0), outline.max(axis=0)
    if (high - low).min() < _HEADROOM:
        return None
    random = np.random.default_rng(0)
    floors, headroom = _floors(shapes, _columns(shapes, low, high, random))
    metre = _metre(headroom)
    eyes = random.permutation(floors[headroom > _HEADROOM * metre])[:_MOST_TRIED] + np.array([0, EYE_HEIGHT * metre, 0])
    directions = all_round(96)
    seen = first_surface(shapes, eyes[:, None], directions)
    level_floor = (seen.normal[:, directions[:, 1] < -0.5, 1] > 0.995).mean(axis=1) >= 0.5
    elbow_room = np.median(seen.distance[:, np.abs(directions[:, 1]) <= 0.3], axis=1) > 0.9 * metre
    indoors = np.flatnonzero(are_enclosed(seen.distance, directions) & level_floor & elbow_room)
    if len(indoors) <= 0.08 * len(eyes):
        return None
    indoors = indoors[:_MOST_KEPT]
    daylit = np.isinf(first_surface(shapes, eyes[indoors, None], all_round(640), through_glass=True).distance)
    # The inside of a plain closed block is not a room.
    lived_in = daylit.any(axis=1) | _are_furnished(seen.distance[indoors], seen.normal[indoors], directions)
    return Interior(eyes[indoors[lived_in]], daylit.any(axis=1)[lived_in], metre) if lived_in.any() else None


def _columns(shapes: Shapes, low: Floats, high: Floats, random: np.random.Generator) -> Floats:
    """Points above the model: some anywhere, and most between its vertices, so that a wide yard hides no house."""
    weights = np.sqrt([len(part.mesh.triangles) for part in shapes.parts])
    parts = [shapes.parts[index] for index in random.choice(len(weights), _COLUMNS, p=weights / weights.sum())]
    vertices = np.array(
        [
            transformed(
                part.mesh.positions[part.mesh.triangles.flat[int(at * part.mesh.triangles.size)]], part.world_from_mesh
            )
            for part, at in zip(parts, random.random(_COLUMNS), strict=True)
        ]
    )
    between = vertices + random.random((_COLUMNS, 3)) * (random.permutation(vertices) - vertices)
    columns = np.concatenate([between, random.uniform(low, high, (_COLUMNS // 2, 3))])
    columns[:, 1] = high[1] + 0.01 * (high[1] - low[1])
    return columns


def _floors(shapes: Shapes, starts: Floats) -> tuple[Floats, Floats]:
    """The level surfaces straight below the starts, and the clear height over each: infinite under the open sky."""
    step = np.array([0, 1e-5 * np.abs(starts).max(), 0])
    floors, headroom = [], []
    for storey in range(_STOREYS):
        drop, normal = first_surface(shapes, starts, (0, -1, 0))
        landed = np.isfinite(drop)
        starts, drop, level = starts[landed], drop[landed], normal[landed, 1] > 0.95
        starts[:, 1] -= drop
        floors.append(starts[level])
        headroom.append(drop[level] if storey else np.full(level.sum(), np.inf))
        starts = starts - step
    return np.concatenate(floors), np.concatenate(headroom)


def _metre(headroom: Floats) -> float:
    """No room is 150 m high, so a model whose rooms are is drawn in a smaller unit."""
    heights = headroom[np.isfinite(headroom)]
    typical = heights @ heights / heights.sum() if heights.any() else 0
    return 1.0 if typical < 150 else 100.0 if typical < 1500 else 1000.0


def _are_furnished(distances: Floats, normals: Floats, directions: Floats) -> NDArray[np.bool_]:
    """Whether much of what is seen stands proud of the rest. In an empty convex shell, nothing is behind any wall."""
    points = np.where(np.isfinite(distances), distances, 0)[..., None] * directions
    heights = normals @ points.transpose(0, 2, 1) - (normals * points).sum(axis=2, keepdims=True)
    proud = heights.min(axis=2) < -0.1 * np.median(distances, axis=1, keepdims=True)
    upright_or_level = (np.abs(normals[..., 1]) < 0.05) | (np.abs(normals[..., 1]) > 0.995)
    return np.asarray((proud.mean(axis=1) > 0.1) & (upright_or_level.mean(axis=1) > 0.6))
