"""Where cards go: along each shaft of sunlight and each narrow spot's beam, and around every other lamp."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from tyndall.bake.cards.tracing import scattering_at
from tyndall.bake.voxels.lamps import SharpLight
from tyndall.bake.voxels.lattices import Lattice
from tyndall.world.world import World

Floats = NDArray[np.float64]

_WIDEST_BEAM = np.radians(35)
_SURVEY = (96, 96, 40)
_SLENDERNESS = 0.11
"""Shafts are split until they are about this thick for their length."""
_MOST_SHAFTS = 48


@dataclass(frozen=True, eq=False)
class Site:
    """A cone or cylinder of fog that one card stands for."""

    light: int
    start: Floats
    end: Floats
    radii: tuple[float, float]
    is_halo: bool = False
    neighbours: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    """The starts of all the parallel shafts that share its light, its own first."""
    blend: float = 1.0
    """The distance over which it gives way to those."""

    @property
    def frame(self) -> Floats:
        return frame_about(self.end - self.start)

    def share(self, points: Floats) -> Floats:
        """How much of the light at some points is this card's to show."""
        if not len(self.neighbours):
            return np.ones(points.shape[:-1])
        across = self.frame[:2].T
        return _shares(points @ across, self.neighbours @ across, self.blend)[..., 0]


def frame_about(axis: Floats) -> Floats:
    """Rows: two directions across an axis, and the axis."""
    axis = axis / np.linalg.norm(axis)
    first = np.cross(np.eye(3)[abs(axis).argmin()], axis)
    first /= np.linalg.norm(first)
    return np.array([first, np.cross(axis, first), axis])


def centres(count: int) -> Floats:
    """Of so many equal steps from 0 to 1."""
    return (np.arange(count) + 0.5) / count


def place_cards(world: World, light: SharpLight, fog: Lattice) -> list[Site]:
    place, aim = np.array(light.stated.place[:3]), np.array(light.stated.aim)
    if light.stated.place[3] == 0:
        return _shafts(world, light.number, -place, fog.corners)
    free_path = 1 / max(max(volume.density) for volume in fog.volumes)
    farthest, angle = np.linalg.norm(fog.corners - place, axis=1).max(), np.linalg.norm(aim)
    if 0 < angle <= _WIDEST_BEAM:
        return _beam(world, light.number, place, aim / angle, np.tan(angle), farthest)
    outside = np.linalg.norm(place - place.clip(fog.corners.min(0), fog.corners.max(0)))
    radius, axis = outside + min(0.7 * free_path, 0.5 * fog.sides.max()), aim / angle if angle else np.array([0, -1, 0])
    return [Site(light.number, place - radius * axis, place + radius * axis, (radius, radius), is_halo=True)]


def _beam(world: World, light: int, apex: Floats, axis: Floats, slope: float, farthest: float) -> list[Site]:
    """It ends where surfaces have stopped the light, or the fog has."""
    sideways, distances = (2 * centres(12) - 1) * slope, centres(256) ** 2 * farthest
    rays = np.stack(np.meshgrid(sideways, sideways, 1.0), -1).reshape(-1, 3) @ frame_about(axis)
    power = scattering_at(world, light, apex + rays[:, None] * distances[:, None]).power.sum((0, 2)) * distances**2
    lit = np.flatnonzero(power > 0.004 * power.max())
    if not len(lit):
        return []
    near, far = (np.array([max(lit[0] - 1, 0), lit[-1] + 2]) / 256) ** 2 * farthest
    return [Site(light, apex + near * axis, apex + far * axis, (1.1 * slope * near, 1.1 * slope * far))]


def _shafts(world: World, light: int, axis: Floats, corners: Floats) -> list[Site]:
    """Survey the fog along the sun's rays, and gather the lit rays into bundles."""
    frame = frame_about(axis)
    low, high = (corners @ frame.T).min(0), (corners @ frame.T).max(0)
    steps = (high - low) / _SURVEY
    places = low + (np.moveaxis(np.indices(_SURVEY), 0, -1) + 0.5) * steps
    power = scattering_at(world, light, places @ frame).power.sum(-1).reshape(-1, _SURVEY[2])
    lit = power > 0.004 * power.max()
    rays, lit = places[:, :, 0, :2].reshape(-1, 2)[lit.any(1)], lit[lit.any(1)]
    if not len(rays):
        return []
    width = max(_SLENDERNESS * lit.sum(1).mean() * steps[2], 2 * steps[:2].max())
    middles, spread = _bundles(rays, width)
    blend = 0.4 * spread + 0.5 * steps[:2].max()
    shares, sites = _shares(rays, middles, blend), []
    for index, middle in enumerate(middles):
        own = shares[:, index] > 0.01
        radius = np.linalg.norm(rays[own] - middle, axis=1).max() + 1.5 * steps[:2].max()
        along = np.flatnonzero(lit[own].any(0))
        start, end = (np.r_[middle, low[2] + step * steps[2]] @ frame for step in (along[0] - 1, along[-1] + 2))
        sites.append(Site(light, start, end, (radius, radius), False, np.roll(middles, -index, 0) @ frame[:2], blend))
    return sites


def _bundles(rays: Floats, width: float) -> tuple[Floats, float]:
    """Middles that leave no ray further off than `width`, if few enough do, and the furthest that one is."""
    middles = rays[:1]
    while len(middles) < _MOST_SHAFTS and (gaps := _squares(rays, middles).min(1)).max() > (1.4 * width) ** 2:
        middles = np.r_[middles, rays[None, gaps.argmax()]]
    for _ in range(8):  # Lloyd's algorithm
        nearest = _squares(rays, middles).argmin(1)
        middles = np.array([rays[nearest == index].mean(0) for index in np.unique(nearest)])
    return middles, float(np.sqrt(_squares(rays, middles).min(1).max()))


def _squares(points: Floats, middles: Floats) -> Floats:
    return np.asarray(((points[..., None, :] - middles) ** 2).sum(-1))


def _shares(points: Floats, middles: Floats, blend: float) -> Floats:
    """They sum to 1 at every point, so that the cards together show all of the light once."""
    squares = _squares(points, middles)
    weights = np.exp((squares.min(-1, keepdims=True) - squares) / blend**2)
    return np.asarray(weights / weights.sum(-1, keepdims=True))
