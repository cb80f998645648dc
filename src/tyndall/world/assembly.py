"""From a scene's shapes to `Geometry`. What is built from one `Shapes` is kept for as long as that lives."""

import dataclasses
import weakref
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.contents.cache import remembered
from tyndall.contents.parts import Shapes
from tyndall.formats import model
from tyndall.jit import Vec, floats, rows
from tyndall.optics.albedo import albedo_table
from tyndall.optics.point import AIR
from tyndall.optics.vectors import inverse_about_origin, store_affines
from tyndall.world.bvh import Node, boxes, build_tree
from tyndall.world.geometry import BALL, MESH, NOTHING, PANEL, Geometry, Instance, Part, Solid, Vertices
from tyndall.world.materials import is_solid, material_record, may_be_sharp
from tyndall.world.textures import Texture
from tyndall.world.triangles import TriangleTree, triangle_tree

Floats = NDArray[np.float64]

_MOST_COPIED = 500_000
"""Triangles. Copying a repeated mesh makes rays faster, so the smallest are copied until this many are added."""
_NO_FLOATS = np.zeros(0, np.float32)
_assemblies: "weakref.WeakKeyDictionary[Shapes, Assembly]" = weakref.WeakKeyDictionary()
_trees: "weakref.WeakValueDictionary[Hashable, TriangleTree]" = weakref.WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Assembly:
    """Its arrays have one row for each part and then each ball, in a space whose zero is at `origin`."""

    geometry: Geometry
    """Without its instances, which `with_panels` adds."""
    origin: Floats
    matrices: Floats
    boxes: Floats
    """The low and the high corner."""
    instances: NDArray[Any]
    solid: NDArray[np.bool_]
    sharp: NDArray[np.bool_]
    emitters: list[tuple[int, model.Mesh | None, model.Material]]
    """Each emissive row, with its mesh if it is no ball, in the order of their lamps."""
    lamp_count: int
    any_unlit: bool


def assemble(shapes: Shapes) -> Assembly:
    if shapes not in _assemblies:
        _assemblies[shapes] = _assemble(shapes)
    return _assemblies[shapes]


def with_panels(assembly: Assembly, world_from_panels: Floats) -> Geometry:
    """Add the rect lights, each the square from -1 to 1 in its XY plane. Their lamps follow those of the surfaces."""
    panels = rows(Instance, len(world_from_panels))
    store_affines(panels["local_from_world"], inverse_about_origin(world_from_panels))
    panels["shape"], panels["index"] = PANEL, assembly.lamp_count + np.arange(len(panels))
    instances = rows(Instance, len(assembly.instances) + len(panels))
    if not len(instances):
        return assembly.geometry
    instances[: len(assembly.instances)], instances[len(assembly.instances) :] = assembly.instances, panels
    squares = placed_boxes(world_from_panels, np.array([[[-1.0, -1, 0], [1, 1, 0]]]))
    extents = np.concatenate([assembly.boxes[assembly.instances["index"]], squares])
    tree = build_tree(boxes(extents[:, 0], extents[:, 1]), 1)
    by_leaf = instances[tree.order[tree.leaves[:, 0]]]
    return dataclasses.replace(assembly.geometry, instance_nodes=tree.nodes, instances=by_leaf, has_instances=True)


def placed_boxes(matrices: Floats, local: Floats) -> Floats:
    """Boxes around boxes that have been moved."""
    centres = (matrices[:, :3, :3] @ local.mean(1)[..., None])[..., 0] + matrices[:, :3, 3]
    halves = (abs(matrices[:, :3, :3]) @ (local[:, 1] - local[:, 0])[..., None])[..., 0] / 2
    return np.stack([centres - halves, centres + halves], 1)


