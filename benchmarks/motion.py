"""Time mist, animation and data sets.

    python benchmarks/motion.py [mist] [moving] [overhead] [items] [--items 2000]

The exit status is 1 if a step of mist takes more than half a second.
"""

import argparse
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

import tyndall
from tyndall.contents import gather
from tyndall.staging import complete
from tyndall.world.assembly import assemble
from tyndall.world.grids import build_grid


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def mist(_options):
    """From the keys to the grid that rays are traced through, with the forest's trees in the way."""
    forest, slowest = tyndall.load("forest"), 0
    for wind in ((0, 0, 0), (1, 0, 0.3), (8, 0, 3)):
        scene = forest.updated({"fog": [tyndall.MistFog(position=(0, 14, 0), size=30, wind=wind, resolution=128)]})
        first, *steps = (timed(lambda at: build_grid(gather(at).volumes[0].grid), scene.at(t / 2)) for t in range(12))
        slowest = max(slowest, *steps)
        print(f"128³ mist in wind {wind}: a step {statistics.median(steps):.2f} s, at most {max(steps):.2f} s", end="")
        print(f"; the first, with the wind's solution, {first:.2f} s")
    return slowest <= 0.5


def moving(_options):
    track = tyndall.Keyframes(key="objects.0.position.1", times=(0, 1), values=(0, 1))
    scene = tyndall.load("forest")
    scene = scene.updated({"objects": [tyndall.Box(), *scene.objects], "keyframes": [track]})
    first, *frames = (timed(lambda at: assemble(gather(at).shapes), scene.at(frame / 24)) for frame in range(10))
    print(
        f"the forest's geometry: {1000 * first:.0f} ms, then {1000 * statistics.median(frames):.0f} ms as a box moves"
    )


def overhead(_options):
    """The scene's share of each render in a loop."""
    for name, changes in (("a whole camera", {}), ("an open camera", {"camera": None})):
        scene = tyndall.load("hall").updated(changes)
        steps = [
            timed(lambda k, s=scene: gather(complete(s.updated({"fog.0.density": k / 999}))), k) for k in range(200)
        ]
        print(f"updated, complete and gather, with {name}: {1000 * statistics.median(steps):.2f} ms")


def items(options):
    scene = tyndall.Scene(sky=tyndall.Sky(), objects=[tyndall.Box()], fog=[tyndall.BoxFog(size=4)])
    peaks = []

    def run(folder, count):
        def watch(tally):
            if tally.rendered in (options.items // 10, options.items):
                peaks.append(
                    resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
                )

        scenes = (scene.updated({"fog.0.density": index / 1e5}) for index in range(count))
        tyndall.render_many(scenes, folder, formats="npz", size=(8, 8), spp=1, method="whitted", progress=watch)

    with tempfile.TemporaryDirectory() as folder:
        seconds = timed(run, folder, options.items)
        print(f"{options.items:,} tiny items: {1000 * seconds / options.items:.1f} ms each", end="")
        print(f"; peak memory {peaks[0]:.0f} MB after a tenth, and {peaks[1]:.0f} MB at the end")
        for index in range(options.items, 50_000):
            Path(folder, f"{index:06}").mkdir()
        print(f"passing over 50,000 finished items from a generator: {timed(run, folder, 50_000):.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (mist, moving, overhead, items)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--items", type=int, default=2000)
    options = parser.parse_args()
    sys.exit(int(False in [parts[name](options) for name in options.parts]))
