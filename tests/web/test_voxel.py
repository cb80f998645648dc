import dataclasses

import numpy as np
import pytest

import tyndall
from support import vdb_files
from support.baked_stage import CLEAR_PANE, difference, drawn, scene_of
from tyndall import GridFog, Sky
from tyndall.bake.voxels import bake_voxels

SUN = {"type": "sun", "intensity": 5, "position": (3, 4, -2)}
WHITE = {"background": (1, 1, 1)}
FLAT = {"height": 2, **WHITE}
_X, _Y, _Z = np.indices((24, 24, 24)) / 11.5 - 1
PUFF = (2 - 2 * (_X**2 + _Y**2 + _Z**2) + 0.5 * np.sin(5 * _X + 3 * _Y) - 0.5).clip(0, 1)


@pytest.fixture(scope="module")
def page(pages):
    return pages.open("voxel/page.ts")


def puff(**keys):
    return GridFog(**{"values": PUFF, "size": (3, 3, 3), "density": 2, **keys})


def soot(values=None, **keys):
    return GridFog(values=np.ones((8, 8, 8)) if values is None else values, size=(2, 2, 2), albedo=0, **keys)


def unlit(*fogs, **options):
    return bake_voxels(scene_of(fog=fogs, sky=Sky(color=0)), **options)


@pytest.mark.parametrize("position", [(0, 0, 5), (-3, -3, 2), (0, 0.5, 0.8)])
def test_a_cloud_looks_path_traced_from_outside_and_inside(page, position):
    scene = scene_of(position, lights=[SUN], fog=[puff(albedo=(0.8, 0.9, 0.95))], sky=Sky(color=(0.1, 0.2, 0.3)))
    picture = drawn(page, bake_voxels(scene, effort=0.02), position=position, lights=[SUN], background=(0.1, 0.2, 0.3))
    assert difference(picture, tyndall.render(scene, spp=64)) < 0.05


def test_overlapping_grids_add_and_end_at_a_surface(page):
    baked = unlit(soot(density=(0.2, 0.4, 0.6)), soot(density=0.5, position=(1, 0, 0.5)))
    wall = {"shape": "plane", "size": (4, 1), "position": (0, 0.5, 0), "color": (1, 1, 1)}
    depth = -np.log(drawn(page, baked, things=[wall], **FLAT))
    first = np.array([0.2, 0.4, 0.6])
    expected = [[first, first + 0.75], [2 * first, 2 * first + 1]]
    assert depth[8::16, 8::16] == pytest.approx(np.array(expected), rel=0.01)


def test_thin_sheets_in_empty_space_are_not_skipped(page):
    values = np.zeros((60, 60, 60))
    values[:, :, [0, 22, 59]] = 1
    for position in [(0, 0, 5), (0.7, 0.5, 5)]:
        picture = drawn(page, unlit(soot(values, density=5)), position=position, options={"quality": "highest"}, **FLAT)
        slant = np.linalg.norm(position) / 5
        assert -np.log(picture[12:20, 12:20]).mean() == pytest.approx(3 * 5 * 2 / 60 * slant, rel=0.05)


def test_a_sparse_fire_glows_as_it_does_offline(page, tmp_path):
    active, ramp = np.ones((8, 8, 8), bool), np.indices((8, 8, 8))[1] / 7
    places = [(-24, 0, 0), (8, -8, 8)]
    density = vdb_files.Grid("density", dict.fromkeys(places, (1.0 * active, active)))
    heat = vdb_files.Grid("heat", dict.fromkeys(places, (900 + 900 * ramp, active)))
    (tmp_path / "fire.vdb").write_bytes(vdb_files.vdb(density, heat))
    scene = scene_of(fog=[GridFog(file=tmp_path / "fire.vdb", temperature="heat", scale=0.08, rotation=(20, 0, 30))])
    assert difference(drawn(page, bake_voxels(scene, effort=0.005)), tyndall.render(scene, spp=64)) < 0.08


