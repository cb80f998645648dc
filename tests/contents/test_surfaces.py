import numpy as np
import pytest

from tyndall.contents import bounds, gather
from tyndall.contents.placing import moved_camera, moved_light, transformed
from tyndall.errors import InputError
from tyndall.scene import Box, Camera, Diffuse, Glass, Mesh, Pbr, PointLight, Rect, Scene, Sphere, SpotLight, Sun

TWO_MATERIALS = """mtllib two.mtl
v 0 0 0 1 0 0
v 1 0 0 1 0 0
v 0 1 0 1 0 0
v 0 0 1 1 0 0
vn 0 0.6 0.8
usemtl Wall
f 1//1 2//1 3//1
usemtl Window
f 1//1 2//1 4//1
"""


@pytest.fixture
def model(tmp_path):
    (tmp_path / "two.mtl").write_text("newmtl Wall\nKd 1 0 0\nnewmtl Window\nKd 0 0 1\n")
    (tmp_path / "two.obj").write_text(TWO_MATERIALS)
    return tmp_path / "two.obj"


def corners(part):
    return transformed(part.mesh.positions, part.world_from_mesh)[part.mesh.triangles]


def test_a_box_is_scaled_then_turned_then_moved_and_wound_outward():
    contents = gather(Scene(objects=[Box(size=(1, 2, 3), scale=(2, 1, 1), rotation=(0, 90, 0), position=(10, 0, 0))]))
    np.testing.assert_allclose(bounds(contents), [(8.5, -1, -1), (11.5, 1, 1)], atol=1e-12)
    assert np.linalg.det(corners(contents.shapes.parts[0])).sum() / 6 == pytest.approx(2 * 2 * 3)


def test_a_rect_has_its_area_and_faces_its_direction():
    rect = Rect(position=(1, 2, 3), direction=(0, 3, 4), size=(2, 5))
    a, b, c = corners(gather(Scene(objects=[rect])).shapes.parts[0]).transpose(1, 0, 2)
    np.testing.assert_allclose(np.cross(b - a, c - a).sum(axis=0) / 2, (0, 6, 8), atol=1e-12)
    assert np.ptp(np.r_[a, b, c][:, 0]) == pytest.approx(2)


def test_the_bounds_of_a_turned_ellipsoid_are_exact():
    contents = gather(Scene(objects=[Sphere(radius=2, scale=(2, 1, 1), rotation=(0, 0, 45))]))
    np.testing.assert_allclose(bounds(contents)[1], (np.sqrt(10), np.sqrt(10), 2))


def test_an_empty_scene_has_no_bounds():
    assert bounds(gather(Scene())) is None


def test_material_tables_keep_their_values():
    materials = {"a": Pbr(color=0.2, metallic=1, clearcoat=0.5, emission=3), "b": Glass(ior=1.33)}
    objects = [Sphere(material="a"), Sphere(material="b"), Sphere()]
    metal, water, plain = (ball.material for ball in gather(Scene(materials=materials, objects=objects)).shapes.balls)
    assert (metal.kind, metal.metallic, metal.clearcoat, metal.emission) == ("pbr", 1, 0.5, (3, 3, 3))
    assert (water.kind, water.ior, water.thin) == ("glass", 1.33, False)
    assert (plain.kind, plain.color) == ("diffuse", (0.5, 0.5, 0.5))


@pytest.mark.parametrize(
    ("keys", "names"),
    [
        ({}, {"Wall", "Window"}),
        ({"material": "clay"}, {"clay"}),
        ({"materials": {"Window": "pane"}}, {"Wall", "pane"}),
        ({"material": "clay", "materials": {"Window": "pane"}}, {"clay", "pane"}),
    ],
)
def test_a_files_materials_are_replaced_with_their_vertex_colours(model, keys, names):
    scene = Scene(materials={"clay": Diffuse(), "pane": Glass(thin=True)}, objects=[Mesh(file=model, **keys)])
    parts = gather(scene).shapes.parts
    assert {part.material.name for part in parts} == names
    assert all(part.mesh.colors is None for part in parts if part.material.name in scene.materials)


def test_replacing_a_material_that_the_file_lacks_is_refused(model):
    with pytest.raises(InputError, match=r"two\.obj.*`Windw`.*did you mean `Window`"):
        gather(Scene(materials={"pane": Glass()}, objects=[Mesh(file=model, materials={"Windw": "pane"})]))


def test_instances_share_a_mesh_but_not_a_body(model):
    flat = Mesh(file=model, smooth=False)
    parts = gather(Scene(objects=[flat, flat, Mesh(file=model), Box()])).shapes.parts
    assert parts[0].mesh is parts[2].mesh
    assert parts[0].mesh.normals is None and parts[4].mesh.normals is not None
    assert len({parts[index].body for index in (0, 2, 4, 6)}) == 4


def test_lights_and_cameras_move_with_their_model():
    matrix = Box(position=(0, 0, 5), rotation=(0, 0, 90), scale=2).matrix()
    point = moved_light(PointLight(position=(1, 0, 0), intensity=7), matrix)
    spot = moved_light(SpotLight(position=(1, 0, 0), look_at=(4, 0, 0), outer_angle=20), matrix)
    sun = moved_light(Sun(direction=(0, -1, 0)), matrix)
    camera = moved_camera(Camera(type="orthographic", position=(1, 0, 0), look_at=(1, 0, -1), height=3), matrix)
    np.testing.assert_allclose([point.position, spot.position, camera.position], [(0, 2, 5)] * 3, atol=1e-12)
    np.testing.assert_allclose([spot.axis, sun.axis, camera.up], [(0, 1, 0), (1, 0, 0), (-1, 0, 0)], atol=1e-12)
    assert (point.intensity, spot.outer_angle, camera.height) == (7, 20, pytest.approx(6))
