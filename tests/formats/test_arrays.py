"""Grids and meshes from arrays: in memory, and as .npy, .npz and .vol files."""

import struct

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from support.gltf_files import SQUARE, area_vectors, corners
from support.vdb_files import value_at
from tyndall.errors import InputError
from tyndall.formats import (
    grid_from_array,
    list_volume,
    model_from_arrays,
    model_from_trimesh,
    read_model,
    read_volume,
)

VALUES = np.arange(1, 1 + 9 * 4 * 17, dtype=np.float32).reshape(9, 4, 17)


def assert_fills(grid, low, high):
    """Values lie at cell centres, and the outermost hold out to the faces."""
    assert_allclose(np.c_[grid.clip, [1, 1]] @ grid.world_from_index[:3].T, [low, high], atol=1e-12)
    for cell in [(0, 0, 0), (8, 3, 16), (7, 1, 9), (-1, 2, 17), (9, 4, -1)]:
        centre = low + np.subtract(high, low) * np.add(cell, 0.5) / VALUES.shape
        index = np.linalg.solve(grid.world_from_index, [*centre, 1])[:3]
        assert_allclose(index, index.round(), atol=1e-9)
        assert value_at(grid, index.round().astype(int)) == VALUES[tuple(np.clip(cell, 0, (8, 3, 16)))]


@pytest.mark.parametrize("stored", [VALUES, np.asfortranarray(VALUES), VALUES.astype(">i2"), VALUES[..., None]])
def test_npy(tmp_path, stored):
    np.save(tmp_path / "a.npy", stored)
    volume = read_volume(tmp_path / "a.npy")
    assert not volume.placed
    assert_fills(volume.density, [-0.5] * 3, [0.5] * 3)
    assert list_volume(tmp_path / "a.npy").grids[0].active_voxels == VALUES.size


@pytest.mark.parametrize("channels", [1, 3])
def test_vol_runs_x_fastest_and_keeps_its_box(tmp_path, channels):
    header = struct.pack("<4s5i6f", b"VOL\3", 1, *VALUES.shape, channels, 1, 2, 3, 2, 4, 7)
    (tmp_path / "a.vol").write_bytes(header + VALUES.T.repeat(channels).tobytes())
    volume = read_volume(tmp_path / "a.vol")
    assert_fills(volume.density, [1, 2, 3], [2, 4, 7])
    assert len(volume.ignored) == (channels > 1)
    (tmp_path / "a.vol").write_bytes(header + bytes(100))
    with pytest.raises(InputError, match="cut off"):
        read_volume(tmp_path / "a.vol")


def test_only_occupied_blocks_are_kept_and_the_array_is_untouched():
    values = np.zeros((64, 64, 64), np.float32)
    values[20, 20, 20], values[40, 40, 40:42] = 1, (np.nan, -1)
    volume = grid_from_array(values)
    assert len(volume.density.values) == 1
    assert "NaN" in volume.ignored[0]
    assert values[40, 40, 41] == -1


@pytest.mark.parametrize("array", [np.ones((4, 4)), np.ones((0, 4, 4)), np.ones((2, 2, 2), complex), np.array([{}])])
def test_what_is_not_a_grid_is_refused(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=r"a\.npy"):
        read_volume(tmp_path / "a.npy")


def test_a_npy_header_that_claims_too_much_is_refused(tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (9999,) * 3})
    with pytest.raises(InputError, match="cut off"):
        read_volume(tmp_path / "a.npy")


def test_a_mesh_from_arrays_is_a_copy_with_linear_colours():
    positions = SQUARE.copy()
    model = model_from_arrays(positions, [[0, 1, 2, 3]], colors=np.uint8([[255, 128, 0]] * 4))
    positions[:] = 0
    assert_allclose(area_vectors(model), [[0, 0, 0.5]] * 2)
    assert_allclose(model.parts[0].mesh.colors[0], [1, 0.2159, 0, 1], atol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"faces": [[0, 1, 4]]}, "not among the 4"),
        ({"faces": [[0.0, 1.0, 2.0]]}, "whole numbers"),
        ({"faces": [[0, 1, 2], [0, 1]]}, "rectangular"),
        ({"faces": [[0, 1, 2]], "normals": SQUARE[:3]}, "`normals` must be 4 x 3"),
    ],
)
def test_bad_arrays_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        model_from_arrays(SQUARE, **arguments)


def test_npz(tmp_path):
    np.savez(tmp_path / "a.npz", vertices=SQUARE, faces=[[0, 1, 2]], labels=[1])
    model = read_model(tmp_path / "a.npz")
    assert_array_equal(corners(model), [SQUARE[:3]])
    assert "`labels`" in model.ignored[0]


def test_a_trimesh_scene_keeps_its_places_and_materials():
    box = trimesh.creation.box()
    box.visual = trimesh.visual.TextureVisuals(
        material=trimesh.visual.material.PBRMaterial("Gold", roughnessFactor=0.25)
    )
    scene = trimesh.Scene()
    scene.add_geometry(box, transform=trimesh.transformations.translation_matrix([0, 3, 0]))
    model = model_from_trimesh(scene)
    assert_allclose(corners(model), box.triangles + np.array([0, 3, 0]))
    assert (model.parts[0].material.name, model.parts[0].material.roughness) == ("Gold", 0.25)
