"""Rays against surfaces: the right hit, no cracks and no acne."""

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from support.pictures import centres, flat, pixels, sharp, shot
from tyndall.contents.parts import Ball, Shapes
from tyndall.formats import Material, Mesh, Part
from tyndall.world.probe import cast

GLOBE = trimesh.creation.icosphere(2)


def mesh_of(positions, triangles):
    return Mesh(np.asarray(positions, np.float32), np.asarray(triangles, np.int32))


def placement(random, reach=3):
    """Turned, stretched, moved, and as often as not mirrored."""
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.random(rng=random).as_matrix() * random.uniform(0.3, 1.5, 3) * random.choice([-1, 1], 3)
    matrix[:3, 3] = random.uniform(-reach, reach, 3)
    return matrix


def moved(matrix, points):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def units(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def some_rays(random, count=600):
    directions = units(random.normal(size=(count, 3)))
    directions[:60] = np.tile(np.r_[np.eye(3), -np.eye(3)], (10, 1))
    return random.uniform(-3, 3, (count, 3)), directions


def brute_force(corners, origins, directions):
    """Möller and Trumbore's test of every ray against every triangle: the distance and the normal."""
    first, second, offset = (
        corners[:, 1] - corners[:, 0],
        corners[:, 2] - corners[:, 0],
        origins[:, None] - corners[:, 0],
    )
    normals, swept = np.cross(first, second), np.cross(offset, directions[:, None])
    with np.errstate(all="ignore"):
        facing = -directions @ normals.T
        u, v = (swept * second).sum(2) / facing, -(swept * first).sum(2) / facing
        distances = (offset * normals).sum(2) / facing
        distances = np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (distances > 0), distances, np.inf)
        return distances.min(1), units(normals[distances.argmin(1)])


@pytest.fixture(params=["copied", "instanced"])
def either_tree(request, monkeypatch):
    if request.param == "instanced":
        monkeypatch.setattr("tyndall.world.assembly._MOST_COPIED", 0)


@pytest.mark.parametrize("count", [1, 8, 9, 100])
@pytest.mark.usefixtures("either_tree")
def test_the_nearest_triangle_is_that_of_brute_force(count):
    random = np.random.default_rng(count)
    corners = random.normal(size=(count, 1, 3)) + random.normal(size=(count, 3, 3)) * random.lognormal(
        -0.5, 1, (count, 1, 1)
    )
    corners[5::7, 2] = corners[5::7, 1]
    mesh = mesh_of(corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3))
    matrices = [placement(random) for _ in range(12)]
    origins, directions = some_rays(random)
    hits = cast(Shapes(tuple(Part(mesh, Material(), matrix) for matrix in matrices), ()), origins, directions)
    distances, normals = brute_force(
        np.concatenate([moved(matrix, corners) for matrix in matrices]), origins, directions
    )
    np.testing.assert_allclose(hits.distance, distances, rtol=1e-3, atol=1e-4)
    met = np.isfinite(distances)
    assert met.any()
    np.testing.assert_allclose(
        hits.normal[met], (-normals * np.sign((normals * directions).sum(1))[:, None])[met], atol=1e-3
    )


