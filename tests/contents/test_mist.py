import numpy as np
import pytest

from support import mie
from tyndall.contents import gather
from tyndall.contents.mist.aerosol import DRY_DENSITY, WAVELENGTHS, aerosol
from tyndall.contents.mist.airflow import Airflow
from tyndall.contents.mist.obstacles import closed_faces
from tyndall.scene import Box, MistFog, Rect, Scene, Sphere

# Shettle and Fenn's tables for the rural model: albedo and mean cosine at 0.55 and at 0.6943 micrometres.
PUBLISHED = {
    0: ((0.9407, 0.6479), (0.9315, 0.6342)),
    0.5: ((0.9427, 0.6534), (0.9336, 0.6392)),
    0.7: ((0.9462, 0.6630), (0.9378, 0.6498)),
    0.8: ((0.9592, 0.6997), (0.9531, 0.6850)),
    0.9: ((0.9720, 0.7311), (0.9682, 0.7178)),
    0.95: ((0.9772, 0.7438), (0.9743, 0.7312)),
    0.98: ((0.9829, 0.7612), (0.9811, 0.7508)),
    0.99: ((0.9866, 0.7717), (0.9855, 0.7628)),
}


def values(objects=(), **keys):
    """Cells of 0.25 m, unless told otherwise."""
    return gather(Scene(objects=objects, fog=[MistFog(**{"size": 8, "resolution": 32} | keys)])).volumes[0].fog.values


