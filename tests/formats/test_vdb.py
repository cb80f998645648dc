"""OpenVDB files."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support.vdb_files import BLOSC, MASK, ZIP, Grid, scale_map, total, transform, value_at, vdb
from tyndall.errors import InputError
from tyndall.formats import list_volume, read_volume
from tyndall.formats.vdb.archive import opened

RAMP = np.arange(512.0).reshape(8, 8, 8)
ALL, ODD = RAMP >= 0, RAMP % 2 == 1


@pytest.fixture
def file(tmp_path):
    def written(*grids, **options):
        (tmp_path / "a.vdb").write_bytes(vdb(*grids, **options))
        return tmp_path / "a.vdb"

    return written


def small(name="density", count=512, **options):
    return Grid(name, {(0, 0, 0): (RAMP, ALL)} if count else {}, metadata={"file_voxel_count": count}, **options)


@pytest.mark.parametrize("flags", [0, MASK, ZIP, ZIP | MASK, BLOSC, BLOSC | MASK])
@pytest.mark.parametrize(("kind", "half"), [("float", False), ("float", True), ("double", False), ("int32", False)])
def test_active_voxels_and_tiles_are_fog_however_they_are_stored(file, flags, kind, half):
    leaves = {(-8, 16, 4096): (RAMP, ALL), (0, 0, 0): (RAMP, ODD), (8, 0, 0): (RAMP * 0, ~ALL)}
    tiles = [((16, 0, 0), 8, 3, True), ((24, 0, 0), 8, 9, False), ((-128, 0, 0), 128, 2, True)]
    grid = read_volume(file(Grid("density", leaves, tiles, kind=kind, half=half, flags=flags))).density
    probes = [(-7, 18, 4099), (1, 2, 3), (1, 2, 4), (23, 7, 7), (24, 0, 0), (-1, 127, 0), (-129, 0, 0)]
    assert [value_at(grid, probe) for probe in probes] == [83, 83, 0, 3, 0, 2, 0]
    assert total(grid) == RAMP.sum() + RAMP[ODD].sum() + 3 * 8**3 + 2 * 128**3
    assert len(grid.values) == 4


@pytest.mark.parametrize("inactive", [[5], [-5], [2], [5, -5], [5, 2], [1, 2], [1, 2, 3]])
@pytest.mark.parametrize("half", [False, True])
def test_each_way_of_storing_inactive_values(file, inactive, half):
    values = np.where(ODD, RAMP, np.resize(np.repeat(inactive, 2), (8, 8, 8)))
    with opened(file(Grid("distance", {(0, 0, 0): (values, ODD)}, background=5, half=half))) as archive:
        assert_array_equal(archive.tree(archive.entries[0]).values[0], values.ravel())


def test_a_level_set_becomes_the_fog_inside_it(file):
    radius, voxel = 19.3, 0.25
    distances = np.clip(np.linalg.norm(np.indices((48, 48, 48)) - 24, axis=0) - radius, -3, 3) * voxel
    ball = Grid("surface", background=3 * voxel, map=scale_map(voxel), metadata={"class": "level set"})
    for block in np.ndindex(6, 6, 6):
        values = distances[tuple(slice(8 * i, 8 * i + 8) for i in block)]
        if (active := np.abs(values) < ball.background).any():
            ball.leaves[tuple(8 * i for i in block)] = (values, active)
        elif values.max() < 0:
            ball.tiles.append((tuple(8 * i for i in block), 8, -ball.background, False))
    grid = read_volume(file(ball)).density
    assert len(ball.tiles) > 0
    assert total(grid) == pytest.approx(4 / 3 * np.pi * radius**3, rel=2e-3)
    assert grid.values.max() == 1


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (scale_map(0.5), [0.5, 1, 1.5]),
        (transform("ScaleTranslateMap", 10, 20, 30, 1, 2, 3, *[9] * 12), [11, 24, 39]),
        (transform("TranslationMap", 10, 20, 30), [11, 22, 33]),
        (transform("AffineMap", 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 2, 0, 5, 6, 7, 1), [3, 7, 13]),
    ],
    ids=range(4),
)
def test_an_instance_shares_a_tree_under_its_own_transform(file, stored, expected):
    grid = read_volume(file(small(), Grid("copy", parent="density", map=stored)), grid="copy").density
    assert_allclose(grid.world_from_index @ [1, 2, 3, 1], [*expected, 1])
    assert total(grid) == RAMP.sum()


def test_memory_follows_the_active_voxels(file):
    far = Grid(leaves={(-(2**30), 0, 0): (RAMP, ALL), (2**30, 2**30, 2**30): (RAMP, ALL)})
    assert read_volume(file(far)).density.values.nbytes == 2 * 512 * 4


@pytest.mark.parametrize("offsets", [True, False])
def test_other_grids_are_passed_over_and_named(file, offsets):
    velocity = Grid("velocity", {(0, 0, 0): (np.ones((8, 8, 8, 3)), ALL)}, kind="vec3s", half=True)
    path = file(velocity, small("temperature"), small("density\x1e0"), small("density\x1e1", 0), offsets=offsets)
    assert [grid.name for grid in list_volume(path).grids] == ["velocity", "temperature", "density", "density[1]"]
    volume = read_volume(path, temperature="temperature")
    assert total(volume.density) == total(volume.temperature) == RAMP.sum()
    assert volume.ignored == ("The fog is the grid `density`. Not used: `velocity`, `density[1]`.",)
    assert total(read_volume(path, grid="density[1]").density) == 0


@pytest.mark.parametrize(
    ("grids", "creator", "expected"),
    [
        ({"shadow": 1, "flame": 1, "temperature": 1, "Density": 1}, "Blender/Smoke", ("Density", "temperature", "z")),
        ({"temperature": 1, "density": 1}, "Blender/Smoke", ("density", None, "z")),
        ({"temperature": 1, "density": 1, "flame": 0}, "Houdini 20", ("density", None, "y")),
        ({"heat": 1, "plume": 1}, "Houdini 20", ("plume", "heat", "y")),
        ({"fuel": 1, "flames": 1}, "EmberGen", ("flames", "flames", "z")),
    ],
)
def test_the_listing_picks_fog_fire_and_the_up_axis(file, grids, creator, expected):
    listing = list_volume(file(*(small(name, count) for name, count in grids.items()), creator=creator))
    assert (listing.density, listing.temperature, listing.up) == expected


def test_nan_and_negative_voxels_are_empty(file):
    values = np.ones((8, 8, 8))
    values[0, 0, :3] = np.nan, -1, np.inf
    volume = read_volume(file(Grid(leaves={(0, 0, 0): (values, ALL)})))
    assert total(volume.density) == 509
    assert "NaN" in volume.ignored[0]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        (Grid("dust", kind="ptdataidx32"), r"`dust` \(points\)"),
        (small(map=transform("NonlinearFrustumMap", *[1] * 8) + transform("AffineMap", *np.eye(4).flat)), "frustum"),
        (small(map=scale_map(0)), "transform"),
        (small(map=scale_map(np.nan)), "transform"),
        (Grid(tiles=[((0, 0, 0), 4096, 1, True)]), "134,217,728 blocks"),
        (Grid(parent="gone"), "instance"),
    ],
)
def test_a_grid_that_cannot_be_fog_is_refused_with_the_reason(file, grid, message):
    with pytest.raises(InputError, match=message):
        read_volume(file(grid))


def test_wrong_names_versions_and_lengths(file):
    with pytest.raises(InputError, match="did you mean `density`"):
        read_volume(file(small()), grid="densty")
    with pytest.raises(InputError, match="version 220"):
        read_volume(file(small(), version=220))
    path = file(small())
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(InputError, match="cut off"):
        read_volume(path)
