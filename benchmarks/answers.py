"""Small scenes whose right answer is known without any renderer, drawn by the browser.

    python benchmarks/answers.py [NAME ...] [--method froxel]

A case passes when the picture's mean is within 3% of the answer. The tests hold the `path` method to such answers.
"""

import argparse
import sys
from math import cos, exp, pi, radians, sin

import numpy as np

import tyndall
from tyndall import Box, BoxFog, ConeFog, Diffuse, HeightFog, PointLight, Rect, Sky, SphereFog, Sun, UniformFog

TOLERANCE, DARKNESS = 0.03, 1e-3
SKY = Sky(color=1)
INK = {"density": 0.5, "albedo": 0}
BALL = SphereFog(radius=2, **INK)
LAYER = HeightFog(base_height=0, falloff=0.5, density=0.2, albedo=0)
MATERIALS = {"card": Diffuse(color=0, emission=1), "floor": Diffuse(color=1), "wall": Diffuse(color=0.7)}


def view(eye, at=(0, 0, 0), fov=0.02, bounces=256, **tables):
    camera = tyndall.Camera(position=eye, look_at=at, fov=fov)
    settings = tyndall.RenderSettings(size=(16, 16), max_bounces=bounces)
    return tyndall.Scene(camera=camera, render=settings, materials=MATERIALS, **tables)


def card(position):
    return Rect(position=position, direction=(0, 0, 1), size=(1, 1), material="card")


def halo(angle, distance=5, density=0.1, g=0.0):
    """Single scattering around a lamp of 1 cd in endless fog of albedo 1, by quadrature."""
    foot, gap = distance * cos(radians(angle)), distance * sin(radians(angle))
    edges = np.linspace(np.arctan(-foot / gap), pi / 2, 200_001)
    theta = (edges[1:] + edges[:-1]) / 2
    phase = (1 - g * g) / (4 * pi * (1 + g * g + 2 * g * np.sin(theta)) ** 1.5)
    path = foot + gap * np.tan(theta) + gap / np.cos(theta)
    answer = (density * phase * np.exp(-density * path)).sum() * (edges[1] - edges[0]) / gap
    lamp, fog = PointLight(position=(0, 0, -distance), intensity=1), UniformFog(density=density, albedo=1, anisotropy=g)
    return answer, view((0, 0, 0), (sin(radians(angle)), 0, -cos(radians(angle))), bounces=1, lights=[lamp], fog=[fog])


def lit_floor(x):
    floor = Box(position=(x, -0.5, 0), size=(12, 1, 12), material="floor")
    return 25 / pi, view((x, 1, 0), (x, 0, 0), objects=[floor], lights=[PointLight(position=(x, 2, 0), intensity=100)])


def sealed_room():
    walls = [Rect(position=2 * out, direction=out, size=(4, 4), material="wall") for out in (*np.eye(3), *-np.eye(3))]
    outside = {"sky": SKY, "lights": [Sun(direction=(-0.4, -0.8, -0.3), intensity=1)]}
    return 0, view((0.3, 0.2, 0.1), (2, 2, 2), 100, objects=walls, fog=[BoxFog(size=6, density=0.1)], **outside)


OVERLAPPING = [BoxFog(position=(0, 0, z), size=2, density=0.5 / z, albedo=0) for z in (1, 2)]
CASES = {
    "camera-outside-fog": (exp(-2), view((0, 0, 5), sky=SKY, fog=[BALL])),
    "camera-inside-fog": (exp(-1.5), view((0, 0, 1), sky=SKY, fog=[BALL])),
    "soft-sphere": (exp(-4 / 3), view((0, 0, 5), sky=SKY, fog=[SphereFog(radius=2, softness=1, **INK)])),
    "overlapping-fogs": (exp(-1.5), view((0, 0, 9), sky=SKY, fog=OVERLAPPING)),
    "cone-halfway-up": (exp(-1), view((0, 0, 9), sky=SKY, fog=[ConeFog(radius=2, height=4, **INK)])),
    "height-fog-upward": (exp(-0.4 * exp(-0.5)), view((0, 1, 0), (0, 2, 0), sky=SKY, fog=[LAYER])),
    "height-fog-level": (exp(-2 * exp(-0.5)), view((0, 1, 0), (0, 1, -1), objects=[card((0, 1, -10))], fog=[LAYER])),
    "card-halfway-into-fog": (exp(-1), view((0, 0, 5), objects=[card((0, 0, 0))], fog=[BALL])),
    "glowing-fog": (3 * (1 - exp(-2)), view((0, 0, 5), fog=[SphereFog(radius=2, emission=3, **INK)])),
    **{f"lamp-halo-{angle}-degrees": halo(angle) for angle in (1, 20, 90)},
    "lamp-halo-forward-scattering": halo(10, g=0.8),
    "lamp-right-behind-camera": halo(179.9999, distance=1),
    "candela-over-floor": lit_floor(0),
    "ten-km-from-origin": lit_floor(10_000),
    "sealed-room": sealed_room(),
}


def is_right(name, method):
    answer, scene = CASES[name]
    found = np.asarray(tyndall.render(scene, method=method, spp=1024), float).mean((0, 1))
    right = np.allclose(found, answer, rtol=TOLERANCE, atol=0 if answer else DARKNESS)
    print(f"{'ok  ' if right else 'FAIL'} {name}: {found}, answer {answer:.6g}", flush=True)
    return right


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--method", default="realtime")
    options = parser.parse_args()
    if unknown := set(options.names) - CASES.keys():
        parser.error(f"no such case: {', '.join(unknown)}")
    wrong = [name for name in options.names if not is_right(name, options.method)]
    print(f"{len(wrong)} wrong", *wrong)
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(int(main()))
