"""What the benchmarks ask of Blender. They run this in a Python that has `bpy`."""

import math
import tempfile
from pathlib import Path

import numpy as np
from processes import answer_call, cost

Z_UP_FROM_Y_UP = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


def new_scene(size, samples, bounces=32):
    """An empty scene that Cycles renders without bias."""
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.image_settings.file_format, scene.render.image_settings.color_depth = "OPEN_EXR", "32"
    settings = {f"{kind}_bounces": bounces for kind in ("max", "diffuse", "glossy", "transmission", "volume")}
    settings |= {
        "transparent_max_bounces": 64,
        "samples": samples,
        "use_denoising": False,
        "use_adaptive_sampling": False,
    }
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

    scene = new_scene((16, 16), 1)
    scene.camera.location = (0, 0, 4)

    def first_picture(file):
        for item in set(scene.objects) - {scene.camera}:
            bpy.data.objects.remove(item)
        import_file(file)
        bpy.ops.render.render()

    return cost(first_picture, warm_up, path)


def smoke_ball(voxel_count):
    """A cube of values that holds a ball of random densities."""
    x = np.linspace(-1, 1, round((voxel_count * 6 / math.pi) ** (1 / 3)), dtype=np.float32) ** 2
    values = np.maximum(1 - x[:, None, None] - x[:, None] - x, 0)
    return values * np.random.default_rng(0).random(values.shape, np.float32)


def write_vdb(path, blocks, voxel_size):
    """A grid of `blocks`, each an array and the index of its first voxel. Returns how many voxels are active."""
    import bpy

    bpy.utils.expose_bundled_modules()
    import openvdb

    grid = openvdb.FloatGrid()
    grid.name, grid.transform = "density", openvdb.createLinearTransform(voxel_size)
    for values, corner in blocks:
        grid.copyFromArray(values, corner)
    openvdb.write(path, grids=[grid])
    return grid.activeVoxelCount()


def write_cloud(path, voxel_count):
    values = smoke_ball(voxel_count)
    write_vdb(path, [(values, (-len(values) // 2,) * 3)], 2 / len(values))


def picture(model, sky, world_from_camera, fov, size, samples, output):
    """Save as .npy the model, at rest and without its lights, under the sky."""
    import bpy
    from mathutils import Matrix

    scene = new_scene((size, size), samples)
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
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/picture.exr"
        bpy.ops.render.render(write_still=True)
        np.save(output, np.reshape(bpy.data.images.load(scene.render.filepath).pixels, (size, size, 4))[::-1, :, :3])


if __name__ == "__main__":
    answer_call(globals())
