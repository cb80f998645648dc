"""OBJ geometry and MTL materials."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from support.gltf_files import area_vectors, corners, encoded
from tyndall.errors import InputError
from tyndall.formats import Material, read_model, text

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
RED_OVER_BLUE = np.uint8([[[255, 0, 0, 255]], [[0, 0, 255, 255]]])


@pytest.fixture
def read(tmp_path):
    def written(content):
        (tmp_path / "model.obj").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_model(tmp_path / "model.obj")

    return written


@pytest.fixture
def painted(read, tmp_path):
    """The model of a square with a material, from that material's lines."""

    def model(*lines, header=""):
        (tmp_path / "my paints.mtl").write_text("\n".join([header, "newmtl Paint #2", *lines]))
        return read(f"mtllib my paints.mtl\n{SQUARE}vt 0 0\nusemtl Paint #2\nf 1/1 2/1 3/1 4/1")

    return model


@pytest.mark.parametrize("piece_bytes", [1, 7, 1 << 20])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_untidy_text_reads_like_tidy_text_wherever_it_is_split(read, monkeypatch, piece_bytes, newline):
    monkeypatch.setattr(text, "PIECE_BYTES", piece_bytes)
    untidy = (
        "\ufeffv 0 0 0 1\n# C:\\models\\\n  v\t1. +0 0e0 # here\n\nv 1 1 0\nf -3 -2 \\\n -1 \nv 0 1 0\ng a\nf 1 -2 -1"
    )
    model = read(untidy.replace("\n", newline))
    assert_array_equal(corners(model), corners(read(SQUARE + "f 1 2 3\nf 1 3 4\n")))
    assert model.ignored == ()


def test_a_large_mesh_agrees_with_its_writer(read, monkeypatch):
    monkeypatch.setattr(text, "PIECE_BYTES", 5000)
    ball = trimesh.creation.icosphere(3)
    model = read(ball.export(file_type="obj", include_normals=True))
    assert_allclose(corners(model), ball.triangles, atol=1e-6)
    assert_allclose(model.parts[0].mesh.normals, model.parts[0].mesh.positions, atol=0.02)


def test_corners_keep_their_own_uvs_and_normals(read):
    model = read(
        SQUARE + "vt 0.25 0.125\nvt 0.5\nvn 0 0 1\nvn 0 2 0\nf 1/1/1 2/1/1 3/1/1\nf 1/2/2 3/1/2 4//1\nf 1/1 2/1 4/1"
    )
    flat, shaded = (part.mesh for part in model.parts)
    assert flat.normals is None
    assert_array_equal(shaded.normals[shaded.triangles][..., 1], [[0, 0, 0], [1, 1, 0]])
    assert_array_equal(shaded.uvs[0][shaded.triangles[1]], [[0.5, 1], [0.25, 0.875], [0, 1]])


def test_smoothing_groups_share_normals_only_within_themselves(read):
    fold = SQUARE + "v 0 0 1\ns 1\nf 1 2 4\n{}\nf 1 4 5"
    smooth, creased = (read(fold.format(line)).parts[0].mesh for line in ("", "s 2"))
    assert_allclose(smooth.normals[0], [0.5**0.5, 0, 0.5**0.5])
    assert_allclose(creased.normals[creased.triangles], [[[0, 0, 1]] * 3, [[1, 0, 0]] * 3])


@pytest.mark.parametrize(
    ("outline", "area"),
    [([(0, 0), (2, 1), (4, 0), (2, 3)], 4), ([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], 7)],
)
@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("facing", [1, -1])
def test_a_concave_polygon_is_covered_once_from_any_first_corner(read, outline, area, axis, facing):
    points = np.roll(np.insert(outline, 0, 5, axis=1), axis, axis=1)[::facing]
    faces = [np.roll(np.arange(len(points)) + 1, start) for start in range(len(points))]
    lines = [f"v {x} {y} {z}" for x, y, z in points] + ["f " + " ".join(map(str, face)) for face in faces]
    areas = area_vectors(read("\n".join(lines)))[:, axis] * facing
    assert areas.min() >= 0
    assert areas.sum() == pytest.approx(area * len(faces))


@pytest.mark.parametrize("nan", ["nan", "-nan(ind)", "-1.#IND00", "1.#QNAN0"])
def test_a_normal_that_is_nan_in_any_spelling_is_mended(read, nan):
    mesh = read(f"{SQUARE}vn 0 0 1\nvn {nan} {nan} {nan}\nf 1//1 2//1 3//2").parts[0].mesh
    assert_array_equal(mesh.normals, [[0, 0, 1]] * 3)


def test_vertex_colours_are_srgb_and_show_undimmed(read):
    (part,) = read("v 0 0 0 1 0.5 0\nv 1 0 0 1 1 1\nv 0 1 0\nf 1 2 3").parts
    assert_allclose(part.mesh.colors[[0, 2]], [[1, 0.214, 0, 1], [1, 1, 1, 1]], atol=1e-3)
    assert part.material.color == (1, 1, 1)


def test_what_is_left_out_is_named(read):
    model = read(SQUARE + "mtllib gone.mtl\nl 1 2\ncstype bezier\nwobble 3\nusemtl Oak\nf 1 2 3\n")
    for words in ("lines", "Free-form", "'wobble'", '"gone.mtl"', '"Oak"'):
        assert sum(words in sentence for sentence in model.ignored) == 1
    assert model.parts[0].material == Material("Oak")


