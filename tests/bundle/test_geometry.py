import gzip
import itertools
import json
import struct
from dataclasses import replace

import meshopt
import numpy as np
import pytest

from tyndall.bundle.geometry.batching import Batch, batches
from tyndall.bundle.geometry.levels import pack_geometry
from tyndall.bundle.geometry.simplifying import Simplifier
from tyndall.bundle.geometry.vertices import tidied, unit_ball, with_triangles
from tyndall.bundle.packing import Files
from tyndall.contents.parts import Shapes
from tyndall.formats.model import Material, Mesh, Part

GREY, RED = Material(), Material(color=(1, 0, 0))


def read_shapes(packed):
    data = gzip.decompress(packed)
    (count,) = struct.unpack_from("<I", data)
    ends = 4 + 4 * count + np.cumsum([0, *struct.unpack_from(f"<{count}I", data, 4)])
    blocks = [data[start:end] for start, end in itertools.pairwise(ends)]
    shapes = {}
    for shape in json.loads(blocks[-1])["shapes"]:
        stream = shape["attributes"][0]
        rows = meshopt.decode_vertex_buffer(blocks[stream["block"]], shape["vertices"], 12, stream["filter"])
        indices = meshopt.decode_index_buffer(blocks[shape["block"]], 3 * shape["triangles"], 4)
        shapes[shape["number"]] = Mesh(rows.view(np.float32), indices.reshape(-1, 3))
    return shapes


def faces(mesh):
    a, b, c = (mesh.positions[corner].astype(float) for corner in mesh.triangles.T)
    return a, np.cross(b - a, c - a) / 2


def area(mesh):
    return np.linalg.norm(faces(mesh)[1], axis=1).sum()


def volume(mesh):
    return np.einsum("ij,ij", *faces(mesh)) / 3


def sheet(cells):
    """The unit square in XY, with UVs equal to its positions."""
    x, y = np.meshgrid(*[np.linspace(0, 1, cells + 1, dtype=np.float32)] * 2, indexing="ij")
    first = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1)
    triangles = (first + np.array([0, cells + 1, cells + 2, 0, cells + 2, 1])).reshape(-1, 3).astype(np.int32)
    return Mesh(np.c_[x.ravel(), y.ravel(), 0 * x.ravel()], triangles, uvs=(np.c_[x.ravel(), y.ravel()],))


def placed(x=0, scale=(1, 1, 1)):
    matrix = np.diag([*scale, 1.0])
    matrix[0, 3] = x
    return matrix


def test_a_ball_has_the_volume_of_a_sphere():
    assert volume(unit_ball(24)) == pytest.approx(4 / 3 * np.pi, rel=0.002)


def test_a_simplified_ball_of_two_materials_stays_round_and_closed():
    ball = unit_ball(64)
    upper = ball.positions[ball.triangles].mean(axis=1)[:, 1] > 0.3
    halves = [Batch(with_triangles(ball, ball.triangles[side]), GREY) for side in (upper, ~upper)]
    meshes = Simplifier(halves).reduce_to(1000).values()
    assert 900 < sum(len(mesh.triangles) for mesh in meshes) <= 1000
    assert sum(map(volume, meshes)) == pytest.approx(4 / 3 * np.pi, rel=0.02)
    corners = np.concatenate([mesh.positions[mesh.triangles] for mesh in meshes]).reshape(-1, 3)
    points = np.unique(corners, axis=0, return_inverse=True)[1].reshape(-1, 3)
    edges = np.sort(points[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
    assert (np.unique(edges, axis=0, return_counts=True)[1] == 2).all()


def test_a_flat_sheet_keeps_its_outline_and_its_uvs():
    (mesh,) = Simplifier([Batch(sheet(40), GREY)]).reduce_to(20).values()
    assert len(mesh.triangles) <= 20
    assert area(mesh) == pytest.approx(1)
    assert mesh.uvs[0] == pytest.approx(mesh.positions[:, :2])


def test_a_painted_edge_on_a_flat_sheet_stays_where_it_is():
    flat = sheet(40)
    painted = replace(flat, colors=np.repeat(flat.positions[:, :1] > 0.26, 4, axis=1).astype(np.float32))
    (mesh,) = Simplifier([Batch(painted, GREY)]).reduce_to(100).values()
    mean = np.linalg.norm(faces(mesh)[1], axis=1) @ mesh.colors[mesh.triangles, 0].mean(axis=1)
    assert mean == pytest.approx(1 - 0.2625, abs=0.005)


def test_triangles_go_where_the_error_is_largest():
    large, small = (replace(unit_ball(32), positions=unit_ball(32).positions * np.float32(r)) for r in (1, 0.01))
    meshes = Simplifier([Batch(large, GREY), Batch(small, GREY)]).reduce_to(2000)
    assert len(meshes[large].triangles) > 10 * len(meshes[small].triangles)


def test_triangles_are_wound_as_their_normals_say():
    ball = unit_ball(8)
    assert volume(tidied(replace(ball, triangles=ball.triangles[:, ::-1]))) == pytest.approx(volume(ball))


def test_repeated_meshes_are_instanced_even_when_mirrored_and_single_ones_merged():
    ball = unit_ball(16)
    sheared = placed(50)
    sheared[0, 1] = 1
    matrices = [placed(x, (1 - 2 * (x % 2), 2, 1)) for x in range(8)] + [sheared]
    parts = [Part(ball, GREY, matrix) for matrix in matrices] + [Part(sheet(1), RED, placed(x)) for x in range(20)]
    drawn = batches(Shapes(tuple(parts), ()), np.zeros(3))
    assert sorted(batch.copies for batch in drawn) == [1, 1, 4, 4]
    sizes = [np.ones(1) if batch.matrices is None else np.linalg.det(batch.matrices) for batch in drawn]
    total = sum(volume(batch.mesh) * size.sum() for batch, size in zip(drawn, sizes, strict=True))
    assert total == pytest.approx(17 * volume(ball), rel=1e-4)


def test_a_heavy_mesh_comes_small_first_and_within_its_budget_at_last():
    drawn = batches(Shapes((Part(unit_ball(200), GREY, placed(10_000)),), ()), np.array([10_000.0, 0, 0]))
    files = Files()
    geometry = pack_geometry(drawn, {GREY: 0}, 100_000, files)
    first = read_shapes(files[geometry.first])
    finer = {number: mesh for part in geometry.finer for number, mesh in read_shapes(files[part.file]).items()}
    assert finer.keys() == first.keys()
    assert sum(len(mesh.triangles) for mesh in first.values()) <= 24_000
    assert 95_000 < geometry.triangles == sum(len(mesh.triangles) for mesh in finer.values()) <= 100_000
    assert len(files[geometry.first]) < 200_000
    for level in (first, finer):
        assert sum(map(volume, level.values())) == pytest.approx(4 / 3 * np.pi, rel=0.002)
        assert max(abs(np.linalg.norm(mesh.positions, axis=1) - 1).max() for mesh in level.values()) < 1e-3


def test_foliage_keeps_its_cover_in_the_first_level():
    random = np.random.default_rng(1)
    corners = random.uniform(-5, 5, (60_000, 1, 3)) + random.uniform(-0.1, 0.1, (60_000, 3, 3))
    leaves = Mesh(corners.reshape(-1, 3).astype(np.float32), np.arange(180_000, dtype=np.int32).reshape(-1, 3))
    files = Files()
    (first,) = read_shapes(files[pack_geometry([Batch(leaves, GREY)], {GREY: 0}, 100_000, files).first]).values()
    assert len(first.triangles) < 25_000
    assert area(first) == pytest.approx(area(leaves), rel=0.03)
