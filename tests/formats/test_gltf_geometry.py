"""Accessors, primitives and the node hierarchy."""

import DracoPy
import meshopt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support.gltf_files import SQUARE, SQUARE_INDICES, SQUARE_UVS, Gltf, area_vectors, corners

TRIANGLES = SQUARE[SQUARE_INDICES.reshape(-1, 3)]
UP = np.tile(np.float32([0, 0, 1]), (4, 1))
QUARTER_ABOUT_Z = [0, 0, 0.5**0.5, 0.5**0.5]


@pytest.fixture
def gltf():
    return Gltf()


def test_a_node_scales_then_turns_then_moves_inside_its_parent(gltf, tmp_path):
    gltf.add("nodes", mesh=gltf.mesh(), scale=[2, 3, 1], rotation=QUARTER_ABOUT_Z, translation=[10, 0, 0])
    gltf.add("nodes", children=[0], matrix=[1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 5, 1])
    assert_allclose(corners(gltf.read(tmp_path))[0], [[10, 0, 5], [10, 0, 7], [7, 0, 7]], atol=1e-12)


def test_only_the_default_scenes_visible_nodes_are_shown(gltf, tmp_path):
    mesh = gltf.mesh()
    for x in range(3):
        gltf.add("nodes", mesh=mesh, translation=[x, 0, 0])
    gltf.add("nodes", children=[2], extensions={"KHR_node_visibility": {"visible": False}})
    gltf.tree |= {"scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1, 3]}]}
    model = gltf.read(tmp_path)
    assert [part.world_from_mesh[0, 3] for part in model.parts] == [1]
    assert "2 scenes" in model.ignored[0]


def test_a_deep_hierarchy_needs_no_recursion(gltf, tmp_path):
    gltf.add("nodes", mesh=gltf.mesh())
    for child in range(3000):
        gltf.add("nodes", children=[child], translation=[1, 0, 0])
    assert gltf.read(tmp_path).parts[0].world_from_mesh[0, 3] == 3000


def test_instances_share_their_mesh_and_are_separate_bodies(gltf, tmp_path):
    attributes = {
        "TRANSLATION": gltf.accessor([[1, 0, 0], [0, 0, 2]]),
        "ROTATION": gltf.accessor(np.int16([[0, 0, 0, 32767], [0, 0, 23170, 23170]]), normalized=True),
    }
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    gltf.add("nodes", mesh=gltf.mesh(), scale=[-2, 2, 2], extensions=instancing)
    model = gltf.read(tmp_path)
    assert model.parts[0].mesh is model.parts[1].mesh
    assert model.parts[0].body != model.parts[1].body
    assert_allclose(corners(model)[[0, 2], 1], [[-4, 0, 0], [0, 2, 4]], atol=1e-6)


def test_a_node_squashed_flat_stays_and_one_scaled_to_nothing_goes(gltf, tmp_path):
    gltf.add("nodes", mesh=gltf.mesh(), scale=[2, 3, 0], translation=[0, 0, 1])
    gltf.add("nodes", mesh=0, scale=[0, 0, 0])
    model = gltf.read(tmp_path)
    assert_allclose(corners(model), TRIANGLES * [2, 3, 0] + [0, 0, 1])
    assert np.linalg.det(model.parts[0].world_from_mesh) == 1
    assert "scaled to nothing" in model.ignored[0]


def test_interleaved_and_quantized_attributes(gltf, tmp_path):
    rows = np.zeros(4, [("position", "<i2", 4), ("normal", "i1", 4), ("uv", "<u2", 2), ("color", "u1", 4)])
    rows["position"][:, :3], rows["normal"][:, 2] = SQUARE * 300, -128
    rows["uv"], rows["color"] = SQUARE_UVS * 65535, 51
    view = gltf.view(rows.tobytes(), byteStride=20)
    attributes = {
        "POSITION": gltf.accessor(rows["position"][:, :3], bufferView=view),
        "NORMAL": gltf.accessor(rows["normal"][:, :3], bufferView=view, byteOffset=8, normalized=True),
        "TEXCOORD_0": gltf.accessor(rows["uv"], bufferView=view, byteOffset=12, normalized=True),
        "TEXCOORD_1": SQUARE_UVS * 2,
        "COLOR_0": gltf.accessor(rows["color"][:, :3], bufferView=view, byteOffset=16, normalized=True),
    }
    gltf.mesh(attributes)
    mesh = gltf.read(tmp_path).parts[0].mesh
    assert_array_equal(mesh.positions, SQUARE * 300)
    assert_array_equal(mesh.normals, -UP)
    assert_array_equal(mesh.uvs, [SQUARE_UVS, SQUARE_UVS * 2])
    assert_allclose(mesh.colors, [[0.2, 0.2, 0.2, 1]] * 4)


@pytest.mark.parametrize("stored", [True, False])
def test_sparse_values_replace_stored_ones_or_zeros(gltf, tmp_path, stored):
    sparse = {
        "count": 2,
        "indices": {"bufferView": gltf.view(bytes([1, 3])), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.float32([[7, 0, 0], [0, 8, 0]]).tobytes())},
    }
    gltf.mesh({"POSITION": gltf.accessor(SQUARE, stored, sparse=sparse)})
    expected = [[0, 0, 0], [7, 0, 0], [stored, stored, 0], [0, 8, 0]]
    assert_array_equal(gltf.read(tmp_path).parts[0].mesh.positions, expected)