@pytest.mark.parametrize("baked_sun", [(0, 1, 0), (1, 1, 0)], ids=["baked", "moved"])
def test_a_grid_shades_the_ground(page, baked_sun):
    baked = bake_voxels(
        scene_of(lights=[SUN | {"position": baked_sun}], fog=[soot(density=0.4)], bounces=1), effort=1e-3
    )
    ground = {"size": (9, 1, 9), "position": (0, -4.5, 0), "kind": "MeshLambertMaterial", "color": (1, 1, 1)}
    view = {"position": (0, -2, 0.01), "look_at": (0, -4, 0), "height": 4}
    picture = drawn(page, baked, things=[ground], lights=[SUN | {"position": (0, 1, 0)}], **view)
    assert picture[[2, 16], 16, 0] == pytest.approx(5 / np.pi * np.exp([0, -0.8]), rel=0.06)


LAMPS = [{"type": "point", "intensity": 9 + x, "position": (x, 2, 0)} for x in (-2, 0, 2)]
SPOT = {"type": "spot", "intensity": 4, "position": (0, 2.5, 1), "angle": 25}


@pytest.mark.parametrize(
    "lights",
    [[*LAMPS, SPOT], [*LAMPS, SPOT, SUN], [*LAMPS[:2], SPOT | {"look_at": (1, 0, 0), "intensity": 30}]],
    ids=["as baked", "one added", "one changed and one gone"],
)
def test_direct_light_follows_the_lights_at_once(page, lights):
    baked = bake_voxels(scene_of(lights=[*LAMPS, SPOT], fog=[puff(density=1)], bounces=1), effort=1e-3)
    truth = tyndall.render(scene_of(lights=lights, fog=[puff(density=1)], bounces=1), spp=64)
    assert difference(drawn(page, baked, lights=lights), truth) < 0.06


@pytest.mark.parametrize("fog", [{"type": "sphere", "radius": 2, "softness": 1, "density": 0.5}, {"type": "height"}])
def test_analytic_fog_can_be_baked_whole(page, fog):
    view = {"position": (0, 1, 5), "lights": [SUN], "fog": [fog]}
    scene = scene_of(**view)
    picture = drawn(page, bake_voxels(scene, 32, whole=True, effort=0.02), options={"technique": "voxel"}, **view)
    assert difference(picture, tyndall.render(scene, spp=32)) < 0.15


def test_the_density_can_be_scaled(page):
    assert drawn(page, unlit(soot()), {"densityScale": 0.25}, **FLAT)[16, 16] == pytest.approx(np.exp(-0.5), rel=0.01)


def test_a_late_coarse_level_does_not_replace_the_fine_one(page):
    values = np.zeros((96, 64, 64))
    values[::2] = 1
    baked = unlit(soot(values))
    coarse, fine = (
        drawn(page, baked, {"levels": levels}, size=(96, 8), height=1 / 6, **WHITE) for levels in ([0], [1, 0])
    )
    assert fine[4, :2, 0] == pytest.approx([np.exp(-2), 1], abs=0.01)
    assert coarse.std() < 0.5 * fine.std()


def test_fog_drifts_with_the_wind(page, monkeypatch):
    monkeypatch.setattr("tyndall.bake.voxels.lattices.Lattice.wind", np.array([2, 0, 0]))
    values = np.zeros((40, 4, 4)) + 1e-3
    values[18:22] = 1
    baked = unlit(soot(values))
    across = (np.arange(32) + 0.5) / 16 - 1
    for time in (0, 0.02):
        depth = -np.log(drawn(page, baked, {"time": time}, **FLAT)[16, :, 0])
        assert across @ (depth > 0.5) / (depth > 0.5).sum() == pytest.approx(2 * time, abs=0.025)


def test_a_cut_off_file_is_an_error(page):
    baked = unlit(soot())
    cut = dataclasses.replace(baked, files={name: data[:-9] for name, data in baked.files.items()})
    with pytest.raises(Exception, match=r"voxels-fine\.bin"):
        drawn(page, cut)


def test_something_transparent_in_a_grid_is_fogged_at_its_own_depth(page):
    pane = CLEAR_PANE | {"position": (0, 0, 0.5), "color": (1, 1, 1), "material": {"transparent": True, "opacity": 0.5}}
    picture = drawn(page, unlit(soot(density=1)), things=[pane], **FLAT)
    assert picture[16, 16] == pytest.approx((np.exp(-0.5) + np.exp(-2)) / 2, rel=0.04)
