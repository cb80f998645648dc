"""A race's scene in Mitsuba 3."""

import json
import tempfile
from pathlib import Path

import mitsuba as mi
import numpy as np
from peer_scene import frame


def renderer(scene, variant):
    """A function from samples and a seed to linear RGB."""
    mi.set_variant(variant)
    mi.set_log_level(mi.LogLevel.Error)
    camera, (width, height) = scene["camera"], scene["render"]["size"]
    sensor = {"type": "perspective", "fov": camera["fov"], "fov_axis": "y", "near_clip": 1e-3}
    sensor["to_world"] = _aimed(camera)
    sensor["film"] = {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}}
    sensor["sampler"] = {"type": "independent" if scene["fog"] else "multijitter"}
    parts = [sensor, {"type": "volpath" if scene["fog"] else "path", "max_depth": scene["render"]["max_bounces"] + 1}]
    for fog in scene["fog"]:
        parts.append(_fog(fog))
        if (abs(np.subtract(camera["position"], fog["position"])) < np.divide(fog["size"], 2)).all():
            sensor["medium"] = parts[-1]["interior"]
    for ball in scene["spheres"]:
        bsdf = _bsdf(scene["materials"][ball["material"]])
        parts.append({"type": "sphere", "center": ball["position"], "radius": ball["radius"], "bsdf": bsdf})
    parts += [shape for file in scene["models"] for shape in _model_shapes(file)]
    parts += map(_light, scene["lights"])
    if "sky" in scene:
        parts.append({"type": "constant", "radiance": _rgb(scene["sky"]["color"])})
    with tempfile.TemporaryDirectory() as folder:
        for name, mesh in scene["meshes"].items():
            mesh.export(file := f"{folder}/{name}.ply")
            bsdf = _bsdf(scene["materials"][name])
            parts.append({"type": "ply", "filename": file, "face_normals": True, "bsdf": bsdf})
        built = mi.load_dict({"type": "scene"} | {f"part{number}": part for number, part in enumerate(parts)})
    return lambda spp, seed: np.array(mi.render(built, spp=spp, seed=seed))[..., :3]


def _rgb(color):
    return {"type": "rgb", "value": [float(channel) for channel in color]}


def _aimed(item):
    position, axis = item["position"], item["axis"]
    return mi.ScalarTransform4f().look_at(position, list(position + axis), list(frame(axis)[:, 1]))


def _bsdf(material):
    if material["type"] == "glass":
        return {"type": "dielectric", "int_ior": material["ior"], "ext_ior": 1.0}
    if material["type"] == "mirror":
        return {"type": "conductor", "specular_reflectance": _rgb(material["color"])}
    return {"type": "twosided", "inner": {"type": "diffuse", "reflectance": _rgb(material["color"])}}


def _fog(fog):
    centre, size = np.array(fog["position"], float), np.array(fog["size"], float)
    medium = {"albedo": _rgb(fog["albedo"]), "phase": {"type": "hg", "g": fog["anisotropy"]}}
    if fog["type"] == "grid":
        volume = {"type": "gridvolume", "grid": mi.VolumeGrid(np.ascontiguousarray(fog["values"].T)[..., None])}
        volume["to_world"] = mi.ScalarTransform4f().translate(centre - size / 2).scale(size)
        medium |= {"type": "heterogeneous", "sigma_t": volume, "scale": float(fog["density"])}
    else:
        medium |= {"type": "homogeneous", "sigma_t": float(fog["density"])}
    place = mi.ScalarTransform4f().translate(centre).scale(size / 2)
    return {"type": "cube", "bsdf": {"type": "null"}, "interior": mi.load_dict(medium), "to_world": place}


def _light(light):
    power = _rgb(light["rgb"])
    if light["type"] == "point":
        weight = float(light["intensity"])
        return {"type": "point", "position": light["position"], "intensity": power, "sampling_weight": weight}
    if light["type"] == "spot":
        cone = {"cutoff_angle": float(light["outer_angle"]), "beam_width": light["outer_angle"] - 1e-3}
        return {"type": "spot", "to_world": _aimed(light), "intensity": power} | cone
    if light["type"] == "sun":
        return {"type": "directional", "direction": list(light["axis"]), "irradiance": power}
    place = _aimed(light).scale([light["size"][0] / 2, light["size"][1] / 2, 1])
    return {"type": "rectangle", "to_world": place, "emitter": {"type": "area", "radiance": power}}


def _model_shapes(file):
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
