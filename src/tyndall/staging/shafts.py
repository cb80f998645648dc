"""Choose, together, a view of a room and a sun whose shafts cross it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.contents import Shapes
from tyndall.scene import BoxFog
from tyndall.staging.rays import Floats, Seen, first_surface, heading

_AZIMUTHS = np.arange(0.0, 360, 10)
_ELEVATIONS = np.array([-24.0, -15, -6, 3, 12, 21])
_FAN = heading(_AZIMUTHS[:, None], _ELEVATIONS)
"""The rays cast from each eye. A view is the nine columns around its azimuth."""
_TURN = np.abs((_AZIMUTHS[:, None] - _AZIMUTHS + 180) % 360 - 180)
_IN_VIEW = (_TURN < 45) / 9
_MID_VIEW = np.maximum(40 - _TURN, 0) / 160
"""Weights, which sum to 1, for a mean over a view and for one that favours its middle."""

_SUN_AZIMUTHS = np.arange(7.5, 360, 15)
_SUN_ELEVATIONS = {14.0: 0.6, 22.0: 1.0, 32.0: 0.9, 46.0: 0.7, 64.0: 0.5}
"""With how welcome each is. A low sun can be looked toward, but slanting shafts read better than level ones."""
_OVERHEAD = heading([0, 120, 240], 62)
_MOST_EYES = 32
_MOST_SUNS = 12
_ANISOTROPY = BoxFog.model_fields["anisotropy"].default
_POINTS_ON_A_RAY = 4


class View(NamedTuple):
    eye: Floats
    target: Floats
    sunlight: Floats | None
    """Its direction of travel; None if no sun reaches the air in view."""


def best_view(
    shapes: Shapes, eyes: Floats, *, sunlight: Floats | None, choose_sun: bool, target: Floats | None = None
) -> View:
    """The best view from any of `eyes`, toward `target` if there is one, with the given sun or a chosen one."""
    seen = first_surface(shapes, eyes[:, None, None], _FAN)
    depths = _depths(seen.distance)
    appeal = _appeal(shapes, eyes, seen, depths)
    if target is not None:
        appeal *= _facing(shapes, eyes, target)
    best = np.argsort(-appeal.max(axis=1), kind="stable")[:_MOST_EYES]
    eyes, depths, appeal = eyes[best], depths[best], appeal[best]
    along = (np.arange(_POINTS_ON_A_RAY) + np.random.default_rng(0).random((*depths.shape, 1))) / _POINTS_ON_A_RAY
    air = eyes[:, None, None, None] + (0.98 * along * depths[..., None])[..., None] * _FAN[:, :, None]
    roofed = np.isfinite(first_surface(shapes, air[..., None, :], _OVERHEAD).distance).sum(axis=-1) >= 2
    suns = _likely_suns(shapes, air[roofed]) if choose_sun else [] if sunlight is None else [-sunlight]
    # The last choice is no sun at all, which wins only where none shows.
    shafts = np.array([*(_shafts(shapes, eyes, air, roofed, sun) for sun in suns), np.full(appeal.shape, 1e-4)])
    sun, eye, azimuth = np.unravel_index((shafts * appeal).argmax(), shafts.shape)
    if target is None:
        target = eyes[eye] + _aim(depths[eye], int(azimuth), suns[sun][1] if sun < len(suns) else 0.0)
    return View(eyes[eye], target, -suns[sun] if sun < len(suns) else None)


def _depths(distances: Floats) -> Floats:
    """How much of the room's air each ray crosses. One that leaves the room counts as a typical one from its eye."""
    stopped = np.isfinite(distances)
    logs = np.log(np.maximum(distances, 1e-9), where=stopped, out=np.zeros_like(distances))
    typical = np.exp(logs.sum(axis=(1, 2), keepdims=True) / np.maximum(stopped.sum(axis=(1, 2), keepdims=True), 1))
    return np.where(stopped, np.clip(distances, 1e-9, 6 * typical), typical)


def _in_view(values: Floats) -> Floats:
    """From eyes x azimuths x elevations, the mean over each view."""
    return np.asarray(values.mean(axis=2) @ _IN_VIEW)


