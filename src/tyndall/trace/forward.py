"""The `forward` method: photons leave the lights, and wherever one scatters, it is joined to the camera.

The camera has no size for a photon to hit, so nothing is seen in a mirror or through solid glass. Lights and the sky,
which photons only leave, are drawn by one ray for each pixel.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.colorimetry import LUMINANCE
from tyndall.errors import InputError
from tyndall.jit import Array, Double, Record, Vec, accumulate, device, greatest, kernel, local, preload, rows
from tyndall.optics.layers import CLEAR, clear_share
from tyndall.optics.point import AIR, Point, leave
from tyndall.optics.sampler import Sampler, draw, noise, start
from tyndall.optics.scattering import sample
from tyndall.optics.vectors import BLACK, FAR, WHITE, dot, mean
from tyndall.trace.emission import Source, emit, glow_number
from tyndall.trace.film import (
    Band,
    Film,
    Glimpse,
    Splat,
    add_sample,
    add_splats,
    clear_glimpse,
    glimpse_surface,
    start_pixel,
)
from tyndall.trace.passes import Run
from tyndall.trace.sources import NO_SPHERES, first_chances, has_endless_glow, source_record
from tyndall.trace.splats import view_of
from tyndall.trace.steps import MOST_PANES, enter_stretch, first_ray, go_on
from tyndall.world.camera import OFF_FILM
from tyndall.world.geometry import NOTHING
from tyndall.world.lights import background, emitted
from tyndall.world.rays import nearest_hit
from tyndall.world.solids import Interior
from tyndall.world.stretch import NO_COLLISION, Stretch, describe_fog, fly, transmittance
from tyndall.world.surfaces import describe
from tyndall.world.world import Survey, World

_FATES = ("emitted", "absorbed_by_surfaces", "absorbed_by_fog", "escaped", "cut_off")
_EMITTED, _SURFACES, _FOG, _ESCAPED, _CUT_OFF = range(5)
_LUMINANCE = Vec.of(LUMINANCE)
_MOST_PATHS = 1 << 13
_BATCHES_AT_ONCE = 32


class ForwardMethod:
    """A sample is as many photons as there are pixels."""

    def __init__(self, survey: Survey, seed: int, run: Run) -> None:
        if has_endless_glow(survey):
            raise InputError(
                "No photon can start in glowing `uniform` or `height` fog. Use a `box` of it, or the `path` method."
            )
        self.world, self.seed, self.run = survey.world, seed, run
        pixels, chances = self.world.lens.width * self.world.lens.height, first_chances(survey, False)
        self.batches = -(-pixels // _MOST_PATHS) if chances.any() else 0
        self.source = source_record(survey, chances, NO_SPHERES, pixels // max(self.batches, 1), False)
        preload(_shoot_batch, _draw_lights, add_splats)

    def begin(self, film: Film, samples: range) -> Callable[[Band], object]:
        batches, ledger = range(samples.start * self.batches, samples.stop * self.batches), np.zeros(len(_FATES) + 1)
        for first in range(0, len(batches), _BATCHES_AT_ONCE):
            some = batches[first : first + _BATCHES_AT_ONCE]
            jobs = (functools.partial(self._shoot, batch) for batch in some)
            for batch, (splats, lumens) in zip(some, self.run(jobs), strict=True):
                add_splats(film, splats, len(splats), batch // self.batches)
                ledger[:-1] += lumens / self.batches
        ledger[-1] = len(samples)
        np.asarray(film.ledger)[:] += ledger
        return lambda band: _draw_lights(self.world, film, band, self.seed)

    def _shoot(self, batch: int) -> tuple[NDArray[Any], NDArray[np.float64]]:
        needed = 8 * self.source.paths
        while True:
            splats, lumens = rows(Splat, needed), np.zeros(len(_FATES))
            needed = _shoot_batch(
                self.world, self.source, self.seed, batch, 1 / self.batches, splats, len(splats), lumens
            )
            if needed <= len(splats):
                return splats[:needed], lumens


def power_of(film: Film) -> dict[str, float] | None:
    """Where the lights' power went, in lumens, if this method exposed the film. The last four add up to the first."""
    *lumens, samples = np.asarray(film.ledger).tolist()
    return {fate: sum_ / samples for fate, sum_ in zip(_FATES, lumens, strict=True)} if samples else None


class _Ledger(Record):
    """Where the photons' light has gone. Splats past the capacity are only counted."""

    splats: Array[Splat]
    lumens: Array[Double]
    count: int
    capacity: int
    scale: float


