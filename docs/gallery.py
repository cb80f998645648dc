"""Render the built-in examples into docs/images: all of them, or those named on the command line."""

import argparse
from pathlib import Path

import tyndall
from tyndall.examples import EXAMPLES

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(EXAMPLES), help=", ".join(EXAMPLES))
    parser.add_argument("--spp", type=int, help="samples per pixel, in place of each example's own")
    arguments = parser.parse_args()
    for name in arguments.names:
        path = Path(__file__).parent / "images" / f"{name}.jpg"
        tyndall.render(tyndall.load(name), size=(800, 450), spp=arguments.spp).save(path)
        print(path)
