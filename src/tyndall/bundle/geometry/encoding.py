"""Meshes as bytes: rounded, ordered for the vertex cache, and packed by meshoptimizer's codecs."""

from typing import Any, Literal

import meshopt
import numpy as np
from numpy.typing import NDArray

from tyndall.bundle.description import Description
from tyndall.bundle.geometry.vertices import with_vertices
from tyndall.formats.model import Mesh

_UV_STEP = 2.0**-13
_COLOR_BITS = 8


class Attribute(Description):
    name: str
    """As three.js calls it."""
    filter: Literal["EXPONENTIAL", "OCTAHEDRAL"]
    """The first gives 32-bit floats, and the second four signed fractions."""
    stride: int
    block: int


class Shape(Description):
    """A mesh in a pack."""

    number: int
    vertices: int
    triangles: int
    block: int
    """Of its indices."""
    attributes: tuple[Attribute, ...]


def encode_shape(number: int, mesh: Mesh, step: float, normal_bits: int, blocks: list[bytes]) -> Shape:
    """Adds its data to `blocks`. Positions are rounded to multiples of `step`, or of a smaller power of two."""
    if not len(mesh.triangles):
        return Shape(number=number, vertices=0, triangles=0, block=0, attributes=())
    indices, places, used = meshopt.reorder_mesh(mesh.triangles, True, True)
    mesh = with_vertices(mesh, np.argsort(places, kind="stable")[:used], indices.reshape(-1, 3))

    streams = {"position": _in_steps(mesh.positions, step)}
    for index, uvs in enumerate(mesh.uvs):
        streams[f"uv{index or ''}"] = _in_steps(uvs, _UV_STEP)
    if mesh.colors is not None:
        streams["color"] = meshopt.encode_filter_exp(mesh.colors, _COLOR_BITS, "Separate")
    directions = {"normal": None if mesh.normals is None else np.pad(mesh.normals, ((0, 0), (0, 1)))}
    directions["tangent"] = mesh.tangents
    for name, units in directions.items():
        if units is not None:
            streams[name] = meshopt.encode_filter_oct(units, 4 if normal_bits <= 8 else 8, normal_bits)

    attributes = []
    for name, stream in streams.items():
        kind: Any = "OCTAHEDRAL" if name in directions else "EXPONENTIAL"
        attributes.append(Attribute(name=name, filter=kind, stride=stream[0].nbytes, block=len(blocks)))
        blocks.append(meshopt.encode_vertex_buffer_level(stream, 3, 1))
    blocks.append(meshopt.encode_index_buffer(mesh.triangles))
    return Shape(
        number=number, vertices=used, triangles=len(mesh.triangles), block=len(blocks) - 1, attributes=tuple(attributes)
    )


def _in_steps(values: NDArray[np.float32], step: float) -> NDArray[np.uint32]:
    """For the exponential filter: each value a signed 24-bit count of steps, under the step's 8-bit exponent."""
    exponents = np.clip(np.frexp(values)[1] - 22, int(np.floor(np.log2(max(step, 1e-30)))), 100)
    counts = np.rint(np.ldexp(values.astype(np.float64), -exponents)).astype(np.int64)
    return np.asarray((counts & 0xFFFFFF) | ((exponents.astype(np.int64) & 0xFF) << 24), np.uint32)
