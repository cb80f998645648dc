"""Time each feature through each interface, on a small input, a usual one, and one ten times that size.

    python benchmarks/timing.py [WORD ...] [--cpu] [--profile] [--list]

A step's name ends in its interface. Words choose steps by parts of their names: `read`, `cli`, `bake.light`.
Each step has a fresh process, a cache that holds only compiled kernels, and inputs that it has not seen. Growth is the
large input's time over the usual one's. The exit status is 1 if a step fails, or grows over 15 times to a
noticeable time.
"""

import argparse
import contextlib
import cProfile
import os
import pstats
import sys
import tempfile
import time
from pathlib import Path

import psutil
from processes import answer_call, call
from timing_steps import STEPS

from tyndall.jit.cache import cache_folder

SCALES = {"small": 0.05, "usual": 1, "large": 10}
WARM_UP = 0.02
MOST_GROWTH, NOTICEABLE_SECONDS = 15, 0.25


def cpu_seconds():
    """Of this process and all that it has started."""
    total = time.process_time() + sum(os.times()[2:4])
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total


def measure(name, folder, scales, cpu, profile_file):
    """A step's seconds at each scale. A tiny input goes first, so that its kernels are compiled and loaded."""
    step, clock, seconds = STEPS[name], cpu_seconds if cpu else time.perf_counter, []
    os.chdir(folder)
    for scale in [WARM_UP] * (name != "start.cold.cli") + scales:
        size = scale if step.usual == 1 else max(1, round(step.usual * scale))
        with step.ready(size) as work, cProfile.Profile() if profile_file else contextlib.nullcontext() as profile:
            start = clock()
            work()
            seconds.append(clock() - start)
        if profile_file:
            profile.dump_stats(profile_file)
    return seconds[-len(scales) :]


def cache_with_kernels(folder):
    """It shares the user's kernels, and nothing else."""
    if not folder.exists():
        kernels = cache_folder().resolve() / "kernels"
        kernels.mkdir(parents=True, exist_ok=True)
        folder.mkdir()
        (folder / "kernels").symlink_to(kernels, target_is_directory=True)
    return str(folder)


def report(name, folder, options):
    """Print a step's row, and return whether it fails or grows faster than its input."""
    step, profile_file = STEPS[name], options.profile and folder / "profile"
    sizes = options.sizes if step.unit else ["usual"]
    cache = cache_with_kernels(folder / f"cache-{name if step.cold else 'shared'}")
    job = name, folder, [SCALES[size] for size in sizes], options.cpu, profile_file
    try:
        seconds = dict(zip(sizes, call(sys.executable, __file__, measure, *job, TYNDALL_CACHE=cache), strict=True))
    except SystemExit as failure:
        print(failure, file=sys.stderr)
        return True
    growth = seconds["large"] / seconds["usual"] if {"usual", "large"} <= seconds.keys() else 0
    too_fast = growth > MOST_GROWTH and seconds["large"] > NOTICEABLE_SECONDS
    cells = [name, step.unit and f"{step.usual:,} {step.unit}"]
    cells += [f"{seconds[size]:.3f}" if size in seconds else "" for size in SCALES]
    cells.append(f"{growth:.1f}x{' TOO MUCH' * too_fast}" if growth else "")
    print("| {:25} | {:18} | {:>7} | {:>7} | {:>7} | {:>6} |".format(*cells), flush=True)
    if profile_file:
        pstats.Stats(str(profile_file)).strip_dirs().sort_stats("cumulative").print_stats(30)
    return too_fast


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", help="by default, every step is timed")
    parser.add_argument("--sizes", nargs="+", choices=SCALES, default=list(SCALES))
    parser.add_argument("--cpu", action="store_true", help="count processor seconds, which a busy machine alters less")
    parser.add_argument(
        "--profile", action="store_true", help="show where the main thread's time goes, at the last size"
    )
    parser.add_argument("--list", action="store_true", help="only list the steps")
    options = parser.parse_args()
    chosen = {word: [name for name in STEPS if f".{word}." in f".{name}."] for word in options.words}
    if unknown := [word for word, names in chosen.items() if not names]:
        parser.error(f"no step has such a name: {', '.join(unknown)}")
    names = [name for name in STEPS if not chosen or any(name in some for some in chosen.values())]
    if options.list:
        print(*names, sep="\n")
        return False
    print("| step | usual input | small, s | usual, s | large, s | growth |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        return sum(report(name, Path(folder), options) for name in names) > 0


if __name__ == "__main__":
    answer_call(globals())
    sys.exit(int(main()))