def _assemble(shapes: Shapes) -> Assembly:
    meshes = {mesh: index for index, mesh in enumerate(dict.fromkeys(part.mesh for part in shapes.parts))}
    used = [part.material for part in shapes.parts] + [ball.material for ball in shapes.balls]
    materials = {material: index for index, material in enumerate(dict.fromkeys(used))}
    parts = rows(Part, len(used))
    parts["vertices"] = [meshes[part.mesh] for part in shapes.parts] + [NOTHING] * len(shapes.balls)
    parts["material"] = [materials[material] for material in used]

    placements = [part.world_from_mesh for part in shapes.parts] + [ball.world_from_unit for ball in shapes.balls]
    matrices = np.array(placements, float).reshape(-1, 4, 4)
    local_boxes = np.array([*map(_mesh_box, meshes), [[-1.0] * 3, [1.0] * 3]])
    extents = placed_boxes(matrices, local_boxes[parts["vertices"]])
    # Floats are finest near zero, so a scene that lies far from it is moved there.
    moves = np.array([part.moves for part in shapes.parts] + [ball.moves for ball in shapes.balls], np.bool_)
    anchors = extents if moves.all() else extents[~moves]
    origin = np.clip(0, anchors[:, 0].min(0), anchors[:, 1].max(0)) if used else np.zeros(3)
    matrices[:, :3, 3] -= origin
    solids = _number_solids(shapes, used, parts)
    _swell_solids(parts["solid"], extents - origin, matrices)
    flattened = np.linalg.matrix_rank(matrices[:, :3, :3]) < 3
    store_affines(parts["world_from_local"], matrices)
    invertible = np.where(flattened[:, None, None], _thickened(matrices), matrices) if flattened.any() else matrices
    store_affines(parts["local_from_world"], inverse_about_origin(invertible))
    parts["handedness"] = np.sign(np.linalg.det(invertible))

    emitters, lamp_count = _number_lamps(shapes, used, parts)
    repeated = _repeated_meshes(shapes)
    # What moves is an instance too, so that neither its own tree nor that of the rest is built again.
    own_trees = [part.mesh if part.moves or part.mesh in repeated else None for part in shapes.parts]
    separate = {mesh: index for index, mesh in enumerate(filter(None, dict.fromkeys(own_trees)))}
    trees = np.array([separate[mesh] if mesh else NOTHING for mesh in own_trees] + [0] * len(shapes.balls), int)
    trees[flattened & (parts["vertices"] != NOTHING)] = NOTHING
    fixed, instanced = np.flatnonzero(trees == NOTHING), np.flatnonzero(trees != NOTHING)
    instances = rows(Instance, len(instanced))
    instances["local_from_world"], instances["index"] = parts["local_from_world"][instanced], instanced
    instances["shape"], instances["tree"] = np.where(instanced < len(shapes.parts), MESH, BALL), trees[instanced]

    textures: list[Texture] = []
    records = [material_record(material, textures) for material in materials]
    rough_solid = any(is_solid(material) and material.roughness > 0 for material in materials)
    geometry = Geometry(
        fixed=_tree([(int(row), shapes.parts[row].mesh, matrices[row]) for row in fixed]),
        instance_nodes=rows(Node, 0),
        instances=rows(Instance, 0),
        trees=[_tree([(0, mesh, np.eye(4))]) for mesh in separate],
        parts=parts,
        vertices=[_vertices(mesh) for mesh in meshes],
        materials=records,
        textures=textures,
        solids=solids,
        albedos=albedo_table(rough_solid)
        if any(material.roughness or material.clearcoat for material in materials)
        else _NO_FLOATS,
        has_fixed=len(fixed) > 0,
        has_instances=False,
        has_solids=len(solids) > 0,
        any_see_through=any(record.see_through for record in records),
    )
    sharp = np.array([may_be_sharp(material) for material in materials], bool)[parts["material"]]
    solid = parts["solid"] != AIR
    unlit = any(material.unlit for material in materials)
    extents = placed_boxes(matrices, local_boxes[parts["vertices"]])
    return Assembly(geometry, origin, matrices, extents, instances, solid, sharp, emitters, lamp_count, unlit)


@remembered
def _mesh_box(mesh: model.Mesh) -> list[list[float]]:
    columns = mesh.positions.T if len(mesh.positions) else np.zeros((3, 1))
    return [[column.min() for column in columns], [column.max() for column in columns]]


def _thickened(matrices: Floats) -> Floats:
    """A part that is scaled flat still needs an inverse for its normals."""
    left, sizes, right = np.linalg.svd(matrices[:, :3, :3])
    result = matrices.copy()
    result[:, :3, :3] = left * np.maximum(sizes, 1e-6 * sizes[:, :1] + 1e-12)[:, None] @ right
    return result


def _number_solids(shapes: Shapes, used: list[model.Material], parts: NDArray[Any]) -> list[Solid]:
    bodies = [(MESH, part.body) for part in shapes.parts] + [(BALL, index) for index in range(len(shapes.balls))]
    filling = {body: material for body, material in zip(bodies, used, strict=True) if is_solid(material)}
    numbers = {body: index for index, body in enumerate(filling)}
    parts["solid"] = [numbers[body] if is_solid(material) else AIR for body, material in zip(bodies, used, strict=True)]
    return [Solid(absorption=Vec.of(material.absorption), ior=material.ior) for material in filling.values()]


