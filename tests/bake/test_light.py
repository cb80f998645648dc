import pytest

from tyndall import Box, Camera, PointLight, RenderSettings, Scene
from tyndall.bake.light import LightBake, bake_light
from tyndall.jobs.devices import Cpu, GpuError


def one_by_one(jobs):
    return [job() for job in jobs]


@pytest.fixture
def scene():
    return Scene(
        camera=Camera(position=(0, 1, 1), look_at=(0, 0, 0)),
        objects=[Box(size=(4, 4, 4))],
        lights=[PointLight(position=(0, 1, 0), intensity=10)],
    )


@pytest.fixture
def bakes(monkeypatch, tmp_path):
    monkeypatch.setattr("tyndall.bake.store.cache_folder", lambda: tmp_path)
    return tmp_path / "bakes"


def test_a_bake_depends_on_neither_camera_nor_threads(scene, bakes):
    first = bake_light(scene, effort=0.01, threads=1)
    for file in bakes.iterdir():
        file.unlink()
    assert bake_light(scene.updated({"camera.position": (9, 9, 9)}), effort=0.01, threads=3) == first


def test_a_bake_is_kept_until_its_light_changes(scene, bakes):
    first = bake_light(scene, effort=0.01)
    again = LightBake(scene.updated({"camera.fov": 20}), effort=0.01)
    assert again.done
    assert again.baked() == first
    assert not LightBake(scene.updated({"lights.0.intensity": 11}), effort=0.01).done
    assert not LightBake(scene.updated({"render.max_bounces": 2}), effort=0.01).done


def test_a_damaged_cache_is_baked_anew(scene, bakes):
    first = bake_light(scene, effort=0.01)
    (file,) = bakes.iterdir()
    file.write_bytes(file.read_bytes()[:-100])
    assert bake_light(scene, effort=0.01) == first


def test_direct_light_from_a_point_needs_no_bake(scene):
    assert bake_light(scene.updated({"render": RenderSettings(max_bounces=1)})) is None


def test_a_moved_light_keeps_the_layout_and_shows_coarse_light_at_once(scene, bakes):
    first = LightBake(scene, effort=0.01)
    first.refine(one_by_one)
    moved = LightBake(scene.updated({"lights.0.position": (1, 0, 0)}), first, effort=0.01)
    for _ in range(2):
        moved.refine(one_by_one)
    assert moved.description == first.description
    assert [chunk.key for chunk in moved.chunks()] == [chunk.file for chunk in first.description.chunks]


def test_a_gpu_that_fails_midway_leaves_the_bake_to_the_cpu(scene, bakes, monkeypatch):
    expected = bake_light(scene, effort=0.01, device="cpu")
    for file in bakes.iterdir():
        file.unlink()

    class Failing(Cpu):
        def launch(self, *_):
            raise GpuError("the card is out of memory.")

    chosen = {"auto": Failing, "cpu": Cpu}
    monkeypatch.setattr("tyndall.bake.light.baking.choose_device", lambda name, run: chosen[name](run))
    with pytest.warns(UserWarning, match="out of memory"):
        assert bake_light(scene, effort=0.01) == expected
