"""Reading a voxel bake back, by its description alone."""

import gzip

import numpy as np

FIELDS = ("scattered", "direct", "glow")


def blocks_of(baked, level=-1):
    """Each block's values, indexed [x, y, z, channel]. Colours are in lux, and lobes are mean directions."""
    stated = baked.description.levels[level]
    data, blocks = np.frombuffer(gzip.decompress(baked.files[stated.file]), np.uint8), []
    for block in stated.blocks:
        stored, data = np.split(data, [np.prod(block.size) * len(block.planes)])
        codes = stored.reshape((*block.size, -1), order="F").cumsum(0, np.uint8).cumsum(1, np.uint8)
        scales, rates = np.array([(plane.scale, plane.rate) for plane in block.planes]).T
        if block.kind == "color":
            codes[..., ::2] += codes[..., 1:2]
            scales = scales * stated.light_unit
        blocks.append(scales * (codes.view(np.int8) if block.kind == "lobe" else np.expm1(rates * codes)))
    assert not len(data)
    return blocks


def centres_of(lattice, block):
    """Where a block's cells are in the world."""
    unit = (np.moveaxis(np.indices(block.shape[:3]), 0, -1) + 0.5) / block.shape[:3]
    world_from_unit = np.linalg.inv(np.reshape(lattice.unit_from_world, (4, 4)).T)
    return unit @ world_from_unit[:3, :3].T + world_from_unit[:3, 3]


def field_of(baked, name, lattice=0, offset=0):
    """One field of a lattice in the finest level, and the places of its cells. At `offset` 1 is a light's lobe."""
    level = baked.description.levels[-1]
    stated = level.lattices[lattice]
    corner = stated.fog[4][:3] if name == "density" else stated.fields[3 * FIELDS.index(name) + 1 + offset]
    block = blocks_of(baked)[[block.corner for block in level.blocks].index(corner)]
    return block, centres_of(stated, block)