def _swell_solids(solids: NDArray[np.int32], extents: Floats, matrices: Floats) -> None:
    """By a few roundings, so that glass sinks into what it stands on. Else a ray could cross both surfaces at once."""
    members = np.flatnonzero(solids != AIR)
    low, high = np.full((2, solids.max(initial=0) + 1, 3), [[[np.inf]], [[-np.inf]]])
    np.minimum.at(low, solids[members], extents[members, 0])
    np.maximum.at(high, solids[members], extents[members, 1])
    low, high = low[solids[members]], high[solids[members]]
    margin = 1e-5 * np.maximum(abs(low), abs(high)) + 1e-6 * (high - low).max(1, keepdims=True, initial=0)
    growth = np.minimum(2 * margin / np.maximum(high - low, 1e-30), 0.01)
    matrices[members, :3] *= 1 + growth[..., None]
    matrices[members, :3, 3] -= growth * (low + high) / 2


def _number_lamps(
    shapes: Shapes, used: list[model.Material], parts: NDArray[Any]
) -> tuple[list[tuple[int, model.Mesh | None, model.Material]], int]:
    emitters, count = [], 0
    parts["first_lamp"] = NOTHING
    for row, material in enumerate(used):
        if max(material.emission) > 0 and not material.unlit:
            mesh = shapes.parts[row].mesh if row < len(shapes.parts) else None
            emitters.append((row, mesh, material))
            parts["first_lamp"][row] = count
            count += len(mesh.triangles) if mesh else 1
    return emitters, count


def _repeated_meshes(shapes: Shapes) -> set[model.Mesh]:
    """Those that are placed too often to be copied."""
    added = {mesh: (uses - 1) * len(mesh.triangles) for mesh, uses in Counter(p.mesh for p in shapes.parts).items()}
    ordered = sorted(added, key=added.__getitem__)
    copied = int(np.searchsorted(np.cumsum([added[mesh] for mesh in ordered]), _MOST_COPIED))
    return set(ordered[copied:])


def _tree(members: list[tuple[int, model.Mesh, Floats]]) -> TriangleTree:
    """One tree over meshes, each with its part's number and its matrix. Assemblies alive together share it."""
    key = tuple((row, mesh, matrix.tobytes()) for row, mesh, matrix in members)
    tree = _trees[key] = _trees.get(key) or _new_tree(members)
    return tree


def _new_tree(members: list[tuple[int, model.Mesh, Floats]]) -> TriangleTree:
    vertex_ends = np.cumsum([0] + [len(mesh.positions) for _, mesh, _ in members])
    ends = np.cumsum([0] + [len(mesh.triangles) for _, mesh, _ in members])
    positions, triangles = np.empty((vertex_ends[-1], 3), np.float32), np.empty((ends[-1], 3), np.int32)
    owners, starts = np.empty(ends[-1], np.int32), np.zeros(members[-1][0] + 1 if members else 0, np.int32)
    for index, (row, mesh, matrix) in enumerate(members):
        # Not a matrix product, whose rounding may differ between two copies of one vertex.
        for axis, (x, y, z, shift) in enumerate(matrix[:3]):
            moved = mesh.positions[:, 0] * x + mesh.positions[:, 1] * y + mesh.positions[:, 2] * z + shift
            positions[vertex_ends[index] : vertex_ends[index + 1], axis] = moved
        np.add(mesh.triangles, int(vertex_ends[index]), out=triangles[ends[index] : ends[index + 1]])
        owners[ends[index] : ends[index + 1]], starts[row] = row, ends[index]
    return triangle_tree(positions, triangles, owners, starts)


@remembered
def _vertices(mesh: model.Mesh) -> Vertices:
    def given(values: NDArray[np.float32] | None) -> NDArray[Any]:
        return _NO_FLOATS if values is None else floats(values)

    return Vertices(
        triangles=np.ascontiguousarray(mesh.triangles, np.int32),
        normals=given(mesh.normals),
        tangents=given(mesh.tangents),
        colors=given(mesh.colors),
        uvs=given(np.stack(mesh.uvs) if len(mesh.uvs) > 1 else next(iter(mesh.uvs), None)),
        count=len(mesh.positions),
        uv_sets=len(mesh.uvs),
        has_normals=mesh.normals is not None,
        has_tangents=mesh.tangents is not None,
        has_colors=mesh.colors is not None,
    )