def test_the_nearest_ellipsoid_is_that_of_the_quadratic_formula():
    random = np.random.default_rng(0)
    matrices, (origins, directions) = [placement(random) for _ in range(30)], some_rays(random)
    roots = []
    for inverse in np.linalg.inv(matrices):
        start, step = moved(inverse, origins), directions @ inverse[:3, :3].T
        a, b, c = (step * step).sum(1), (start * step).sum(1), (start * start).sum(1) - 1
        with np.errstate(invalid="ignore"):
            roots += [(-b + sign * np.sqrt(b * b - a * c)) / a for sign in (-1, 1)]
    hits = cast(Shapes((), tuple(Ball(Material(), matrix) for matrix in matrices)), origins, directions)
    np.testing.assert_allclose(hits.distance, np.where(np.array(roots) > 0, roots, np.inf).min(0), rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("spacing", ["all-in-one-place", "ever-closer"])
def test_a_tree_over_awkward_triangles(spacing):
    heights = np.zeros(3000) if spacing == "all-in-one-place" else 1.02 ** -np.arange(3000.0)
    corners = (np.array([[-1, 0, -1], [1, 0, -1], [0, 0, 1]]) + heights[:, None, None] * [0, 1, 0]).reshape(-1, 3)
    shapes = Shapes((Part(mesh_of(corners, np.arange(9000).reshape(-1, 3)), Material(), np.eye(4)),), ())
    hits = cast(shapes, np.array([[0.0, 2, 0], [0, -2, 0]]), np.array([[0.0, -1, 0], [0, 1, 0]]))
    np.testing.assert_allclose(hits.distance, [2 - heights[0], 2], rtol=1e-6)


@pytest.mark.parametrize("scale", [1e-3, 1, 1e4])
@pytest.mark.parametrize("shape", [GLOBE, trimesh.creation.box().subdivide().subdivide()], ids=["globe", "box"])
@pytest.mark.parametrize("turned", [False, True], ids=["square-on", "turned"])
@pytest.mark.usefixtures("either_tree")
def test_no_ray_leaves_a_closed_mesh_by_an_edge_or_a_vertex(shape, scale, turned):
    random, mesh = np.random.default_rng(1), mesh_of(shape.vertices, shape.faces)
    matrix = np.diag([scale, scale, scale, 1]) @ (placement(random) if turned else np.eye(4))
    ends, share = mesh.positions[shape.edges_unique].astype(float), random.random((20, len(shape.edges_unique), 1))
    share[:4], share[4:8] = 0, 0.5
    targets = moved(matrix, ends[:, 0] + (ends[:, 1] - ends[:, 0]) * share).reshape(-1, 3)
    origins = moved(matrix, random.integers(-1, 2, targets.shape) * 0.25)
    twin = matrix + np.outer([100 * scale, 0, 0, 0], [0, 0, 0, 1])
    hits = cast(
        Shapes((Part(mesh, Material(), matrix), Part(mesh, Material(), twin)), ()), origins, units(targets - origins)
    )
    np.testing.assert_allclose(hits.distance, np.linalg.norm(targets - origins, axis=1), rtol=1e-3)


@pytest.mark.parametrize(("scale", "away"), [(1e-3, 0), (1, 0), (1e4, 0), (1, 1e4), (1e-2, 100)])
@pytest.mark.parametrize("shape", ["box", "sphere"])
@pytest.mark.usefixtures("either_tree")
def test_no_surface_shadows_itself(shape, scale, away):
    """A speck at the origin keeps the scene from being moved there."""
    centre, toward_sun = np.array([0.6, 0.3, -0.7]) * away, units(np.array([1, 0.3, 1]))
    thing = {
        "type": shape,
        "position": centre,
        "scale": scale * (1 if shape == "sphere" else 2),
        "rotation": [20, -25, 0],
    }
    speck = {"type": "box", "position": [0, -5 * scale, 0], "size": scale / 100}
    tables = {"objects": [thing, speck], "lights": [{"type": "sun", "direction": -toward_sun, "intensity": 2 * np.pi}]}
    scene = shot(
        centre + np.array([0, 0, 30 * scale]), centre, size=(48, 48), camera=flat(0.5 * scale), bounces=1, **tables
    )
    x, y = np.meshgrid(centres(48, 0.5), -centres(48, 0.5))
    normals = np.stack([x, y, np.sqrt(1 - x * x - y * y)], -1)
    if shape == "box":
        normals[:] = Rotation.from_euler("xyz", thing["rotation"], degrees=True).apply([0, 0, 1])
    np.testing.assert_allclose(sharp(scene)[..., 0], normals @ toward_sun, atol=5e-3)
    np.testing.assert_allclose(pixels(scene, spp=2)[..., 0], normals @ toward_sun, atol=0.015)


def test_a_coin_on_a_floor_ten_kilometres_wide_keeps_its_shadow():
    coin = {"type": "box", "position": [0, 0.0005, 0], "size": [0.02, 0.001, 0.02]}
    tables = {"objects": [{"type": "rect", "size": 1e4}, coin], "lights": [{"type": "sun", "direction": [1, -1, 0]}]}
    lit, shaded = (sharp(shot([x, 0.1, 0], [x, 0, 0], **tables)) for x in (0.0112, 0.0108))
    np.testing.assert_allclose(lit, 0.5 / np.pi * np.sqrt(0.5), rtol=1e-4)
    assert not shaded.any()
