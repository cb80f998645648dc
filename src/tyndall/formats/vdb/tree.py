"""A grid's tree: a root, nodes of 32³ and of 16³ slots, and leaves of 8³ voxels. A slot is a child or a tile."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tyndall.formats import limits
from tyndall.formats.arrays import Array
from tyndall.formats.grid import BLOCK
from tyndall.formats.vdb.stream import Stream, damaged
from tyndall.formats.vdb.values import Codec, bits

LEAF_VOXELS = BLOCK**3
_LEAF_MASK_BYTES = LEAF_VOXELS // 8
_ROOT_WIDTH = 512
_SLOTS_ACROSS = {512: 32, 16: 16}
"""By a node's width. Widths and places are in blocks of 8³ voxels."""

_VALUE_TYPES = {
    "float": "<f4",
    "double": "<f8",
    "half": "<f2",
    "int32": "<i4",
    "int64": "<i8",
    "vec3s": "(3,)<f4",
    "vec3d": "(3,)<f8",
    "vec3i": "(3,)<i4",
}


class Tiles(NamedTuple):
    """Cubes of one value each."""

    width: int
    places: Array
    values: Array
    active: Array


@dataclass
class Tree:
    """A grid's values as stored, active or not."""

    background: Array
    tiles: list[Tiles] = field(default_factory=list)
    """Those that are active or differ from the background."""
    places: Array = field(default_factory=lambda: np.zeros((0, 3), np.int32))
    values: Array = field(default_factory=lambda: np.zeros((0, LEAF_VOXELS)))
    """A row for each leaf, with z running fastest."""
    masks: list[bytes] = field(default_factory=list)
    """Each leaf's active voxels."""


def is_readable(value_type: str) -> bool:
    """Whether `read_tree` knows the layout of a tree of this type."""
    return value_type in _VALUE_TYPES


def is_scalar(value_type: str) -> bool:
    """Whether a readable tree holds one number in each voxel."""
    return is_readable(value_type) and not value_type.startswith("vec")


def read_tree(stream: Stream, value_type: str, half: bool, flags: int) -> Tree:
    """Read the topology, and then the leaves' values."""
    full = np.dtype(_VALUE_TYPES[value_type])
    stored = np.dtype(("<f2", full.shape)) if half and full.base.kind == "f" else full
    if stream.fields("i") != (1,):
        raise damaged("a tree does not start where it should")
    tree = Tree(stream.array(full, 1))
    codec = Codec(full, stored, flags, tree.background)
    tile_count, child_count = stream.fields("II")
    root_tiles = stream.array(np.dtype([("origin", "<i4", 3), ("value", full), ("active", "u1")]), tile_count)
    tree.tiles.append(
        Tiles(_ROOT_WIDTH, _root_place(root_tiles["origin"]), root_tiles["value"], root_tiles["active"] > 0)
    )
    leaves, roots = [tree.places], tree.tiles[0].places.tolist()
    for _ in range(child_count):
        place = _root_place(np.array(stream.fields("3i")))
        roots.append(place.tolist())
        _read_node(stream, codec, place, _ROOT_WIDTH, tree.tiles, leaves)
    if len(set(map(tuple, roots))) < len(roots):
        raise damaged("two nodes lie in one place")
    tree.places = np.concatenate(leaves, dtype=np.int32)
    limits.check(len(tree.places), limits.GRID_BLOCKS, "blocks of 8 x 8 x 8 voxels")
    stream.expect(len(tree.places) * (_LEAF_MASK_BYTES + 1))
    tree.values = np.empty((len(tree.places), LEAF_VOXELS, *full.shape), np.float32)
    for row in tree.values:
        tree.masks.append(stream.take(_LEAF_MASK_BYTES))
        codec.read(stream, tree.masks[-1], row)
    return tree


def _root_place(origins: Array) -> Array:
    if (origins % (_ROOT_WIDTH * BLOCK)).any():
        raise damaged("a node is out of line with the tree")
    return origins // BLOCK


def _read_node(stream: Stream, codec: Codec, place: Array, width: int, tiles: list[Tiles], leaves: list[Array]) -> None:
    across = _SLOTS_ACROSS[width]
    is_child, active_mask = bits(stream.take(across**3 // 8)), stream.take(across**3 // 8)
    values = np.empty(across**3, codec.full)
    codec.read(stream, active_mask, values)

    def places_of(slots: Array) -> Array:
        return place + np.stack(np.unravel_index(np.flatnonzero(slots), (across,) * 3), axis=1) * (width // across)

    active = bits(active_mask)
    matters = ~is_child & (active | (values != codec.background).reshape(across**3, -1).any(axis=1))
    tiles.append(Tiles(width // across, places_of(matters), values[matters], active[matters]))
    if width == across:
        leaves.append(places_of(is_child))
        stream.take(len(leaves[-1]) * _LEAF_MASK_BYTES)
    else:
        for child in places_of(is_child):
            _read_node(stream, codec, child, width // across, tiles, leaves)
