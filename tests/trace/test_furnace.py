"""Under an even sky, a white thing of any finish cannot be seen."""

import pytest

from support.pictures import assert_reads, shot

FINISHES = {
    "matte": {"type": "diffuse"},
    "mirror": {"type": "mirror"},
    "polished-plastic": {"type": "pbr", "roughness": 0},
    "plastic": {"type": "pbr", "roughness": 0.3},
    "chalk": {"type": "pbr", "roughness": 1},
    "satin-metal": {"type": "pbr", "metallic": 1, "roughness": 0.3},
    "rough-metal": {"type": "pbr", "metallic": 1, "roughness": 1},
    "clear-coat": {"type": "pbr", "metallic": 0.5, "clearcoat": 1},
    "rough-coat": {"type": "pbr", "clearcoat": 0.7, "clearcoat_roughness": 0.5},
    "coated-milky-pane": {"type": "pbr", "transmission": 0.5, "clearcoat": 1},
    "glass": {"type": "glass"},
    "rough-glass": {"type": "glass", "roughness": 0.4},
    "very-rough-ice": {"type": "glass", "roughness": 1, "ior": 1.3},
    "pane": {"type": "glass", "thin": True},
    "nearly-clear-pane": {"type": "glass", "thin": True, "roughness": 0.1},
    "frosted-pane": {"type": "glass", "thin": True, "roughness": 0.5},
}


@pytest.mark.parametrize("name", FINISHES)
def test_no_light_is_lost_or_gained(name):
    """A ball shows every angle, but a milky shell would trap paths for long."""
    shape = {"type": "rect", "direction": [1, 0, 1], "size": 4} if "milky" in name else {"type": "sphere"}
    tables = {
        "sky": {"color": 1},
        "materials": {"white": FINISHES[name] | {"color": 1}},
        "objects": [shape | {"material": "white"}],
    }
    assert_reads(shot([0, 0, 5], [0, 0, 0], camera={"fov": 18}, **tables), 1, slack=0.004)
