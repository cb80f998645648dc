import json

import pytest

from support.gltf_files import Gltf
from tyndall import BoxFog, HeightFog, InputError, Mesh, PointLight, RectLight, Scene, Sky, SpotLight, Sun
from tyndall.contents import gather
from tyndall.server.sliders import Desk

SCENE = Scene(
    sky=Sky(color=0.2),
    lights=[
        PointLight(position=(1, 2, 3), intensity=10),
        Sun(direction=(-1, -1, 0), intensity=1000),
        SpotLight(inner_angle=10, outer_angle=20, intensity=0),
        RectLight(),
    ],
    fog=[HeightFog(visibility=39.12), BoxFog(density=(0.1, 0.2, 0.4))],
)


def values(desk):
    return {slider.id: slider.value for slider in desk.sliders()}


def test_the_sun_is_placed_by_compass_and_height():
    desk = Desk(SCENE)
    assert (values(desk)["lights.1.azimuth"], values(desk)["lights.1.elevation"]) == pytest.approx((90, 45))
    moved = desk.slid("lights.1.elevation", 30).slid("lights.1.azimuth", 180).scene()
    assert moved.lights[1].direction == pytest.approx((0, -0.5, -(3**0.5) / 2), abs=1e-4)


def test_a_sun_overhead_keeps_the_azimuth_that_it_is_given():
    desk = Desk(Scene(lights=[Sun()])).slid("lights.0.azimuth", 90).slid("lights.0.elevation", 0)
    assert desk.scene().lights[0].direction == pytest.approx((-1, 0, 0), abs=1e-4)


def test_density_keeps_its_hue_and_replaces_visibility():
    fog = Desk(SCENE).slid("fog.0.density", 0.2).slid("fog.1.density", 0.8).slid("fog.thickness", 2).scene().fog
    assert (fog[0].visibility, fog[0].density, fog[1].density) == (None, (0.4, 0.4, 0.4), (0.4, 0.8, 1.6))


def test_every_slider_gives_a_valid_and_different_scene_at_both_ends():
    desk = Desk(SCENE)
    for slider in desk.sliders():
        low, high = (desk.slid(slider.id, value) for value in (-1e300, 1e300))
        assert (values(low)[slider.id], values(high)[slider.id]) == (slider.low, slider.high)
        assert low.scene() != high.scene(), slider.id


@pytest.mark.parametrize("name", ["sky.file", "objects.0.file", "lights.9.intensity", ""])
def test_nothing_but_a_slider_can_be_set(name):
    with pytest.raises(InputError):
        Desk(SCENE).slid(name, 1)


def test_saving_the_file_keeps_the_sliders_of_what_it_left_alone():
    desk = Desk(SCENE).slid("lights.0.x", 4).slid("sky.intensity", 3)
    scene = desk.carried_to(Desk(SCENE.updated({"sky.intensity": 0.5}))).scene()
    assert (scene.lights[0].position, scene.sky.intensity) == ((4, 2, 3), 0.5)
    assert desk.carried_to(Desk(SCENE.updated({"lights.0": None}))).scene().lights == SCENE.lights[1:]


def test_a_models_own_lights_have_sliders_and_are_not_doubled(tmp_path):
    gltf = Gltf()
    gltf.tree["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 20}]}}
    gltf.add("nodes", translation=[1, 2, 3], extensions={"KHR_lights_punctual": {"light": 0}})
    (tmp_path / "lamp.gltf").write_text(json.dumps(gltf.tree))
    desk = Desk(SCENE.updated({"lights": [], "objects.0": Mesh(file=tmp_path / "lamp.gltf")}))
    assert desk.scene().lights == ()
    (lamp,) = gather(desk.slid("lights.0.intensity", 40).scene()).lights
    assert (lamp.position, lamp.intensity) == ((1, 2, 3), 40)


def test_keyframes_are_kept_and_have_no_sliders():
    desk = Desk(SCENE.updated({"keyframes.0": {"key": "lights.0.intensity", "times": [0, 1], "values": [1, 2]}}))
    assert {"lights.0.intensity", "lights.brightness"}.isdisjoint(values(desk))
    assert len(desk.slid("lights.1.azimuth", 10).scene().keyframes) == 1
