import itertools
import json
import tomllib

import numpy as np
import pytest
from typer.testing import CliRunner

import tyndall
from tyndall import InputError, Scene
from tyndall.cli.app import app
from tyndall.contents import gather
from tyndall.errors import InputWarning
from tyndall.fitting import FitInterrupted, fit_with_report, quick_fit, running
from tyndall.scene.placement import rotation_matrix
from tyndall.staging import complete

QUICK = 0.01
CAMERA = {"position": (0, 1, 6), "look_at": (0, 1, 0)}
HAZE = {"type": "box", "size": (14, 8, 14), "position": (0, 3, 0), "density": 0.05, "albedo": 0.8}
SPOT = {"type": "spot", "position": (0, 5, 0), "intensity": 100, "inner_angle": 20, "outer_angle": 20}
BEAM = Scene(
    camera=CAMERA,
    render={"max_bounces": 1},
    objects=[{"type": "box", "size": (14, 0.2, 14), "position": (0, -0.1, 0)}],
    lights=[SPOT],
    fog=[HAZE],
)
ELLIPSOIDS = [
    ((-1.2, 0.2, 0.1), (1.0, 0.6, 0.45), (20, 30, 0), 2.0),
    ((1.1, -0.4, 0.4), (0.8, 0.55, 0.4), (0, -40, 50), 1.0),
    ((0.2, 0.7, -0.5), (0.9, 0.7, 0.5), (60, 0, 10), 0.5),
]


def unlit(**fog):
    return Scene(camera=CAMERA, sky={"color": 0}, lights=[SPOT | {"intensity": 0}], fog=[fog])


@pytest.fixture(scope="module")
def beam():
    return fit_with_report(BEAM, 3, effort=0.05)


@pytest.mark.parametrize("softness", [0, 1])
def test_three_ellipsoids_come_back_from_a_grid(softness):
    cells = (np.arange(72) + 0.5) / 72 * 5 - 2.5
    points, values = np.stack(np.meshgrid(cells, cells, cells, indexing="ij"), axis=-1), 0
    for centre, radii, turn, density in ELLIPSOIDS:
        squared = (((points - centre) @ rotation_matrix(turn) / radii) ** 2).sum(-1)
        values += density * (squared < 1) * (1 - softness * squared)
    fitted = tyndall.fit(unlit(type="grid", values=values, size=5), 3, effort=0.15)
    volumes = sorted(gather(fitted).volumes, key=lambda volume: -volume.density[0])
    for volume, (centre, radii, _, density) in zip(volumes, ELLIPSOIDS, strict=True):
        assert volume.fog.type == "sphere"
        assert volume.fog.light is None
        assert np.linalg.norm(volume.world_from_local[:3, 3] - centre) < 0.05 * min(radii)
        assert np.linalg.svd(volume.world_from_local[:3, :3])[1] == pytest.approx(radii, rel=0.05)
        assert volume.density == pytest.approx((density,) * 3, rel=0.05)


def test_a_spot_becomes_a_cone_with_the_light_that_physics_gives_it(beam):
    cone = next(fog for fog in beam.scene.fog if fog.type == "cone")
    assert cone.light.source == SPOT["position"]
    assert cone.light.directed == pytest.approx((100 * 0.05 * 0.8,) * 3, rel=0.15)
    assert cone.light.anisotropy == pytest.approx(0.6, abs=0.05)
    assert beam.scene.fog[0].light.holds_lamps == (SPOT["position"],)
    assert beam.error < 8


def test_only_the_fog_changes_and_path_sees_the_same_fog(beam):
    assert beam.scene.updated({"fog": [HAZE]}) == BEAM
    before, after = (np.asarray(tyndall.render(each, spp=32, size=(24, 16))) for each in (BEAM, beam.scene))
    assert after.mean() == pytest.approx(before.mean(), rel=0.02)


def test_a_seed_gives_one_fit_on_any_number_of_cores(monkeypatch):
    first, other = (tyndall.fit(BEAM, 2, seed=seed, effort=QUICK) for seed in (1, 2))
    monkeypatch.setattr(running, "usable_cores", lambda: 1)
    assert tyndall.fit(BEAM, 2, seed=1, effort=QUICK) == first != other


def test_a_wanted_error_takes_the_fewest_volumes():
    assert len(tyndall.fit(BEAM, error=20, effort=QUICK).fog) == 2
    with pytest.warns(InputWarning, match="No fit of up to 1 volumes reaches"):
        tyndall.fit(BEAM, 1, error=1, effort=QUICK)


def test_ctrl_c_keeps_the_best_so_far():
    errors = []

    def stop(progress):
        errors.extend([progress.error] * (progress.stage == "light"))
        if len(errors) == 2:
            raise KeyboardInterrupt

    with pytest.raises(FitInterrupted) as stopped:
        tyndall.fit(BEAM, 8, effort=QUICK, progress=stop)
    assert stopped.value.fit.error == min(errors)
    assert stopped.value.fit.scene.fog[0].light is not None


