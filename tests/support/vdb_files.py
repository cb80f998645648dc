"""A plain writer of small OpenVDB files, for the ways of storing a grid that the format allows."""

import struct
import zlib
from collections import defaultdict
from dataclasses import dataclass, field

import blosc
import numpy as np

ZIP, MASK, BLOSC = 1, 2, 4
_TYPES = {"float": "<f4", "double": "<f8", "int32": "<i4", "vec3s": "(3,)<f4"}


def _text(value):
    data = value.encode() if isinstance(value, str) else value
    return struct.pack("<I", len(data)) + data


def _metadata(items):
    values = [("int64", struct.pack("<q", v)) if isinstance(v, int) else ("string", v) for v in items.values()]
    named = (_text(name) + _text(kind) + _text(value) for name, (kind, value) in zip(items, values, strict=True))
    return struct.pack("<I", len(items)) + b"".join(named)


def _mask(flags):
    return np.packbits(flags, bitorder="little").tobytes()


def transform(name, *doubles):
    return _text(name) + struct.pack(f"<{len(doubles)}d", *doubles)


def scale_map(size):
    return transform("UniformScaleMap", *[size] * 15)


@dataclass
class Grid:
    name: str = "density"
    leaves: dict = field(default_factory=dict)
    """By origin: 8 x 8 x 8 values, and which are active."""
    tiles: list = field(default_factory=list)
    """Origin, width (8, 128 or 4096), value, and whether it is active."""
    background: float = 0.0
    kind: str = "float"
    half: bool = False
    flags: int = BLOSC | MASK
    map: bytes = scale_map(1.0)
    metadata: dict = field(default_factory=dict)
    parent: str = ""

    def full(self, values):
        return np.asarray(values, np.dtype(_TYPES[self.kind]).base).tobytes()

    def block(self, values, active):
        """Chooses among the seven ways to store inactive values, as OpenVDB does."""
        others = sorted(set(values[~active].ravel().tolist()), key=lambda value: value == self.background)
        if not self.flags & MASK or len(others) > 2:
            head, active = b"\6", np.ones_like(active)
        elif others in ([], [self.background]):
            head = b"\0"
        elif len(others) == 1:
            head = b"\1" if others[0] == -self.background else b"\2" + self.full(others)
        else:
            mode = 5 if others[1] != self.background else 3 if others[0] == -self.background else 4
            head = bytes([mode]) + self.full(others[: mode - 3]) + _mask((values == others[1]) & ~active)
        data = values[active].astype("<f2").tobytes() if self.half else self.full(values[active])
        if not self.flags & (ZIP | BLOSC) or (self.half and not data):
            return head + data
        packed = blosc.compress(data, 4, cname="lz4") if self.flags & BLOSC else zlib.compress(data)
        if self.flags & ZIP and len(packed) >= len(data):
            return head + struct.pack("<q", -len(data)) + data
        return head + struct.pack("<q", len(packed)) + packed

    def node(self, origins, tiles, width, order):
        step = {4096: 128, 128: 8}[width]
        shape = (width // step,) * 3
        values = np.full((np.prod(shape), *np.dtype(_TYPES[self.kind]).shape), self.background)
        active, is_child = np.zeros((2, len(values)), bool)
        children = defaultdict(lambda: ([], []))
        for origin in origins:
            children[np.ravel_multi_index(np.mod(origin, width) // step, shape)][0].append(origin)
        for tile in tiles:
            slot = np.ravel_multi_index(np.mod(tile[0], width) // step, shape)
            if tile[1] == step:
                values[slot], active[slot] = tile[2:]
            else:
                children[slot][1].append(tile)
        is_child[list(children)] = True
        data = _mask(is_child) + _mask(active) + self.block(values, active)
        for _, (inner, inner_tiles) in sorted(children.items()):
            if step == 8:
                order += inner
                data += _mask(self.leaves[inner[0]][1].ravel())
            else:
                data += self.node(inner, inner_tiles, step, order)
        return data

    def tree(self):
        whole = [tile for tile in self.tiles if tile[1] == 4096]
        roots = defaultdict(lambda: ([], []))
        for origin in self.leaves:
            roots[tuple(x // 4096 * 4096 for x in origin)][0].append(origin)
        for tile in self.tiles:
            if tile[1] < 4096:
                roots[tuple(x // 4096 * 4096 for x in tile[0])][1].append(tile)
        background = np.full(np.dtype(_TYPES[self.kind]).shape, self.background)
        data, order = struct.pack("<i", 1) + self.full(background) + struct.pack("<II", len(whole), len(roots)), []
        for origin, _, value, active in whole:
            data += struct.pack("<3i", *origin) + self.full(value) + bytes([active])
        for origin, (origins, tiles) in sorted(roots.items()):
            data += struct.pack("<3i", *origin) + self.node(origins, tiles, 4096, order)
        data = bytearray(data)
        for values, active in map(self.leaves.get, order):
            data += _mask(active.ravel()) + self.block(values.reshape(512, *values.shape[3:]), active.ravel())
        return data


def vdb(*grids, offsets=True, version=224, **metadata):
    """A file's bytes."""
    data = struct.pack("<qIII?36s", 0x56444220, version, 11, 0, offsets, b"0" * 36)
    data += _metadata(metadata) + struct.pack("<i", len(grids))
    for grid in grids:
        data += _text(grid.name) + _text(f"Tree_{grid.kind}_5_4_3" + "_HalfFloat" * grid.half) + _text(grid.parent)
        body = struct.pack("<I", grid.flags) + _metadata(grid.metadata) + grid.map
        body += b"" if grid.parent else grid.tree() if grid.kind in _TYPES else b"unknown layout"
        start = len(data) + 24
        data += struct.pack("<3q", *((start, start, start + len(body)) if offsets else (0, 0, 0))) + body
    return data


def value_at(grid, index):
    """One voxel of a `SparseGrid`."""
    rows = grid.rows[(grid.blocks == np.floor_divide(index, 8)).all(axis=1)]
    return float(grid.values[(rows, *np.mod(index, 8))].sum())


def total(grid):
    """The sum of a `SparseGrid`'s voxels."""
    return grid.values.sum(axis=(1, 2, 3), dtype=float)[grid.rows].sum()
