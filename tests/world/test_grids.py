"""Sparse grids, whose blocks lie far apart or share their values."""

import dataclasses
from unittest import mock

import numpy as np
import pytest

from support.pictures import assert_reads, shot
from tyndall.contents import gather
from tyndall.formats import SparseGrid
from tyndall.world.grids import build_grid

VOXEL = 0.01


def sparse(blocks, rows, values):
    placement = np.diag([VOXEL, VOXEL, VOXEL, 1])
    return SparseGrid(np.array(blocks, np.int32), np.array(rows, np.int32), np.array(values, np.float32), placement)


def assert_passes(grid, eye, direction, voxels, density):
    """`eye` is in voxels, and `voxels` is the sum of the values along the ray."""
    eye = np.multiply(eye, VOXEL)
    fog = {"type": "grid", "values": np.ones((1, 1, 1)), "albedo": 0, "density": density}
    scene = shot(eye, eye + direction, camera={"type": "orthographic", "height": 1e-5}, sky={"color": 1}, fog=[fog])
    contents = gather(scene)
    volume = dataclasses.replace(contents.volumes[0], grid=grid, world_from_local=np.eye(4))
    with mock.patch("tyndall.jobs.order.gather", return_value=dataclasses.replace(contents, volumes=(volume,))):
        assert_reads(scene, np.exp(-np.multiply(density, VOXEL * voxels)))


@pytest.mark.parametrize("apart", [1, 70, 3000])
@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("way", [1, -1])
def test_a_ray_crosses_each_of_two_far_blobs(apart, axis, way):
    """Along a row of voxels, linear interpolation integrates to their sum."""
    values, step = np.random.default_rng(apart).random((3, 8, 8, 8)), np.eye(3, dtype=int)[axis]
    grid = sparse([-step * apart, [0, 0, 0], [apart] * 3], [0, 1, 2], values)
    eye = np.where(step, 20 if way < 0 else -8 * apart - 20, 3)
    assert_passes(grid, eye, step * way, np.moveaxis(values[:2], axis + 1, 1)[:, :, 3, 3].sum(), [5, 10, 2])


def tile(side):
    return sparse(np.indices([side] * 3).reshape(3, -1).T - 2, np.zeros(side**3), np.full((1, 8, 8, 8), 0.5))


def test_a_constant_tile_is_as_dense_as_its_value():
    assert_passes(tile(16), [10.3, 40.6, 200], [0, 0, -1], 0.5 * 128, 1.0)


def test_memory_follows_the_blocks_and_not_their_bounding_box():
    built = build_grid(sparse([[0, 0, 0], [30000] * 3], [0, 0], np.ones((1, 8, 8, 8)))).grid
    assert sum(array.nbytes for array in (built.root, built.nodes, built.values)) < 2e6
