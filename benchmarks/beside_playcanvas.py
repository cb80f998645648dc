"""Error and frame time beside PlayCanvas's volumetric fog, in one browser and at one size.

    npm install --prefix web --no-save playcanvas@2.24.3
    python benchmarks/beside_playcanvas.py [stage hall] [--scale 2] [--samples 1] [--pictures FOLDER]

PlayCanvas gets every advantage that its settings allow. For each setting of steps and resolution, the strength of its
lights on surfaces and in the fog, and the colour of its ambient light on surfaces and in the fog, are fitted to the
very picture that it is scored on. Its lamps' shadows are drawn once, with the cheapest filter. Tyndall is the exported
viewer with its default bake. Error is the measure of `likeness.py`; frames go to the canvas, with the camera moving.
"""

import argparse
import base64
import sys
import tomllib
from pathlib import Path

import numpy as np
import references
import scenes
from PIL import Image
from scipy.optimize import minimize

import tyndall
from tyndall.bundle import build, page_files
from tyndall.image.difference import mean_error as error

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.pages import Pages

PLAYCANVAS = {
    "cheapest": {"scale": 0.25, "steps": 8, "localSteps": 4},
    "default": {"scale": 0.5, "steps": 24, "localSteps": 12},
    "finest": {"scale": 1, "steps": 48, "localSteps": 24},
}
QUALITIES = ["lowest", "low", "medium"]
FRAMES = 6
ANTIALIAS = """{
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, options) {
    return getContext.call(this, kind, { ...options, antialias: %s });
  };
}"""
CAPTURE = """async ([manifest, quality]) => {
  viewer.change({ quality });
  return (await (await window.capturing)(JSON.parse(manifest), 0)).pixels;
}"""
TIME = """([size, frames]) => {
  const { renderer, world, eye } = viewer, gl = renderer.getContext();
  world.shading.linear = false;
  renderer.setSize(...size, false);
  return Array.from({ length: frames }, (_, index) => {
    const start = performance.now();
    eye.position.x += index % 2 ? -0.01 : 0.01;
    eye.aspect = size[0] / size[1];
    eye.update();
    world.shading.beforeFrame(eye.camera);
    renderer.render(world.scene, eye.camera);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    return performance.now() - start;
  });
}"""


def reduced(pixels, truth, scale):
    height, width, _ = truth.shape
    return pixels.reshape(height, scale, width, scale, 4).mean((1, 3), dtype=float)[::-1, :, :3]


def best_blend(parts, truth):
    """The picture is linear in its four gains, two of which are colours."""

    def blend(logs):
        gains = np.exp(logs)
        return gains[0] * parts[0] + gains[1] * parts[1] + gains[2:5] * parts[2] + gains[5:] * parts[3]

    start = np.log([1, 1, *np.tile(truth.mean((0, 1)) / 2, 2)])
    return blend(minimize(lambda logs: error(blend(logs), truth), start, method="L-BFGS-B").x)


def playcanvas(pages, path, truth, size, options):
    page = pages.open(Path(__file__).parent / "playcanvas" / "page.js", size=size)
    page.call("build", tomllib.loads(path.read_text()), size)
    for name, setting in PLAYCANVAS.items():
        pictures = []
        for gains in np.array([1, 0, 0, 0]) + np.diag([0, 1, 1, 1]):
            page.call("tune", setting | {"samples": options.samples, "gains": gains.tolist()})
            pictures.append(reduced(page.call("linear"), truth, options.scale))
        parts = [pictures[0], *(np.maximum(picture - pictures[0], 0) for picture in pictures[1:])]
        page.call("tune", setting | {"samples": options.samples, "gains": [1, 1, 0.1, 0.1]})
        yield f"PlayCanvas {name}", best_blend(parts, truth), lambda: page.call("time", FRAMES)
    page.close()


def ours(pages, path, truth, size, options):
    scene = tyndall.load(path).updated({"render.size": size})
    bundle = build(scene, ["realtime"], effort=options.effort, without=["poster", "views", "fit"])
    address = pages.host.publish(bundle.files | page_files(bundle.manifest, capture=True))
    page = pages.visit(address, size, before=ANTIALIAS % str(options.samples > 1).lower())
    for quality in QUALITIES:
        pixels = page.evaluate(CAPTURE, [bundle.manifest.model_dump_json(), quality])
        picture = reduced(np.frombuffer(base64.b64decode(pixels), np.float32), truth, options.scale)
        yield f"Tyndall {quality}", picture, lambda: page.evaluate(TIME, [size, FRAMES])
    page.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenes", nargs="*", default=["stage", "hall"])
    parser.add_argument("--scale", type=int, default=2, help="times the reference's 256 x 144")
    parser.add_argument("--samples", type=int, default=1, choices=[1, 4], help="multisampling, for both")
    parser.add_argument("--effort", type=float, default=1, help="of the bake")
    parser.add_argument("--pictures", type=Path, help="a folder for each scene's pictures, the truth last")
    options = parser.parse_args()
    with Pages() as pages:
        for name in options.scenes:
            path = scenes.file_of(name)
            truth = references.halves(path).mean(0)
            size = (truth.shape[1] * options.scale, truth.shape[0] * options.scale)
            pictures = []
            for engine in (playcanvas, ours):
                for label, picture, time in engine(pages, path, truth, size, options):
                    print(
                        f"{path.stem:6} {label:20} {error(picture, truth):5.1f}% {np.median(time()[1:]):7.1f} ms",
                        flush=True,
                    )
                    pictures.append(picture)
            if options.pictures:
                strip = np.vstack([*pictures, truth]).clip(0)
                shown = 255 * (strip / (strip + 3 * truth.mean())) ** 0.45
                Image.fromarray(shown.astype(np.uint8)).save(options.pictures / f"{path.stem}.png")


if __name__ == "__main__":
    main()
