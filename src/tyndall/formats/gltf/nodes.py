"""The node hierarchy: where each node is, and which are in the scene."""

from collections.abc import Sequence

import numpy as np

from tyndall.formats import limits
from tyndall.formats.arrays import Array
from tyndall.formats.gltf.document import Document, Node, Skin, invalid, pick
from tyndall.formats.gltf.storage import Storage


def world_matrices(nodes: Sequence[Node]) -> Array:
    """`world_from_node` for every node. The nodes must form trees."""
    limits.check(len(nodes), 2 * limits.PARTS, "nodes")
    parents: dict[int, int] = {}
    for parent, node in enumerate(nodes):
        for child in node.children:
            pick(nodes, child, "nodes")
            if child in parents:
                raise invalid(f"nodes.{child} has two parents, or is part of a cycle")
            parents[child] = parent
    order = [index for index in range(len(nodes)) if index not in parents]
    for index in order:
        order.extend(nodes[index].children)
    if len(order) < len(nodes):
        raise invalid(f"nodes.{min(set(parents) - set(order))} is part of a cycle, or hangs from one")
    steps = np.array([(*node.translation, *node.rotation, *node.scale) for node in nodes]).reshape(-1, 10)
    matrices = _compose(steps[:, :3], steps[:, 3:7], steps[:, 7:])
    for index in order:
        if (columns := nodes[index].matrix) is not None:
            matrices[index, :3] = np.reshape(columns, (4, 4)).T[:3]
        if index in parents:
            matrices[index] = matrices[parents[index]] @ matrices[index]
    return matrices


def shown_nodes(document: Document, ignored: list[str]) -> list[int]:
    """The visible nodes of the default scene, in the file's order; of a file with no scene, all visible nodes."""
    if document.scenes:
        waiting = list(pick(document.scenes, document.scene, "scenes").nodes)
    else:
        children = {child for node in document.nodes for child in node.children}
        waiting = [index for index in range(len(document.nodes)) if index not in children]
    if len(document.scenes) > 1:
        ignored.append(f"Of the file's {len(document.scenes)} scenes, only the default one is shown.")
    shown = set()
    while waiting:
        index = waiting.pop()
        node = pick(document.nodes, index, "nodes")
        if node.visible and index not in shown:
            shown.add(index)
            waiting += node.children
    return sorted(shown)


def with_descendants(nodes: Sequence[Node], roots: list[int]) -> set[int]:
    found, waiting = set(), list(roots)
    while waiting:
        if (index := waiting.pop()) not in found:
            found.add(index)
            waiting += nodes[index].children
    return found


def instance_matrices(storage: Storage, attributes: dict[str, int], ignored: list[str]) -> Array:
    """`node_from_instance` for each instance of `EXT_mesh_gpu_instancing`."""
    defaults = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}
    if attributes.keys() - defaults.keys():
        ignored.append("Of each instance's attributes, only translation, rotation and scale are used.")
    count = max((pick(storage.document.accessors, i, "accessors").count for i in attributes.values()), default=1)
    limits.check(count, limits.PARTS, "instances")
    steps = (
        storage.accessor(attributes[name], (len(default),), count) if name in attributes else [default] * count
        for name, default in defaults.items()
    )
    return _compose(*(np.asarray(step, float) for step in steps)) if count else np.zeros((0, 4, 4))


def joint_matrices(storage: Storage, skin: Skin, world: Array) -> Array:
    """For each joint, the matrix from the skinned mesh's space to the world's."""
    for joint in skin.joints:
        pick(storage.document.nodes, joint, "nodes")
    joints: Array = world[list(skin.joints)]
    if skin.inverse_bind_matrices is None:
        return joints
    unbind = storage.accessor(skin.inverse_bind_matrices, (16,))
    if len(unbind) < len(joints):
        raise invalid(f"accessors.{skin.inverse_bind_matrices} has fewer matrices than its skin has joints")
    world_from_mesh: Array = joints @ unbind[: len(joints)].reshape(-1, 4, 4).transpose(0, 2, 1)
    return world_from_mesh


def _compose(translations: Array, quaternions: Array, scales: Array) -> Array:
    """Scale, then rotate, then translate. Stored quaternions are seldom quite units."""
    x, y, z, w = (quaternions / np.maximum(np.linalg.norm(quaternions, axis=1, keepdims=True), 1e-300)).T
    turn = 2 * np.array(
        [
            [-y * y - z * z, x * y - z * w, x * z + y * w],
            [x * y + z * w, -x * x - z * z, y * z - x * w],
            [x * z - y * w, y * z + x * w, -x * x - y * y],
        ]
    )
    matrices = np.zeros((len(x), 4, 4))
    matrices[:, :3, :3] = (np.eye(3) + turn.transpose(2, 0, 1)) * scales[:, None, :]
    matrices[:, :3, 3] = translations
    matrices[:, 3, 3] = 1
    return matrices
