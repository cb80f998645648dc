"""The Blender half of `loading.py` and `cycles_import.py`. They run this in a Python that has `bpy`."""

import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

USUAL_PYTHON = Path.home() / ".cache/tyndall-peers/bin/python"
Z_UP_FROM_Y_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


def call(python, script, function, *arguments):
    """Run a function of `script` in a fresh process, and return its result."""
    command = [python, script, "--call", function.__name__, json.dumps(arguments, default=str)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    results = [line for line in done.stdout.splitlines() if line.startswith("result ")]
    if not results:
        sys.exit(f"{function.__name__}{arguments} failed:\n{done.stderr[-2000:]}")
    return json.loads(results[-1].removeprefix("result "))


def answer_call(functions):
    """The other end of `call`. It does not return if this process was started by that."""
    if sys.argv[1:2] == ["--call"]:
        print("\nresult", json.dumps(functions[sys.argv[2]](*json.loads(sys.argv[3]))), flush=True)
        os._exit(0)


def cost(first_picture, warm_up, path):
    """Seconds and megabytes of peak memory that `path` adds to a process which has already shown `warm_up`."""

    def peak():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)

    first_picture(warm_up)
    before, start = peak(), time.perf_counter()
    first_picture(path)
    return time.perf_counter() - start, peak() - before


def new_scene(size, samples):
    """An empty scene that Cycles renders without bias."""
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = size
    settings = {f"{kind}_bounces": 32 for kind in ("max", "diffuse", "glossy", "transmission", "transparent_max")}
    settings |= {"samples": samples, "use_denoising": False, "use_adaptive_sampling": False}
    settings |= {"sample_clamp_indirect": 0, "blur_glossy": 0, "pixel_filter_type": "BOX"}
    for key, value in settings.items():
        setattr(scene.cycles, key, value)
    scene.world = bpy.data.worlds.new("sky")
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.collection.objects.link(scene.camera)
    return scene


def import_file(path):
    import bpy

    wm = bpy.ops.wm
    importers = {".obj": wm.obj_import, ".ply": wm.ply_import, ".stl": wm.stl_import}
    importers[".vdb"] = bpy.ops.object.volume_import
    importers.get(Path(path).suffix, bpy.ops.import_scene.gltf)(filepath=path)


def loading_cost(warm_up, path):
    import bpy

    scene = new_scene(16, 1)
    scene.camera.location = (0, 0, 4)

    def first_picture(file):
        for item in set(scene.objects) - {scene.camera}:
            bpy.data.objects.remove(item)
        import_file(file)
        bpy.ops.render.render()

    return cost(first_picture, warm_up, path)


def write_cloud(path, voxel_count):
    """A ball of random densities."""
    import bpy

    bpy.utils.expose_bundled_modules()
    import openvdb

    side = round((voxel_count * 6 / math.pi) ** (1 / 3))
    x = np.linspace(-1, 1, side, dtype=np.float32) ** 2
    values = np.maximum(1 - x[:, None, None] - x[:, None] - x, 0)
    grid = openvdb.FloatGrid()
    grid.name, grid.transform = "density", openvdb.createLinearTransform(2 / side)
    grid.copyFromArray(values * np.random.default_rng(0).random(values.shape, np.float32), (-side // 2,) * 3)
    openvdb.write(path, grids=[grid])


def picture(model, sky, world_from_camera, fov, size, samples, output):
    """Save as .npy the model, at rest and without its lights, under the sky."""
    import bpy
    from mathutils import Matrix

    scene = new_scene(size, samples)
    import_file(model)
    for item in scene.objects:
        item.animation_data_clear()
        item.hide_render |= item.type == "LIGHT"
    for armature in bpy.data.armatures:
        armature.pose_position = "REST"
    scene.camera.matrix_world = Matrix((Z_UP_FROM_Y_UP @ world_from_camera).tolist())
    scene.camera.data.angle, scene.camera.data.clip_start, scene.camera.data.clip_end = math.radians(fov), 1e-3, 1e5
    nodes = scene.world.node_tree
    image = nodes.nodes.new("ShaderNodeTexEnvironment")
    image.image = bpy.data.images.load(sky)
    nodes.links.new(image.outputs["Color"], nodes.nodes["Background"].inputs["Color"])
    scene.render.image_settings.file_format, scene.render.image_settings.color_depth = "OPEN_EXR", "32"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/picture.exr"
        bpy.ops.render.render(write_still=True)
        np.save(output, np.reshape(bpy.data.images.load(scene.render.filepath).pixels, (size, size, 4))[::-1, :, :3])


if __name__ == "__main__":
    answer_call(globals())
