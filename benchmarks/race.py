"""Race against Cycles and Mitsuba 3 at any picture size, and on three further scenes: who reaches a noise sooner?

    python benchmarks/race.py [shared | further | SCENE ...] [--size 1280x720] [--seconds 4] [--each 1.5 --mean 5]

It extends ../shared/bench/race.py, whose peers and measure of noise it uses, and needs no stored reference. Each racer
draws one pair of images on all cores, so run it on an idle machine. Compiling and building the scene are not timed,
nor is a peer's fixed cost for each image. Tyndall's is, and each of its images has a process of its own.

noise  squared difference within a pair, relative to the smoothed mean of all images (the worst 0.1% left out)
speed  1 / (noise x seconds), on pixels and on 4 x 4 blocks; the smaller of the two leads counts
level  Tyndall's image mean over the peer's. It must match one peer within 2%, plus what noise explains, or within 5%
       where each renderer has its own model of glTF's materials
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import in_blender
import numpy as np
import race_peers
import race_scenes

STRONGEST = {
    **dict.fromkeys(["arena", "hall", "interior"], ("mitsuba-llvm", "cycles")),
    **dict.fromkeys(["glass", "staircase"], ("mitsuba-llvm",)),
    **dict.fromkeys(["cloud", "lamps", "stage", "thousand", "smoke"], ("cycles",)),
}
GROUPS = {"shared": sorted(STRONGEST.keys() - race_scenes.FURTHER), "further": list(race_scenes.FURTHER)}


def draw(path, seconds, seed, output):
    """Save one image by Tyndall, and return its samples and the seconds of the whole call."""
    import tyndall

    scene = tyndall.load(path)
    tyndall.render(scene, spp=1, size=(16, 16), device="cpu")
    start = time.perf_counter()
    frame = tyndall.render(scene, time=seconds, seed=seed, device="cpu")
    took = time.perf_counter() - start
    np.save(output, np.asarray(frame))
    return float(frame.spp), took


def pairs_of(name, path, options):
    """For each racer, its two images, and the samples and seconds of one."""
    files = [path.with_suffix(f".{seed}.npy") for seed in (11, 12)]
    costs = [
        in_blender.call(sys.executable, __file__, draw, path, options.seconds, 11 + index, file)
        for index, file in enumerate(files)
    ]
    results = {"tyndall": (np.array([np.load(file) for file in files], float), *np.mean(costs, axis=0))}
    for peer in STRONGEST[name]:
        job = race_peers.draw_pair, peer, path, options.seconds, files[0]
        cost = in_blender.call(options.peers, race_peers.__file__, *job)
        results[peer] = (np.load(files[0]).astype(float), *cost)
    return results


def smoothed(image):
    """The image at about 144 rows, enlarged again, so that a pixel's own noise hardly sets its weight."""
    from measures import blocks

    side = max(2, round(len(image) / 144))
    coarse = blocks(image, side).repeat(side, 0).repeat(side, 1)
    return np.pad(coarse, [(0, whole - part) for whole, part in zip(image.shape, coarse.shape, strict=True)], "edge")


def lead(name, results):
    """Print a scene's rows, and return Tyndall's lead over the fastest peer: 0 if its level matches none."""
    from measures import blocks, relative

    scale = smoothed(np.mean([pair for pair, _, _ in results.values()], axis=(0, 1)))
    ours, leads, matched, speeds = results["tyndall"][0], [], False, {}
    for racer, (pair, spp, seconds) in results.items():
        noise = np.array([relative(blocks(pair[0] - pair[1], n), blocks(scale, n)) / 2 for n in (1, 4)])
        speeds[racer] = speed = 1 / (noise * seconds)
        row = f"{name:10}{racer:13}{spp:6.0f}{seconds:8.2f}{noise[0]:10.5f}{speed[0]:9.2f}{speed[1]:10.1f}"
        if racer != "tyndall":
            level = ours.mean() / pair.mean()
            gaps = blocks(ours[0] - ours[1] + pair[0] - pair[1], 8).mean(-1)
            chance = gaps.std() / 2 / np.sqrt(gaps.size) / pair.mean()
            matched |= abs(level - 1) <= (0.05 if name == "interior" else 0.02) + 3 * chance
            leads.append((speeds["tyndall"] / speed).min())
            row += f"{level:7.3f}{leads[-1]:7.1f}x"
        print(row, flush=True)
    if not matched:
        print(f"{name:10}WRONG LEVEL", flush=True)
    return min(leads) * matched


def save_side_by_side(results, path):
    from PIL import Image

    strip = np.hstack([pair.mean(0) for pair, _, _ in results.values()])
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.uint8(255 * (strip / (strip + 2 * strip.mean())).clip(0, 1) ** (1 / 2.2))).save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenes", nargs="*", default=list(GROUPS), help=", ".join([*GROUPS, *STRONGEST]))
    parser.add_argument("--size", help="such as 1280x720; by default each scene's own")
    parser.add_argument("--seconds", type=float, default=4, help="for each image, roughly")
    parser.add_argument("--each", type=float, default=0, help="fail under this lead on any scene")
    parser.add_argument("--mean", type=float, default=0, help="fail under this geometric mean lead")
    parser.add_argument("--pictures", type=Path, help="a folder in which to save the racers' images side by side")
    parser.add_argument("--peers", default=in_blender.USUAL_PYTHON, help="a Python that has bpy and mitsuba")
    options = parser.parse_args()
    names = [name for word in options.scenes for name in GROUPS.get(word, [word])]
    if unknown := set(names) - STRONGEST.keys():
        parser.error(f"no such scene: {', '.join(unknown)}")
    print("scene     racer           spp seconds     noise    speed  on 4 x 4  level    lead")
    leads = {}
    for name in names:
        scene = race_scenes.named(name)
        if options.size:
            scene["render"]["size"] = [int(side) for side in options.size.split("x")]
        with tempfile.TemporaryDirectory() as folder:
            results = pairs_of(name, race_scenes.write(scene, Path(folder) / f"{name}.toml"), options)
        leads[name] = lead(name, results)
        if options.pictures:
            save_side_by_side(results, options.pictures / f"{name}.png")
    mean = np.prod(list(leads.values())) ** (1 / len(leads))
    each = ", ".join(f"{name} {value:.1f}x" for name, value in leads.items())
    print(f"lead over the fastest peer: {each}, geometric mean {mean:.1f}x")
    return not (min(leads.values()) > options.each and mean > options.mean)


if __name__ == "__main__":
    in_blender.answer_call(globals())
    sys.exit(int(main()))
