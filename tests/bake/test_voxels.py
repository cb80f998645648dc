import itertools

import numpy as np
import pytest

from support import vdb_files
from support.voxel_files import blocks_of, field_of
from tyndall import Box, BoxFog, Camera, Glass, GridFog, HeightFog, InputError, PointLight, Scene, Sky, Sun
from tyndall.bake.voxels import bake_voxels

CAMERA = Camera(position=(0, 0, 9), look_at=(0, 0, 0))
NOON = Sun(direction=(0, -1, 0), intensity=10)


def cube(cells=16, **keys):
    return GridFog(**{"values": np.ones((cells,) * 3), "size": (2, 2, 2), "density": 1, **keys})


def bake(resolution=None, whole=False, effort=0.004, **tables):
    return bake_voxels(Scene(camera=CAMERA, **tables), resolution, whole=whole, effort=effort)


def test_a_grid_keeps_its_own_voxels_in_their_places():
    values = np.random.default_rng(1).uniform(0.2, 3, (5, 9, 7))
    fog = GridFog(values=values, size=(5, 9, 7), position=(10, 0, 0), density=(0.1, 0.2, 0.3))
    baked = bake(fog=[fog], sky=Sky(color=1))
    density, places = field_of(baked, "density")
    x, y, z = np.moveaxis(np.rint(places - (8, -4, -3)).astype(int), -1, 0)
    extinction = density[..., :1] * baked.description.levels[-1].lattices[0].fog[0][:3]
    assert extinction == pytest.approx(values[x, y, z, None] * (0.1, 0.2, 0.3), rel=0.03)


def test_a_white_cloud_under_an_even_sky_is_lit_evenly_from_all_sides():
    baked = bake(fog=[cube(density=(2, 3, 4), albedo=1)], sky=Sky(color=(1, 2, 3)), effort=0.03)
    fluence, lobe = field_of(baked, "scattered")[0], field_of(baked, "scattered", offset=1)[0]
    assert fluence.mean((0, 1, 2)) == pytest.approx(4 * np.pi * np.array([1, 2, 3]), rel=0.02)
    assert fluence.mean(-1).std() < 0.04 * fluence.mean()
    assert abs(lobe).mean() < 0.02


def test_the_shadow_of_a_key_light_is_the_depth_toward_it():
    lamp = PointLight(position=(0.3, 0.2, 0.1), intensity=1)
    baked = bake(fog=[cube()], lights=[lamp, NOON])
    density, places = field_of(baked, "density")
    assert [key.place[3] for key in baked.description.keys] == [0, 1]
    assert density[..., 2] == pytest.approx(1 - places[..., 1], abs=0.06)
    assert density[..., 3] == pytest.approx(np.linalg.norm(places - lamp.position, axis=-1), abs=0.06)


@pytest.mark.parametrize("thin", [True, False])
def test_light_that_the_device_applies_through_glass_is_not_baked_too(thin):
    pane = Box(position=(0, 1.5, 0), size=(3, 0.1, 3), material="glass")
    baked = bake(fog=[cube(albedo=0)], lights=[NOON], objects=[pane], materials={"glass": Glass(thin=thin)})
    assert field_of(baked, "scattered")[0].mean() < 0.03


def test_one_bounce_leaves_only_the_light_of_the_sky():
    assert not field_of(bake(fog=[cube()], lights=[NOON], render={"max_bounces": 1}), "scattered")[0].any()


def test_direct_light_in_analytic_fog_falls_off_and_stops_at_a_wall():
    lamp, wall = PointLight(position=(-2, 0, 0), intensity=50), Box(size=(0.01, 9, 9))
    baked = bake(24, whole=True, fog=[BoxFog(size=(6, 6, 6), density=0.2)], lights=[lamp], objects=[wall])
    (light, places), (lobe, _) = field_of(baked, "direct"), field_of(baked, "direct", offset=1)
    reach = np.linalg.norm(places - lamp.position, axis=-1)
    lit = (places[..., 0] < -0.2) & (reach > 1)
    assert light[lit, 1] == pytest.approx((50 * np.exp(-0.2 * reach) / reach**2)[lit], rel=0.06)
    assert lobe[lit] == pytest.approx(((places - lamp.position) / reach[..., None])[lit], abs=0.02)
    assert not light[places[..., 0] > 0.2].any()


