"""Fog and its traced light, baked to 3D textures for the `voxel` technique."""

from tyndall.bake.voxels.baking import bake_voxels
from tyndall.bake.voxels.layout import VoxelLayout

__all__ = ["VoxelLayout", "bake_voxels"]
