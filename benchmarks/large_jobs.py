"""What running large jobs costs: two workers against one, a loop of renders, and checkpoints.

python benchmarks/large_jobs.py [cluster] [loop] [memory] [checkpoints]
"""

import argparse
import gc
import statistics
import tempfile
from pathlib import Path
from time import perf_counter

import psutil

import tyndall
from tyndall.examples import EXAMPLES
from tyndall.jobs import checkpoints as checkpointing


def timed(scene, **options):
    started = perf_counter()
    tyndall.render(scene, device="cpu", **options)
    return perf_counter() - started


def cluster():
    """Whole calls of `render`, with the pilot run, on workers that have loaded the kernels."""
    from distributed import Client, LocalCluster

    scene, seconds = tyndall.load("hall", size=(320, 180)), {}
    timed(scene, spp=8, size=(64, 36))
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0") as local,
        Client(local) as client,
    ):
        for workers in (2, 1):
            local.scale(workers)
            local.sync(local._correct_state)
            timed(scene, spp=8, size=(64, 36), cluster=client)
            seconds[workers] = timed(scene, spp=128, cluster=client)
    print(f"one worker {seconds[1]:.1f} s, two {seconds[2]:.1f} s: {seconds[1] / seconds[2]:.2f} times as fast")


def variation(scene, index):
    """Another camera, light and fog."""
    changes = {"camera.fov": 40 + index % 97 / 10, "fog.0.density": 0.02 + index % 89 / 1e4}
    return scene.updated(changes | ({"lights.0.intensity": 100 + index} if scene.lights else {}))


def loop():
    """All that a render takes beside its samples: `updated`, setting up, any pilot run, and making the frame."""

    def overhead(scene, count, **options):
        spent = []
        for index in range(count + 1):
            started = perf_counter()
            frame = tyndall.render(variation(scene, index), device="cpu", **options)
            spent.append(perf_counter() - started - frame.seconds)
        return 1e3 * statistics.median(spent[1:])

    print("ms of overhead    128x72, 4 spp    128x72, 16 spp (with a pilot run)")
    for name in EXAMPLES:
        scene = tyndall.load(name, size=(128, 72))
        print(f"{name:16}{overhead(scene, 7, spp=4):15.1f}{overhead(scene, 3, spp=16):18.1f}", flush=True)


def memory():
    scene, sizes = tyndall.load("hall", size=(16, 9)), []
    for index in range(2001):
        tyndall.render(variation(scene, index), spp=64 if index % 20 == 0 else 1, passes=["depth"], device="cpu")
        if index in (100, 1000, 2000):
            gc.collect()
            sizes.append(f"{psutil.Process().memory_info().rss / 2**20:.1f} MB after {index:,}")
    print("memory:", ", ".join(sizes), "renders")


def checkpoints():
    """The time inside the saves, the last among them, as a share of the whole render."""
    saves, write = [], checkpointing.Checkpoints._write

    def timed_write(*arguments):
        started = perf_counter()
        written = write(*arguments)
        saves.append(perf_counter() - started)
        return written

    checkpointing.Checkpoints._write = timed_write
    with tempfile.TemporaryDirectory(dir=".") as folder:
        seconds = timed(tyndall.load("hall", size=(1280, 720)), time=25, checkpoint=Path(folder, "hall.checkpoint"))
    print(f"{len(saves)} checkpoints of 1280x720 in {seconds:.0f} s: {sum(saves) / seconds:.2%} of the time")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cluster, loop, memory, checkpoints)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    for name in parser.parse_args().parts or parts:
        parts[name]()
