"""Compare Tyndall's picture of a model with Cycles' picture of Blender's import, under one sky.

    python benchmarks/cycles_import.py --sky SKY.hdr [--sheet sheet.png] MODEL.glb ...

Only pixels on the model count. "Mean" is Tyndall's over Cycles', in red, green and blue. "Difference" is the mean
absolute difference of 4 x 4 blocks, over their mean, and "noise" is the same between two of Tyndall's own pictures.
"""

import argparse
import sys
import tempfile
import warnings
from pathlib import Path

import in_blender
import numpy as np
from PIL import Image
from processes import PEERS_PYTHON, call

import tyndall
from tyndall import contents
from tyndall.colorimetry import srgb_from_linear

FOV, BLOCK = 35, 4


def framed(model, sky):
    """The model from the front right, a little above."""
    scene = tyndall.Scene(objects=[tyndall.Mesh(file=model, lights=False)], sky=tyndall.Sky(file=sky))
    low, high = contents.bounds(contents.gather(scene))
    centre = (low + high) / 2
    position = centre + np.linalg.norm(high - low) * np.array([0.65, 0.45, 1.15])
    view = {"position": position.tolist(), "look_at": centre.tolist(), "fov": FOV}
    return scene.updated({f"camera.{key}": value for key, value in view.items()})


def in_cycles(scene, model, options):
    world_from_camera = np.eye(4)
    world_from_camera[:3, :3], world_from_camera[:3, 3] = scene.camera.frame(), scene.camera.position
    with tempfile.TemporaryDirectory() as folder:
        output = f"{folder}/picture.npy"
        view = (world_from_camera.tolist(), FOV, options.size, options.spp)
        call(PEERS_PYTHON, in_blender.__file__, in_blender.picture, model, scene.sky.file, *view, output)
        return np.load(output)


def blocks(pixels):
    return pixels.reshape(len(pixels) // BLOCK, BLOCK, -1, BLOCK, pixels.shape[2]).mean(axis=(1, 3))


def compare(model, options):
    """Print a row of the table. Returns the difference, and the two pictures beside four times their difference."""
    scene = framed(model, options.sky)
    frames = [tyndall.render(scene, spp=options.spp, seed=seed, size=(options.size,) * 2) for seed in (0, 1)]
    pictures = [*map(np.asarray, frames), in_cycles(scene, model, options)]
    on_model = blocks(np.isfinite(frames[0].distance)[..., None])[..., 0] == 1
    ours, again, theirs = (blocks(picture)[on_model] for picture in pictures)
    difference, noise = (np.abs(ours - other).mean() / other.mean() for other in (theirs, again))
    means = " ".join(f"{ratio:.3f}" for ratio in ours.mean(axis=0) / theirs.mean(axis=0))
    print(f"| {model.stem} | {means} | {difference:.1%} | {noise:.1%} |", flush=True)
    row = np.hstack([pictures[0], pictures[2], 4 * np.abs(pictures[0] - pictures[2])]) * 0.3 / theirs.mean()
    return difference, (255 * srgb_from_linear(row.clip(0, 1))).astype(np.uint8)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="+", type=lambda text: Path(text).resolve())
    parser.add_argument("--sky", required=True)
    parser.add_argument("--size", type=lambda text: int(text) // BLOCK * BLOCK, default=192)
    parser.add_argument("--spp", type=int, default=128)
    parser.add_argument("--within", type=float, default=0.06, help="the largest difference that passes")
    parser.add_argument("--sheet", help="where to save the pictures: Tyndall, Cycles and their difference")
    options = parser.parse_args()
    warnings.simplefilter("ignore", tyndall.InputWarning)
    print("| model | mean | difference | noise |\n|---|---|---|---|")
    differences, rows = zip(*(compare(model, options) for model in options.models), strict=True)
    if options.sheet:
        Image.fromarray(np.vstack(rows)).save(options.sheet)
    return max(differences) > options.within


if __name__ == "__main__":
    sys.exit(int(main()))
