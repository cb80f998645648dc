import numpy as np
import pytest

from support.gltf_files import Gltf
from tyndall import InputError, InputWarning, load
from tyndall.contents import gather
from tyndall.contents.placing import transformed
from tyndall.scene import Box, BoxFog, Camera, Keyframes, MistFog, Scene, Sky, Sun
from tyndall.staging import complete, shots, stage, tour
from tyndall.staging.timing import natural_frames

VIEWS = [
    Camera(name="south", position=(0, 1, 5), look_at=(0, 1, 0), fov=30),
    Camera(name="east", position=(5, 1, 0), look_at=(9, 1, 0), up=(0, 1, 0.3)),
    Camera(name="above", position=(0, 9, 0), look_at=(0, 0, 0)),
    Camera(name="north", position=(0, 1, -5), look_at=(0, 1, 0), fov=60),
]


def camera_at(scene, time):
    return complete(scene.at(time)).camera


def test_an_open_camera_stands_still_and_frames_the_whole_motion():
    slide = Keyframes(key="objects.0.position", times=(0, 2), values=[(-9, 0, 0), (9, 0, 0)])
    scene = Scene(sky=Sky(), objects=[Box()], fog=[MistFog(resolution=8)], keyframes=[slide])
    camera = camera_at(scene, 0)
    assert camera == camera_at(scene, 0.7) == camera_at(scene, 2) == complete(scene).camera
    x, _, z = (np.subtract(slide.values, camera.position) @ camera.frame()).T
    assert (abs(x / z) < 16 / 9 * np.tan(np.radians(25))).all()


def test_an_open_camera_is_not_searched_for_again_when_only_looks_change(monkeypatch):
    scene = Scene(objects=[Box(size=3.21)], lights=[Sun()], fog=[BoxFog()])
    camera = complete(scene).camera
    monkeypatch.setattr(shots, "_search", None)
    assert complete(scene.updated({"fog.0.density": 1, "lights.0.intensity": 9})).camera == camera


def test_drifting_mist_does_not_move_an_open_camera():
    scene = Scene(sky=Sky(), fog=[MistFog(resolution=8, patchiness=1)])
    assert complete(scene).camera == complete(scene.updated({"fog.0.time": 7})).camera


@pytest.mark.parametrize("options", [{}, {"camera": "Dolly"}, {"fog": 0.01}])
def test_a_model_s_camera_is_followed(options, tmp_path):
    gltf = Gltf()
    gltf.add("nodes", mesh=gltf.mesh())
    gltf.add("nodes", name="Dolly", camera=gltf.add("cameras", type="perspective", perspective={"yfov": 1}))
    sampler = {"input": gltf.accessor([0, 2]), "output": gltf.accessor([(0, 0, 4), (0, 0, 40)])}
    gltf.add("animations", samplers=[sampler], channels=[{"sampler": 0, "target": {"node": 1, "path": "translation"}}])
    (tmp_path / "shot.glb").write_bytes(gltf.glb())
    scene = load(tmp_path / "shot.glb", **options)
    assert [camera_at(scene, time).position[2] for time in (0, 1)] == [4, 22]
    assert natural_frames(scene) == (1, 49)
    for volume in gather(scene).volumes:
        assert abs(transformed((0, 0, 40), np.linalg.inv(volume.world_from_local))).max() < 1


def test_a_view_with_keyframes_is_followed():
    rise = Keyframes(key="views.3.position.1", times=(0, 2), values=(1, 3))
    assert camera_at(stage(Scene(sky=Sky(), views=VIEWS, keyframes=[rise]), camera="north"), 1).position == (0, 2, -5)


def test_a_tour_meets_each_view_and_never_jerks():
    scene = tour(Scene(sky=Sky(), views=VIEWS))
    assert natural_frames(scene) == (1, 217)
    arrivals = next(track.times for track in scene.keyframes if track.key == "camera.fov")
    for view, time in zip(VIEWS, arrivals, strict=True):
        found = camera_at(scene, time)
        assert (*found.position, found.fov) == pytest.approx((*view.position, view.fov), abs=1e-6)
        np.testing.assert_allclose(found.frame(), view.frame(), atol=1e-6)
    cameras = [camera_at(scene, step / 24) for step in range(217)]
    steps = np.diff([[*camera.position, *camera.frame().ravel()] for camera in cameras], axis=0)
    assert abs(steps[[0, -1]]).max() < 0.01 and abs(np.diff(steps, axis=0)).max() < 0.02


def test_a_tour_fills_the_frames_asked_for_unless_the_scene_has_its_own():
    scene = Scene(sky=Sky(), views=VIEWS[:2])
    assert camera_at(tour(scene, (1, 25)), 1).position == pytest.approx((5, 1, 0))
    assert camera_at(tour(scene.updated({"animation.frames": "1-49"}), (1, 25)), 1).position[0] == pytest.approx(2.5)


def test_a_tour_needs_views_and_warns_of_walls():
    with pytest.raises(InputError, match="two views"):
        tour(Scene(sky=Sky()))
    with pytest.warns(InputWarning, match="through a surface from `south` to `north`"):
        tour(Scene(sky=Sky(), objects=[Box(size=3)], views=VIEWS[::3]))
