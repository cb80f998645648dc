"""The part of the scene format that the race's scenes use, flattened for the peers."""

import tomllib

import numpy as np
import trimesh


def unit(vector):
    return np.asarray(vector, float) / np.linalg.norm(vector)


def frame(direction):
    """The rotation of something that looks along `direction`. Its columns are right, up and back."""
    back = -unit(direction)
    right = unit(np.cross((0, 1, 0) if abs(back[1]) < 0.999 else (0, 0, -1), back))
    return np.stack([right, np.cross(back, right), back], 1)


def load(path):
    """A scene file's tables, and in them more keys.

    `meshes` has one for each material, `spheres` are the objects of that type, and `models` the files that keep their
    own materials. The camera and the lights get an `axis`, lights an `rgb`, and fog from a `.npy` file its `values`.
    """
    scene = {"objects": [], "lights": [], "fog": []} | tomllib.loads(path.read_text(encoding="utf-8"))
    for item in scene["objects"] + scene["fog"]:
        if "file" in item:
            item["file"] = str(path.parent / item["file"])
    parts, scene["spheres"], scene["models"] = {}, [], []
    for item in scene["objects"]:
        if item["type"] == "sphere":
            scene["spheres"].append(item)
        elif "material" in item:
            parts.setdefault(item["material"], []).append(_mesh(item))
        else:
            scene["models"].append(item["file"])
    scene["meshes"] = {name: trimesh.util.concatenate(meshes) for name, meshes in parts.items()}
    for item in [scene["camera"], *scene["lights"]]:
        aim = np.subtract(item["look_at"], item["position"]) if "look_at" in item else item.get("direction", (0, -1, 0))
        item["axis"] = unit(aim)
    for light in scene["lights"]:
        light["rgb"] = light["intensity"] * np.array(light.get("color", (1, 1, 1)), float)
    for fog in scene["fog"]:
        if fog.get("file", "").endswith(".npy"):
            fog["values"] = np.load(fog["file"]).astype(np.float32)
    return scene


def _mesh(item):
    if item["type"] == "box":
        mesh = trimesh.creation.box(item["size"]).apply_translation(item["position"])
    else:
        mesh = trimesh.load_scene(item["file"], skip_materials=True).to_mesh()
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
