"""Small glTF files, built in code."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

from tyndall.formats import read_model

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], np.float32)
SQUARE_UVS = np.array([[0, 1], [1, 1], [1, 0], [0, 0]], np.float32)
SQUARE_INDICES = np.array([0, 1, 2, 0, 2, 3], np.uint16)
_COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def encoded(pixels, kind="PNG", **options):
    """An image file's bytes."""
    data = io.BytesIO()
    Image.fromarray(np.asarray(pixels, getattr(pixels, "dtype", np.uint8))).save(data, kind, **options)
    return data.getvalue()


def corners(model):
    """Triangles x 3 x XYZ, in the model's space."""
    return np.concatenate(
        [
            (part.mesh.positions @ part.world_from_mesh[:3, :3].T + part.world_from_mesh[:3, 3])[part.mesh.triangles]
            for part in model.parts
        ]
    )


def area_vectors(model):
    """Each triangle's normal, as long as its area."""
    points = corners(model)
    return np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]) / 2


class Gltf:
    """`tree` is the JSON, and may be edited freely."""

    def __init__(self):
        self.tree = {"asset": {"version": "2.0"}}
        self.binary = b""

    def add(self, name, /, **item):
        self.tree.setdefault(name, []).append(item)
        return len(self.tree[name]) - 1

    def view(self, data, **more):
        offset = len(self.binary)
        self.binary += bytes(data) + b"\0" * (-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **more)

    def accessor(self, values, stored=True, **more):
        values = np.asarray(values, getattr(values, "dtype", np.float32))
        if stored and "bufferView" not in more:
            more["bufferView"] = self.view(values.tobytes())
        kind = _TYPES[values[0].size]
        return self.add("accessors", componentType=_COMPONENTS[values.dtype.name], count=len(values), type=kind, **more)

    def mesh(self, attributes=(), indices=SQUARE_INDICES, **primitive):
        """The unit square, unless told otherwise. An attribute is an array or an accessor."""
        attributes = {"POSITION": SQUARE, **dict(attributes)}
        primitive["attributes"] = {k: v if isinstance(v, int) else self.accessor(v) for k, v in attributes.items()}
        if indices is not None:
            primitive["indices"] = indices if isinstance(indices, int) else self.accessor(indices)
        return self.add("meshes", primitives=[primitive])

    def texture(self, data, **more):
        return self.add("textures", source=self.add("images", bufferView=self.view(data)), **more)

    def painted(self, **material):
        """A square with this material."""
        self.add("nodes", mesh=self.mesh({"TEXCOORD_0": SQUARE_UVS}, material=self.add("materials", **material)))
        return self

    def glb(self):
        text = json.dumps({"buffers": [{"byteLength": len(self.binary)}], **self.tree}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN")
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self.binary)) + chunks + self.binary

    def text(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        return json.dumps({"buffers": [{"byteLength": len(self.binary), "uri": uri}], **self.tree}, indent=1)

    def read(self, folder):
        (folder / "model.glb").write_bytes(self.glb())
        return read_model(folder / "model.glb")
