"""Walk a glTF scene, and gather its parts, lights and cameras."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tyndall.errors import InputError
from tyndall.formats import limits
from tyndall.formats.arrays import Array
from tyndall.formats.gltf.clips import Clip, read_clips, together
from tyndall.formats.gltf.container import unpack
from tyndall.formats.gltf.document import Document, Node, pick
from tyndall.formats.gltf.materials import read_materials
from tyndall.formats.gltf.nodes import instance_matrices, joint_matrices, shown_nodes, with_descendants, world_matrices
from tyndall.formats.gltf.primitives import read_primitive
from tyndall.formats.gltf.rig import read_cameras, read_lights
from tyndall.formats.gltf.storage import Storage
from tyndall.formats.meshes import plain_material
from tyndall.formats.model import Material, Mesh, Model, Part
from tyndall.formats.placing import usable_parts

Pose = tuple[int, tuple[float, ...], int | None]
"""A mesh, its morph weights and its skin. Nodes with one pose share their triangles."""
Surfaces = list[tuple[Mesh, int | None]]
"""Meshes, each with its material's number."""


def read(path: Path) -> Model:
    """The default scene, in its rest pose."""
    return read_bytes(path.read_bytes(), path.parent)


def read_bytes(data: bytes, folder: Path) -> Model:
    """As `read`, for a file's content. Its side files are in `folder`."""
    ignored: list[str] = []
    document, binary = unpack(data, ignored)
    if not document.nodes:
        document.nodes = tuple(Node(mesh=index) for index in range(len(document.meshes)))
    storage = Storage(document, binary, folder)
    world = world_matrices(document.nodes)
    stage = _Stage(storage, shown_nodes(document, ignored))
    parts = usable_parts(stage.parts(document.nodes, world, stage.shown, ignored), ignored)
    model = stage.model(parts, world, ignored)
    try:
        clips = read_clips(storage, ignored)
    except InputError as error:
        clips = ()
        ignored.append(f"Its animations are not played: {error}")
    return replace(
        model,
        ignored=tuple(ignored),
        side_files=tuple(dict.fromkeys(storage.side_files.sought)),
        player=_Player(stage, clips) if any(clip.channels for clip in clips) else None,
    )


class _Stage:
    """The shown nodes of a file. It keeps the meshes of their last pose, so that only what bends is made again."""

    def __init__(self, storage: Storage, shown: list[int]) -> None:
        self.storage, self.document, self.shown = storage, storage.document, shown
        self._materials: dict[int, Material] = {}
        self._surfaces: dict[tuple[Pose, bytes | None], Surfaces] = {}
        _check_size(self.document, self._poses(self.document.nodes, shown))

    def model(self, parts: tuple[Part, ...], world: Array, ignored: list[str]) -> Model:
        lights = read_lights(self.document, self.shown, world, ignored)
        cameras = read_cameras(self.document, self.shown, world, ignored)
        ratios = tuple(ratio for _, ratio in cameras)
        return Model(parts, lights, tuple(camera for camera, _ in cameras), aspect_ratios=ratios)

    def parts(self, nodes: tuple[Node, ...], world: Array, wanted: list[int], ignored: list[str]) -> list[Part]:
        """Those of the `wanted` nodes."""
        poses = self._poses(nodes, wanted)
        dressed = self._dressed(list(dict.fromkeys(poses.values())), world, ignored)
        parts, body = [], 0
        for index, pose in poses.items():
            # Joints place a skinned mesh, and its own node does not.
            places = world[index][None] if pose[2] is None else np.eye(4)[None]
            if (instances := nodes[index].instances) is not None:
                places = places @ instance_matrices(self.storage, instances, ignored)
            for place in places:
                parts += [Part(mesh, material, place, body) for mesh, material in dressed[pose]]
                body += 1
        return parts

    def _poses(self, nodes: tuple[Node, ...], wanted: list[int]) -> dict[int, Pose]:
        poses = {}
        for index in wanted:
            if (node := nodes[index]).mesh is not None:
                source = pick(self.document.meshes, node.mesh, "meshes")
                skinned = any("JOINTS_0" in primitive.attributes for primitive in source.primitives)
                poses[index] = (node.mesh, node.weights or source.weights, node.skin if skinned else None)
        return poses

    def _dressed(self, poses: list[Pose], world: Array, ignored: list[str]) -> dict[Pose, list[tuple[Mesh, Material]]]:
        surfaces, kept = {}, {}
        for pose in poses:
            skin = None if pose[2] is None else pick(self.document.skins, pose[2], "skins")
            joints = None if skin is None else joint_matrices(self.storage, skin, world)
            key = (pose, None if joints is None else joints.tobytes())
            surfaces[pose] = kept[key] = self._surfaces.get(key) or self._read(pose, joints, ignored)
        self._surfaces = kept
        wanted = {material for each in surfaces.values() for _, material in each if material is not None}
        if missing := sorted(wanted - self._materials.keys()):
            self._materials |= read_materials(self.storage, missing, ignored)
        return {
            pose: [(mesh, plain_material(mesh) if number is None else self._materials[number]) for mesh, number in each]
            for pose, each in surfaces.items()
        }

    def _read(self, pose: Pose, joints: Array | None, ignored: list[str]) -> Surfaces:
        primitives = self.document.meshes[pose[0]].primitives
        meshes = (read_primitive(self.storage, primitive, pose[1], joints, ignored) for primitive in primitives)
        return [(mesh, primitive.material) for mesh, primitive in zip(meshes, primitives, strict=True) if mesh]


class _Player:
    """A `formats.model.Player` for glTF."""

    def __init__(self, stage: _Stage, clips: tuple[Clip, ...]) -> None:
        self._stage = stage
        self._clips: dict[int | None, Clip] = dict(enumerate(clips))
        self._clips[None] = together(clips)
        self._still: dict[int | None, tuple[list[int], tuple[Part, ...]]] = {}
        self.names = tuple(clip.name for clip in clips)

    def seconds(self, animation: int | None) -> float:
        return self._clips[animation].seconds

    def posed(self, animation: int | None, time: float) -> Model:
        clip, stage, nodes = self._clips[animation], self._stage, list(self._stage.document.nodes)
        for (index, path), channel in clip.channels.items():
            nodes[index] = nodes[index].model_copy(update={path: channel.at(time)})
        with np.errstate(all="ignore"):
            world = world_matrices(nodes)
            if animation not in self._still:
                moving = self._moving(clip)
                still = stage.parts(tuple(nodes), world, [index for index in stage.shown if index not in moving], [])
                self._still[animation] = sorted(moving), usable_parts(still, [])
            wanted, parts = self._still[animation]
            if wanted:
                first = max((part.body for part in parts), default=-1) + 1
                moved = usable_parts(stage.parts(tuple(nodes), world, wanted, []), [])
                parts += tuple(replace(part, body=first + part.body, moves=True) for part in moved)
            return stage.model(parts, world, [])

    def _moving(self, clip: Clip) -> set[int]:
        """The shown nodes whose meshes move or bend."""
        document, varying = self._stage.document, [key for key, channel in clip.channels.items() if channel.varies]
        placed = with_descendants(document.nodes, [index for index, path in varying if path != "weights"])
        skins = {number for number, skin in enumerate(document.skins) if placed.intersection(skin.joints)}
        changing = placed | {index for index, _ in varying}
        meshes = (index for index in self._stage.shown if document.nodes[index].mesh is not None)
        return {index for index in meshes if index in changing or document.nodes[index].skin in skins}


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
