"""Files as people save them, and files that must be refused."""

import socket
import struct
import tracemalloc
import zlib

import pytest

from support.gltf_files import Gltf, encoded
from tyndall.errors import InputError
from tyndall.formats import read_model


@pytest.fixture
def gltf():
    made = Gltf()
    made.add("nodes", mesh=made.mesh())
    return made


def test_a_byte_order_mark_crlf_capitals_and_an_escaped_name(gltf, tmp_path):
    (tmp_path / "Données").mkdir()
    (tmp_path / "Données" / "my data.BIN").write_bytes(gltf.binary)
    text = gltf.text("donne\u0301es\\my%20data.bin").replace("\n", "\r\n")
    (tmp_path / "a.GLTF").write_bytes(text.encode("utf-8-sig"))
    model = read_model(tmp_path / "a.GLTF")
    assert len(model.parts) == 1
    assert model.side_files[0].read_bytes() == gltf.binary


def test_the_content_decides_between_text_and_binary(gltf, tmp_path):
    (tmp_path / "a.glb").write_text(gltf.text())
    (tmp_path / "b.gltf").write_bytes(gltf.glb())
    assert len(read_model(tmp_path / "a.glb").parts) == len(read_model(tmp_path / "b.gltf").parts) == 1


def test_an_unknown_extension_is_named_and_refused_only_if_required(gltf, tmp_path):
    gltf.tree["extensionsUsed"] = ["KHR_materials_sheen", "KHR_materials_ior"]
    assert gltf.read(tmp_path).ignored == ("The extension KHR_materials_sheen is not supported.",)
    gltf.tree["extensionsRequired"] = gltf.tree["extensionsUsed"]
    with pytest.raises(InputError, match="requires KHR_materials_sheen, which"):
        gltf.read(tmp_path)


def test_no_url_is_opened(gltf, tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("a socket was made"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("a host was looked up"))
    image = gltf.add("images", uri="https://example.invalid/a.png")
    gltf.painted(normalTexture={"index": gltf.add("textures", source=image)})
    assert "never opens a URL" in gltf.read(tmp_path).ignored[0]
    (tmp_path / "a.gltf").write_text(gltf.text("http://example.invalid/a.bin"))
    with pytest.raises(InputError, match="never opens a URL"):
        read_model(tmp_path / "a.gltf")


def test_a_missing_buffer_is_named(gltf, tmp_path):
    (tmp_path / "a.gltf").write_text(gltf.text("gone.bin"))
    with pytest.raises(InputError, match=r'a\.gltf: .*"gone\.bin", which is missing'):
        read_model(tmp_path / "a.gltf")


def test_a_cut_off_file_says_so(gltf, tmp_path):
    for data in (gltf.glb()[:-4], gltf.glb()[:8], gltf.text().encode()[:-9]):
        (tmp_path / "a.glb").write_bytes(data)
        with pytest.raises(InputError, match="cut off"):
            read_model(tmp_path / "a.glb")


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("asset.version", "1.0", "version 1.0"),
        ("nodes.0.children", [0], "cycle"),
        ("nodes.0.children", [1], "nodes.1"),
        ("nodes.0.mesh", -1, "nodes.0.mesh"),
        ("nodes.0.scale", [1, float("nan"), 1], "nodes.0.scale.1"),
        ("meshes.0.primitives.0.material", 3, "materials.3"),
        ("accessors.0.count", 3, "a face refers to a vertex"),
        ("accessors.0.count", 200_000_000, "accessors.0 claims"),
        ("accessors.1.count", 3_000_000_000, "limit"),
        ("accessors.0.type", "VEC2", "accessors.0 is a VEC2"),
        ("accessors.0.byteOffset", 4, "accessors.0 claims"),
        ("accessors.0", {"componentType": 5126, "type": "VEC3", "count": 200_000_000}, "no data"),
        ("bufferViews.0.byteLength", 2**40, "bufferViews.0 runs past"),
        ("bufferViews.0.byteStride", 4, "accessors.0 claims"),
    ],
)
def test_a_broken_document_is_refused_by_its_key_in_little_memory(gltf, tmp_path, path, value, message):
    gltf.read(tmp_path)
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
    holder = gltf.tree
    for step in steps:
        holder = holder[step]
    holder[last] = value
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            gltf.read(tmp_path)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


def test_nodes_that_share_children_cannot_multiply(gltf, tmp_path):
    for child in range(60):
        gltf.add("nodes", children=[child, child])
    with pytest.raises(InputError, match="two parents"):
        gltf.read(tmp_path)


def test_too_many_instances_are_refused(gltf, tmp_path):
    many = gltf.add("accessors", componentType=5126, type="VEC3", count=10**9)
    gltf.tree["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": many}}}
    with pytest.raises(InputError, match="limit is 1,000,000"):
        gltf.read(tmp_path)


@pytest.mark.parametrize("side", [12_000, 100_000])
def test_a_texture_past_the_limit_is_refused_from_its_header(gltf, tmp_path, side):
    small = encoded([[0]])
    header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
    gltf.painted(
        normalTexture={"index": gltf.texture(small[:12] + header + zlib.crc32(header).to_bytes(4) + small[33:])}
    )
    with pytest.raises(InputError, match="limit"):
        gltf.read(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.fbx", b"x", r"\.glb, \.gltf, \.obj"),
        ("a.glb", b"", "empty"),
        ("a.glb", None, "no such file"),
        ("a.obj", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.gltf", b"[" * 100_000, "not glTF"),
    ],
    ids=range(5),
)
def test_what_is_not_a_model_is_refused_with_its_path(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_model(tmp_path / name)
