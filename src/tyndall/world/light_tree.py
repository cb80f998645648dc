"""An eight-wide tree for choosing among lamps, by what they could give to a point or to a whole stretch of fog."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import Array, Record, Vec, Wide, device, maximum, minimum, rows, sqrt, total, where
from tyndall.optics.quadrics import cone_intervals, half_space_intervals
from tyndall.optics.vectors import FAR, Ray, WideVec, dots, offsets, shifted, spread
from tyndall.optics.warps import choose_lane
from tyndall.world.bvh import boxes, build_tree

Floats = NDArray[np.float64]
_ROOT = -1
_MARGIN = 1e-3
"""Radians by which cones are widened against rounding."""


class Branch(Record):
    """Eight groups of lamps. Each is bounded by a sphere, and lights only the inside of a cone."""

    x: Wide
    y: Wide
    z: Wide
    radius: Wide
    intensity: Wide
    axis_x: Wide
    axis_y: Wide
    axis_z: Wide
    setback: Wide
    """How far behind the centre the cone's tip is."""
    tangent_squared: Wide
    """Of the cone's half-angle; zero if the group lights the whole half-space ahead of the tip."""
    children: Annotated[Array[int], 8]
    """A branch's number, or a lamp's with its bits inverted."""
    parent: int
    """Eight times the branch, plus the lane."""
    has_cones: bool
    padding: Annotated[Array[int], 6]


class Bounds(NamedTuple):
    """Arrays with a row for each lamp or group."""

    centre: Floats
    radius: Floats
    intensity: Floats
    axis: Floats
    angle: Floats
    thickness: Floats
    """How far behind its centre, along its axis, it reaches."""


class Choice(NamedTuple):
    lamp: int
    chance: float
    """Zero if no lamp can give anything."""
    start: float
    end: float
    """With `start`, the part of the stretch that the lamp can reach."""
    foot: float
    gap: float


def build_light_tree(lamps: Bounds) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The branches, and each lamp's place among them."""
    reach = lamps.radius[:, None]
    tree = build_tree(boxes(lamps.centre - reach, lamps.centre + reach), 1)
    count, links = len(tree.nodes), tree.nodes["children"]
    present = links != 0
    lamp_of = tree.order[tree.leaves[~np.minimum(links, -1), 0]] if len(tree.order) else links
    branches = rows(Branch, count)
    branches["children"], branches["parent"][0] = np.where(links < 0, ~lamp_of, links), _ROOT
    places = np.zeros(len(lamps.radius), np.int32)
    places[lamp_of[links < 0]], branches["parent"][links[links > 0]] = (
        np.flatnonzero(links < 0),
        np.flatnonzero(links > 0),
    )

    # Rows of `every`: the branches, then the lamps, then one that stands for an absent child.
    every = Bounds(*(np.concatenate([np.zeros((count, *f.shape[1:])), f, np.zeros((1, *f.shape[1:]))]) for f in lamps))
    members = np.where(present, np.where(links < 0, count + lamp_of, links), -1)
    levels = [np.zeros(1, np.int32)]
    while len(below := links[levels[-1]][links[levels[-1]] > 0]):
        levels.append(below)
    for level in reversed(levels[1:]):
        merged = _merge(Bounds(*(field[members[level]] for field in every)), present[level])
        for field, values in zip(every, merged, strict=True):
            field[level] = values
    _store(branches, Bounds(*(field[members] for field in every)))
    return branches, places


def _merge(children: Bounds, present: NDArray[np.bool_]) -> Bounds:
    weights = (children.intensity + 1e-30) * present
    weights = (weights / weights.sum(1, keepdims=True))[..., None]
    centre = (children.centre * weights).sum(1)
    radius = ((np.linalg.norm(children.centre - centre[:, None], axis=2) + children.radius) * present).max(1)
    axis = (children.axis * weights).sum(1) + 1e-9
    axis /= np.linalg.norm(axis, axis=1, keepdims=True)
    angle = ((np.arccos((children.axis * axis[:, None]).sum(2).clip(-1, 1)) + children.angle) * present).max(1)
    return Bounds(centre, radius, children.intensity.sum(1), axis, angle, radius)


def _store(branches: NDArray[Any], groups: Bounds) -> None:
    angle = groups.angle + _MARGIN
    cone, half_space = angle < 1.5, angle < np.pi / 2 + 2 * _MARGIN
    # A group of lamps near a half-space, or wider, may light anything: its tip is out of sight behind it.
    exact_half = half_space & (groups.thickness == 0) & (groups.angle <= np.pi / 2)
    branches["setback"] = np.select([cone, exact_half], [groups.radius / np.sin(angle.clip(_MARGIN, 1.5)), 0], 10 * FAR)
    branches["tangent_squared"] = np.where(cone, np.tan(angle.clip(max=1.5)) ** 2, 0)
    branches["has_cones"] = (cone & (groups.intensity > 0)).any(1)
    branches["radius"], branches["intensity"] = np.maximum(groups.radius, 1e-3), groups.intensity
    for index, name in enumerate("xyz"):
        branches[name], branches[f"axis_{name}"] = groups.centre[..., index], groups.axis[..., index]


