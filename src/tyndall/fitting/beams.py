"""Solids to try that come from what the lights and the geometry say: shafts, beams, halos and glows."""

import numpy as np

from tyndall.bake.tracer import Tracer
from tyndall.fitting.blobs import blobs, lacking, parts_of, seen_points, spread_sizes
from tyndall.fitting.sights import FARTHEST, Floats, Sights, points_on
from tyndall.fitting.solids import SOLID, Solids, new_solids
from tyndall.optics.fog_profiles import BOX, CONE, CYLINDER, SPHERE
from tyndall.scene import PointLight, RectLight, SpotLight, Sun
from tyndall.scene.placement import looking_along, unit
from tyndall.world.probe import cast

_BLOBS, _GLOWS, _PARTS, _SHAFTS, _HALOS = 90, 30, 70, 70, 130
"""How many of each are offered in a round."""
_PROBES = np.geomspace(1 / 400, 1.5, 28)
"""Where a shaft's extent is felt for, as shares of the scene's size."""
_WIDEST_BEAM = 70.0


class LightOffers:
    """Positions are relative to the tracer's origin, as the sights' are."""

    def __init__(self, tracer: Tracer, sights: Sights, random: np.random.Generator) -> None:
        self.tracer, self.random = tracer, random
        foggy = sights[:4096][sights["depth"][:4096].any(1)]
        points = seen_points(foggy, random)
        self.size = 2.5 * float(np.median(np.linalg.norm(points - np.median(points, 0), axis=1))) + 1e-6
        """Roughly how far the fog that is seen reaches."""
        medium = tracer.medium(points + tracer.origin)
        self.anisotropy = float(np.average(medium.anisotropy, weights=medium.scattering.sum(1) + 1e-30))
        self.extinction = float(np.median(medium.extinction.mean(1)))
        lamps = [light for light in tracer.lights if not isinstance(light, Sun)]
        rects = [light for light in tracer.contents.lights if isinstance(light, RectLight)]
        self.suns = [(index, light.axis) for index, light in enumerate(tracer.lights) if isinstance(light, Sun)]
        self.halos = np.concatenate([np.zeros(0, SOLID), *map(self._around, lamps), *map(self._before, rects)])

    def __call__(self, solids: Solids, sights: Sights, lack: Floats) -> Solids:
        random = self.random
        halos = self.halos[random.permutation(len(self.halos))[:_HALOS]]
        shafts = [self._shafts(lacking(sights, lack, 12 * _SHAFTS, random), *sun) for sun in self.suns]
        general = self._blobs(lacking(sights, lack, _BLOBS, random)), self._glows(sights)
        return np.concatenate([halos, *shafts, *general, parts_of(solids, _PARTS, random)])

    def _blobs(self, sights: Sights) -> Solids:
        """Half shine alike all round, and half most toward an eye that lacks light."""
        radii = spread_sizes(0.06 * self.size, 2 * self.size, len(sights), self.random)
        solids = blobs(seen_points(sights, self.random), radii, self.random)
        solids["hardest"] = np.where(solids["shape"] == SPHERE, 1, 0.5)
        solids["toward"], solids["directed"], solids["anisotropy"] = -sights["direction"], 1, self.anisotropy / 2
        solids["ambient"][::2] = 0.01
        return solids

    def _glows(self, sights: Sights) -> Solids:
        """A bright surface lights the fog before it as a lamp behind it would."""
        chances = sights["behind"].mean(1).astype(float) ** 2 * (sights["length"] < FARTHEST) + 1e-30
        bright = sights[self.random.choice(len(sights), _GLOWS, p=chances / chances.sum())]
        bright = bright[bright["length"] < FARTHEST]
        hits = cast(
            self.tracer.contents.shapes, bright["origin"] + self.tracer.origin, bright["direction"].astype(float)
        )
        found = np.isfinite(hits.distance)
        places, normals = points_on(bright[found], hits.distance[found]), hits.normal[found]
        radii = spread_sizes(0.15 * self.size, self.size, len(places), self.random)[:, None]
        axes = radii[:, None] * np.eye(3)
        return self._spreading(places + 0.5 * radii * normals, axes, places - 0.55 * radii * normals, hardest=1)

    def _spreading(self, centre: Floats, axes: Floats, source: Floats, **fields: float | Floats) -> Solids:
        light = {"directed": 1, "has_source": True, "anisotropy": self.anisotropy, "fade": self.extinction}
        return new_solids(centre, axes, toward=source, **(light | fields))

    def _around(self, lamp: PointLight | SpotLight) -> Solids:
        """Halos lean to where the lamp's light gets out. A spot also has cones that reach as far as its light."""
        place = np.array(lamp.position) - self.tracer.origin
        if isinstance(lamp, SpotLight) and lamp.outer_angle < _WIDEST_BEAM:
            return self._beams(place, lamp)
        ways = self.random.normal(size=(128, 3))
        ways /= np.linalg.norm(ways, axis=1, keepdims=True)
        ways = ways[ways @ lamp.axis > np.cos(np.radians(lamp.outer_angle))] if isinstance(lamp, SpotLight) else ways
        free = self._free(place, ways)[:, None]
        radii = self.size * np.array([0.04, 0.12, 0.3, 0.8])
        leans = np.array([(ways * np.minimum(free, radius)).mean(0) for radius in radii])
        halos = self._spreading(place + 1.5 * leans, radii[:, None, None] * np.eye(3), place, hardest=1)
        shaded = (ways * (free < 0.1 * self.size)).mean(0)
        if np.linalg.norm(shaded) < 0.05:
            return halos
        return np.concatenate([halos, self._cones(place, -shaded, _WIDEST_BEAM, radii[1:3], 0.8)])

    def _free(self, place: Floats, ways: Floats) -> Floats:
        """How far light gets from a place."""
        hits = cast(self.tracer.contents.shapes, np.tile(place + self.tracer.origin, (len(ways), 1)), ways)
        return np.minimum(np.where(hits.clear, np.inf, hits.distance), 4 * self.size)

    def _beams(self, place: Floats, spot: SpotLight) -> Solids:
        turns, angle = np.linspace(0, 2 * np.pi, 24), np.radians(0.9 * spot.outer_angle)
        rim = np.c_[np.sin(angle) * np.cos(turns), np.sin(angle) * np.sin(turns), np.full(24, -np.cos(angle))]
        reach = self._free(place, rim @ looking_along(spot.axis).T).max() * np.array([1.05, 0.5])
        softness = 1 - (spot.inner_angle / spot.outer_angle) ** 2
        return self._cones(place, spot.axis, spot.outer_angle * (1 - 0.1 * softness), reach, softness)

    def _cones(self, tip: Floats, axis: Floats, degrees: float, lengths: Floats, softness: float) -> Solids:
        right, up, back = looking_along(axis).T
        width = np.tan(np.radians(degrees))
        axes = lengths[:, None, None] * np.column_stack([right * width, back / 2, up * width])
        return self._spreading(tip - axes[:, :, 1], axes, tip, shape=CONE, pinned=True, softness=softness)

    def _before(self, rect: RectLight) -> Solids:
        """Lobes that touch its front, lit from a point behind it."""
        place, side = np.array(rect.position) - self.tracer.origin, np.linalg.norm(np.ptp(rect.corners(), axis=0))
        radii = (side + self.size * np.array([0.05, 0.15, 0.4, 1]))[:, None]
        source = place - 0.3 * side * rect.axis
        return self._spreading(place + 0.98 * radii * rect.axis, radii[:, None] * np.eye(3), source, hardest=0.5)

    def _sunlit(self, points: Floats, sun: int) -> Floats:
        """Above zero in fog that the sun reaches."""
        flat = points.reshape(-1, 3) + self.tracer.origin
        light = self.tracer.direct(flat).illuminance[:, sun].sum(1) * self.tracer.medium(flat).scattering.sum(1)
        return np.asarray(light.reshape(points.shape[:-1]))

    def _shafts(self, sights: Sights, sun: int, axis: Floats) -> Solids:
        """From sunlit points, prisms along the sun that are grown until they meet shadow."""
        centres = seen_points(sights, self.random)
        centres = centres[self._sunlit(centres, sun) > 0][: _SHAFTS // len(self.suns) + 1]
        edges = np.array([self._edges(axis) for _ in centres]).reshape(-1, 3, 3)
        halves = np.zeros((len(centres), 3))
        steps, widths = self.size * _PROBES, self.size * np.gradient(_PROBES)
        # A thin bar's shadow may be bridged: each side ends where light most outweighs shadow.
        dislike = spread_sizes(0.5, 8, len(centres), self.random)[:, None, None]
        for edge in (0, 2, 1, 0, 2):
            ways = edges[:, None, None, :, edge] * (np.array([-1, 1])[:, None] * steps)[..., None]
            lit = self._sunlit(centres[:, None, None] + ways, sun) > 0
            reach = (steps + widths / 2)[np.where(lit, widths, -dislike * widths).cumsum(2).argmax(2)]
            centres = centres + edges[:, :, edge] * (reach[:, 1:] - reach[:, :1]) / 2
            halves[:, edge] = reach.mean(1)
        shapes = np.where(self.random.random(len(centres)) < 0.75, BOX, CYLINDER)
        shafts = new_solids(centres, edges * halves[:, None], shape=shapes, softness=0.2, directed=1, toward=axis)
        shafts["anisotropy"], shafts["fade"] = self.anisotropy, np.minimum(self.extinction, 3 / halves[:, 1])
        return shafts

    def _edges(self, axis: Floats) -> Floats:
        """A prism's edges, Y along the sun. Its ends lie in a plane of the world's axes, as windows and floors do."""
        facing = self.random.choice(3, p=np.abs(axis) / np.abs(axis).sum())
        first, second = np.delete(np.eye(3), facing, axis=0)
        turn = self.random.uniform(0, np.pi) * (self.random.random() < 0.3)
        cosine, sine = np.cos(turn), np.sin(turn)
        return np.column_stack([cosine * first + sine * second, -unit(axis), cosine * second - sine * first])
