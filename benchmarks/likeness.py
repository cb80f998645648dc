"""How far is the browser's picture from the path-traced one?

    python benchmarks/likeness.py [SCENE ...] [--method froxel] [--fit 64] [--each 10 --mean 6]

Error is the mean of |picture - truth| / (truth + a tenth of truth's mean) on linear values, in percent: over 4 x 4
blocks, or half of that over pixels, whichever is larger. A scene's error is the mean over three cameras. With --fit,
each scene is fitted once, and the `analytic` method draws that fit from every camera.
"""

import argparse
import sys
import tempfile
import tomllib
from pathlib import Path

import numpy as np
import references
import scenes

import tyndall
from tyndall.image.difference import mean_error


def errors(path, shown, method):
    """From each camera: the error of the Scene `shown`, against the truth of the scene file at `path`."""
    return [
        mean_error(tyndall.render(shown.updated(move), method=method), truth) for move, truth in references.views(path)
    ]


def fitted(scene, volumes, folder):
    """The fit as a user gets it: saved, loaded again, and changed in nothing but its fog."""
    before, after = Path(folder, "before.toml"), Path(folder, "after.toml")
    scene.save(before)
    tyndall.fit(scene, volumes=volumes).save(after)
    old, new = (tomllib.loads(path.read_text(encoding="utf-8")) for path in (before, after))
    fog = new.pop("fog")
    del old["fog"]
    if new != old or len(fog) > volumes or any(volume["type"] in ("grid", "mist") for volume in fog):
        sys.exit(f"A fit may only replace the fog, by at most {volumes} analytic volumes.")
    return tyndall.load(after)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenes", nargs="*", help=f"scene files, or by default {', '.join(scenes.FOGGY)}")
    parser.add_argument("--method", default="realtime")
    parser.add_argument("--fit", type=int, metavar="VOLUMES")
    parser.add_argument("--each", type=float, default=100, help="fail over this error on any scene")
    parser.add_argument("--mean", type=float, default=100, help="fail over this mean error")
    options = parser.parse_args()
    means = {}
    for path in [scenes.file_of(scene) for scene in options.scenes or scenes.at_hand(scenes.FOGGY)]:
        with tempfile.TemporaryDirectory() as folder:
            scene = tyndall.load(path)
            shown, method = (fitted(scene, options.fit, folder), "analytic") if options.fit else (scene, options.method)
            found = errors(path, shown, method)
        print(f"{path.stem:10}", *(f"{error:5.1f}%" for error in found), flush=True)
        means[path.stem] = np.mean(found)
    mean = np.mean(list(means.values()))
    print("error:", *(f"{name} {error:.1f}%," for name, error in means.items()), f"mean {mean:.1f}%")
    return not (max(means.values()) <= options.each and mean <= options.mean)


if __name__ == "__main__":
    sys.exit(int(main()))