@device
def _importance_at(branch: Branch, position: Vec, facing: Vec) -> Wide:
    """`facing` is the normal of an opaque surface, or zero."""
    toward = offsets(position, WideVec(branch.x, branch.y, branch.z))
    distance_squared = dots(toward, toward)
    ahead = -dots(toward, WideVec(branch.axis_x, branch.axis_y, branch.axis_z))
    depth = ahead + branch.setback
    in_cone = distance_squared * 0.999999 - ahead * ahead <= branch.tangent_squared * depth * depth
    lit = (depth >= 0.0) & (in_cone | (branch.tangent_squared <= 0.0))
    reach_squared = maximum(distance_squared, 0.25 * branch.radius * branch.radius)
    importance = branch.intensity / reach_squared
    if total(abs(facing)) > 0.0:
        importance *= minimum(maximum(dots(toward, spread(facing)) + branch.radius, 0.0) / sqrt(reach_squared), 1.0)
    return where(lit, importance, Wide(0.0))


@device
def choose_for_point(branches: Array[Branch], position: Vec, facing: Vec, u: float) -> tuple[int, float]:
    """A lamp and its chance, which is zero if none can light the point."""
    entry, chance = 0, 1.0
    while entry >= 0 and chance > 0.0:
        lane, step_chance, u = choose_lane(_importance_at(branches[entry], position, facing), u)
        entry, chance = branches[entry].children[lane], chance * step_chance
    return ~entry, chance


@device
def chance_for_point(branches: Array[Branch], place: int, position: Vec, facing: Vec) -> float:
    """Of `choose_for_point` ending at that place in the tree."""
    chance = 1.0
    while place != _ROOT:
        importance = _importance_at(branches[place >> 3], position, facing)
        chance *= importance[place & 7] / max(total(importance), 1e-37)
        place = branches[place >> 3].parent
    return chance


@device
def _lit_intervals(branch: Branch, nearest: WideVec, direction: Vec) -> tuple[Wide, Wide]:
    """Where a ray is in each cone, measured from its closest approach, which is at `nearest` from the centre."""
    axis = WideVec(branch.axis_x, branch.axis_y, branch.axis_z)
    ahead, climb = dots(nearest, axis), dots(spread(direction), axis)
    depth = ahead + branch.setback
    start, end = half_space_intervals(Wide(-FAR), Wide(FAR), depth, climb)
    if not branch.has_cones:
        return start, end
    aside, drift, widening = (
        shifted(nearest, axis, -ahead),
        shifted(spread(direction), axis, -climb),
        branch.tangent_squared,
    )
    a, b = dots(drift, drift) - widening * climb * climb, dots(aside, drift) - widening * depth * climb
    cone_start, cone_end = cone_intervals(a, b, dots(aside, aside) - widening * depth * depth, depth, climb)
    return where(widening > 0.0, cone_start, start), where(widening > 0.0, cone_end, end)


@device
def _approach(branch: Branch, ray: Ray) -> tuple[Wide, WideVec]:
    """How far along a ray it is nearest to each centre, and its offset from the centre there."""
    from_centre = offsets(-ray.origin, WideVec(-branch.x, -branch.y, -branch.z))
    foot = -dots(from_centre, spread(ray.direction))
    return foot, shifted(from_centre, spread(ray.direction), foot)


@device
def reach_along(branches: Array[Branch], place: int, ray: Ray) -> Choice:
    """As `choose_for_stretch` would give for the lamp at that place, on an endless ray."""
    branch, lane = branches[place >> 3], place & 7
    foot, nearest = _approach(branch, ray)
    near, far = _lit_intervals(branch, nearest, ray.direction)
    gap = max(sqrt(dots(nearest, nearest)[lane]), 0.5 * branch.radius[lane])
    return Choice(~branch.children[lane], 1.0, foot[lane] + near[lane], foot[lane] + far[lane], foot[lane], gap)


@device
def choose_for_stretch(
    branches: Array[Branch], ray: Ray, start: float, end: float, extinction: float, u: float
) -> Choice:
    """Chosen by the integral of 1 / r² over the part of the stretch that a lamp can reach, dimmed by the fog."""
    entry, chance = 0, 1.0
    while True:
        branch = branches[entry]
        foot, nearest = _approach(branch, ray)
        near, far = _lit_intervals(branch, nearest, ray.direction)
        near, far = maximum(near, start - foot), minimum(far, end - foot)
        gap_squared = maximum(dots(nearest, nearest), 0.25 * branch.radius * branch.radius)
        to_near, to_far = sqrt(gap_squared + near * near), sqrt(gap_squared + far * far)
        # The angle swept is taken as twice the sine of its half, which is never out by more than pi / 2.
        ends = to_near * to_far
        bend = maximum(ends + gap_squared + near * far, 2e-3 * ends)
        integral = minimum((far - near) / sqrt(0.5 * ends * bend), 2.0 / sqrt(gap_squared))
        closest = minimum(maximum(near, 0.0), far)
        depth = extinction * maximum(
            foot + closest - start + sqrt(gap_squared + closest * closest) - branch.radius, 0.0
        )
        importance = branch.intensity * integral / (1.0 + depth * (1.0 + depth * (0.5 + 0.15 * depth)))
        lane, step_chance, u = choose_lane(where(near < far, importance, Wide(0.0)), u)
        entry, chance = branch.children[lane], chance * step_chance
        if entry < 0 or chance == 0.0:
            first, last = max(foot[lane] + near[lane], start), min(foot[lane] + far[lane], end)
            return Choice(~entry, chance, first, last, foot[lane], sqrt(gap_squared[lane]))
