"""The scenes of the race and of the likeness measure.

    python benchmarks/scenes.py [NAME ...]

writes them to the cache and prints their paths. Four need other people's models, which README.md lists: set
TYNDALL_MODELS to a folder that holds those, at any depth.
"""

import os
import sys
from pathlib import Path

import numpy as np
import tomlkit

from tyndall.atomic import replacing
from tyndall.examples.noise import fractal
from tyndall.jit.cache import cache_folder

FOLDER = cache_folder() / "benchmarks"
MAIN = ("arena", "cloud", "glass", "hall", "lamps", "stage", "staircase")
FURTHER = ("interior", "thousand", "smoke")
MODELS = {
    "arena": "zdm2.glb",
    "staircase": "bitterli_staircase.glb",
    "interior": "bitterli_staircase.glb",
    "smoke": "openvdb_smoke.vdb",
}
VIEWS = {
    "arena": [([1, 3, -5], [12, 4, -8]), ([6, 2, -10], [-10, 6, 0])],
    "cloud": [([-12, -2, -9], [0, 0, 0]), ([6, 9, 10], [0, 0, 0])],
    "hall": [([4.5, 1.7, 1], [-6, 5, -2]), ([-4.5, 3, -10], [3, 2, 4])],
    "lamps": [([-2, 1.7, -30], [3, 3.5, -10]), ([0, 9, 0], [0, 0, -25])],
    "stage": [([7, 1.6, 4], [-2, 3, -1]), ([0, 1.7, -3.5], [1, 3.5, 4])],
}
"""Further cameras, each a position and a point looked at."""
FOGGY = tuple(VIEWS)

_SUNLIGHT, _LAMPLIGHT = [1, 0.92, 0.78], [1, 0.9, 0.75]
_SKYLIGHT = {"type": "rect", "position": [-0.48, 7.1, -1.65], "direction": [0, -1, 0], "size": [2, 2], "intensity": 20}


def _view(position, look_at, fov, size=(256, 144), bounces=64):
    camera = {"position": position, "look_at": look_at, "fov": fov}
    return {"camera": camera, "render": {"size": list(size), "max_bounces": bounces}}


def _matte(**colors):
    return {name: {"type": "diffuse", "color": color} for name, color in colors.items()}


def _box(position, size, material="stone"):
    return {"type": "box", "position": position, "size": size, "material": material}


def _ball(position, radius, material="stone"):
    return {"type": "sphere", "position": position, "radius": radius, "material": material}


def _in_clay(model):
    mesh = {"type": "mesh", "file": model, "material": "clay", "smooth": False, "lights": False}
    return {"materials": _matte(clay=[0.6, 0.55, 0.5]), "objects": [mesh]}


def _sun(direction, intensity, color=_SUNLIGHT):
    return {"type": "sun", "direction": direction, "intensity": intensity, "color": color}


def _lamp(position, intensity, color):
    return {"type": "point", "position": position, "intensity": intensity, "color": color}


def _medium(density, albedo, anisotropy):
    return {"density": density, "albedo": [albedo] * 3, "anisotropy": anisotropy}


def _haze(position, size, *medium):
    return {"type": "box", "position": position, "size": size} | _medium(*medium)


def arena(model):
    """A real game level of 59,000 triangles, with the sun through a slatted roof."""
    light = {"lights": [_sun([0.35, -0.85, -0.3], 10)], "fog": [_haze([5, 6, 0], [78, 37, 61], 0.02, 0.9, 0.6)]}
    return _view([0, 2, -12], [3, 6, 10], 60) | _in_clay(model) | light


def cloud():
    """A dense cloud under sun and sky, where paths scatter many times."""
    cells = (160, 96, 96)
    x, y, z = np.meshgrid(*(np.linspace(-1, 1, side) for side in cells), indexing="ij", sparse=True)
    random = np.random.default_rng(0)
    billows = fractal(cells, 22, 4, random) + 0.06 * fractal(cells, 1.5, 1, random)
    water = (0.48 + 0.24 * billows - x**2 - y**2 - z**2) * 6
    with replacing(FOLDER / "cloud.npy") as draft, draft.open("wb") as file:
        np.save(file, water.clip(0, 1).astype(np.float16))
    grid = {"type": "grid", "file": "cloud.npy", "position": [0, 0, 0], "size": [10, 6, 6]}
    return _view([0, -0.5, 15], [0, -0.2, 0], 24, bounces=512) | {
        "sky": {"color": [0.08, 0.15, 0.3]},
        "lights": [_sun([-0.6, -0.6, -0.35], 4, [1, 0.95, 0.85])],
        "fog": [grid | _medium(6, 0.99, 0.6)],
    }