@pytest.mark.parametrize(
    ("tail", "message"),
    [
        ("f 1 2 5", "vertex that is not among the 4"),
        ("f 0 1 2", "vertex"),
        ("f 1 2 -5", "vertex"),
        ("f 1 2 4294967297", "vertex"),
        ("vn 0 0 1\nf 1//1 2//1 3//2", "normal"),
        ("v 1 2", "cut off"),
        ("f 1 2 3\nf 1 2", "cut off"),
        ("v 1 2,5 3", "'2,5' where a number"),
        ("f 1 2 3.5", "whole number"),
    ],
)
def test_bad_geometry_is_refused(read, tail, message):
    with pytest.raises(InputError, match=message):
        read(SQUARE + tail)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            "Kd 0.1 0.2 0.3 # blue;Ks 0 0 0;Ke 10 5 0",
            {"kind": "diffuse", "color": (0.1, 0.2, 0.3), "emission": (10, 5, 0)},
        ),
        ("Kd 0.01;Ks 0.9 0.8 0.7;illum 5", {"kind": "mirror", "color": (0.9, 0.8, 0.7)}),
        ("Ni 1.33;Tf 0.5 1 0.5;illum 7", {"kind": "glass", "thin": False, "ior": 1.33, "color": (0.5, 1, 0.5)}),
        ("Tf 0.1 0.1 0.1;illum 6", {"kind": "glass", "color": (1, 1, 1)}),
        ("Kd 0.8;d 0.25;Ni 1.5;illum 4", {"kind": "pbr", "transmission": 0.75, "thin": True, "alpha": 1}),
        ("Kd 0.5;Tf 1 1 1;Ni 1;illum 4", {"kind": "diffuse", "alpha_mode": "opaque"}),
        ("Kd 0.5;Tr 0.25", {"alpha_mode": "blend", "alpha": 0.75}),
        ("Kd 0.5;Ks 0.5;Ns 30", {"kind": "pbr", "roughness": 0.5, "specular": 1, "metallic": 0}),
        ("Kd 0,5;Pr 0.2;Pm 1;Pc 0.5", {"color": (0.5, 0.5, 0.5), "roughness": 0.2, "metallic": 1, "clearcoat": 0.5}),
    ],
)
def test_materials(painted, lines, expected):
    model = painted(*lines.split(";"))
    assert {key: getattr(model.parts[0].material, key) for key in expected} == expected
    assert (model.parts[0].material.name, model.ignored) == ("Paint #2", ())


def test_blenders_conventions_come_back_as_they_were_set(painted):
    lines = ("Ns 250", "Ka 0.75 0.75 0.75", "Kd 0.8 0.2 0", "Ks 0.5 0.5 0.5", "Ni 1.5", "d 0.5", "illum 6")
    found = painted(*lines, header="# Blender 4.2.0 MTL File").parts[0].material
    assert (found.kind, found.roughness, found.metallic, found.alpha) == ("pbr", 0.5, 0.75, 0.5)
    glass = painted("Pr 0", "Ni 1.45", "Tf 1 1 1", "illum 2", header="# Blender 5.3.1").parts[0].material
    assert (glass.transmission, glass.ior) == (1, 1.45)


@pytest.mark.parametrize(
    "name", ["Maps/Old oak.png", r".\MAPS\old OAK.PNG", r"C:\Users\a\Maps\Old oak.png", r"\\server\Maps\Old oak.png"]
)
def test_a_texture_is_found_under_the_name_another_machine_gave_it(painted, tmp_path, name):
    (tmp_path / "Maps").mkdir()
    (tmp_path / "Maps/Old oak.png").write_bytes(encoded(RED_OVER_BLUE))
    found = painted("Kd 0 0 0", f"map_Kd -s 2 3 -o 0.5 0.25 0 -clamp on {name} -bm 1").parts[0].material
    assert found.color == (1, 1, 1)
    assert_array_equal(found.color_texture.pixels, RED_OVER_BLUE)
    assert found.color_texture.wrap == ("clamp", "clamp")
    # OBJ's (1, 1) is the top right corner, and goes to (2.5, 3.25) measured from the bottom.
    assert_allclose(np.reshape(found.color_texture.transform, (2, 3)) @ [1, 0, 1], [2.5, 1 - 3.25])


def test_maps_are_packed_as_gltf_packs_them(painted, tmp_path):
    images = {"color": RED_OVER_BLUE, "grey": np.uint8([[40], [200]]), "blue": np.uint8([[[128, 128, 255]]])}
    for name, pixels in images.items():
        (tmp_path / f"{name}.png").write_bytes(encoded(pixels))
    found = painted("map_Kd color.png", "map_d grey.png", "map_Pr grey.png", "bump -bm 2 blue.png").parts[0].material
    assert found.alpha_mode == "blend"
    assert found.color_texture.pixels[:, 0].tolist() == [[255, 0, 0, 40], [0, 0, 255, 200]]
    assert found.metallic_roughness_texture.pixels[:, 0, 1:3].tolist() == [[40, 255], [200, 255]]
    assert (found.normal_texture.pixels[0, 0, 2], found.normal_scale) == (255, 2)
    heights = painted("bump grey.png")
    assert heights.parts[0].material.normal_texture is None
    assert "heights" in heights.ignored[0]


def test_each_glass_object_is_a_body_of_its_own(read, tmp_path):
    (tmp_path / "model.mtl").write_text("newmtl glass\nillum 7\nnewmtl wall\nKd 1 1 1")
    objects = "".join(f"o {name}\nusemtl glass\nf 1 2 3\nusemtl wall\nf 1 3 4\n" for name in "ab")
    parts = read("mtllib renamed.mtl\n" + SQUARE + objects).parts
    assert sorted(part.material.name for part in parts) == ["glass", "glass", "wall"]
    assert len({part.body for part in parts}) == 3
