import numpy as np
import pytest

from tyndall.colorimetry import LUMINANCE
from tyndall.contents import bounds, gather
from tyndall.contents.fire import USUAL_KELVIN, glow_table, heat_of, own_kelvin
from tyndall.errors import InputError, InputWarning
from tyndall.formats import grid_from_array
from tyndall.scene import (
    BoxFog,
    ConeFog,
    Diffuse,
    GridFog,
    HeightFog,
    PointLight,
    Scene,
    Sky,
    Sphere,
    SphereFog,
    Sun,
    UniformFog,
)


@pytest.mark.parametrize(
    ("fog", "low", "high"),
    [
        (BoxFog(size=(2, 4, 6), position=(1, 0, 0)), (0, -2, -3), (2, 2, 3)),
        (SphereFog(radius=2, scale=(1, 0.5, 1)), (-2, -1, -2), (2, 1, 2)),
        (ConeFog(radius=1, height=6), (-1, -3, -1), (1, 3, 1)),
        (GridFog(values=np.ones((3, 9, 5)), size=(2, 4, 6), position=(1, 0, 0)), (0, -2, -3), (2, 2, 3)),
        (GridFog(values=np.ones((2, 4, 8))), (-0.125, -0.25, -0.5), (0.125, 0.25, 0.5)),
        (GridFog(values=np.ones((2, 2, 2)), size=(2, 4, 6), up="z"), (-1, -3, -2), (1, 3, 2)),
    ],
)
def test_fog_fills_the_space_that_the_scene_gives_it(fog, low, high):
    np.testing.assert_allclose(bounds(gather(Scene(fog=[fog]))), [low, high], atol=1e-12)


def test_a_grid_is_bounded_by_the_reach_of_its_voxels():
    values = np.zeros((20, 20, 20))
    values[12, 3, 7] = 1
    contents = gather(Scene(fog=[GridFog(values=values, size=20, position=(10, 10, 10))]))
    np.testing.assert_allclose(bounds(contents), [(11.5, 2.5, 6.5), (13.5, 4.5, 8.5)])


def test_visibility_gives_the_density():
    assert gather(Scene(fog=[HeightFog(visibility=100)])).volumes[0].density == pytest.approx([0.03912] * 3)


def test_fire_keys_with_no_temperature_are_warned_of():
    with pytest.warns(InputWarning, match="fog.0.*no `temperature`"):
        assert gather(Scene(fog=[GridFog(values=np.ones((2, 2, 2)), kelvin=1800)])).volumes[0].glow is None


@pytest.mark.parametrize(("hottest", "kelvin"), [(3, USUAL_KELVIN), (1700, 1700)])
def test_temperatures_are_kelvin_only_if_they_could_be(hottest, kelvin):
    heat, found = heat_of(grid_from_array(np.array([[[hottest / 2, hottest]]])).density)
    assert own_kelvin(found) == kelvin
    assert set(np.unique(heat.values)) == {0.5, 1}


def test_fire_runs_from_dark_through_red_to_its_glow():
    table = glow_table(2856, 100)
    luminance = table @ LUMINANCE
    assert not table[: len(table) // 4].any()
    assert np.all(np.diff(luminance) >= 0) and luminance[-1] == pytest.approx(100)
    # CIE illuminant A, a black body at 2856 K, in linear sRGB.
    np.testing.assert_allclose(table[-1], (184.5, 82.6, 23.3), rtol=0.03)
    assert table[len(table) // 2, 1] < 0.2 * table[len(table) // 2, 0]


def test_a_sky_runs_from_its_colour_through_the_horizon_to_the_ground():
    image = gather(Scene(sky=Sky(color=(0, 0, 1), horizon=1, ground=(1, 0, 0)))).sky.image
    np.testing.assert_allclose(image[[0, len(image) // 2, -1], 0], [(0, 0, 1), (1, 1, 1), (1, 0, 0)], atol=0.06)
    assert gather(Scene(sky=Sky(color=2))).sky.image.tolist() == [[[2, 2, 2]]]


@pytest.mark.parametrize("fog", [UniformFog(), HeightFog(falloff=0)])
@pytest.mark.parametrize("light", [{"sky": Sky()}, {"lights": [Sun()]}])
def test_endless_fog_lit_from_afar_is_refused(fog, light):
    with pytest.raises(InputError, match=r"fog\.0.*hides the sun.*--fog"):
        gather(Scene(fog=[fog], **light))


@pytest.mark.parametrize(
    "changes",
    [
        {"lights": [PointLight()]},
        {"fog.0.density": 0},
        {"fog.0.emission": 1},
        {"materials.lamp": Diffuse(emission=1), "objects": [Sphere(material="lamp")]},
    ],
)
def test_endless_fog_is_allowed_when_some_light_arrives(changes):
    assert len(gather(Scene(sky=Sky(), fog=[UniformFog()]).updated(changes)).volumes) == 1