def _appeal(shapes: Shapes, eyes: Floats, seen: Seen, depths: Floats) -> Floats:
    """For each eye and azimuth: a good view is deep, has nothing in its face, and shows things and a little sky."""
    space = np.sqrt(np.exp(_in_view(np.log(depths))) / _in_view(depths**-4.0) ** 0.25)
    outdoors = np.isinf(seen.distance)
    beside = first_surface(shapes, eyes[:, None, None], heading(_AZIMUTHS[:, None] + 2, _ELEVATIONS + 2))
    detail = _in_view(((seen.normal * beside.normal).sum(axis=3) < 0.95) & ~outdoors)
    sky = _in_view(outdoors)
    return np.asarray(space * (0.1 + detail) * (1 + sky / (sky + 0.02)) * (1.01 - sky) ** 7)


def _facing(shapes: Shapes, eyes: Floats, target: Floats) -> Floats:
    """1 for the one view from each eye that faces the target, and less if something is in the way."""
    offsets = target - eyes
    gaps = np.linalg.norm(offsets, axis=1) + 1e-30
    clear = np.minimum(first_surface(shapes, eyes, offsets / gaps[:, None], through_glass=True).distance / gaps, 1)
    facing = np.eye(len(_AZIMUTHS))[(offsets @ heading(_AZIMUTHS, 0).T).argmax(axis=1)]
    return np.asarray(facing * (1e-3 + clear[:, None] ** 4))


def _sunlit(shapes: Shapes, air: Floats, toward_sun: Floats) -> Floats:
    return np.isinf(first_surface(shapes, air, toward_sun, through_glass=True).distance).astype(float)


def _contrast(lit_share: Floats) -> Floats:
    """Shafts need both light and shade. This peaks with about a sixth of the air lit."""
    return np.asarray(lit_share / (lit_share + 0.12) * (1 - lit_share) ** 2)


def _likely_suns(shapes: Shapes, air: Floats) -> list[Floats]:
    """The directions toward the few suns that come in best, no two at one azimuth."""
    suns = heading(_SUN_AZIMUTHS[:, None], list(_SUN_ELEVATIONS))
    if not len(air):
        return []
    sample = np.random.default_rng(0).permutation(air)[:700]
    merit = _contrast(_sunlit(shapes, sample, suns[:, :, None]).mean(axis=2)) * list(_SUN_ELEVATIONS.values())
    best = np.argsort(-merit.max(axis=1), kind="stable")[:_MOST_SUNS]
    return [suns[azimuth, merit[azimuth].argmax()] for azimuth in best if merit[azimuth].any()]


def _shafts(shapes: Shapes, eyes: Floats, air: Floats, roofed: NDArray[np.bool_], toward_sun: Floats) -> Floats:
    """For each eye and azimuth, how well this sun's shafts show.

    Fog scatters forward, so they are brightest seen against the light, though only from aside do they slant. They must
    outshine the walls, which all the sun that comes in helps to light. From inside one, it is only a veil, and
    sunlit air outdoors is only glare.
    """
    sunlit = _sunlit(shapes, air, toward_sun)
    lit, glare = sunlit * roofed, _in_view((sunlit * ~roofed).mean(axis=3))
    phase = (1 + _ANISOTROPY**2 - 2 * _ANISOTROPY * _FAN @ toward_sun) ** -1.5
    glow = (lit.mean(axis=3) * phase).mean(axis=2) @ _MID_VIEW
    share = lit.mean(axis=(2, 3)) @ _MID_VIEW
    walls = lit.mean(axis=(1, 2, 3))[:, None] + lit.mean() + 0.02
    aside = np.abs((_AZIMUTHS - np.degrees(np.arctan2(toward_sun[0], toward_sun[2])) + 180) % 360 - 180)
    slant = 1.02 - np.exp(-((aside / (30 + 60 * toward_sun[1] ** 2)) ** 2))
    unveiled = (1 - 0.7 * _sunlit(shapes, eyes, toward_sun)[:, None]) * (1.05 - _in_view(lit[..., 0])) ** 3
    return np.asarray(glow / walls**0.7 * slant * unveiled * (1 - share) ** 3 * (1 - glare) ** 8)


def _aim(depths: Floats, azimuth: int, sun_height: float) -> Floats:
    """From the eye to the middle of the view: level in a low room, and raised in a high one under a high sun."""
    in_view = depths[_IN_VIEW[azimuth] > 0]
    distance = np.median(in_view[:, 2:4])
    tallness = np.median(in_view[:, -1]) / distance
    return np.asarray(
        distance * heading(_AZIMUTHS[azimuth], np.clip(50 * (tallness - 0.8), -2, max(6, 40 * (sun_height - 0.5))))
    )
