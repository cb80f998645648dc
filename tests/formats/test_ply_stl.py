"""PLY and STL."""

import struct

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from support.gltf_files import area_vectors, corners, encoded
from tyndall.errors import InputError
from tyndall.formats import read_model

ENCODINGS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
POINTS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (2, 0, 0)]
VERTICES = "element vertex 5;property float x;property float y;property double z"


@pytest.fixture
def read(tmp_path):
    def written(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_model(tmp_path / name)

    return written


@pytest.fixture(params=ENCODINGS)
def ply(request, read):
    """Reads five vertices and more, given as header lines and as rows that start with their `struct` codes."""

    def model(header, *rows):
        head = f"ply;format {request.param} 1.0;{VERTICES};{header};end_header;".replace(";", "\r\n").encode()
        rows = [("ffd", *point) for point in POINTS] + list(rows)
        if order := ENCODINGS[request.param]:
            return read("a.ply", head + b"".join(struct.pack(order + row[0], *row[1:]) for row in rows))
        return read("a.ply", head + "\r\n".join(" ".join(map(str, row[1:])) for row in rows).encode())

    return model


@pytest.mark.parametrize("encoding", ["ascii", "binary"])
def test_a_coloured_ply_agrees_with_its_writer(read, encoding):
    ball = trimesh.creation.icosphere(2)
    ball.visual.vertex_colors = [255, 128, 0, 255]
    model = read("a.ply", ball.export(file_type="ply", encoding=encoding, vertex_normal=True))
    assert_allclose(corners(model), ball.triangles, atol=1e-6)
    assert_allclose(model.parts[0].mesh.normals, ball.vertex_normals, atol=1e-6)
    assert_allclose(model.parts[0].mesh.colors[7], [1, 0.2159, 0, 1], atol=1e-4)
    assert model.ignored == ()


def test_faces_of_mixed_sizes_keep_their_own_colours(ply):
    header = "element face 3;property short flags;property list uchar int vertex_index;"
    header += "property uchar red;property uchar green;property uchar blue;element edge 1;property int a"
    faces = [
        ("hB4i3B", 7, 4, 0, 1, 2, 3, 255, 0, 0),
        ("hB2i3B", 7, 2, 0, 1, 9, 9, 9),
        ("hB3i3B", 7, 3, 1, 4, 2, 0, 0, 255),
    ]
    model = ply(header, *faces, ("i", 0))
    mesh = model.parts[0].mesh
    assert_allclose(area_vectors(model), [[0, 0, 0.5]] * 3)
    assert_array_equal(mesh.colors[mesh.triangles][..., 2], [[0] * 3, [0] * 3, [1] * 3])
    assert ["lines" in model.ignored[0], "flags" in model.ignored[1]] == [True, True]


def test_meshlabs_texture(ply, tmp_path):
    (tmp_path / "skin one.png").write_bytes(encoded([[7]]))
    header = "comment TextureFile Skin One.png;element face 2;property list uchar uint vertex_indices;"
    faces = [("B3IB6f", 3, 0, 1, 2, 6, 0, 0, 1, 0, 1, 1), ("B3IB6f", 3, 0, 2, 3, 6, 0.5, 0.25, 1, 1, 0, 1)]
    (part,) = ply(header + "property list uchar float texcoord", *faces).parts
    assert_array_equal(part.mesh.uvs[0][part.mesh.triangles[:, 0]], [[0, 1], [0.5, 0.75]])
    assert part.material.color_texture.pixels[0, 0, 0] == 7


@pytest.mark.parametrize("strips", [(0, 1, 3, 2, -1, 1, 4, 2), (1, 4, 2, -1, 0, 1, 3, 2)])
def test_strips_restart_facing_the_same_way(ply, strips):
    model = ply("element tristrips 1;property list int int vertex_indices", ("9i", 8, *strips))
    assert_allclose(area_vectors(model), [[0, 0, 0.5]] * 3)


def test_a_point_cloud_says_what_it_is(ply):
    model = ply("element face 0;property list uchar int vertex_indices")
    assert model.parts == ()
    assert "cloud of points" in model.ignored[0]


@pytest.mark.parametrize(
    ("count", "row", "message"),
    [
        (1, ("4i", 3, 0, 1, 5), "not among the 5"),
        (1, ("4i", 3, 0, 1, -1), "not among the 5"),
        (2, ("4i", 3, 0, 1, 2), "cut off"),
        (1, ("4i", 2**31 - 1, 0, 1, 2), "cut off"),
        (1, ("4i", -3, 0, 1, 2), "damaged"),
        (10**12, ("4i", 3, 0, 1, 2), "1,000,000,000,000 of `face`"),
        (-1, ("4i", 3, 0, 1, 2), "element face -1"),
    ],
)
def test_a_bad_ply_is_refused(ply, count, row, message):
    with pytest.raises(InputError, match=message):
        ply(f"element face {count};property list int int vertex_indices", row)


def test_stl_agrees_with_its_writer_however_it_starts(read):
    box = trimesh.creation.box([1, 2, 3])
    binary, text = box.export(file_type="stl"), box.export(file_type="stl_ascii")
    named = "\ufeffsolid vertex a b c\n" + text.partition("\n")[2]
    for content in (
        binary,
        b"solid".ljust(80) + binary[80:],
        binary + b"\n",
        named,
        text.upper().replace("\n", "\r\n"),
    ):
        assert_array_equal(corners(read("a.STL", content)), box.triangles)
    assert len(corners(read("a.stl", text + "\n" + text))) == 24


def test_a_cut_off_stl_is_refused(read):
    box = trimesh.creation.box()
    binary, text = box.export(file_type="stl"), box.export(file_type="stl_ascii")
    for content in (binary[:-1], binary[:80] + b"\xff" * 4, binary[:20], text[: text.rindex("facet normal")]):
        with pytest.raises(InputError, match="cut off"):
            read("a.stl", content)


def test_a_nan_corner_costs_only_its_own_triangle(read):
    data = bytearray(trimesh.creation.box().export(file_type="stl"))
    data[96:100] = np.float32("nan").tobytes()
    model = read("a.stl", bytes(data))
    assert len(corners(model)) == 11
    assert "NaN" in model.ignored[0]
