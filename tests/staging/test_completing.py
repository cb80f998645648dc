import numpy as np
import pytest

from tyndall.errors import InputError, InputWarning
from tyndall.scene import (
    Box,
    BoxFog,
    Camera,
    Diffuse,
    HeightFog,
    PointLight,
    Rect,
    Scene,
    Sky,
    Sphere,
    SphereFog,
    UniformFog,
)
from tyndall.staging import complete, stage

CAMERA = Camera(position=(0, 1, 5), look_at=(0, 0, 0))


def reach(scene, box):
    """How far the box's corners lie from the middle of the picture: 1 at its edge."""
    camera, (width, height) = scene.camera, scene.render.size
    corners = np.add(box.position, (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * box.size)
    right, up, back = ((corners - camera.position) @ camera.frame()).T
    assert np.all(back < 0)
    half = camera.height / 2 if camera.type == "orthographic" else -back * np.tan(np.radians(camera.fov / 2))
    return max(np.abs(right / half).max() * height / width, np.abs(up / half).max())


@pytest.mark.parametrize("size", [(160, 90), (50, 200)])
@pytest.mark.parametrize("kind", ["perspective", "orthographic"])
@pytest.mark.parametrize(
    "box",
    [Box(size=(0.002, 0.001, 0.003)), Box(size=(1, 30, 1), position=(1e4, 5, 0)), Box(size=(900, 1, 400))],
)
def test_an_object_fills_the_picture_without_leaving_it(box, kind, size):
    scene = complete(Scene(objects=[box], sky=Sky(), camera=Camera(type=kind), render={"size": size}))
    assert 0.75 < reach(scene, box) < 0.95


def test_the_ground_and_the_fog_around_an_object_are_not_framed():
    box = Box(position=(3, 0.5, 0))
    assert 0.75 < reach(complete(Scene(objects=[Rect(size=500), box], fog=[BoxFog(size=80)], sky=Sky())), box) < 0.95


def test_fog_alone_is_framed_and_an_empty_scene_still_gets_a_camera():
    camera = complete(Scene(fog=[SphereFog(position=(7, 8, 9))], sky=Sky())).camera
    assert camera.look_at == pytest.approx((7, 8, 9), abs=0.1)
    assert np.isfinite(complete(Scene(sky=Sky())).camera.frame()).all()


@pytest.mark.parametrize("keys", [{"position": (9, 2, 0)}, {"look_at": (1, 1, 0)}, {"position": (0, 0, 0)}, {"fov": 9}])
def test_what_a_camera_states_is_kept(keys):
    camera = complete(Scene(objects=[Sphere()], sky=Sky(), camera=Camera(**keys))).camera
    assert keys.items() <= camera.stated().items()
    assert np.isfinite(camera.frame()).all()


def test_a_box_with_one_side_open_is_seen_through_that_side():
    walls = [(0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1), (1, 0, 0)]
    camera = complete(Scene(objects=[Rect(position=at, direction=at, size=2) for at in walls], sky=Sky())).camera
    np.testing.assert_allclose(camera.frame()[:, 2], (-1, 0, 0), atol=0.01)


def test_an_unlit_scene_gets_daylight_on_the_side_that_the_camera_sees():
    with pytest.warns(InputWarning, match="gets daylight"):
        scene = complete(Scene(objects=[Sphere()], camera=CAMERA))
    assert scene.sky is not None and scene.lights[0].axis[1] < 0 and scene.lights[0].axis[2] < 0


@pytest.mark.parametrize(
    "light",
    [
        {"sky": Sky(color=0)},
        {"lights": [PointLight()]},
        {"fog": [SphereFog(emission=1)]},
        {"materials": {"lamp": Diffuse(emission=1)}, "objects": [Sphere(material="lamp")]},
    ],
)
def test_nothing_is_added_to_a_scene_with_any_light(light):
    scene = Scene(camera=CAMERA, **light)
    assert complete(scene) is scene


def test_the_fog_box_holds_everything_and_replaces_only_uniform_fog():
    scene = Scene(camera=CAMERA, objects=[Box(size=4)], lights=[PointLight(position=(9, 0, 0))])
    height, box = stage(scene.updated({"fog": [UniformFog(), HeightFog()]}), fog=0.02).fog
    assert height == HeightFog() and box.density == (0.02,) * 3
    held = np.array([(-2, -2, -2), (2, 2, 2), (9, 0, 0), CAMERA.position])
    assert np.all(np.abs(held - box.position) < np.divide(box.size, 2))


def test_the_fog_box_cures_uniform_fog_under_a_sky():
    assert [fog.type for fog in stage(Scene(objects=[Box()], sky=Sky(), fog=[UniformFog()]), fog=0.1).fog] == ["box"]


def test_fog_too_thick_to_see_through_is_warned_of_and_negative_fog_refused():
    scene = Scene(objects=[Box(size=300)], sky=Sky())
    with pytest.warns(InputWarning, match="Try --fog 0.00"):
        stage(scene, fog=0.05)
    with pytest.raises(InputError, match="density"):
        stage(scene, fog=-1)


def test_a_view_is_picked_by_name_or_number():
    views = [Camera(name=name, position=(x, 0, 5), look_at=(0, 0, 0)) for x, name in enumerate(["door", "gallery"])]
    scene = Scene(views=views, sky=Sky())
    assert stage(scene, camera="gallery").camera == stage(scene, camera="1").camera == views[1]
    assert complete(scene).camera == views[0]
    with pytest.raises(InputError, match="did you mean `gallery`"):
        stage(scene, camera="galery")