@kernel
def _shoot_batch(
    world: World,
    source: Source,
    seed: int,
    batch: int,
    scale: float,
    splats: Array[Splat],
    capacity: int,
    lumens: Array[Double],
) -> int:
    ledger, sampler, stretch = local(_Ledger), local(Sampler), local(Stretch)
    ledger.splats, ledger.lumens, ledger.count, ledger.capacity, ledger.scale = splats, lumens, 0, capacity, scale
    for index in range(batch * source.paths, (batch + 1) * source.paths):
        start(sampler, world.sobol, seed, -1, index)
        _follow(world, source, ledger, sampler, stretch)
    return ledger.count


@device
def _book(ledger: _Ledger, fate: int, before: Vec, after: Vec) -> Vec:
    """Enter a photon's loss of power, and return what it has left."""
    accumulate(ledger.lumens, fate, dot(before - after, _LUMINANCE))
    return after


@device
def _land(world: World, ledger: _Ledger, point: Point, to_light: Vec, power: Vec, sampler: Sampler) -> None:
    view = view_of(world, point, to_light, sampler)
    if view.pixel != OFF_FILM:
        if ledger.count < ledger.capacity:
            splat = ledger.splats[ledger.count]
            splat.pixel, splat.light, splat.from_fog = view.pixel, power * view.light * ledger.scale, view.from_fog
        ledger.count += 1


@device
def _follow(world: World, source: Source, ledger: _Ledger, sampler: Sampler, stretch: Stretch) -> None:
    point, interior, bounces = local(Point), local(Interior), 0
    ray, power, _radiance, light = emit(world, source, sampler, interior, point)
    power /= source.paths
    _book(ledger, _EMITTED, power, BLACK)
    if glow_number(world, light) >= 0 and greatest(power) > 0.0:
        _land(world, ledger, point, -ray.direction, power, sampler)
    for _ in range(world.max_bounces + MOST_PANES):
        if not greatest(power) > 0.0:
            return
        hit, u = nearest_hit(world.geometry, ray), noise(sampler)
        power = _book(ledger, _SURFACES, power, power * enter_stretch(world, ray, hit.distance, interior, stretch))
        collision, solid = fly(world.fogs, stretch, hit.distance, power, u.x, False, sampler), AIR
        power = _book(ledger, _FOG, power, power * collision.weight)
        if collision.span != NO_COLLISION:
            describe_fog(world.fogs, stretch.spans[collision.span], ray, collision.distance, point)
        elif hit.slot == NOTHING:
            _book(ledger, _ESCAPED, power, BLACK)
            return
        else:
            solid = describe(world.geometry, ray, hit, interior, point).solid
        if bounces < world.max_bounces:
            _land(world, ledger, point, -ray.direction, power, sampler)

        # The photon is absorbed whole, or else reflected or transmitted at its full strength.
        bounce = sample(point, -ray.direction, noise(sampler), True)
        survival = min(mean(power * bounce.weight) / mean(power), 1.0)
        left = power * bounce.weight / survival if u.y < survival else BLACK
        power = _book(ledger, _FOG if point.in_fog else _SURFACES, power, left)
        bounces += bounce.lobe != CLEAR
        if bounces > world.max_bounces:
            break
        ray = go_on(point, solid, bounce.direction, interior)
    _book(ledger, _CUT_OFF, power, BLACK)


@kernel
def _draw_lights(world: World, film: Film, band: Band, seed: int) -> None:
    sampler, glimpse, stretch, width = local(Sampler), local(Glimpse), local(Stretch), world.lens.width
    for number in range(band.first_sample, band.end_sample):
        for pixel in range(band.first_row * width, band.end_row * width):
            start_pixel(sampler, world, seed, pixel % width, pixel // width, number)
            clear_glimpse(glimpse)
            add_sample(
                film,
                pixel,
                number,
                _light_in_view(world, pixel % width, pixel // width, sampler, glimpse, stretch),
                glimpse,
            )


@device
def _light_in_view(world: World, x: int, y: int, sampler: Sampler, glimpse: Glimpse, stretch: Stretch) -> Vec:
    point, interior, u = local(Point), local(Interior), draw(sampler, 0)
    ray, weight, light = first_ray(world, x + u.x, y + u.y, u.z, u.w, interior), WHITE, BLACK
    for panes in range(MOST_PANES):
        hit = nearest_hit(world.geometry, ray)
        weight *= enter_stretch(world, ray, hit.distance, interior, stretch)
        weight *= transmittance(world.fogs, stretch, hit.distance, sampler)
        if hit.slot == NOTHING:
            return light + weight * background(world.lights, ray.direction)
        lamp, _, unlit = describe(world.geometry, ray, hit, interior, point)
        glimpse_surface(glimpse, point, weight, unlit, FAR if panes else hit.distance)
        if lamp != NOTHING:
            light += weight * emitted(world.lights, lamp, point)
        weight *= clear_share(point, ray.direction) if point.finished else BLACK
        if greatest(weight) == 0.0:
            break
        ray = leave(point, ray.direction)
    return light
