"""A mesh primitive as triangles, morphed and skinned into its rest pose."""

import numpy as np

from tyndall.formats.arrays import Array, as_fractions
from tyndall.formats.gltf.document import Draco, Primitive, invalid, pick
from tyndall.formats.gltf.storage import COMPONENTS, Storage
from tyndall.formats.meshes import POINTS_AND_LINES, checked_mesh
from tyndall.formats.model import Mesh
from tyndall.formats.polygons import strip_corners

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_WIDTHS = {
    "POSITION": (3,),
    "NORMAL": (3,),
    "TANGENT": (4,),
    "TEXCOORD": (2,),
    "COLOR": (3, 4),
    "JOINTS": (4,),
    "WEIGHTS": (4,),
}
Attributes = dict[str, Array]


def read_primitive(
    storage: Storage, primitive: Primitive, weights: tuple[float, ...], joints: Array | None, ignored: list[str]
) -> Mesh | None:
    """The primitive under morph `weights`. With `joints`, a matrix for each, the result is in world space."""
    if primitive.mode < _TRIANGLES:
        ignored.append(POINTS_AND_LINES)
        return None
    if "POSITION" not in primitive.attributes:
        ignored.append("Primitives with no positions are left out.")
        return None
    if "COLOR_1" in primitive.attributes:
        ignored.append("Vertex colours after the first set are not used.")
    attributes, triangles = _stored(storage, primitive)
    for target, weight in zip(primitive.targets, weights, strict=False):
        if weight != 0:
            _morph(attributes, storage, target, weight)
    if joints is not None and "JOINTS_0" in attributes:
        _skin(attributes, joints)
    colors = attributes.get("COLOR_0")
    return checked_mesh(
        attributes["POSITION"],
        triangles,
        ignored,
        normals=attributes.get("NORMAL"),
        tangents=attributes.get("TANGENT") if "NORMAL" in attributes else None,
        uvs=_sets(attributes, "TEXCOORD"),
        colors=None if colors is None else as_fractions(colors),
    )


def _widths(name: str) -> tuple[int, ...]:
    """How many components an attribute may have; none if it is not one of glTF's own."""
    return _WIDTHS.get(name.rstrip("0123456789").removesuffix("_"), ())


def _sets(attributes: Attributes, kind: str) -> list[Array]:
    sets: list[Array] = []
    while f"{kind}_{len(sets)}" in attributes:
        sets.append(attributes[f"{kind}_{len(sets)}"])
    return sets


def _stored(storage: Storage, primitive: Primitive) -> tuple[Attributes, Array]:
    attributes, triangles = _decode_draco(storage, primitive, primitive.draco) if primitive.draco else ({}, None)
    if "POSITION" not in attributes:
        attributes["POSITION"] = storage.accessor(primitive.attributes["POSITION"], _widths("POSITION"))
    count = len(attributes["POSITION"])
    for name, index in primitive.attributes.items():
        if name not in attributes and _widths(name):
            attributes[name] = storage.accessor(index, _widths(name), count)
    if any(len(values) != count for values in attributes.values()):
        raise invalid("the attributes of a primitive differ in length")
    if triangles is not None:
        return attributes, triangles
    if primitive.indices is None:
        return attributes, _triangles(np.arange(count, dtype=np.uint32), primitive.mode)
    indices = storage.accessor(primitive.indices, (1,))[:, 0]
    if indices.dtype.kind == "f":
        raise invalid(f"accessors.{primitive.indices} holds indices that are not whole numbers")
    return attributes, _triangles(indices, primitive.mode)


def _triangles(indices: Array, mode: int) -> Array:
    if mode == _TRIANGLES or len(indices) < 3:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    if mode == _FAN:
        return np.stack([indices[1:-1], indices[2:], np.full_like(indices[2:], indices[0])], axis=1)
    strip: Array = indices[strip_corners(len(indices))]
    return strip


def _decode_draco(storage: Storage, primitive: Primitive, draco: Draco) -> tuple[Attributes, Array]:
    import DracoPy

    data = bytes(storage.view(draco.buffer_view))
    damaged = invalid(f"the Draco data in bufferViews.{draco.buffer_view} is damaged")
    try:
        decoded = DracoPy.decode(data)
        triangles = np.asarray(decoded.faces).reshape(-1, 3)
        by_id = {attribute["unique_id"]: attribute["data"] for attribute in decoded.attributes}
    except Exception:  # DracoPy's errors have no common base.
        raise damaged from None
    attributes = {}
    for name, unique_id in draco.attributes.items():
        if _widths(name) and name in primitive.attributes:
            values = by_id.get(unique_id)
            if values is None or values.ndim != 2 or values.shape[1] not in _widths(name):
                raise damaged
            accessor = pick(storage.document.accessors, primitive.attributes[name], "accessors")
            if accessor.normalized and values.dtype.kind != "f":
                values = as_fractions(values.astype(COMPONENTS[accessor.component_type]))
            attributes[name] = values
    return attributes, triangles


def _morph(attributes: Attributes, storage: Storage, target: dict[str, int], weight: float) -> None:
    for name in target.keys() & attributes.keys():
        moved = attributes[name].astype(np.float32)
        # A tangent's handedness and a colour's alpha may be left out of a target.
        shift = storage.accessor(target[name], (min(3, moved.shape[1]), moved.shape[1]), len(moved))
        moved[:, : shift.shape[1]] += np.float32(weight) * shift
        attributes[name] = moved


def _skin(attributes: Attributes, joints: Array) -> None:
    """Move each vertex by the weighted mean of its joints' matrices."""
    blend = np.zeros((len(attributes["POSITION"]), 3, 4), np.float32)
    total = np.zeros(len(blend), np.float32)
    matrices = joints[:, :3].astype(np.float32)
    for which, weights in zip(_sets(attributes, "JOINTS"), _sets(attributes, "WEIGHTS"), strict=False):
        for joint, weight in zip(which.T, weights.T, strict=True):
            joint = np.where(weight != 0, joint, 0).astype(np.intp)
            if ((joint < 0) | (joint >= len(joints))).any():
                raise invalid(f"a vertex is bound to a joint that is not among its skin's {len(joints)}")
            blend += matrices[joint] * weight[:, None, None]
            total += weight
    blend /= total[:, None, None]
    blend[total == 0] = np.eye(3, 4)
    linear = blend[:, :, :3]
    attributes["POSITION"] = np.einsum("nij,nj->ni", linear, attributes["POSITION"]) + blend[:, :, 3]
    # The cofactor matrix is the inverse transpose times the determinant, and always exists.
    cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
    handedness = np.sign(np.einsum("ni,ni->n", cofactors[:, 0], linear[:, 0]))[:, None]
    if "NORMAL" in attributes:
        attributes["NORMAL"] = np.einsum("nij,nj->ni", cofactors, attributes["NORMAL"]) * handedness
    if (tangents := attributes.get("TANGENT")) is not None:
        turned = np.einsum("nij,nj->ni", linear, tangents[:, :3])
        attributes["TANGENT"] = np.hstack([turned, tangents[:, 3:] * handedness])
