import numpy as np
import pytest
import trimesh

from tyndall.contents import gather
from tyndall.contents.solids import with_open_solids_as_panes
from tyndall.errors import InputWarning
from tyndall.formats import Material, Mesh, Part
from tyndall.scene import Box, Glass, Rect, Scene

BALL = np.asarray(trimesh.creation.icosphere(2).triangles)
UPPER = BALL.mean(axis=1)[:, 1] > 0


def part(triangles, body=0, offset=0.0):
    """No vertex is shared, as in an STL file."""
    positions = (triangles.reshape(-1, 3) - offset).astype(np.float32)
    mesh = Mesh(positions, np.arange(len(positions), dtype=np.int32).reshape(-1, 3))
    world_from_mesh = np.eye(4)
    world_from_mesh[:3, 3] = offset
    return Part(mesh, Material("glass", "glass", thin=False), world_from_mesh, body)


def solid(*parts):
    return [not checked.material.thin for checked in with_open_solids_as_panes(parts)[0]]


@pytest.mark.parametrize("scale", [1e-3, 1, 1e4])
def test_a_ball_is_closed_despite_rounding_and_mixed_winding(scale):
    rough = BALL + np.random.default_rng(0).uniform(-2e-7, 2e-7, BALL.shape)
    rough[::3] = rough[::3, ::-1]
    assert solid(part(scale * rough)) == [True]


def test_one_missing_triangle_opens_a_ball():
    assert solid(part(BALL[1:])) == [False]


def test_a_sheet_with_a_face_on_each_side_is_open():
    assert solid(part(np.concatenate([BALL[:1], BALL[:1, ::-1]]))) == [False]


def test_halves_close_each_other_only_within_one_body():
    assert solid(part(BALL[UPPER]), part(BALL[~UPPER], offset=0.3)) == [True, True]
    assert solid(part(BALL[UPPER]), part(BALL[~UPPER], body=1)) == [False, False]


def test_a_pane_does_not_open_the_rest_of_its_body():
    parts = part(BALL[UPPER]), part(BALL[~UPPER]), part(BALL + 5), part(BALL[:4] - 5)
    assert solid(*parts) == [True, True, True, False]


def test_open_glass_is_warned_of_by_name():
    scene = Scene(materials={"crystal": Glass()}, objects=[Box(material="crystal"), Rect(material="crystal")])
    with pytest.warns(InputWarning, match="`crystal`.*thin pane"):
        box, rect = gather(scene).shapes.parts
    assert (box.material.thin, rect.material.thin) == (False, True)