def glass():
    """Glass, mirror and matte balls under an area light, without fog."""
    shiny = {"glass": {"type": "glass", "ior": 1.5}, "mirror": {"type": "mirror", "color": [0.95] * 3}}
    panel = {"type": "rect", "position": [0, 1.99, 0], "direction": [0, -1, 0], "size": [0.8, 0.8]}
    return _view([0, 1, 4.6], [0, 1, 0], 30) | {
        "materials": _matte(stone=[0.73] * 3, red=[0.63, 0.07, 0.05], green=[0.14, 0.45, 0.09]) | shiny,
        "objects": [
            *(_box([0, y, 0], [3.8, 0.1, 2.2]) for y in (-0.05, 2.05)),
            _box([0, 1, -1.05], [3.7, 2.1, 0.1]),
            _box([-1.85, 1, 0], [0.1, 2.12, 2.18], "red"),
            _box([1.85, 1, 0], [0.1, 2.12, 2.18], "green"),
            _ball([0.45, 0.451, 0.2], 0.45, "glass"),
            _ball([-1, 0.401, -0.1], 0.4, "mirror"),
            _ball([-0.3, 0.251, -0.65], 0.25, "red"),
            _ball([1.3, 0.251, 0.4], 0.25, "green"),
        ],
        "lights": [panel | {"intensity": 12, "color": _LAMPLIGHT}],
    }


def hall():
    """Sun shafts through the windows of a dusty hall."""
    objects = [
        _box([0, -0.15, 0], [12.6, 0.3, 24.6], "floor"),
        _box([0, 9.15, 0], [12.6, 0.3, 24.6]),
        _box([6.15, 4.5, 0], [0.3, 9.2, 24.6]),
        *(_box([0, 4.5, z], [12.5, 9.2, 0.3]) for z in (-12.15, 12.15)),
        _box([-6.15, 1.95, 0], [0.3, 4.1, 24.4]),
        _box([-6.15, 8.55, 0], [0.3, 1.1, 24.4]),
        _box([-6.15, 6.3, 0], [0.1, 0.14, 24.4]),
    ]
    for z in (-12, -7.2, -2.4, 2.4, 7.2, 12):
        pier, mullion = _box([-6.15, 6, z], [0.28, 4.2, 3.2]), _box([-6.15, 6, round(z + 2.4, 1)], [0.12, 4.2, 0.12])
        objects += [pier, mullion] if z < 12 else [pier]
        objects += [_box([x, 4.5, z], [0.6, 9.1, 0.6]) for x in (-3, 3) if abs(z) < 12]
    return _view([1.5, 1.7, 11], [-1, 3.6, 0], 55) | {
        "materials": _matte(stone=[0.55, 0.5, 0.42], floor=[0.35, 0.3, 0.27]),
        "objects": objects,
        "lights": [_sun([0.72, -0.6, 0.35], 30)],
        "fog": [_haze([0, 4.5, 0], [12.2, 9.2, 24.2], 0.03, 0.92, 0.6)],
    }


def lamps():
    """A foggy street with 48 lamps."""
    random, objects, lights = np.random.default_rng(1), [_box([0, -0.1, -30], [40, 0.2, 90])], []
    for z in np.linspace(2, -62, 12):
        for side in (-1, 1):
            sign = [6 * side, random.uniform(1.5, 3), z + random.uniform(-2, 2)]
            color, height = random.uniform(0.1, 1, 3), random.uniform(6, 12)
            lights += [_lamp(np.round([3.2 * side, 4.2, z], 4).tolist(), 20, [1, 0.62, 0.28])]
            lights += [_lamp(np.round(sign, 4).tolist(), 4, color.round(4).tolist())]
            post, shade = [[4 * side, 2.25, z], [0.15, 4.5, 0.15]], [[3.4 * side, 4.55, z], [1.5, 0.1, 0.7]]
            house = [[9.6 * side, height / 2 - 0.05, z], [5, height, 4]]
            objects += [_box(*box) for box in np.round([post, shade, house], 4).tolist()]
    return _view([0.8, 1.7, 9], [0, 3, -20], 45) | {
        "materials": _matte(stone=[0.3, 0.3, 0.32]),
        "objects": objects,
        "lights": lights,
        "fog": [_haze([0, 7, -30], [42, 15, 92], 0.05, 0.9, 0.4)],
    }


