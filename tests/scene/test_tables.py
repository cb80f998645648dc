import pickle

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from tyndall import InputError
from tyndall.colorimetry import LUMINANCE
from tyndall.scene import (
    Box,
    BoxFog,
    Camera,
    Diffuse,
    GridFog,
    Mesh,
    PointLight,
    Rect,
    RectLight,
    RenderSettings,
    Scene,
    Sky,
    SpotLight,
    UniformFog,
)  # fmt: skip


def test_scale_comes_first_then_rotation_about_x_y_z_then_position():
    box = Box(position=(10, 0, 0), rotation=(90, 90, 0), scale=(1, 2, 1))
    # Up is doubled, tipped to +Z by the turn about X, and swung to +X by the turn about Y.
    assert_allclose(box.matrix() @ (0, 1, 0, 1), (12, 0, 0, 1), atol=1e-12)
    assert_allclose(Box(rotation=(0, 90, 90)).matrix() @ (0, 0, 1, 0), (0, 1, 0, 0), atol=1e-12)


def test_z_up_data_stands_upright_without_being_mirrored():
    matrix = GridFog(values=np.ones((2, 2, 2)), up="z", scale=(1, 3, 1)).matrix()
    assert_allclose(matrix @ (0, 0, 1, 0), (0, 3, 0, 0))
    assert_allclose(matrix @ (0, 1, 0, 0), (0, 0, -1, 0))
    assert np.linalg.det(matrix) > 0


@pytest.mark.parametrize("direction", [(0, 1, 0), (0, -1, 0), (1, 0, 0), (0, 0, -1), (1, 2, 3)])
@pytest.mark.parametrize("placing", [{}, {"rotation": (20, 30, 40)}, {"scale": (-1, 2, 3)}])
def test_a_rect_light_is_wound_anticlockwise_from_its_lit_side(direction, placing):
    light = RectLight(position=(1, 2, 3), direction=direction, size=(4, 1), **placing)
    a, b, _, d = light.corners()
    normal = np.cross(b - a, d - a)
    assert_allclose(normal / np.linalg.norm(normal), light.axis, atol=1e-12)
    assert_allclose(light.corners().mean(axis=0), (1, 2, 3))
    if not placing:
        assert_allclose(light.axis, direction / np.linalg.norm(direction))
        assert (b - a)[1] == pytest.approx(0)
        assert np.linalg.norm(b - a) == pytest.approx(4)


@pytest.mark.parametrize("direction", [(0, 1, 0), (0, -1, 0)])
def test_a_flat_rect_has_its_first_side_along_x(direction):
    assert_allclose(np.ptp(Rect(direction=direction, size=(4, 1)).corners(), axis=0), (4, 0, 1))


@pytest.mark.parametrize(("look_at", "up"), [((0, 0, -1), (0, 1, 0)), ((0, -3, 0), (0, 1, 0)), ((0, 0, 2), (0, 0, 1))])
def test_a_camera_has_a_right_handed_frame_even_looking_along_up(look_at, up):
    frame = Camera(position=(0, 0, 0), look_at=look_at, up=up).frame()
    assert_allclose(frame.T @ frame, np.eye(3), atol=1e-12)
    assert np.linalg.det(frame) == pytest.approx(1)
    assert_allclose(-frame[:, 2], look_at / np.linalg.norm(look_at))


def test_a_spot_is_aimed_by_a_point_or_by_a_turned_direction():
    assert_allclose(SpotLight(position=(1, 1, 1), look_at=(4, 5, 1)).axis, (0.6, 0.8, 0))
    assert_allclose(SpotLight(rotation=(0, 0, 90)).axis, (1, 0, 0), atol=1e-12)


def test_visibility_is_where_contrast_has_fallen_to_two_percent():
    assert np.exp(-200 * UniformFog(visibility=200).extinction[0]) == pytest.approx(0.02, rel=1e-3)
    assert UniformFog(density=0).extinction == (0, 0, 0)


def test_hex_colours_are_srgb():
    assert_allclose(Diffuse(color="#FF8000").color, (1, 0.21586, 0), atol=1e-5)
    assert Diffuse(color="#f80") == Diffuse(color="#ff8800")


def test_a_temperature_keeps_a_lamps_candelas_and_a_surface_below_white():
    lamp = PointLight(color="2856K").color
    assert LUMINANCE @ lamp == pytest.approx(1)
    assert_allclose(lamp, (1.845, 0.826, 0.233), atol=0.03)  # CIE illuminant A in linear sRGB
    assert max(Diffuse(color="2856 K").color) == 1


def test_numpy_values_become_plain_ones():
    fog = BoxFog(position=np.arange(3), size=np.float32(2), density=np.array([1, 2, 3]), anisotropy=np.float64(0.5))
    assert fog == BoxFog(position=(0, 1, 2), size=(2, 2, 2), density=(1, 2, 3), anisotropy=0.5)
    assert RenderSettings(size=np.array([4, 3]), spp=np.int64(2)) == RenderSettings(size="4x3", spp=2)


def test_equal_scenes_hash_alike_and_survive_pickling():
    def build():
        return Scene(materials={"red": Diffuse(color=(1, 0, 0))}, objects=[Box(material="red")])

    assert len({build(), build(), pickle.loads(pickle.dumps(build()))}) == 1
    assert build() != build().updated({"materials.red.color": 0.5})


def test_a_scene_keeps_what_its_arrays_held_when_it_was_made():
    values, box = np.ones((2, 2, 2), np.float32), trimesh.creation.box()
    scene = Scene(fog=[GridFog(values=values)], objects=[Mesh(trimesh=box)])
    values[:] = 7
    box.apply_scale(7)
    assert scene.fog[0].values.max() == 1
    assert scene.objects[0].trimesh.extents.max() == 1


@pytest.mark.parametrize(
    ("table", "keys", "words"),
    [
        (Mesh, {"vertices": np.eye(3), "faces": [[0, 1, 3]]}, "from 0 to 2"),
        (Mesh, {"vertices": np.eye(3), "faces": [[0.5, 1, 2]]}, "whole numbers"),
        (Mesh, {"vertices": np.eye(3)}, "`faces`: is missing"),
        (Mesh, {"vertices": np.eye(3), "faces": [[0, 1, 2]], "colors": 255 * np.eye(3)}, "8-bit"),
        (Mesh, {"vertices": np.eye(3), "faces": [[0, 1, 2]], "normals": np.eye(3)[:2]}, "each of the 3"),
        (Mesh, {"trimesh": "teapot"}, "trimesh.Trimesh"),
        (GridFog, {"values": np.ones((4, 4))}, r"shape \(4, 4\)"),
        (Sky, {"image": np.ones((2, 4, 3)), "color": 1}, "together with `color`"),
        (Box, {"material": Diffuse()}, "materials="),
    ],
)
def test_bad_values_from_python_are_input_errors(table, keys, words):
    with pytest.raises(InputError, match=words):
        table(**keys)


def test_a_plain_trimesh_material_does_not_turn_to_metal():
    box = trimesh.creation.box()
    box.visual = trimesh.visual.TextureVisuals(material=trimesh.visual.material.SimpleMaterial())
    for given in (box, trimesh.Scene(box)):
        assert b'"metallicFactor":0' in Mesh(trimesh=given).trimesh.export(file_type="glb")
    assert isinstance(box.visual.material, trimesh.visual.material.SimpleMaterial)