def test_skipping_empty_space_never_passes_fog():
    values = np.zeros((48, 40, 36))
    values[0, 0, 0] = values[-1, -1, -1] = values[30, 11, 20] = 1
    density = blocks_of(bake(fog=[GridFog(values=values, size=(4, 4, 4))], sky=Sky(color=1)))[0]
    cells, filled = np.moveaxis(np.indices(values.shape), 0, -1), np.argwhere(density[..., 0])
    free = abs(cells[..., None, :] - filled).max(-1).min(-1) - 1
    assert (density[..., 1] <= free.clip(0) + 0.1).all()
    assert density[..., 1].mean() > 0.5 * free.mean()


def test_many_grids_share_lattices_and_keep_all_their_fog():
    fogs = [cube(8, position=(3 * index, 0, 0)) for index in range(6)]
    baked = bake(fog=fogs, sky=Sky(color=1))
    lattices = baked.description.levels[-1].lattices
    sizes = [1 / abs(np.linalg.det(np.reshape(each.unit_from_world, (4, 4)))) for each in lattices]
    amounts = [field_of(baked, "density", at)[0][..., 0].mean() * lattices[at].fog[0][0] * sizes[at] for at in range(4)]
    assert (len(lattices), sum(amounts)) == (4, pytest.approx(6 * 8, rel=0.02))
    for first, second in itertools.combinations(baked.description.levels[-1].blocks, 2):
        ends = np.minimum(np.add(first.corner, first.size), np.add(second.corner, second.size))
        assert (ends <= np.maximum(first.corner, second.corner)).any()


def test_far_islands_of_a_sparse_grid_keep_their_voxels(tmp_path):
    leaf = np.ones((8, 8, 8)), np.ones((8, 8, 8), bool)
    grid = vdb_files.Grid(leaves={(0, 0, 0): leaf, (8000, 0, 0): leaf, (0, -4000, 0): leaf})
    (tmp_path / "islands.vdb").write_bytes(vdb_files.vdb(grid))
    baked = bake(fog=[GridFog(file=tmp_path / "islands.vdb", density=0.1)], sky=Sky(color=1))
    fields = [field_of(baked, "density", lattice) for lattice in range(3)]
    assert [density[..., 0].sum() for density, _ in fields] == pytest.approx([512] * 3)
    middles = sorted(places.mean((0, 1, 2)).tolist() for _, places in fields)
    assert np.ptp(middles, axis=0) == pytest.approx((8000, 4000, 0), abs=1e-6)


def test_small_fogs_far_apart_get_a_lattice_each():
    fogs = [BoxFog(position=(x, 0, 0), density=1) for x in (900, 0, 0.5)]
    baked = bake(12, whole=True, fog=fogs, sky=Sky(color=1))
    assert [field_of(baked, "density", index)[1][..., 0].mean() for index in (0, 1)] == pytest.approx([0.25, 900])


def test_a_large_grid_comes_coarse_first_and_resolution_sets_its_size():
    scene = {"fog": [cube(values=np.ones((100, 50, 50)))], "sky": Sky(color=0)}
    coarse, fine = bake(effort=1, **scene).description.levels
    assert coarse.blocks[0].size[0] < 65 < fine.blocks[0].size[0] == 100
    assert bake(20, **scene).description.levels[-1].blocks[0].size == (20, 10, 10)


def test_height_fog_goes_on_to_the_sides_but_not_upward():
    lattice = bake(12, whole=True, fog=[HeightFog()], lights=[NOON]).description.levels[-1].lattices[0]
    up = np.reshape(lattice.unit_from_world, (4, 4))[1, :3].argmax()
    assert lattice.reach[1][up] == 1
    assert min(np.delete(lattice.reach[1], up)) > 100


def test_a_bake_is_the_same_however_its_jobs_are_run(monkeypatch):
    monkeypatch.setattr("tyndall.bake.store.recall", lambda *_: None)
    scene = Scene(camera=CAMERA, fog=[cube(8)], lights=[NOON])

    def backward(jobs):
        return [job() for job in reversed(list(jobs))][::-1]

    assert bake_voxels(scene, effort=0.002) == bake_voxels(scene, effort=0.002, run=backward)


def test_with_no_fog_to_bake_there_is_no_bake():
    assert bake(fog=[BoxFog()], lights=[NOON]) is None
    assert bake(whole=True, lights=[NOON]) is None


@pytest.mark.parametrize("options", [{"resolution": 1}, {"resolution": 10_000}, {"resolution": 2.5}, {"effort": 0}])
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        bake(fog=[cube()], lights=[NOON], **options)
