"""A race's scene in Cycles. Blender's own importers read the models that keep their materials, and VDB files."""

import math

import bpy
import in_blender
import numpy as np
import OpenEXR
import trimesh
from peer_scene import frame


def renderer(scene, folder, **settings):
    """A function from samples and a seed to linear RGB. It keeps files in `folder`; `settings` are Cycles' own."""
    stage = in_blender.new_scene(scene["render"]["size"], 1, bounces=scene["render"]["max_bounces"] - 1)
    stage.render.use_persistent_data, stage.render.filepath = True, f"{folder}/picture.exr"
    for key, value in settings.items():
        setattr(stage.cycles, key, value)
    camera, lens = scene["camera"], stage.camera.data
    lens.sensor_fit, lens.clip_start = "VERTICAL", 1e-3
    lens.angle_y = math.radians(camera["fov"])
    stage.camera.matrix_world = _matrix(camera["position"], frame(camera["axis"]))
    sky = scene.get("sky", {}).get("color", (0, 0, 0))
    stage.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*sky, 1)
    for name, mesh in scene["meshes"].items():
        _add(_geometry(mesh), material=_surface(scene["materials"][name]))
    for ball in scene["spheres"]:
        mesh = _geometry(trimesh.creation.icosphere(5, ball["radius"]), smooth=True)
        _add(mesh, ball["position"], material=_surface(scene["materials"][ball["material"]]))
    for file in scene["models"]:
        _add_model(file)
    for light in scene["lights"]:
        _add_light(light)
    for fog in scene["fog"]:
        _add_fog(fog, folder)

    def render(spp, seed):
        stage.cycles.samples, stage.cycles.seed = spp, seed
        stage.update_tag()
        bpy.ops.render.render(write_still=True)
        channels = OpenEXR.File(stage.render.filepath).channels()
        return next(iter(channels.values())).pixels[..., :3].astype(np.float32)

    return render


def _matrix(position, basis):
    from mathutils import Matrix

    return Matrix(np.block([[np.asarray(basis), np.c_[list(position)]], [np.zeros(3), 1]]).tolist())


def _add(data, position=(0, 0, 0), basis=None, material=None):
    item = bpy.data.objects.new(data.name, data)
    item.matrix_world = _matrix(position, np.eye(3) if basis is None else basis)
    if material:
        data.materials.append(material)
    bpy.context.scene.collection.objects.link(item)
    return item


def _geometry(mesh, smooth=False):
    data = bpy.data.meshes.new("mesh")
    data.from_pydata(mesh.vertices.tolist(), [], mesh.faces.tolist(), shade_flat=not smooth)
    return data


def _shader(kind, socket="Surface", **inputs):
    material = bpy.data.materials.new(kind)
    tree = material.node_tree
    tree.nodes.clear()
    node = tree.nodes.new(kind)
    for key, value in inputs.items():
        node.inputs[key].default_value = value
    tree.links.new(node.outputs[0], tree.nodes.new("ShaderNodeOutputMaterial").inputs[socket])
    return material


def _surface(material):
    if material["type"] == "glass":
        return _shader("ShaderNodeBsdfGlass", Color=(1, 1, 1, 1), Roughness=0, IOR=material["ior"])
    kind = "ShaderNodeBsdfAnisotropic" if material["type"] == "mirror" else "ShaderNodeBsdfDiffuse"
    return _shader(kind, Color=(*material["color"], 1), Roughness=0)


def _add_model(file):
    objects = bpy.context.scene.objects
    earlier = set(objects)
    in_blender.import_file(file)
    for item in set(objects) - earlier:
        if item.parent is None:
            item.matrix_world = _matrix((0, 0, 0), in_blender.Z_UP_FROM_Y_UP[:3, :3].T) @ item.matrix_world


def _add_light(light):
    kind, peak, turned = light["type"], light["rgb"].max(), frame(light["axis"])
    lamp = bpy.data.lights.new("light", "AREA" if kind == "rect" else kind.upper())
    lamp.color = light["rgb"] / peak
    if kind == "sun":
        lamp.energy, lamp.angle = peak, 0
    elif kind == "rect":
        lamp.shape, (lamp.size, lamp.size_y) = "RECTANGLE", light["size"]
        lamp.energy = peak * math.pi * lamp.size * lamp.size_y
        # Rays pass through Cycles' lamps, but a rect light is opaque.
        backing = _geometry(trimesh.creation.box([*light["size"], 1e-4]))
        _add(backing, light["position"] - 1e-3 * light["axis"], turned, _surface({"type": "diffuse", "color": [0] * 3}))
    else:
        lamp.energy, lamp.shadow_soft_size = peak * 4 * math.pi, 0
    if kind == "spot":
        lamp.spot_size, lamp.spot_blend = 2 * math.radians(light["outer_angle"]), 0
    _add(lamp, light.get("position", (0, 0, 0)), turned).visible_camera = True


def _add_fog(fog, folder):
    medium = {"Color": (*fog["albedo"], 1), "Density": fog["density"], "Anisotropy": fog["anisotropy"]}
    material = _shader("ShaderNodeVolumePrincipled", "Volume", **medium)
    if fog["type"] == "box":
        _add(_geometry(trimesh.creation.box(fog["size"])), fog["position"], material=material)
    elif "values" in fog:
        file, voxel = f"{folder}/fog.vdb", np.divide(fog["size"], fog["values"].shape)
        in_blender.write_vdb(file, [(fog["values"], (0, 0, 0))], 1)
        _add(_volume(file), fog["position"] - np.divide(fog["size"], 2) + voxel / 2, np.diag(voxel), material)
    else:
        _add(_volume(fog["file"]), material=material)


def _volume(file):
    volume = bpy.data.volumes.new("fog")
    volume.filepath, volume.render.space, volume.render.clipping = file, "WORLD", 0
    return volume
