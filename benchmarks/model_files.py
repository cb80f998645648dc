"""Write one model at any size, in each format: a bumpy ring with normals, UVs and, in glTF, a texture.

python benchmarks/model_files.py ring.glb 2600000
"""

import io
import json
import struct
import sys
from pathlib import Path

import numpy as np
from PIL import Image


def ring(triangle_count):
    side = round((triangle_count / 2) ** 0.5)
    uvs = np.stack(np.meshgrid(*[np.linspace(0, 1, side + 1, dtype=np.float32)] * 2, indexing="ij"), axis=-1)
    around, across = 2 * np.pi * uvs.transpose(2, 0, 1)
    tube = 0.35 + 0.03 * np.sin(24 * around) * np.sin(12 * across)
    reach = 1 + tube * np.cos(across)
    positions = np.stack([reach * np.cos(around), tube * np.sin(across), reach * np.sin(around)], axis=-1)
    normals = np.cross(*np.gradient(positions, axis=(1, 0)))
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    corners = np.arange((side + 1) ** 2, dtype=np.uint32).reshape(side + 1, -1)[:-1, :-1].reshape(-1, 1)
    triangles = (corners + np.uint32([0, 1, side + 2, 0, side + 2, side + 1])).reshape(-1, 3)
    return positions.reshape(-1, 3), normals.reshape(-1, 3), uvs.reshape(-1, 2), triangles


def write_glb(file, positions, normals, uvs, triangles):
    side = int(len(positions) ** 0.5) * 2
    image = io.BytesIO()
    Image.fromarray(np.random.default_rng(0).integers(120, 200, (side, side, 3), np.uint8)).save(image, "JPEG")
    blobs = [array.tobytes() for array in (positions, normals, uvs, triangles)]
    blobs.append(image.getvalue() + bytes(-image.tell() % 4))
    ends = np.cumsum([len(blob) for blob in blobs]).tolist()
    accessors = [{"type": kind, "componentType": 5126, "count": len(positions)} for kind in ("VEC3", "VEC3", "VEC2")]
    accessors[0] |= {"min": positions.min(axis=0).tolist(), "max": positions.max(axis=0).tolist()}
    accessors.append({"type": "SCALAR", "componentType": 5125, "count": triangles.size})
    primitive = {"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3, "material": 0}
    tree = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}}],
        "textures": [{"source": 0}],
        "images": [{"bufferView": 4, "mimeType": "image/jpeg"}],
        "accessors": [accessor | {"bufferView": index} for index, accessor in enumerate(accessors)],
        "bufferViews": [
            {"buffer": 0, "byteOffset": end - len(blob), "byteLength": len(blob)}
            for blob, end in zip(blobs, ends, strict=True)
        ],
        "buffers": [{"byteLength": ends[-1]}],
    }
    text = json.dumps(tree).encode()
    text += b" " * (-len(text) % 4)
    file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + ends[-1], len(text), b"JSON") + text)
    file.writelines([struct.pack("<I4s", ends[-1], b"BIN"), *blobs])


def write_obj(file, positions, normals, uvs, triangles):
    for line, rows in (
        (b"v %.6f %.6f %.6f\n", positions),
        (b"vn %.4f %.4f %.4f\n", normals),
        (b"vt %.6f %.6f\n", uvs),
        (b"f %d/%d/%d %d/%d/%d %d/%d/%d\n", (triangles + 1).repeat(3, axis=1)),
    ):
        for some in np.array_split(rows, 100):
            file.write(line * len(some) % tuple(some.ravel().tolist()))


def write_ply(file, positions, normals, uvs, triangles):
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(positions)}"]
    header += [f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz", "s", "t")]
    header += [f"element face {len(triangles)}", "property list uchar uint vertex_indices", "end_header\n"]
    faces = np.empty(len(triangles), [("size", "u1"), ("corners", "<u4", 3)])
    faces["size"], faces["corners"] = 3, triangles
    file.writelines(["\n".join(header).encode(), np.hstack([positions, normals, uvs]), faces])


def write_stl(file, positions, _normals, _uvs, triangles):
    facets = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("color", "<u2")])
    facets["corners"] = positions[triangles]
    file.writelines([struct.pack("<80xI", len(facets)), facets])


WRITERS = {"glb": write_glb, "obj": write_obj, "ply": write_ply, "stl": write_stl}

if __name__ == "__main__":
    path = Path(sys.argv[1])
    with path.open("wb") as output:
        WRITERS[path.suffix[1:]](output, *ring(int(sys.argv[2])))
