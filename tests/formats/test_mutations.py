"""However a file is cut or changed, a reader returns data that keeps its promises, or raises `InputError`."""

import copy
import io
import re
import struct
from contextlib import suppress

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from support.gltf_files import SQUARE, SQUARE_UVS, Gltf, encoded
from support.vdb_files import BLOSC, MASK, ZIP, Grid, vdb
from tyndall import formats
from tyndall.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")
seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def full_gltf():
    gltf = Gltf()
    use = {"index": gltf.texture(encoded([[1, 2]]), sampler=gltf.add("samplers", wrapS=33071)), "texCoord": 0}
    use["extensions"] = {"KHR_texture_transform": {"scale": [2, 2], "rotation": 1}}
    glass = {
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": [1, 0.5, 0]},
        "KHR_materials_ior": {"ior": 1.4},
    }
    material = gltf.add("materials", normalTexture=use, emissiveFactor=[1, 1, 1], extensions=glass)
    ones = np.ones((4, 4), np.float32)
    sparse = {
        "count": 1,
        "indices": {"bufferView": gltf.view(b"\1"), "componentType": 5121},
        "values": {"bufferView": 0},
    }
    attributes = {"NORMAL": SQUARE, "TANGENT": ones, "TEXCOORD_0": SQUARE_UVS, "COLOR_0": ones, "WEIGHTS_0": ones}
    targets = [{"POSITION": gltf.accessor(SQUARE, False, sparse=sparse)}]
    mesh = gltf.mesh(attributes | {"JOINTS_0": np.zeros((4, 4), np.uint8)}, material=material, targets=targets, mode=5)
    skin = gltf.add("skins", joints=[1], inverseBindMatrices=gltf.accessor([np.eye(4)]))
    gltf.add("nodes", mesh=mesh, skin=skin, weights=[0.5], children=[1], matrix=np.eye(4).ravel().tolist())
    gltf.add("cameras", type="perspective", perspective={"yfov": 1, "aspectRatio": 1})
    more = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}, "KHR_lights_punctual": {"light": 0}}
    gltf.add("nodes", mesh=mesh, camera=0, scale=[1, 2, 3], rotation=[0, 0, 0, 1], extensions=more)
    lights = [{"type": "spot", "intensity": 1, "color": [1, 1, 1], "spot": {"innerConeAngle": 0, "outerConeAngle": 1}}]
    gltf.tree |= {"scene": 0, "scenes": [{"nodes": [0]}], "extensions": {"KHR_lights_punctual": {"lights": lights}}}
    return gltf


def saved(save, *arrays, **named):
    data = io.BytesIO()
    save(data, *arrays, **named)
    return data.getvalue()


def small_vdb(flags, **options):
    values = np.arange(512.0).reshape(8, 8, 8)
    grid = Grid(
        "density", {(0, 0, 0): (values, values < 40)}, [((8, 0, 0), 8, 1, True)], flags=flags, half=flags == MASK
    )
    return vdb(grid, Grid("temperature", parent="density"), creator="Blender", **options)