@pytest.mark.parametrize(("mode", "order"), [(4, [0, 1, 2, 0, 2, 3]), (5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
@pytest.mark.parametrize("indexed", [True, False])
def test_lists_strips_and_fans_all_face_one_way(gltf, tmp_path, mode, order, indexed):
    gltf.mesh({"POSITION": SQUARE if indexed else SQUARE[order]}, np.uint8(order) if indexed else None, mode=mode)
    assert_allclose(area_vectors(gltf.read(tmp_path)), [[0, 0, 0.5]] * 2)


def test_points_and_lines_are_named_once(gltf, tmp_path):
    for mode in range(5):
        gltf.mesh(mode=mode)
    model = gltf.read(tmp_path)
    assert len(model.parts) == 1
    assert model.ignored == ("Points and lines are left out: they have no surface.",)


def test_a_nodes_morph_weights_override_its_meshs(gltf, tmp_path):
    mesh = gltf.mesh(targets=[{"POSITION": gltf.accessor(UP)}, {"POSITION": gltf.accessor(UP * 10)}])
    gltf.tree["meshes"][mesh]["weights"] = [0.5, 0.25]
    gltf.add("nodes", mesh=mesh)
    gltf.add("nodes", mesh=mesh, weights=[1, 0])
    assert [part.mesh.positions[0, 2] for part in gltf.read(tmp_path).parts] == [3, 1]


def test_joints_place_a_skinned_mesh_and_its_node_does_not(gltf, tmp_path):
    unbind = np.float32([np.eye(4), np.eye(4)])
    unbind[1, 3, 0] = -1
    gltf.add("nodes")
    gltf.add("nodes", translation=[1, 0, 0], rotation=[0, 0.5**0.5, 0, 0.5**0.5])
    weights = np.float32([[1, 0, 0, 0], [0, 1, 0, 0], [0, 1, 0, 0], [0.5, 0.5, 0, 0]])
    mesh = gltf.mesh({"NORMAL": UP, "JOINTS_0": np.uint8([[0, 1, 9, 9]] * 4), "WEIGHTS_0": weights})
    skin = gltf.add("skins", joints=[0, 1], inverseBindMatrices=gltf.accessor(unbind))
    gltf.add("nodes", mesh=mesh, skin=skin, translation=[99, 0, 0])
    (part,) = gltf.read(tmp_path).parts
    assert_array_equal(part.world_from_mesh, np.eye(4))
    assert_allclose(part.mesh.positions, [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0.5, 1, 0.5]], atol=1e-6)
    assert_allclose(part.mesh.normals[:2], [[0, 0, 1], [1, 0, 0]], atol=1e-6)


def test_draco(gltf, tmp_path):
    faces = SQUARE_INDICES.reshape(-1, 3)
    data = DracoPy.encode(SQUARE, faces, preserve_order=True, generic_attributes={7: np.uint8([[255, 0, 51]] * 4)})
    position = DracoPy.decode(data).get_attribute_by_type(DracoPy.AttributeType.POSITION)["unique_id"]
    draco = {"bufferView": gltf.view(data), "attributes": {"POSITION": position, "COLOR_0": 7}}
    attributes = {
        "POSITION": gltf.accessor(SQUARE, False),
        "COLOR_0": gltf.accessor(np.zeros((4, 3), np.uint8), False, normalized=True),
    }
    gltf.mesh(attributes, gltf.accessor(SQUARE_INDICES, False), extensions={"KHR_draco_mesh_compression": draco})
    model = gltf.read(tmp_path)
    assert_allclose(corners(model), TRIANGLES, atol=1e-3)
    assert_allclose(model.parts[0].mesh.colors[0], [1, 0, 0.2, 1])


@pytest.mark.parametrize("extension", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
def test_meshopt_leaves_its_fallback_buffer_alone(gltf, tmp_path, extension):
    def packed(values, mode):
        gltf.view(meshopt.encode_gltf_buffer(values, mode))
        source = gltf.tree["bufferViews"].pop() | {"count": len(values), "byteStride": values[0].nbytes, "mode": mode}
        view = gltf.add("bufferViews", buffer=1, byteLength=values.nbytes, extensions={extension: source})
        return gltf.accessor(values, bufferView=view)

    gltf.mesh({"POSITION": packed(SQUARE, "ATTRIBUTES")}, packed(SQUARE_INDICES, "TRIANGLES"))
    gltf.tree["buffers"] = [{"byteLength": len(gltf.binary)}, {"byteLength": 60}]
    assert_allclose(area_vectors(gltf.read(tmp_path)), [[0, 0, 0.5]] * 2)


def test_unused_and_broken_vertices_are_dropped_and_bad_normals_mended(gltf, tmp_path):
    positions = np.float32([*SQUARE, [np.nan, 0, 0], [50, 50, 50]])
    normals = np.float32([[0, 0, 9], [0, 0, 0], [np.nan, 0, 0], [0, 0, 1], [0, 0, 1], [0, 0, 1]])
    gltf.mesh({"POSITION": positions, "NORMAL": normals}, np.uint32([*SQUARE_INDICES, 0, 1, 4, 5, 5, 1]))
    model = gltf.read(tmp_path)
    assert_array_equal(model.parts[0].mesh.positions, SQUARE)
    assert_allclose(model.parts[0].mesh.normals, UP)
    assert "NaN" in model.ignored[0]
