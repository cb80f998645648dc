"""A card's pictures: the light that its fog scatters, summed across its axis from every side."""

import functools

import numpy as np
from numpy.typing import NDArray

from tyndall.bake.cards.layout import Card
from tyndall.bake.cards.placing import Floats, Site, centres
from tyndall.bake.cards.tracing import scattering_at
from tyndall.world.world import World

ACROSS, ALONG, SIDES = 48, 32, 13
_FINE = 48
"""Traced points across a card, in both directions."""


def paint(world: World, site: Site) -> tuple[Card, NDArray[np.uint8]] | None:
    """The pictures are indexed [side, along, across]. None if no light is scattered there."""
    disc, areas = _disc(site.is_halo)
    heights = 0.5 + 0.5 * _warped(2 * centres(ALONG) - 1, site.is_halo)
    radii = np.interp(heights, (0, 1), site.radii)
    spokes = disc @ site.frame[:2]
    points = site.start + heights[:, None, None] * (site.end - site.start) + radii[:, None, None] * spokes
    power, anisotropy = scattering_at(world, site.light, points)
    if site.is_halo:
        window = (1 - ((disc**2).sum(1) + (2 * heights[:, None] - 1) ** 2) ** 2).clip(0)
    else:
        window = np.broadcast_to(site.share(points[0]), anisotropy.shape)
    # Lumens for each metre of the axis.
    power = power * (window * areas * radii[:, None] ** 2)[..., None]
    brightness = power.mean(-1)
    if not brightness.any():
        return None
    pictures = np.moveaxis(np.tensordot(brightness, _projections(site.is_halo), 1), 1, 0)
    pictures[..., [0, -1]] = 0
    card = Card(
        start=site.start.tolist(),
        end=site.end.tolist(),
        radii=site.radii,
        across=site.frame[0].tolist(),
        color=(power.sum((0, 1)) / brightness.sum() * pictures.max()).tolist(),
        anisotropy=float(np.average(anisotropy, weights=brightness)),
        is_halo=site.is_halo,
    )
    return card, np.rint(255 * np.cbrt(pictures / pictures.max())).astype(np.uint8)


def _warped(even: Floats, is_halo: bool) -> Floats:
    """From -1 to 1. A halo's places crowd toward its lamp."""
    return even * abs(even) if is_halo else even


@functools.cache
def _disc(is_halo: bool) -> tuple[Floats, Floats]:
    """Points of a sunflower's spiral in the unit disc, which lines up in no direction, and the area of each."""
    count = _FINE**2
    power, turns = 2 if is_halo else 0.5, np.arange(count) * np.pi * (3 - np.sqrt(5))
    points = centres(count)[:, None] ** power * np.c_[np.cos(turns), np.sin(turns)]
    return points, np.pi * np.diff(np.linspace(0, 1, count + 1) ** (2 * power))


@functools.cache
def _projections(is_halo: bool) -> Floats:
    """Indexed [point, side, across]: each texel's filter at each point, per radius of its width."""
    angles = np.linspace(0, np.pi, SIDES)
    offsets = _disc(is_halo)[0] @ np.array([np.cos(angles), np.sin(angles)])
    texels, blur = 2 * centres(ACROSS) - 1, (2.4 if is_halo else 1.8) / ACROSS

    def filters(places: Floats) -> Floats:
        even = np.sign(places) * np.sqrt(abs(places)) if is_halo else places
        return np.asarray(np.exp(-(((even[..., None] - texels) / blur) ** 2)))

    edges = _warped(np.linspace(-1, 1, 8 * ACROSS + 1), is_halo)
    return np.asarray(filters(offsets) / (np.diff(edges) @ filters((edges[1:] + edges[:-1]) / 2)))
