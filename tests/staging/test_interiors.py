import numpy as np
import pytest
import trimesh

import tyndall
from tyndall.contents import gather
from tyndall.errors import InputWarning
from tyndall.scene import Box, Camera, Glass, Mesh, PointLight, Rect, Scene, Sun
from tyndall.staging import complete, load
from tyndall.staging.rooms import find_interior

SHELL = [
    ((-4, -0.2, -5), (4, 0, 5)),
    ((-4, 3.5, -5), (4, 3.7, 5)),
    ((-4, 0, -5.2), (4, 3.5, -5)),
    ((-4, 0, 5), (4, 3.5, 5.2)),
    ((-4.2, 0, -5), (-4, 3.5, 5)),
]
BLANK_WALL = [((4, 0, -5), (4.2, 3.5, 5))]
WINDOW_WALL = [
    ((4, 0, -5), (4.2, 3.5, -1)),
    ((4, 0, 1), (4.2, 3.5, 5)),
    ((4, 0, -1), (4.2, 1.4, 1)),
    ((4, 3, -1), (4.2, 3.5, 1)),
]
"""Its window spans y from 1.4 to 3 and z from -1 to 1."""
FURNITURE = [((-2, 0, -2), (0, 0.9, 0)), ((1, 0, 2), (2, 2.4, 3)), ((-3, 0, 2), (-2.4, 3.5, 2.6))]
YARD = [((-200, -0.4, -200), (200, -0.2, 200))]


def boxes(corners):
    return [Box(position=np.add(low, high) / 2, size=np.subtract(high, low)) for low, high in corners]


def saved(folder, corners, scale=1):
    model = trimesh.util.concatenate([trimesh.creation.box(bounds=np.multiply(each, scale)) for each in corners])
    model.export(folder / "room.glb")
    return folder / "room.glb"


def assert_stands_inside(camera, scale=1):
    x, y, z = np.divide(camera.position, scale)
    assert abs(x) < 4 and abs(z) < 5 and y == pytest.approx(1.6, abs=0.02)


def assert_shaft_in_view(camera, sun, scale=1):
    """The ray through the middle of the window comes down into the room, in front of the camera."""
    assert sun.axis[0] < -0.2 and sun.axis[1] < -0.2
    shaft = scale * ((4, 2.2, 0) + np.linspace(0, -2.2 / sun.axis[1], 10)[:, None] * sun.axis)
    right, _, back = ((shaft - camera.position) @ camera.frame()).T
    assert np.mean(np.abs(right) < -0.7 * back) > 0.5


@pytest.mark.parametrize(("extra", "scale"), [([], 1), (FURNITURE + YARD, 1), ([], 100), ([], 1000)])
def test_a_bare_room_is_seen_from_inside_with_the_sun_through_its_window(tmp_path, extra, scale):
    scene = load(saved(tmp_path, SHELL + WINDOW_WALL + extra, scale))
    assert_stands_inside(scene.camera, scale)
    assert_shaft_in_view(scene.camera, scene.lights[0], scale)


def test_fog_in_a_bare_room_shows_a_shaft(tmp_path):
    def direct_light(**options):
        scene = load(saved(tmp_path, SHELL + WINDOW_WALL), **options).updated({"sky": None, "render.max_bounces": 1})
        return np.asarray(tyndall.render(scene, size=(48, 27), spp=16))[..., 1]

    only_the_fog_lights = (direct_light(fog=0.05) > 0) & (direct_light() == 0)
    assert 0.04 < only_the_fog_lights.mean() < 0.6


def test_the_sun_is_sent_through_a_glazed_window():
    pane = Rect(position=(4.1, 2.2, 0), direction=(1, 0, 0), size=(2.2, 1.8), material="pane")
    with pytest.warns(InputWarning, match="daylight"):
        scene = complete(Scene(materials={"pane": Glass(thin=True)}, objects=[*boxes(SHELL + WINDOW_WALL), pane]))
    assert_stands_inside(scene.camera)
    assert_shaft_in_view(scene.camera, scene.lights[0])


def test_a_given_sun_chooses_the_view_and_a_given_view_the_sun():
    room, sun = boxes(SHELL + WINDOW_WALL), Sun(direction=(-1, -0.5, 0.4))
    assert_shaft_in_view(complete(Scene(objects=room, lights=[sun])).camera, sun)
    camera = Camera(position=(-1, 1.6, 4.5), look_at=(2, 1.6, 0))
    with pytest.warns(InputWarning, match="daylight"):
        scene = complete(Scene(objects=room, camera=camera))
    assert scene.camera == camera
    assert_shaft_in_view(camera, scene.lights[0])


def test_a_sealed_room_is_entered_with_its_own_lamp_or_given_one(tmp_path):
    room = SHELL + BLANK_WALL + FURNITURE
    assert_stands_inside(complete(Scene(objects=boxes(room), lights=[PointLight(position=(0, 3, 0))])).camera)
    with pytest.warns(InputWarning, match="gets a lamp"):
        scene = load(saved(tmp_path, room))
    assert_stands_inside(scene.camera)
    assert np.all(np.abs(np.subtract(scene.lights[1].position, (0, 1.75, 0))) < (4, 1.75, 5))


@pytest.mark.parametrize(
    "thing",
    [
        Box(size=10),
        Mesh(vertices=(ball := trimesh.creation.icosphere(2, radius=20)).vertices, faces=ball.faces[8:]),
    ],
)
def test_a_big_hollow_thing_is_not_a_room(thing):
    assert np.linalg.norm(complete(Scene(objects=[thing], lights=[Sun()])).camera.position) > 15


def test_a_plain_box_is_a_room_only_with_a_lamp_inside():
    scene = Scene(objects=boxes([((-4, 0, -5), (4, 3.5, 5))]), lights=[PointLight(position=(0, 3, 0))])
    assert_stands_inside(complete(scene).camera)
    assert complete(scene.updated({"lights.0.position": (0, 9, 0)})).camera.position[2] > 5


def test_a_wall_of_niches_is_not_a_room():
    shelves = [((-6, y, 0), (6, y + 0.1, 3)) for y in (0, 3)] + [((-6, -4, 0), (6, 3, 0.1)), ((-6, -4, 2.9), (6, 0, 3))]
    dividers = [((x, 0, 0), (x + 0.1, 3, 3)) for x in (-6, -3, 0, 3, 5.9)]
    assert find_interior(gather(Scene(objects=boxes(shelves + dividers))).shapes) is None


def test_the_choices_can_be_saved_as_a_scene_file(tmp_path):
    scene = complete(load(saved(tmp_path, SHELL + WINDOW_WALL), fog=0.05))
    scene.save(tmp_path / "room.toml", comments=True)
    assert load(tmp_path / "room.toml") == scene
