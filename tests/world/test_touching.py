"""Things that lie exactly in one plane, as people place them."""

import numpy as np
import pytest

from support.pictures import pixels, shot
from support.rooms import wall

MATERIALS = {
    "glass": {"type": "glass"},
    "black": {"type": "diffuse", "color": 0},
    "glow": {"type": "diffuse", "emission": 1},
}


@pytest.mark.parametrize("order", [1, -1], ids=["floor-first", "glass-first"])
@pytest.mark.parametrize(("level", "height"), [(0, 1), (1.1, 0.3)])
def test_glass_that_stands_on_a_floor_makes_no_hole_in_it(level, height, order):
    block = {"type": "box", "position": [0, level + height / 2, 0], "size": [1.5, height, 1.2], "material": "glass"}
    objects = [*[wall([0, level, 0], [0, 1, 0], 9, "black"), block][::order], wall([0, -1, 0], [0, 1, 0], 5, "glow")]
    scene = shot([0, 4, 0.5], [0, level, 0], camera={"fov": 10}, materials=MATERIALS, objects=objects)
    assert not pixels(scene, spp=4).any()


@pytest.mark.parametrize("height", [0, 2.7])
def test_a_rect_light_that_is_flush_with_a_ceiling_is_seen_whole(height):
    tables = {
        "materials": MATERIALS,
        "objects": [wall([0, height, 0], [0, 1, 0], 9, "black")],
        "lights": [{"type": "rect", "position": [0, height, 0], "size": 2}],
    }
    scene = shot([0.5, height - 2, 3], [0, height, 0], camera={"fov": 10}, **tables)
    np.testing.assert_allclose(pixels(scene, spp=4), 1, rtol=1e-5)
