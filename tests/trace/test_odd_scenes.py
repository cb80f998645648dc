"""Whatever a scene file may say, the picture is finite."""

import numpy as np
import pytest

from support.pictures import pixels, shot

_FOGS = {"sphere": "radius", "box": "size", "cylinder": "radius", "cone": "height", "height": "falloff", "grid": "size"}


def odd_scene(seed):
    """Values are often round, so that things touch and line up, and often extreme."""
    random = np.random.default_rng(seed)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    def some(make):
        return [make() for _ in range(random.integers(4))]

    def place():
        return pick([0, 0, 0], random.integers(-2, 3, 3), random.normal(size=3))

    def size():
        return pick(1, 1, 2, 4, 1e-4, 1e4)

    def color():
        return pick(0, 0.9, [0.9, 0, 0], 0.9 * random.random(3))

    def direction():
        return pick([0, -1, 0], [0, 0, 1], [1, 0, 0], random.normal(size=3))

    def material():
        rough = {"roughness": pick(0, 0.031, 0.5, 1), "ior": pick(1, 1.0001, 1.5, 3), "thin": pick(True, False)}
        layers = {key: pick(0, 0.5, 1) for key in ("metallic", "specular", "transmission", "clearcoat")}
        kind = pick(
            {"type": "diffuse"}, {"type": "mirror"}, {"type": "glass"} | rough, {"type": "pbr"} | rough | layers
        )
        return kind | {"color": color(), "emission": pick(0, 0, 0, 1, 1e9)}

    def thing():
        shape = {"type": pick("sphere", "box", "rect"), "rotation": pick([0, 0, 0], random.uniform(0, 360, 3))}
        return shape | {"position": place(), "scale": pick(size(), [size(), size(), size()]), "material": pick(*"abc")}

    def light():
        placed, aimed = {"position": place()}, {"direction": direction()}
        spot = {"type": "spot", "outer_angle": pick(0.01, 30, 90)} | placed | aimed
        rect, sun = (
            {"type": "rect", "size": size()} | placed | aimed,
            {"type": "sun", "angle": pick(0, 0.5, 90)} | aimed,
        )
        return pick({"type": "point"} | placed, spot, rect, sun) | {"intensity": pick(0, 1e-6, 1, 1, 1e9)}

    def fog():
        kind, scale = pick(*_FOGS), size()
        keys = {"height": {}, "grid": {"values": random.random((3, 9, 2)) ** 4}}.get(kind, {"softness": pick(0, 1)})
        density = np.multiply(pick(1e-9, 0.1, 1, 1, 100), pick(1, [1, 0, 0.01])) / scale
        optics = {
            "density": density,
            "albedo": color(),
            "anisotropy": pick(-0.999, 0, 0.999),
            "emission": pick(0, 0, 1) * (kind != "height"),
        }
        return {"type": kind, _FOGS[kind]: scale} | keys | optics

    camera = pick({"fov": pick(1, 60, 179), "aperture": pick(0, 1)}, {"type": "panorama"}, {"type": "orthographic"})
    eye = np.array(place())
    tables = {"objects": some(thing), "lights": some(light), "fog": some(fog), "sky": {"color": color()}}
    materials = {name: material() for name in "abc"}
    return shot(
        eye, eye + direction(), camera={"fov": 60} | camera, bounces=pick(1, 3, 64), materials=materials, **tables
    )


@pytest.mark.filterwarnings("ignore::tyndall.InputWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("method", ["path", "whitted", "forward"])
def test_random_scenes(method):
    for seed in range(40):
        pixels(odd_scene(seed), spp=1, method=method)
