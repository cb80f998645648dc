"""Camera paths as independent items of work, for a device with many thousands of threads."""

from tyndall.jit import Array, Record, Vec, local, parallel
from tyndall.trace.film import Film, Glimpse, add_sample
from tyndall.trace.guide import Guide
from tyndall.trace.path import trace_pixel
from tyndall.trace.pool import Pool
from tyndall.trace.state import Path
from tyndall.world.stretch import Stretch
from tyndall.world.world import World


class Share(Record):
    """Some pixels in a row, and the samples to add to each."""

    first_pixel: int
    pixels: int
    first_sample: int
    samples: int


class Seen(Record):
    """One sample of one pixel."""

    light: Vec
    glimpse: Glimpse


@parallel
def trace_sample(
    index: int, world: World, guide: Guide, pools: Array[Pool], share: Share, seed: int, out: Array[Seen]
) -> None:
    """Neighbouring threads take neighbouring pixels of one sample, whose paths start alike."""
    path, stretch, own = local(Path), local(Stretch), index // share.pixels
    path.visit_count = path.visit_capacity = 0
    pixel, sample = share.first_pixel + index % share.pixels, share.first_sample + own
    out[index].light = trace_pixel(world, guide, pools[own], pixel, sample, seed, path, stretch)
    out[index].glimpse = path.glimpse


@parallel
def add_samples(index: int, film: Film, share: Share, seen: Array[Seen]) -> None:
    """One thread adds all of a pixel's samples, in order, so the sums need no atomics and never vary."""
    for own in range(share.samples):
        sample = seen[own * share.pixels + index]
        add_sample(film, share.first_pixel + index, share.first_sample + own, sample.light, sample.glimpse)
