"""Race against Cycles and Mitsuba 3: who reaches the same noise sooner?

    python benchmarks/race.py [main | further | SCENE ...] [--size 1280x720] [--peers all] [--each 3 --mean 10]

Each racer draws pairs of images with different seeds on all cores, so run it on an idle machine. Compiling and building
the scene are not timed, nor is a peer's fixed cost for each image. Tyndall's is, and each of its images has a process
of its own, so that nothing learned for one helps the next.

noise  relative squared difference within a pair, with the worst 0.1% of pixels left out
speed  1 / (noise x seconds), on pixels and on 4 x 4 blocks; the smaller of the two leads counts
drift  squared error against the reference, over what noise explains: about 1 when unbiased
level  the images' mean over the reference's

Tyndall scores zero if its drift is over 2, or its level is off by more than 1% plus what noise explains. Since it also
makes the references, a peer's level must be within 2%, or within 5% where each has its own model of glTF's materials.
That is asked only at a scene's own size: in a large image a peer has too few samples.
"""

import argparse
import math
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import noise
import numpy as np
import race_peers
import references
import scenes
from PIL import Image
from processes import PEERS_PYTHON, answer_call, call

import tyndall

PEERS = (*race_peers.MITSUBA, *race_peers.CYCLES)
STRONGEST = {
    **dict.fromkeys(["arena", "hall", "interior"], ("mitsuba-llvm", "cycles")),
    **dict.fromkeys(["glass", "staircase"], ("mitsuba-llvm",)),
    **dict.fromkeys(["cloud", "lamps", "stage", "thousand", "smoke"], ("cycles",)),
}
GROUPS = {"main": scenes.MAIN, "further": scenes.FURTHER}
REFERENCE_ROWS = 144


class Entry(NamedTuple):
    images: np.ndarray
    spp: float
    seconds: float


def draw(path, size, sampling, output):
    """Save one image by Tyndall, and return its samples and the seconds of the whole call."""
    scene = tyndall.load(path)
    tyndall.render(scene, spp=1, size=(16, 16), device="cpu")
    start = time.perf_counter()
    frame = tyndall.render(scene, size=tuple(size), device="cpu", **sampling)
    took = time.perf_counter() - start
    np.save(output, np.asarray(frame))
    return frame.spp, took


def enter_tyndall(path, size, seconds, file):
    spp, took = call(sys.executable, __file__, draw, path, size, {"time": seconds}, file)
    spp, images, times = 2 ** max(0, round(math.log2(spp * seconds / took))), [], []
    for seed in (11, 12, 13, 14):
        times.append(call(sys.executable, __file__, draw, path, size, {"spp": spp, "seed": seed}, file)[1])
        images.append(np.load(file))
    return Entry(np.array(images, float), spp, np.mean(times))


def enter_peer(name, path, size, seconds, file):
    cost = call(PEERS_PYTHON, race_peers.__file__, race_peers.draw_pair, name, path, size, seconds, file)
    return Entry(np.load(file).astype(float), *cost)


def reference_size(size):
    """Smaller by the largest whole factor that leaves enough rows."""
    factor = max(n for n in range(1, max(size[1] // REFERENCE_ROWS, 1) + 1) if math.gcd(*size) % n == 0)
    return size[0] // factor, size[1] // factor


def lead(name, entries, halves, own_size):
    """Print a scene's rows, and return Tyndall's lead over the fastest peer."""
    scores = {racer: noise.score(entry.images, halves) for racer, entry in entries.items()}
    speeds = {racer: 1 / (scores[racer].noise * entry.seconds) for racer, entry in entries.items()}
    leads = {racer: (speeds["tyndall"] / speed).min() for racer, speed in speeds.items()}
    for racer, (_, spp, seconds) in entries.items():
        score, speed = scores[racer], speeds[racer]
        row = f"{name:10}{racer:15}{spp:6.0f}{seconds:8.2f}{score.noise[0]:10.5f}{score.drift:7.2f}{score.level:7.3f}"
        print(f"{row}{speed[0]:9.2f}{speed[1]:10.1f}{leads[racer]:7.1f}x", flush=True)
    ours = scores.pop("tyndall")
    if ours.drift > 2 or not ours.is_level(0.01):
        print(f"{name:10}WRONG IMAGE")
        return 0
    if own_size and not any(score.is_level(0.05 if name == "interior" else 0.02) for score in scores.values()):
        print(f"{name:10}NO PEER AGREES WITH THE REFERENCE")
        return 0
    return min(leads[racer] for racer in scores)


def save_side_by_side(entries, path):
    strip = np.hstack([entry.images[0] for entry in entries.values()])
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.uint8(255 * (strip / (strip + 2 * strip.mean())).clip(0, 1) ** (1 / 2.2))).save(path)


def race(path, options):
    size = options.size or tyndall.load(path).render.size
    halves = references.halves(path, reference_size(size))
    peers = {"strongest": STRONGEST.get(path.stem, PEERS), "all": PEERS}.get(options.peers[0], options.peers)
    with tempfile.TemporaryDirectory() as folder:
        job = path, size, options.seconds, f"{folder}/images.npy"
        entries = {"tyndall": enter_tyndall(*job)} | {peer: enter_peer(peer, *job) for peer in peers}
    if options.pictures:
        save_side_by_side(entries, options.pictures / f"{path.stem}.png")
    return lead(path.stem, entries, halves, own_size=not options.size)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenes", nargs="*", default=["main"], help=", ".join([*GROUPS, *STRONGEST, "or files"]))
    parser.add_argument("--size", type=lambda text: tuple(map(int, text.split("x"))), help="by default a scene's own")
    parser.add_argument("--seconds", type=float, default=5, help="for each image, roughly")
    parser.add_argument("--peers", nargs="+", default=["strongest"], choices=["strongest", "all", *PEERS])
    parser.add_argument("--each", type=float, default=0, help="fail under this lead on any scene")
    parser.add_argument("--mean", type=float, default=0, help="fail under this geometric mean lead")
    parser.add_argument("--pictures", type=Path, help="a folder in which to save the racers' images side by side")
    options = parser.parse_args()
    names = [name for word in options.scenes for name in (scenes.at_hand(GROUPS[word]) if word in GROUPS else [word])]
    paths = [scenes.file_of(name) for name in names]
    print("scene     racer             spp seconds     noise  drift  level    speed  on 4 x 4    lead")
    leads = {path.stem: race(path, options) for path in paths}
    mean = np.prod(list(leads.values())) ** (1 / len(leads))
    each = ", ".join(f"{name} {value:.1f}x" for name, value in leads.items())
    print(f"lead over the fastest peer: {each}, geometric mean {mean:.1f}x")
    return not (min(leads.values()) > options.each and mean > options.mean)


if __name__ == "__main__":
    answer_call(globals())
    sys.exit(int(main()))
