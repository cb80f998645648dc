"""Make docs/images/methods.jpg: the three methods at equal time, not denoised, at one exposure for each scene."""

import argparse
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import tyndall

EXAMPLES, METHODS = ("balls", "lens"), ("whitted", "forward", "path")
WIDTH, HEIGHT, GAP, HEADING = 400, 225, 4, 30

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2, help="for each picture")
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).parent / "images" / "methods.jpg")
    arguments = parser.parse_args()
    sheet = Image.new("RGB", (len(METHODS) * (WIDTH + GAP) - GAP, HEADING + len(EXAMPLES) * (HEIGHT + GAP) - GAP))
    for column, method in enumerate(METHODS):
        middle, label = (column * (WIDTH + GAP) + WIDTH / 2, HEADING / 2), f"{method}, {arguments.seconds:g} s"
        ImageDraw.Draw(sheet).text(middle, label, "white", ImageFont.load_default(18), anchor="mm")
    for row, name in enumerate(EXAMPLES):
        scene, frames = tyndall.load(name), []
        for method in METHODS:
            tyndall.render(scene, spp=1, size=(16, 16), method=method)  # Compiling must not use up the time.
            frames.append(tyndall.render(scene, time=arguments.seconds, size=(WIDTH, HEIGHT), method=method))
        for column, frame in enumerate(frames):
            picture = Image.fromarray(frame.display(denoise=False, exposure=frames[-1].ev100))
            sheet.paste(picture, (column * (WIDTH + GAP), HEADING + row * (HEIGHT + GAP)))
    sheet.save(arguments.output, quality=90, subsampling=0)
    print(arguments.output)