BOX = trimesh.creation.box()
SAMPLES = {
    "a.glb": full_gltf().glb(),
    "a.gltf": full_gltf().text().encode(),
    "a.obj": b"mtllib a.mtl\no one\nv 0 0 0 1 1 1\nv 3 0 0\nv 1 1 0\nv 3 3 0\nv 0 3 0\nvt 0 1\nvn 0 0 1\nusemtl a\n"
    b"f 2/1/1 3/1/1 4/1/1 5/1/1 1/1/1\ns 1\nusemtl b\nf -1 -2 -3 -4\nl 1 2\nf 1//1 2//1 3//1\n",
    "a.mtl": b"newmtl a\nKd 1 1 1\nKs 1 1 0\nNs 10\nd 0.5\nKe 1 1 1\nmap_Kd -s 1 2 -o 1 a.png\nmap_d a.png\n"
    b"map_Pr a.png\nbump -bm 2 a.png\nnewmtl b\nillum 7\nNi 1.5\nTf 1 0 1\n",
    "binary.ply": BOX.export(file_type="ply", vertex_normal=True),
    "text.ply": b"ply\nformat ascii 1.0\ncomment TextureFile a.png\nelement vertex 4\nproperty float x\n"
    b"property float y\nproperty float z\nelement face 2\nproperty list uchar int vertex_indices\n"
    b"property list uchar float texcoord\nproperty uchar r\nproperty uchar g\nproperty uchar b\nend_header\n"
    b"0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2 6 0 0 1 0 1 1 9 9 9\n4 0 1 2 3 8 0 0 1 0 1 1 0 1 1 2 3\n",
    "binary.stl": BOX.export(file_type="stl"),
    "text.stl": trimesh.Trimesh(SQUARE, [[0, 1, 2]]).export(file_type="stl_ascii").encode(),
    "a.npz": saved(np.savez, vertices=SQUARE, faces=[[0, 1, 2]]),
    "blosc.vdb": small_vdb(BLOSC | MASK),
    "zip.vdb": small_vdb(ZIP | MASK, offsets=False),
    "half.vdb": small_vdb(MASK),
    "a.vol": struct.pack("<4s5i6f8f", b"VOL\3", 1, 2, 2, 2, 1, 0, 0, 0, 1, 1, 1, *range(8)),
    "a.npy": saved(np.save, np.ones((2, 2, 2), np.float32)),
    "coded.hdr": b"#?RADIANCE\n\n-Y 2 +X 8\n" + b"\2\2\0\x08\x88\x80\x84\x40\4abcd\x88\x20\x88\x81" * 2,
    "flat.hdr": b"#?RADIANCE\n\n-Y 2 +X 2\nabcd\1\1\1\2efgh",
}
WORDS = [b"", b"0", b"-1", b"1", b"7", b"nan", b"1e39", b"-1e308", b"4294967296", b"9" * 30, b"/", b"\n", b"\\\n"]
FIELDS = [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\x80", b"\0\0\x80\x7f", b"\1\0\0\0"]
JSON_VALUES = [None, -1, 0, 1, 2, 3, 4, 6, 5121, 5126, 10**30, 1e29, 1e-40, float("nan"), "", "VEC4", [], [0], {}, True]


@st.composite
def mutated(draw, data):
    for _ in range(draw(st.integers(1, 3))):
        # Long runs of zeros are masks, and would take nearly all of the changes.
        places = [match.start() for match in re.finditer(rb"[^\0]|\0(?!\0{8})", data)] or [0]
        at = draw(st.sampled_from(places))
        match draw(st.sampled_from(["byte", "byte", "field", "word", "word", "drop", "cut"])):
            case "byte":
                data = data[:at] + bytes([draw(st.integers(0, 255))]) + data[at + 1 :]
            case "field":
                data = data[:at] + draw(st.sampled_from(FIELDS)) + data[at + 4 :]
            case "word":
                data = data[:at] + re.sub(
                    rb"[-\d.]+", draw(st.sampled_from(WORDS)).replace(b"\\", rb"\\"), data[at:], count=1
                )
            case "drop":
                data = data[:at] + data[at + draw(st.integers(1, 30)) :]
            case _:
                data = data[:at]
    return data


def assert_sound_model(model):
    for part in model.parts:
        mesh, material = part.mesh, part.material
        assert mesh.triangles.dtype == np.int32
        assert np.unique(mesh.triangles).tolist() == list(range(len(mesh.positions)))
        for values in (mesh.positions, mesh.normals, mesh.tangents, mesh.colors, *mesh.uvs):
            assert values is None or (values.dtype == np.float32 and len(values) == len(mesh.positions))
            assert values is None or (np.isfinite(values).all() and values.flags.c_contiguous)
        assert mesh.normals is None or np.allclose(np.linalg.norm(mesh.normals, axis=1), 1, atol=1e-4)
        assert np.isfinite(np.linalg.inv(part.world_from_mesh)).all()
        assert all(texture.uv_set < len(mesh.uvs) for texture in material.textures())
        numbers = np.hstack([value for value in vars(material).values() if isinstance(value, float | tuple)])
        assert np.abs(numbers).max() < np.finfo(np.float32).max


def assert_sound_grid(grid):
    assert len(np.unique(grid.blocks, axis=0)) == len(grid.blocks) == len(grid.rows)
    assert ((grid.rows >= 0) & (grid.rows < len(grid.values))).all()
    assert ((grid.values >= 0) & np.isfinite(grid.values)).all()
    assert np.isfinite(np.linalg.inv(grid.world_from_index)).all()


def read_and_check(path):
    if path.suffix == ".hdr":
        assert np.isfinite(formats.read_sky(path)).all()
    elif path.suffix in formats.VOLUME_SUFFIXES:
        assert_sound_grid(formats.read_volume(path, temperature=formats.list_volume(path).temperature).density)
    else:
        assert_sound_model(formats.read_model(path.with_suffix(".obj") if path.suffix == ".mtl" else path))


@pytest.mark.parametrize("name", SAMPLES)
def test_changed_bytes(tmp_path, name):
    for each, data in (SAMPLES | {"a.png": encoded([[1, 2]])}).items():
        (tmp_path / each).write_bytes(data)
    read_and_check(tmp_path / name)

    @seeded
    @given(mutated(SAMPLES[name]))
    def check(data):
        (tmp_path / name).write_bytes(data)
        with suppress(InputError):
            read_and_check(tmp_path / name)

    check()


def slots(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from slots(value)


def test_changed_gltf_values(tmp_path):
    @settings(seeded, max_examples=4 * seeded.max_examples)
    @given(st.lists(st.tuples(st.integers(0, 999), st.sampled_from(JSON_VALUES)), min_size=1, max_size=2))
    def check(changes):
        gltf = full_gltf()
        for place, value in changes:
            choices = list(slots(gltf.tree))
            holder, key = choices[place % len(choices)]
            holder[key] = copy.deepcopy(value)
        with suppress(InputError):
            assert_sound_model(gltf.read(tmp_path))

    check()
