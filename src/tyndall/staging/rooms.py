"""Find the places inside a model where a person could stand."""

from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tyndall.contents import Shapes
from tyndall.contents.cache import remembered
from tyndall.contents.extent import shape_outlines
from tyndall.contents.placing import transformed
from tyndall.staging.rays import Floats, all_round, first_surface

EYE_HEIGHT = 1.6
_HEADROOM = 2.05
_COLUMNS = 600
_STOREYS = 12
_MOST_TRIED = 400
_MOST_KEPT = 160

_found: WeakKeyDictionary[Shapes, "Interior | None"] = WeakKeyDictionary()


@dataclass(frozen=True)
class Interior:
    """Places to look from, with a floor below, walls around and a roof above."""

    eyes: Floats
    kind: Literal["daylit", "sealed", "solid"]
    """Whether they see sky, through an opening or through glass; or else the fronts of walls; or else their backs."""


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


@remembered
def open_side(shapes: Shapes) -> Floats | None:
    """If the model is a box with one wall missing, as a stage set is, the axis that leads out through that side."""
    if not shapes.parts:
        return None
    low, high = _corners(shapes)
    if not (high - low).all():
        return None
    sides = np.array([(0, 1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)], float)[:, None]
    on_face = np.where(sides == 0, np.random.default_rng(0).uniform(-0.45, 0.45, (5, 100, 3)), 0.51 * sides)
    depths = first_surface(shapes, (low + high) / 2 + on_face * (high - low), -sides).distance
    walled = (depths < 0.2 * np.abs(sides) @ (high - low)).mean(axis=1)
    gap = 1 + walled[1:].argmin()
    return sides[gap, 0] if walled[gap] < 0.25 and np.delete(walled, gap).min() > 0.75 else None


def _corners(shapes: Shapes) -> tuple[Floats, Floats]:
    outline = np.concatenate(shape_outlines(shapes))
    return outline.min(axis=0), outline.max(axis=0)


def _survey(shapes: Shapes) -> Interior | None:
    low, high = _corners(shapes)
    if (high - low).min() < _HEADROOM or open_side(shapes) is not None:
        return None
    random = np.random.default_rng(0)
    floors, headroom = _floors(shapes, _columns(shapes, low, high, random))
    metre = _metre(headroom)
    eyes = random.permutation(floors[headroom > _HEADROOM * metre])[:_MOST_TRIED] + np.array([0, EYE_HEIGHT * metre, 0])
    directions = all_round(96)
    seen = first_surface(shapes, eyes[:, None], directions)
    # A floor stretches out underfoot, which a table top, or the inside of a statue, does not.
    down = directions[:, 1] < -0.6
    level_floor = (np.abs(seen.distance[:, down] * directions[down, 1] / metre + EYE_HEIGHT) < 0.06).mean(axis=1) >= 0.5
    elbow_room = np.median(seen.distance[:, np.abs(directions[:, 1]) <= 0.3], axis=1) > 0.9 * metre
    indoors = np.flatnonzero(are_enclosed(seen.distance, directions) & level_floor & elbow_room)
    if len(indoors) <= max(0.08 * len(eyes), 6) or _are_niches(seen.distance[indoors] / metre):
        return None
    eyes = eyes[indoors[:_MOST_KEPT]]
    sky = np.isinf(first_surface(shapes, eyes[:, None], all_round(640), through_glass=True).distance).sum(axis=1)
    # A solid may have cracks, but no more.
    if sky.max() <= 2 and _is_inside_a_solid(shapes, eyes[0]):
        return Interior(eyes, "solid")
    return Interior(eyes[sky > 0], "daylit") if sky.any() else Interior(eyes, "sealed")


def _are_niches(metres: Floats) -> bool:
    """Whether the places, given by the lengths of their rays, are both small and wide open."""
    escapes = np.isinf(metres)
    reach = np.percentile(np.where(escapes, 0, metres), 95, axis=1)
    return bool(np.median(escapes.mean(axis=1)) > 0.09 and np.median(reach) < 4)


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
    """Its length in the model's units. No room is 150 m high, so such a model is in centimetres or millimetres."""
    heights = headroom[np.isfinite(headroom)]
    typical = heights @ heights / heights.sum() if heights.any() else 0
    return 1.0 if typical < 150 else 100.0 if typical < 1500 else 1000.0


def _is_inside_a_solid(shapes: Shapes, point: Floats) -> bool:
    """Whether the backs of triangles surround the point, as inside a crate or a van, rather than their fronts.

    This is the winding number: the sum of the triangles' signed solid angles, by Van Oosterom and Strackee's formula.
    """
    total = 0.0
    for part in shapes.parts:
        spokes = transformed(part.mesh.positions, part.world_from_mesh) - point
        spokes /= np.maximum(np.linalg.norm(spokes, axis=1, keepdims=True), 1e-30)
        a, b, c = spokes[part.mesh.triangles.T]
        angles = 2 * np.arctan2(np.vecdot(a, np.cross(b, c)), 1 + np.vecdot(a, b + c) + np.vecdot(b, c))
        total += angles.sum() * np.sign(np.linalg.det(part.world_from_mesh))
    return total > 2 * np.pi
