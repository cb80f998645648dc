"""Walk a glTF scene, and gather its parts, lights and cameras."""

from pathlib import Path

import numpy as np

from tyndall.formats import limits
from tyndall.formats.arrays import Array
from tyndall.formats.gltf.container import unpack
from tyndall.formats.gltf.document import Document, Node, pick
from tyndall.formats.gltf.materials import read_materials
from tyndall.formats.gltf.nodes import instance_matrices, joint_matrices, shown_nodes, world_matrices
from tyndall.formats.gltf.primitives import read_primitive
from tyndall.formats.gltf.rig import read_cameras, read_lights
from tyndall.formats.gltf.storage import Storage
from tyndall.formats.meshes import plain_material
from tyndall.formats.model import Material, Mesh, Model, Part
from tyndall.formats.placing import usable_parts


def read(path: Path) -> Model:
    """The default scene, in its rest pose."""
    return read_bytes(path.read_bytes(), path.parent)


def read_bytes(data: bytes, folder: Path) -> Model:
    """As `read`, for a file's content. Its side files are in `folder`."""
    ignored: list[str] = []
    document, binary = unpack(data, ignored)
    if not document.nodes:
        document.nodes = tuple(Node(mesh=index) for index in range(len(document.meshes)))
    if document.animations:
        ignored.append("Animations are not played: the model is shown at rest.")
    storage = Storage(document, binary, folder)
    world = world_matrices(document)
    shown = shown_nodes(document, ignored)
    parts = _parts(storage, shown, world, ignored)
    lights = read_lights(document, shown, world, ignored)
    cameras = read_cameras(document, shown, world, ignored)
    return Model(
        usable_parts(parts, ignored),
        lights,
        tuple(camera for camera, _ in cameras),
        tuple(ignored),
        tuple(dict.fromkeys(storage.side_files.sought)),
        aspect_ratios=tuple(ratio for _, ratio in cameras),
    )


Pose = tuple[int, tuple[float, ...], int | None]
"""A mesh, its morph weights and its skin. Nodes with one pose share their triangles."""


def _pose(document: Document, node: Node, mesh: int) -> Pose:
    source = pick(document.meshes, mesh, "meshes")
    skinned = any("JOINTS_0" in primitive.attributes for primitive in source.primitives)
    return mesh, node.weights or source.weights, node.skin if skinned else None


def _parts(storage: Storage, shown: list[int], world: Array, ignored: list[str]) -> list[Part]:
    document = storage.document
    nodes = {index: document.nodes[index] for index in shown}
    poses = {index: _pose(document, node, node.mesh) for index, node in nodes.items() if node.mesh is not None}
    _check_size(document, poses)
    surfaces = {pose: _surfaces(storage, pose, world, ignored) for pose in dict.fromkeys(poses.values())}
    wanted = {material for each in surfaces.values() for _, material in each if material is not None}
    materials: dict[int, Material] = read_materials(storage, sorted(wanted), ignored)
    dressed = {
        pose: [(mesh, plain_material(mesh) if material is None else materials[material]) for mesh, material in each]
        for pose, each in surfaces.items()
    }
    parts, body = [], 0
    for index, pose in poses.items():
        # Joints place a skinned mesh, and its own node does not.
        places = world[index][None] if pose[2] is None else np.eye(4)[None]
        if (instances := nodes[index].instances) is not None:
            places = places @ instance_matrices(storage, instances, ignored)
        for place in places:
            parts += [Part(mesh, material, place, body) for mesh, material in dressed[pose]]
            body += 1
    return parts


def _surfaces(storage: Storage, pose: Pose, world: Array, ignored: list[str]) -> list[tuple[Mesh, int | None]]:
    index, weights, skin = pose
    joints = None if skin is None else joint_matrices(storage, pick(storage.document.skins, skin, "skins"), world)
    primitives = storage.document.meshes[index].primitives
    meshes = (read_primitive(storage, primitive, weights, joints, ignored) for primitive in primitives)
    return [(mesh, primitive.material) for mesh, primitive in zip(meshes, primitives, strict=True) if mesh]


def _check_size(document: Document, poses: dict[int, Pose]) -> None:
    """Refuse from the JSON alone a model that a small file multiplies past the limits."""

    def count(accessor: int | None) -> int:
        return 0 if accessor is None else pick(document.accessors, accessor, "accessors").count

    parts = 0
    for index, (mesh, _, _) in poses.items():
        copies = max(map(count, (document.nodes[index].instances or {}).values()), default=1)
        parts += copies * max(len(document.meshes[mesh].primitives), 1)
    limits.check(parts, limits.PARTS, "placed meshes")
    triangles = 0
    for mesh, _, _ in set(poses.values()):
        for primitive in document.meshes[mesh].primitives:
            corners = count(primitive.indices) or count(primitive.attributes.get("POSITION"))
            triangles += corners if primitive.mode > 4 else corners // 3
    limits.check(triangles, limits.TRIANGLES, "triangles")