def test_more_fogs_than_volumes_are_merged_and_keep_their_substance():
    balls = [
        {"type": "sphere", "position": (*place, 0), "radius": 0.6, "density": 0.3, "emission": (4, 2, 1)}
        for place in itertools.product((-0.3, 0, 0.3), repeat=2)
    ]
    scene = Scene(camera=CAMERA | {"look_at": (0, 0, 0), "fov": 20}, fog=balls)
    fitted = tyndall.fit(scene, 2, effort=0.05)
    before, after = (np.asarray(tyndall.render(each, spp=16, size=(16, 16))).mean((0, 1)) for each in (scene, fitted))
    assert len(fitted.fog) <= 2
    assert after == pytest.approx(before, rel=0.1)


@pytest.mark.parametrize("fog", [{"type": "height", "falloff": 0.5}, {"type": "uniform"}])
def test_endless_fog_is_kept(fog):
    made = fit_with_report(BEAM.updated({"fog": [fog]}), 2, effort=QUICK)
    assert [each.type for each in made.scene.fog] == [fog["type"], "cone"]
    assert made.error < 15


@pytest.mark.parametrize(
    ("scene", "options", "words"),
    [
        (BEAM.updated({"fog": []}), {}, "no fog"),
        (BEAM.updated({"fog.0.density": 0}), {}, "no fog"),
        (BEAM, {"volumes": 0}, "`volumes` should be a whole number from 1"),
        (BEAM, {"volumes": 2.5}, "`volumes`"),
        (BEAM, {"error": float("nan")}, "`error`"),
        (BEAM, {"effort": 0}, "`effort`"),
        ("hall", {}, "should be a Scene"),
    ],
)
def test_bad_input_is_refused(scene, options, words):
    with pytest.raises(InputError, match=words):
        tyndall.fit(scene, **options)


def test_a_quick_fit_is_plain_data_and_is_made_once(monkeypatch):
    tables = quick_fit(BEAM, 0.01)
    assert Scene(fog=tables).fog[0].light.holds_lamps
    monkeypatch.setattr("tyndall.fitting.quick.Fitter", None)
    assert quick_fit(BEAM.updated({"camera.fov": 30}), 0.01) == tables


def test_the_command_writes_a_scene_whose_paths_resolve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").mkdir()
    (tmp_path / "floor.obj").write_text("v -9 0 -9\nv 9 0 -9\nv 0 0 9\nf 1 2 3\n")
    BEAM.updated({"objects": [{"type": "mesh", "file": "floor.obj"}]}).save("beam.toml")
    written, options = (tmp_path / "beam.toml").read_text(), ["fit", "beam.toml", "--volumes", "2", "--effort", "0.01"]
    result = CliRunner().invoke(app, [*options, "-o", "out/fitted.toml"])
    assert result.exit_code == 0
    assert "error on views that were not fitted" in result.stderr
    assert tomllib.loads((tmp_path / "out/fitted.toml").read_text())["objects"][0]["file"] == "../floor.obj"
    assert CliRunner().invoke(app, options).exit_code == 0
    assert tyndall.load("beam-fitted.toml") == tyndall.load("out/fitted.toml")
    assert (tmp_path / "beam.toml").read_text() == written
    assert CliRunner().invoke(app, [*options, "-o", "fog.json"]).exit_code == 0
    as_json = json.loads((tmp_path / "fog.json").read_text())
    assert BEAM.updated({"fog": as_json}).fog == tyndall.load("out/fitted.toml").fog


def test_a_fit_keeps_the_camera_and_daylight_that_were_chosen_for_its_scene():
    bare = tyndall.Scene(fog=[tyndall.GridFog(values=np.ones((2, 2, 2)), size=(4, 1, 2))])
    with pytest.warns(tyndall.InputWarning, match="daylight"):
        staged, fitted = complete(bare), tyndall.fit(bare, volumes=1, effort=0.01)
    assert (fitted.camera, fitted.lights, fitted.sky) == (staged.camera, staged.lights, staged.sky)


def test_a_stopped_command_leaves_its_input_whole(tmp_path, monkeypatch):
    def stop(progress):
        if progress.stage == "light":
            raise KeyboardInterrupt

    monkeypatch.setattr("tyndall.cli.fit._tell", stop)
    BEAM.save(path := tmp_path / "beam.toml")
    result = CliRunner().invoke(app, ["fit", str(path), "-o", str(path), "--effort", "0.01"])
    assert result.exit_code == 130
    assert tyndall.load(path) == BEAM
    assert tyndall.load(tmp_path / "beam.partial.toml").fog[0].light is not None
