"""The peers' half of `race.py`, run in their Python. It adds glTF materials and VDB files to the shared peers."""

import json
import sys
import time
from pathlib import Path

import in_blender
import numpy as np
import race_scenes

sys.dont_write_bytecode = True
sys.path.append(str(race_scenes.SHARED / "bench"))


def cycles(path):
    """Blender's own importers read the models that keep their materials, and the VDB files."""
    import bpy
    import peers
    from mathutils import Matrix

    scene = race_scenes.read(path)
    models = [item for item in scene.get("objects", []) if "material" not in item]
    plumes = [fog for fog in scene.get("fog", []) if fog.get("file", "").endswith(".vdb")]
    rest = {key: [item for item in scene.get(key, []) if item not in models + plumes] for key in ("objects", "fog")}
    render = peers.cycles(race_scenes.write(scene | rest, path.with_suffix(".plain.toml")), transparent_max_bounces=64)
    stage = bpy.context.scene
    for model in models:
        earlier = set(stage.objects)
        in_blender.import_file(model["file"])
        for item in set(stage.objects) - earlier:
            if item.parent is None:
                item.matrix_world = Matrix(in_blender.Z_UP_FROM_Y_UP.T.tolist()) @ item.matrix_world
    for fog in plumes:
        material = bpy.data.materials.new("smoke")
        tree = material.node_tree
        tree.nodes.clear()
        node = tree.nodes.new("ShaderNodeVolumePrincipled")
        inputs = {"Color": (*fog["albedo"], 1), "Density": fog["density"], "Anisotropy": fog["anisotropy"]}
        for key, value in inputs.items():
            node.inputs[key].default_value = value
        tree.links.new(node.outputs[0], tree.nodes.new("ShaderNodeOutputMaterial").inputs["Volume"])
        volume = bpy.data.volumes.new("smoke")
        volume.filepath, volume.render.space, volume.render.clipping = fog["file"], "WORLD", 0
        volume.materials.append(material)
        stage.collection.objects.link(bpy.data.objects.new("smoke", volume))
    return render


def mitsuba_shapes(mi, file):
    """The meshes of a tightly packed GLB whose nodes move nothing, with Mitsuba's nearest match to each material."""
    data = Path(file).read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    tree = json.loads(data[20:end])

    def viewed(item):
        view = tree["bufferViews"][item["bufferView"]]
        start = end + 8 + view.get("byteOffset", 0)
        return data[start + item.get("byteOffset", 0) : start + view["byteLength"]]

    def numbers(index, width):
        accessor = tree["accessors"][index]
        kind = {5123: np.uint16, 5125: np.uint32, 5126: np.float32}[accessor["componentType"]]
        return np.frombuffer(viewed(accessor), kind, width * accessor["count"]).copy()

    def bsdf(material):
        source = material["pbrMetallicRoughness"]
        color = {"type": "rgb", "value": source["baseColorFactor"][:3]}
        if "baseColorTexture" in source:
            stream = mi.MemoryStream()
            stream.write(viewed(tree["images"][tree["textures"][source["baseColorTexture"]["index"]]["source"]]))
            stream.seek(0)
            color = {"type": "bitmap", "bitmap": mi.Bitmap(stream)}
        layers = {"base_color": color, "metallic": source["metallicFactor"], "roughness": source["roughnessFactor"]}
        opaque = {"type": "twosided", "inner": {"type": "principled"} | layers}
        masked = {"type": "mask", "opacity": source["baseColorFactor"][3], "inner": opaque}
        return mi.load_dict(masked if material.get("alphaMode") == "BLEND" else opaque)

    for part in (part for mesh in tree["meshes"] for part in mesh["primitives"]):
        faces, points = np.uint32(numbers(part["indices"], 1)), numbers(part["attributes"]["POSITION"], 3)
        properties = mi.Properties()
        properties["bsdf"] = bsdf(tree["materials"][part["material"]])
        counts = len(points) // 3, len(faces) // 3
        mesh = mi.Mesh("part", *counts, props=properties, has_vertex_normals=True, has_vertex_texcoords=True)
        buffers = mi.traverse(mesh)
        buffers["vertex_positions"], buffers["faces"] = points, faces
        buffers["vertex_texcoords"] = numbers(part["attributes"]["TEXCOORD_0"], 2)
        buffers.update()  # This makes normals of its own, so the file's come after it.
        buffers["vertex_normals"] = numbers(part["attributes"]["NORMAL"], 3)
        buffers.update()
        yield mesh


def mitsuba_llvm(path):
    """The shared peer, or else a clear scene of glTF models in their own materials under rect lights."""
    import mitsuba as mi
    import peers
    import scenefile

    scene = race_scenes.read(path)
    if all("material" in item for item in scene.get("objects", [])):
        return peers.PEERS["mitsuba-llvm"](path)
    mi.set_variant("llvm_ad_rgb")
    mi.set_log_level(mi.LogLevel.Error)
    camera, (width, height) = scene["camera"], scene["render"]["size"]
    parts = [shape for item in scene["objects"] for shape in mitsuba_shapes(mi, item["file"])]
    for light in scene["lights"]:
        at, axis = light["position"], light["direction"]
        place = mi.ScalarTransform4f().look_at(at, np.add(at, axis).tolist(), scenefile.frame(axis)[:, 1].tolist())
        glow = {"type": "area", "radiance": {"type": "rgb", "value": light["intensity"]}}
        halves = [side / 2 for side in light["size"]]
        parts.append({"type": "rectangle", "to_world": place.scale([*halves, 1]), "emitter": glow})
    parts.append({"type": "path", "max_depth": scene["render"]["max_bounces"] + 1})
    sensor = {"type": "perspective", "fov": camera["fov"], "fov_axis": "y", "sampler": {"type": "multijitter"}}
    sensor["to_world"] = mi.ScalarTransform4f().look_at(camera["position"], camera["look_at"], [0, 1, 0])
    sensor["film"] = {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}}
    built = mi.load_dict({"type": "scene", "sensor": sensor} | {f"part{i}": part for i, part in enumerate(parts)})
    return lambda spp, seed: np.array(mi.render(built, spp=spp, seed=seed))[..., :3]


def draw_pair(name, path, seconds, output):
    """Save two images, and return their samples and the seconds that one takes.

    The time is that of the quicker image, less all that does not grow with the samples.
    """
    render = {"cycles": cycles, "mitsuba-llvm": mitsuba_llvm}[name](Path(path))

    def timed(spp, seed):
        start = time.perf_counter()
        return render(spp, seed), time.perf_counter() - start

    def sampling(took):
        return min(took, (took - single) * spp / (spp - 1))

    spp, single = 2, min(timed(1, seed)[1] for seed in (0, 1))
    while True:
        first, took = timed(spp, 11)
        if sampling(took) >= seconds / 2:
            second, again = timed(spp, 12)
            if sampling(again) >= seconds / 4:
                np.save(output, [first, second])
                return spp, sampling(min(took, again))
        spp <<= int(np.clip(round(np.log2(seconds / max(sampling(took), 1e-3))), 1, 3))


if __name__ == "__main__":
    in_blender.answer_call(globals())
