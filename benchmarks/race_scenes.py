"""The scenes of `race.py`, as tables: the seven shared ones, and three more of other kinds."""

import json
import tomllib
from pathlib import Path

import numpy as np

SHARED = Path(__file__).resolve().parents[2] / "shared"


def read(path):
    """A scene file's tables, with paths that hold in any folder."""
    scene = tomllib.loads(path.read_text())
    for item in scene.get("objects", []) + scene.get("fog", []):
        if "file" in item:
            item["file"] = str((path.parent / item["file"]).resolve())
    return scene


def write(scene, path):
    def inline(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {inline(item)}" for key, item in value.items()) + "}"
        return "[" + ", ".join(map(inline, value)) + "]" if isinstance(value, list) else json.dumps(value)

    path.write_text("".join(f"{key} = {inline(value)}\n" for key, value in scene.items()))
    return path


def interior():
    """A stair hall in its file's own materials: nine textures, varnish, metals and smooth normals."""
    skylight = {"type": "rect", "position": [-0.48, 7.1, -1.65], "direction": [0, -1, 0], "size": [2, 2]}
    return {
        "camera": {"position": [0.5, 1.4, 3.2], "look_at": [-0.3, 1.7, -1.8], "fov": 45},
        "render": {"size": [256, 144], "max_bounces": 64},
        "objects": [{"type": "mesh", "file": str(SHARED / "data/interior/bitterli_staircase.glb")}],
        "lights": [skylight | {"intensity": 20.0}],
    }


def thousand():
    """A night market in haze, under 25 strings of 40 coloured bulbs."""
    random = np.random.default_rng(0)
    boxes = [([0, -0.1, -25], [40, 0.2, 70])]
    for z in np.linspace(0, -48, 13):
        for x in (-9, -4, 4, 9):
            boxes += [([x, 0.5, z], [2.4, 1, 1.6]), ([x, random.uniform(2.2, 2.7), z], [3, 0.08, 2.4])]
    bulbs = [
        {
            "type": "point",
            "position": [x, 4 + (x / 9) ** 2, z + 0.1 * x * (-1) ** row],
            "intensity": random.lognormal(0, 0.7),
            "color": random.uniform(0.15, 1, 3).tolist(),
        }
        for row, z in enumerate(np.linspace(2, -50, 25))
        for x in np.linspace(-12, 12, 40)
    ]
    haze = {"density": 0.03, "albedo": [0.9] * 3, "anisotropy": 0.5}
    return {
        "camera": {"position": [0.6, 1.7, 7], "look_at": [0, 2.4, -20], "fov": 45},
        "render": {"size": [256, 144], "max_bounces": 64},
        "materials": {"matte": {"type": "diffuse", "color": [0.45, 0.4, 0.35]}},
        "objects": [{"type": "box", "position": at, "size": size, "material": "matte"} for at, size in boxes],
        "lights": bulbs,
        "fog": [{"type": "box", "position": [0, 5.5, -25], "size": [42, 13, 72]} | haze],
    }


def smoke():
    """A plume of a million active voxels over a plain, under sun and sky."""
    plume = {"type": "grid", "file": str(SHARED / "data/vdb/openvdb_smoke.vdb"), "up": "y"}
    return {
        "camera": {"position": [0, 45, 150], "look_at": [0, 45, 0], "fov": 40},
        "render": {"size": [256, 144], "max_bounces": 256},
        "sky": {"color": [0.1, 0.17, 0.3]},
        "materials": {"earth": {"type": "diffuse", "color": [0.3, 0.26, 0.2]}},
        "objects": [{"type": "box", "position": [0, -10, 0], "size": [1000, 2, 1000], "material": "earth"}],
        "lights": [{"type": "sun", "direction": [0.7, -0.55, -0.3], "intensity": 4.0, "color": [1, 0.93, 0.8]}],
        "fog": [plume | {"density": 0.6, "albedo": [0.9] * 3, "anisotropy": 0.4}],
    }


FURTHER = {"interior": interior, "thousand": thousand, "smoke": smoke}


def named(name):
    return FURTHER[name]() if name in FURTHER else read(SHARED / "scenes" / f"{name}.toml")
