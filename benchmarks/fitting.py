"""Error against bytes for fits and for `voxel`; and a fit's time, memory and frame time.

    python benchmarks/fitting.py sizes [SCENE ...] [--volumes 4 16 64 256] [--cells 16 32 64 128] [--plot fits.png]
    python benchmarks/fitting.py cost [SCENE ...]
    python benchmarks/fitting.py frames [SCENE ...] [--size 1280x720]

Bytes are those sent for the fog, compressed: a fit's JSON, or the finest level of the voxels. Error is likeness.py's.
"""

import argparse
import functools
import gzip
import json
import resource
import time
from unittest import mock

import likeness
import numpy as np
import scenes

import tyndall
from tyndall.bake.voxels import bake_voxels
from tyndall.browser.rendering import shoot
from tyndall.fitting.fitter import Fitter
from tyndall.jobs.threads import Threads, usable_cores


def fits(path, counts):
    scene = tyndall.load(path)
    with Threads(usable_cores(), lambda: None) as threads:
        fitter = Fitter(scene, threads.run, 0, 1.0)
        for count in counts:
            *_, last = fitter.steps(count)
            size = len(gzip.compress(json.dumps(last.tables, separators=(",", ":")).encode()))
            error = np.mean(likeness.errors(path, scene.updated({"fog": last.tables}), "analytic"))
            yield shown(path, f"fit of {count} ({len(last.tables)} used)", size, error)


def voxels(path, resolutions):
    scene = tyndall.load(path)
    for cells in resolutions:
        with mock.patch("tyndall.bundle.building.bake_voxels", functools.partial(bake_voxels, resolution=cells)):
            baked = bake_voxels(scene, cells, whole=any(fog.type not in ("grid", "mist") for fog in scene.fog))
            size = len(baked.files[baked.description.levels[-1].file])
            yield shown(path, f"voxel at {cells}", size, np.mean(likeness.errors(path, scene, "voxel")))


def shown(path, label, size, error):
    print(f"{path.stem:8} {label:22} {size:9,} bytes {error:5.1f}%", flush=True)
    return size, error


def sizes(paths, options):
    curves = {
        path.stem: {"fit": list(fits(path, options.volumes)), "voxel": list(voxels(path, options.cells))}
        for path in paths
    }
    for name, curve in curves.items():
        for voxel_size, voxel_error in curve["voxel"]:
            as_good = [size for size, error in curve["fit"] if error <= voxel_error]
            verdict = f"a fit is {voxel_size / min(as_good):.1f} times smaller" if as_good else "no fit is as good"
            print(f"{name:8} at {voxel_error:4.1f}%: {verdict}")
    plot(curves, options.plot)


def plot(curves, file):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4 * len(curves), 3.5), layout="constrained")
    for axes, (name, curve) in zip(figure.subplots(1, len(curves), squeeze=False)[0], curves.items(), strict=True):
        for label, points in curve.items():
            axes.semilogx(*np.transpose(points), "o-", label=label)
        axes.set(title=name, xlabel="bytes", ylabel="error, %", ylim=(0, None))
        axes.legend()
    figure.savefig(file)


def cost(paths, _):
    for path in paths:
        scene, wall, cpu = tyndall.load(path), time.perf_counter(), time.process_time()
        tyndall.fit(scene, 64)
        spent = f"{time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU"
        print(
            f"{path.stem:8} {spent}, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB at most so far"
        )


def frames(paths, options):
    for path in paths:
        scene = tyndall.load(path).updated({"render.size": options.size})
        cases = {
            "fit": (tyndall.fit(scene, 64), "analytic"),
            "froxel": (scene, "froxel"),
            "no fog": (scene.updated({"fog": []}), "analytic"),
        }
        seconds = {label: np.median(shoot(*case, frames=7, effort=0.1).frame_seconds) for label, case in cases.items()}
        print(f"{path.stem:8}", *(f"{label} {1e3 * value:.0f} ms" for label, value in seconds.items()), sep="  ")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    measures = {measure.__name__: measure for measure in (sizes, cost, frames)}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("scenes", nargs="*", default=["hall", "stage", "cloud"])
    parser.add_argument("--volumes", nargs="+", type=int, default=[4, 8, 16, 32, 64, 128, 256])
    parser.add_argument("--cells", nargs="+", type=int, default=[16, 32, 64, 128])
    parser.add_argument("--plot", default="fits.png")
    parser.add_argument("--size", default="1280x720")
    options = parser.parse_args()
    measures[options.measure]([scenes.file_of(scene) for scene in options.scenes], options)


if __name__ == "__main__":
    main()