def likeness(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


def flow(objects, wind=(1, 0, 0), cells=32):
    """In the cube of side 8 about the origin."""
    lattice_from_world = np.diag([cells / 8] * 3 + [1])
    lattice_from_world[:3, 3] = (cells - 1) / 2
    closed = closed_faces(gather(Scene(objects=objects)).shapes, (cells,) * 3, lattice_from_world)
    return Airflow(closed, np.full(3, 8 / cells)).velocity(np.array(wind, float))


@pytest.mark.parametrize("humidity", PUBLISHED)
def test_the_aerosol_is_the_published_one(humidity):
    air, (green, far_red) = aerosol(1000, humidity), PUBLISHED[humidity]
    assert (air.albedo[1], air.anisotropy) == pytest.approx(green, abs=0.0012)
    assert mie.rural(humidity, 0.6943)[1:] == pytest.approx(far_red, abs=0.0012)
    extinction, albedo, _ = np.transpose([mie.rural(humidity, wavelength) for wavelength in WAVELENGTHS])
    assert air.density == pytest.approx(extinction / DRY_DENSITY, rel=0.003)
    assert air.albedo == pytest.approx(albedo, abs=0.001)


def test_dust_and_humidity_set_the_look_unless_it_is_stated():
    def volume(**keys):
        return gather(Scene(fog=[MistFog(resolution=8, **keys)])).volumes[0]

    dry, damp, dusty = volume(humidity=0.2), volume(humidity=1), volume(humidity=1, dust=10)
    assert dry.grid is damp.grid is dusty.grid
    assert dusty.density == pytest.approx(2 * np.array(damp.density)) and damp.density[1] > 5 * dry.density[1]
    assert dry.density[2] / dry.density[0] > damp.density[2] / damp.density[0] > 1
    assert damp.fog.anisotropy > dry.fog.anisotropy
    stated = volume(visibility=39.12, albedo=0.5)
    assert stated.density == pytest.approx((0.1,) * 3) and stated.fog.albedo == (0.5,) * 3


@pytest.mark.parametrize("patchiness", [0, 0.3, 0.6, 1])
def test_patches_keep_the_mean_density(patchiness):
    grids = np.array([values(patchiness=patchiness, seed=seed, time=seed, eddy_size=1) for seed in range(6)])
    assert grids.mean() == pytest.approx(1, abs=0.04)
    assert grids.min() >= 0 and 0.7 * patchiness <= grids.std() <= 2 * patchiness + 1e-6


def test_falloff_and_softness():
    column = values(patchiness=0, falloff=0.5)[3, :, 3]
    np.testing.assert_allclose(column, np.exp(-0.5 * (np.arange(32) + 0.5) / 4), rtol=1e-5)
    soft = values(patchiness=0, softness=0.5)
    assert soft[16, 0, 16] == 1 and max(soft[0].max(), soft[:, -1].max(), soft[..., -1].max()) < 0.02


def test_it_depends_on_its_seed_and_time_and_not_on_what_came_before():
    first = values(wind=(1, 0, 0), time=40)
    assert abs(likeness(first, values(wind=(1, 0, 0), time=40, seed=1))) < 0.2
    for time in (39, 5, 7):
        values(wind=(1, 0, 0), time=time)
    again = Scene(fog=[MistFog(size=8, resolution=32, wind=(1, 0, 0), time=30)]).at(10)
    assert np.array_equal(first, gather(again).volumes[0].fog.values)


@pytest.mark.parametrize(("keys", "axis"), [({}, 0), ({"rotation": (0, 90, 0)}, 2), ({"time": 1e6}, 0)])
def test_the_wind_carries_it_at_its_own_speed(keys, axis):
    time = keys.pop("time", 3)
    now, later = (np.moveaxis(values(wind=(2, 0, 0), time=time + step, **keys), axis, 0) for step in (0, 0.5))
    matches = [likeness(now[: 32 - shift], later[shift:]) for shift in range(9)]
    assert np.argmax(matches) == 4 and matches[4] > 0.8


def test_turbulence_stirs_it():
    calm, stirred = ([values(turbulence=speed, time=time) for time in (2, 3)] for speed in (0, 0.8))
    assert likeness(*calm) > 0.85 and likeness(*stirred) < 0.6


@pytest.mark.parametrize("time", [0, 6, 8.3])
def test_it_is_smooth_in_time_even_as_one_pattern_gives_way_to_the_next(time):
    def change(step):
        before, after = (values([Box(size=2)], wind=(1, 0, 0.5), time=time + each) for each in (-step, step))
        return abs(after - before)

    assert change(0.001).max() < 0.15 * change(0.01).max()
    assert change(1 / 48).mean() < 0.1


def test_the_wind_round_a_ball_is_the_textbook_flow():
    places = (np.moveaxis(np.indices((48,) * 3), 0, -1) - 23.5) / 6
    distance = np.linalg.norm(places, axis=-1, keepdims=True)
    dipole = 1.2**3 / 2 * ((1, 0, 0) / distance**3 - 3 * places[..., :1] * places / distance**5)
    near = (distance[..., 0] > 1.6) & (distance[..., 0] < 2.2)
    found = (flow([Sphere(radius=1.2)], cells=48) - (1, 0, 0))[near]
    assert np.linalg.norm(found - dipole[near]) < 0.25 * np.linalg.norm(dipole[near])


def test_the_wind_goes_round_a_wall_of_no_thickness_and_loses_no_air():
    wind = flow([Rect(direction=(1, 0, 0), size=4)])[..., 0]
    assert abs(wind[15:17, 12:20, 12:20]).max() < 0.12 and wind[15:17, 16, 25].min() > 1.2
    assert np.allclose(flow([Rect(direction=(0, 1, 0), size=20)]), (1, 0, 0))


def test_a_closed_room_is_calm_unless_the_box_fits_it():
    assert abs(flow([Box(size=4, rotation=(10, 20, 30))], (1, 1, 1))[12:20, 12:20, 12:20]).max() < 0.03
    assert flow([Box(size=7.6)])[8:24, 8:24, 8:24, 0].min() > 0.9


def test_mist_in_a_shelter_stays_while_the_rest_blows_by():
    def kept(hut=Box(size=5), **keys):  # noqa: B008
        return likeness(
            *(values([hut], wind=(3, 0, 0), turbulence=0, time=t, **keys)[9:23, 9:23, 9:23] for t in (2, 3))
        )

    assert kept() > 0.85
    assert kept(obstacles=False) < 0.4 and kept(Box(size=5, moves=True)) < 0.4


@pytest.mark.parametrize(
    "keys",
    [
        {"size": (1e6, 1e-3, 1e6), "wind": (1e4, 0, 0)},
        {"size": 1e-9, "wind": (1e9, 1e9, 1e9), "turbulence": 1e9},
        {"size": 1e9, "eddy_size": 1e-9, "time": -1e9},
        {"resolution": 4, "scale": (-1, 2, 1), "falloff": 1e9, "seed": 2**63 - 1},
    ],
)
def test_extremes_give_finite_mist(keys):
    assert np.isfinite(values([Box(), Sphere(radius=1e6), Rect(size=1e9)], **keys)).all()
