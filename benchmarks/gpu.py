"""The GPU's speed against the CPU's, on each example. Both take the same samples, so their noise is the same.

python benchmarks/gpu.py [EXAMPLE ...]
"""

import sys

import tyndall
from tyndall.examples import EXAMPLES
from tyndall.jobs.threads import usable_cores

_SECONDS = 5


def pace(scene, device):
    """Millions of samples a second, and the picture's mean."""
    tyndall.render(scene, spp=8, size=(64, 36), device=device)
    frame = tyndall.render(scene, time=_SECONDS, device=device, checkpoint=False)
    return frame.spp * frame.size[0] * frame.size[1] / frame.seconds / 1e6, frame.pixels.mean(dtype=float), frame.device


if __name__ == "__main__":
    print(f"million samples a second at 1280x720; the CPU has {usable_cores()} cores")
    for name in sys.argv[1:] or EXAMPLES:
        scene = tyndall.load(name, size=(1280, 720))
        (gpu, gpu_mean, card), (cpu, cpu_mean, _) = pace(scene, "cuda"), pace(scene, "cpu")
        print(f"{name:8} {card} {gpu:7.2f}  cpu {cpu:5.2f}  {gpu / cpu:6.1f}x  means {gpu_mean / cpu_mean - 1:+.2%}")
