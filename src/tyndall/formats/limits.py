"""The largest inputs that are read. Each is checked against what a file claims, before memory is taken for it."""

from tyndall.errors import InputError

TRIANGLES = 100_000_000
"""In a model, counting a mesh once however often it is placed."""
VERTICES = 300_000_000
PARTS = 1_000_000
"""Meshes placed in a model, counting each instance."""
POLYGON_CORNERS = 100_000
IMAGE_PIXELS = 16_384 * 8_192
"""In one texture or sky."""
TEXTURE_PIXELS = 2**31
"""In all of a model's textures together."""
GRID_BLOCKS = 16_000_000
"""Blocks of 8 x 8 x 8 voxels in one grid, counting those of constant tiles."""
COORDINATE = 1e15
"""Metres. The product of two such lengths still fits a 32-bit float."""


def check(count: int, limit: int, what: str) -> None:
    """Refuse `count` of `what` if that is more than `limit`."""
    if count > limit:
        raise InputError(f"it has {count:,} {what}, and the limit is {limit:,}. Export a smaller or simpler version.")
