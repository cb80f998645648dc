import numpy as np
import pytest

from tyndall import Frame
from tyndall.image.exposure import gain_from_ev100

Y, X = np.mgrid[0:1:90j, 0:1:160j]
ROOM = 20 * 2 ** (3 * X)
WINDOW = (X > 0.35) & (X < 0.65) & (Y < 0.7)


def frame(nits, distance=None, **keys):
    return Frame(np.repeat(nits[..., None], 3, axis=2).astype(np.float32), distance=distance, **keys)


def levels(nits, distance=None, **keys):
    return frame(nits, distance, **keys).display(denoise=False)[..., 1]


def test_the_sunny_16_rule_shows_a_grey_card_as_a_middle_tone():
    assert gain_from_ev100(15) == pytest.approx(1 / 39321.6)
    assert 95 < levels(np.full((4, 4), 100_000 * 0.18 / np.pi), exposure=15).mean() < 135


@pytest.mark.parametrize("stops", [-20, 0.5, 30])
def test_units_make_no_difference(stops):
    assert frame(ROOM * 2**stops).ev100 == pytest.approx(frame(ROOM).ev100 + stops, abs=1e-3)


def test_neither_size_nor_noise_nor_a_firefly_sways_the_meter():
    large = np.kron(ROOM, np.ones((4, 4)))
    noisy = large * np.random.default_rng(0).exponential(size=large.shape)
    noisy[5, 5] = 1e9
    assert frame(noisy).ev100 == pytest.approx(frame(ROOM).ev100, abs=0.4)


@pytest.mark.parametrize("beyond", [np.inf, 40])
def test_a_room_is_metered_and_not_its_window(beyond):
    glazed = frame(np.where(WINDOW, 8000, ROOM), np.where(WINDOW, beyond, 5).astype(np.float32))
    assert glazed.ev100 == pytest.approx(frame(ROOM).ev100, abs=0.3)


def test_a_cloud_is_white_against_a_darker_sky():
    cloud = np.hypot(X - 0.5, Y - 0.5) < 0.2
    shown = levels(np.where(cloud, 20_000 * (1.2 - Y), 3000), np.full(X.shape, np.inf, np.float32))
    assert 225 < shown[cloud].max() < 252
    assert 90 < shown[~cloud].mean() < 180


def test_a_beam_keeps_its_dark_surroundings():
    shown = levels(0.01 + np.exp(-(((X - 0.5) / 0.04) ** 2)))
    assert shown[:, :40].mean() < 50
    assert 200 < shown[:, 80].mean() < 254


def test_a_black_background_does_not_burn_out_a_small_subject():
    subject = np.hypot(X - 0.5, Y - 0.5) < 0.08
    assert 120 < levels(np.where(subject, ROOM, 0))[subject].mean() < 210


def test_a_lamp_in_view_leaves_the_room_bright():
    lamp = (abs(X - 0.5) < 0.1) & (Y < 0.05)
    dim, blinding = (levels(np.where(lamp, nits, ROOM))[~lamp].mean() for nits in (1e4, 1e8))
    assert blinding == pytest.approx(dim, abs=2)
    assert blinding > 85
