import numpy as np
import pytest
from numpy.testing import assert_allclose

from tyndall.colorimetry import blackbody_color, blackbody_xyz, linear_from_srgb, srgb_from_linear
from tyndall.image import Frame
from tyndall.image.tone import tone_curve, white_balance_matrix


@pytest.mark.parametrize(
    ("kelvin", "xy"), [(2000, (0.5267, 0.4133)), (2856, (0.4476, 0.4074)), (6500, (0.3135, 0.3237))]
)
def test_black_bodies_lie_on_the_planckian_locus(kelvin, xy):
    xyz = blackbody_xyz(kelvin)
    assert_allclose(xyz[:2] / xyz.sum(), xy, atol=0.003)


def test_freezing_platinum_has_the_luminance_that_once_defined_the_candela():
    assert blackbody_xyz(2042)[1] == pytest.approx(600_000, rel=0.03)


def test_the_srgb_curves_undo_each_other():
    levels = np.arange(256) / 255
    assert_allclose(srgb_from_linear(linear_from_srgb(levels).astype(np.float32)), levels, atol=1e-6)
    assert linear_from_srgb(188 / 255) == pytest.approx(0.5029, abs=1e-4)


@pytest.mark.parametrize("kelvin", [2700, 5500, 9000])
def test_white_balance_makes_its_lamp_white(kelvin):
    assert_allclose(white_balance_matrix(kelvin) @ blackbody_color(kelvin), 1, atol=1e-3)
    warm = Frame(np.full((4, 4, 3), blackbody_color(kelvin), np.float32), white_balance=kelvin)
    assert np.ptp(warm.display(denoise=False), axis=2).max() <= 1


def test_the_curve_rises_from_black_to_white_and_keeps_greys_grey():
    toned = tone_curve(np.outer([0, *np.geomspace(1e-4, 100, 200)], [1, 1, 1]).astype(np.float32))
    assert toned[0, 0] == 0
    assert toned[-1, 0] > 0.995
    assert (np.diff(toned[:, 0]) > 0).all()
    assert np.ptp(toned, axis=1).max() < 1e-6


def test_a_pure_colour_is_saturated_when_dim_and_white_when_blinding():
    dim, blinding = tone_curve(np.array([[0, 0, 0.1], [0, 0, 1000]], np.float32))
    assert dim[0] < 0.01 * dim[2]
    assert blinding.min() > 0.95


def test_dither_shows_differences_finer_than_one_level():
    def mean_level(nits):
        return Frame(np.full((100, 100, 3), nits, np.float32), exposure=0).display(denoise=False).mean()

    steps = np.diff([mean_level(nits) for nits in np.linspace(0.2, 0.206, 7)])
    assert ((steps > 0.1) & (steps < 0.7)).all()


def test_black_stays_black_and_no_value_upsets_the_display():
    pixels = np.zeros((8, 8, 3), np.float32)
    assert not Frame(pixels).display().any()
    pixels[0, :4] = [[np.nan], [-1], [np.inf], [3e38]]
    shown = Frame(pixels, exposure=-10).display(denoise=False)
    assert shown[0, :4, 1].tolist() == pytest.approx([0, 0, 255, 255], abs=1)
    assert not shown[1:].any()