def stage():
    """Five spot lights in haze, with the camera inside it."""
    figures = [(-2.2, -0.9434), (0.1, -0.7514), (2, 0.3412)]
    balls = [[0.8831, 3.9231, -1.1163], [2.9833, 4.4713, -0.8145], [0.9028, 4.0327, -1.1111]]
    balls += [[-2.1894, 4.0822, -0.9746], [-1.1385, 3.7288, -0.6105], [2.6043, 3.5367, -0.9285]]
    spots = [
        ([-5, 6, -2.4604], [1.3319, 0, -0.9422], 13.5, [1, 0.25, 0.15]),
        ([-2.5, 6, -1.1745], [1.3383, 0, 1.5532], 14.7, [0.2, 0.45, 1]),
        ([0, 6, -1.1299], [0.6317, 0, -0.9904], 12.8, [1, 0.9, 0.7]),
        ([2.5, 6, -2.9328], [-0.6657, 0, -0.3852], 15, [0.2, 1, 0.5]),
        ([5, 6, -1.9171], [-2.6506, 0, 0.4794], 15, [1, 0.3, 0.9]),
    ]
    return _view([0, 2, 10], [0, 2.8, 0], 42) | {
        "materials": _matte(stone=[0.3] * 3),
        "objects": [
            _box([0, -0.1, 0], [24, 0.2, 24]),
            _box([0, 4, -5], [24, 8, 0.2]),
            *(_box([x, 1, z], [0.5, 2, 0.4]) for x, z in figures),
            *(_ball(centre, 0.25) for centre in balls),
        ],
        "lights": [
            _lamp(position, 500, color) | {"type": "spot", "look_at": aim, "inner_angle": angle, "outer_angle": angle}
            for position, aim, angle, color in spots
        ],
        "fog": [_haze([0, 4, 0], [26, 9, 26], 0.04, 0.9, 0.5)],
    }


def staircase(model):
    """A real interior of 263,000 triangles under an area light, without fog."""
    view = _view([0.03, 1.53, 4.88], [0, 1.83, -1.81], 55, (160, 224))
    return view | _in_clay(model) | {"lights": [_SKYLIGHT | {"color": _LAMPLIGHT}]}


def interior(model):
    """The same in its file's own materials: nine textures, varnish, metals and smooth normals."""
    view = _view([0.5, 1.4, 3.2], [-0.3, 1.7, -1.8], 45)
    return view | {"objects": [{"type": "mesh", "file": model}], "lights": [_SKYLIGHT]}


def thousand():
    """A night market in haze, under 25 strings of 40 coloured bulbs."""
    random, objects, lights = np.random.default_rng(0), [_box([0, -0.1, -25], [40, 0.2, 70])], []
    for z in range(0, -49, -4):
        for x in (-9, -4, 4, 9):
            objects += [_box([x, 0.5, z], [2.4, 1, 1.6]), _box([x, random.uniform(2.2, 2.7), z], [3, 0.08, 2.4])]
    for row, z in enumerate(np.linspace(2, -50, 25).tolist()):
        for x in np.linspace(-12, 12, 40).tolist():
            position = [x, 4 + (x / 9) ** 2, z + 0.1 * x * (-1) ** row]
            lights.append(_lamp(position, random.lognormal(0, 0.7), random.uniform(0.15, 1, 3).tolist()))
    return _view([0.6, 1.7, 7], [0, 2.4, -20], 45) | {
        "materials": _matte(stone=[0.45, 0.4, 0.35]),
        "objects": objects,
        "lights": lights,
        "fog": [_haze([0, 5.5, -25], [42, 13, 72], 0.03, 0.9, 0.5)],
    }


def smoke(model):
    """A plume of a million active voxels over a plain, under sun and sky."""
    return _view([0, 45, 150], [0, 45, 0], 40, bounces=256) | {
        "sky": {"color": [0.1, 0.17, 0.3]},
        "materials": _matte(earth=[0.3, 0.26, 0.2]),
        "objects": [_box([0, -10, 0], [1000, 2, 1000], "earth")],
        "lights": [_sun([0.7, -0.55, -0.3], 4, [1, 0.93, 0.8])],
        "fog": [{"type": "grid", "file": model, "up": "y"} | _medium(0.6, 0.9, 0.4)],
    }


_MAKERS = {
    make.__name__: make for make in (arena, cloud, glass, hall, lamps, stage, staircase, interior, thousand, smoke)
}


def _model(name):
    folder = os.environ.get("TYNDALL_MODELS")
    return next(Path(folder).resolve().rglob(MODELS[name]), None) if folder else None


def at_hand(names):
    """Those whose models are here. It says which are left out."""
    missing = [name for name in names if name in MODELS and not _model(name)]
    for name in missing:
        print(f"{name} is left out: TYNDALL_MODELS names no folder with {MODELS[name]}.", file=sys.stderr)
    return [name for name in names if name not in missing]


def file_of(scene):
    """The file of one of these scenes, by its name. A scene file's path stands for itself."""
    if scene not in _MAKERS:
        if not Path(scene).is_file():
            sys.exit(f"{scene} is neither a file nor one of {', '.join(_MAKERS)}.")
        return Path(scene).resolve()
    if not at_hand([scene]):
        sys.exit(2)
    FOLDER.mkdir(parents=True, exist_ok=True)
    tables = _MAKERS[scene](str(_model(scene))) if scene in MODELS else _MAKERS[scene]()
    with replacing(FOLDER / f"{scene}.toml") as draft:
        draft.write_text(tomlkit.dumps(tables), encoding="utf-8")
    return FOLDER / f"{scene}.toml"


if __name__ == "__main__":
    print(*map(file_of, sys.argv[1:] or at_hand(_MAKERS)), sep="\n")
