import numpy as np
import pytest

from tyndall.examples.modelling import ball, chequer, prism, stepped, tube


def area(surface):
    a, b, c = surface.positions[surface.triangles].transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@pytest.mark.parametrize(
    ("surface", "expected"),
    [
        (ball(2, 200), 16 * np.pi),
        (tube([(0, 0, 0), (0, 3, 4)], 0.5, 200), 5 * np.pi),
        (stepped([(0, 0), (1, 0), (1, 2), (0, 2)], 200), 6 * np.pi),
        (prism([(0, 0), (3, 0), (0, 4)], 0, 2), 36),
        (chequer(0.5, 4, 6)[1], 3),
    ],
)
def test_surfaces_have_their_textbook_areas(surface, expected):
    assert area(surface) == pytest.approx(expected, rel=1e-3)


def test_a_stepped_cylinder_keeps_its_edges_sharp():
    mesh = stepped([(0, 0), (1, 0), (1, 2), (0, 2)]).mesh("any")
    upward = np.abs(mesh.normals[mesh.faces, 1])
    assert np.all((upward < 1e-6) | (upward > 1 - 1e-6))
