"""Check the budgets of time and memory. Every figure is from a fresh process, with its start included.

    python benchmarks/budgets.py [compile] [start] [triangles] [grids] [--4k]

The limits are for two idle cores. The exit status is 1 if any is passed. Blender's OpenVDB writes the grids.
"""

import argparse
import itertools
import sys
import tempfile
from pathlib import Path

import in_blender
import loading
import numpy as np
from processes import PEERS_PYTHON, answer_call, call, run_tyndall

SMALL = ("--size", "64x64", "--spp", "16", "-o", "small.png")


def first_compile(folder, _options):
    yield (
        "first picture, with no kernels compiled",
        run_tyndall(folder, "render", "hall", *SMALL, TYNDALL_CACHE="new")[0],
        30,
        "s",
    )


def warm_start(folder, _options):
    yield (
        "warm 64 x 64 PNG at 16 spp",
        min(run_tyndall(folder, "render", "hall", *SMALL)[0] for _ in range(4)),
        1.5,
        "s",
    )
    yield "--help", min(run_tyndall(folder, "--help")[0] for _ in range(4)), 0.3, "s"


def many_triangles(folder, options):
    for count in (200, options.triangles):
        model = loading.generated(folder, "glb", count)
        seconds, memory = run_tyndall(folder, "render", model, "--size", "16x16", "--spp", 1, "-o", "ring.exr")
    yield f"{count:,} triangles, to a first picture", seconds, 20, "s"
    yield f"{count:,} triangles, peak memory", memory, 2000, "MB"


def write_blobs(path, voxel_count, gap):
    """Eight balls of smoke at the corners of a cube, `gap` voxels apart."""
    side = 8 * max(1, round((voxel_count / 8 * 6 / np.pi) ** (1 / 3) / 8))
    ball = np.maximum(1 - (np.mgrid[(slice(-1, 1, side * 1j),) * 3] ** 2).sum(0), 0).astype(np.float32)
    return in_blender.write_vdb(path, [(ball, at) for at in itertools.product((0, side + gap), repeat=3)], 1 / side)


def grid_memory(folder, options):
    """Memory is what a grid adds to the peak of a process that has already shown a tiny one."""

    def written(voxel_count, gap):
        path = Path(folder) / f"{voxel_count}-{gap}.vdb"
        return path, call(PEERS_PYTHON, __file__, write_blobs, path, voxel_count, gap)

    def measured(voxel_count, gap):
        path, active = written(voxel_count, gap)
        return active, call(sys.executable, loading.__file__, loading.tyndall_cost, tiny, path)[-1]

    tiny = written(1000, 0)[0]
    call(sys.executable, loading.__file__, loading.tyndall_cost, tiny, tiny)  # Compiling raises the peak.
    active, near = measured(options.voxels, 0)
    yield f"{active:,} voxels in blobs that touch", near, 10 + 50e-6 * active, "MB"
    yield "the same blobs, 100,000 voxels apart", measured(options.voxels, 100_000)[1], 10 + 1.5 * near, "MB"
    more, memory = measured(10 * options.voxels, 100_000)
    yield f"{more:,} voxels, as far apart", memory, 10 + 50e-6 * more, "MB"


def large_picture(folder, _options):
    run_tyndall(folder, "render", "lens", *SMALL)
    memory = run_tyndall(folder, "render", "lens", "--size", "3840x2160", "--spp", 1, "-o", "large.png")[1]
    yield "denoised 4K PNG of caustics in fog, peak memory", memory, 2000, "MB"


def main():
    checks = {"compile": first_compile, "start": warm_start, "triangles": many_triangles, "grids": grid_memory}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checks", nargs="*", default=list(checks), help="by default all; `4k` names that one alone")
    parser.add_argument("--4k", dest="large", action="store_true", help="also the memory of a denoised 4K picture")
    parser.add_argument("--triangles", type=int, default=5_000_000)
    parser.add_argument("--voxels", type=int, default=2_000_000, help="in the smaller grids")
    options = parser.parse_args()
    checks["4k"] = large_picture
    if unknown := set(options.checks) - checks.keys():
        parser.error(f"no such check: {', '.join(unknown)}")
    print("| budget | measured | limit | |\n|---|---|---|---|")
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        for name in options.checks + ["4k"] * options.large:
            for label, value, limit, unit in checks[name](folder, options):
                failed |= value > limit
                verdict = "FAIL" if value > limit else "pass"
                print(
                    f"| {label} | {value:.{2 if unit == 's' else 0}f} {unit} | {limit:.4g} {unit} | {verdict} |",
                    flush=True,
                )
    return failed


if __name__ == "__main__":
    answer_call(globals())
    sys.exit(int(main()))
