"""The records that hold a scene's surfaces.

Most triangles are moved into world space and share one tree. Heavily repeated meshes, spheres and rect lights are
instances, under a second tree.
"""

from typing import NamedTuple

from tyndall.jit import Array, Quad, Record, Vec, device
from tyndall.optics.vectors import Affine
from tyndall.world.bvh import Node
from tyndall.world.materials import Material
from tyndall.world.textures import Texture
from tyndall.world.triangles import Block, TriangleTree

MESH, BALL, PANEL = range(3)
NOTHING = -1


class Vertices(Record):
    """What shading needs of a mesh. An attribute is there only if its flag says so."""

    triangles: Array[int]
    normals: Array[Vec]
    tangents: Array[Quad]
    colors: Array[Quad]
    uvs: Array[float]
    """Set by set."""
    count: int
    uv_sets: int
    has_normals: bool
    has_tangents: bool
    has_colors: bool


class Part(Record):
    """A mesh or a sphere in its place."""

    vertices: int
    material: int
    solid: int
    first_lamp: int
    """Of one for each triangle, if it emits; else `NOTHING`."""
    handedness: float
    world_from_local: Affine
    local_from_world: Affine


class Instance(Record):
    local_from_world: Affine
    shape: int
    index: int
    """Its part; for a rect light, its lamp."""
    tree: int


class Solid(Record):
    absorption: Vec
    ior: float


class Geometry(Record):
    fixed: TriangleTree
    instance_nodes: Array[Node]
    instances: Array[Instance]
    trees: Array[TriangleTree]
    parts: Array[Part]
    vertices: Array[Vertices]
    materials: Array[Material]
    textures: Array[Texture]
    solids: Array[Solid]
    albedos: Array[float]
    has_fixed: bool
    has_instances: bool
    has_solids: bool
    any_see_through: bool


class Hit(NamedTuple):
    distance: float
    instance: int
    """`NOTHING` in the tree of fixed triangles."""
    slot: int
    """Eight times a triangle's block, plus its lane; 0 for other shapes; `NOTHING` for a miss."""


@device
def block_of(geometry: Geometry, hit: Hit) -> Block:
    tree = geometry.fixed if hit.instance == NOTHING else geometry.trees[geometry.instances[hit.instance].tree]
    return tree.blocks[hit.slot >> 3]


@device
def shape_of(geometry: Geometry, hit: Hit) -> int:
    return MESH if hit.instance == NOTHING else geometry.instances[hit.instance].shape


@device
def part_of(geometry: Geometry, hit: Hit) -> Part:
    """A rect light has none."""
    if hit.instance == NOTHING:
        return geometry.parts[block_of(geometry, hit).parts[hit.slot & 7]]
    return geometry.parts[geometry.instances[hit.instance].index]
