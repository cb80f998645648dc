"""Checkpoints: a render that is cut short, or finished, goes on to the picture that an unbroken one gives."""

import errno
import itertools
import json
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import tyndall
from support.rooms import BULB, HAZE, PANEL, lumps, room
from tyndall.cli.app import app
from tyndall.jobs import checkpoints
from tyndall.jobs.checkpoint_file import read_about
from tyndall.jobs.checkpoints import Provisional
from tyndall.jobs.progress import Interrupted
from tyndall.jobs.threads import Threads

BUSY = room(finish={"type": "glass"}, lights=[BULB, PANEL], fog=[HAZE, lumps()])
BUSY = BUSY.updated({"render.size": (24, 16), "render.max_bounces": 3})
FILE = Path("a.checkpoint")


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tyndall.jobs.sampling._MOST_PASSES", 4)


@pytest.fixture
def eager(monkeypatch):
    """A checkpoint after every batch."""
    monkeypatch.setattr(checkpoints.Checkpoints, "is_due", lambda *_: True)


def resumed(scene=BUSY, **options):
    """The frame, and the samples that it went on from."""
    reports = []
    frame = tyndall.render(scene, resume=True, progress=reports.append, **options)
    return frame, next(report.samples for report in reports if report.stage == "resuming")


def cut_short(samples, scene=BUSY, **options):
    def interrupt(progress):
        if progress.stage == "rendering" and progress.samples >= samples:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted):
        tyndall.render(scene, progress=interrupt, **{"spp": 1000} | options)


def assert_unbroken(frame, scene=BUSY, **options):
    whole = tyndall.render(scene, spp=frame.spp, checkpoint=False, **options)
    for name in ("pixels", "albedo", "normal", "distance"):
        np.testing.assert_array_equal(getattr(frame, name), getattr(whole, name))
    for name, values in whole.passes.items():
        np.testing.assert_array_equal(frame.passes[name], values)
    assert frame.power == pytest.approx(whole.power)


@pytest.mark.parametrize("method", ["path", "whitted", "forward"])
def test_samples_are_added_to_a_finished_render(method):
    options = {"method": method, "passes": ["fog", "clear"], "size": (8, 40)}
    tyndall.render(BUSY, spp=27, checkpoint=FILE, **options)
    frame, start = resumed(spp=30, checkpoint=FILE, **options)
    assert (start, frame.spp) == (27, 30)
    assert_unbroken(frame, **options)


def test_a_render_without_a_pilot_run_is_not_built_on():
    tyndall.render(room(), spp=2, checkpoint=FILE, size=(16, 16))
    frame, start = resumed(room(), spp=40, checkpoint=FILE, size=(16, 16))
    assert start == 0
    assert_unbroken(frame, room(), size=(16, 16))


def test_no_samples_are_thrown_away():
    tyndall.render(BUSY, spp=24, checkpoint=FILE)
    assert resumed(spp=1, checkpoint=FILE)[0].spp == 24
    assert resumed(spp=25, checkpoint=FILE)[1] == 24


@pytest.mark.parametrize("last_job", [0, 6, 12])
def test_ctrl_c_in_the_middle_of_a_batch(last_job, monkeypatch):
    run, started, reports = Threads.run, itertools.count(), []

    def interrupt():
        raise KeyboardInterrupt

    def run_a_few(pool, jobs):
        counting = reports[-1].samples > 0
        return run(pool, [interrupt if counting and next(started) >= last_job else job for job in jobs])

    with monkeypatch.context() as patch, pytest.raises(Interrupted):
        patch.setattr(Threads, "run", run_a_few)
        tyndall.render(BUSY, spp=24, passes=["fog"], progress=reports.append)
    frame, start = resumed(spp=24, passes=["fog"])
    assert start == 4
    assert_unbroken(frame, passes=["fog"])


def test_kill_9_on_the_command_line(tmp_path):
    room(fog=[HAZE]).updated({"render.size": (32, 32)}).save("room.toml")
    script = f"""
from tyndall.cli import main
from tyndall.jobs import checkpoints
checkpoints._SOONEST = checkpoints._WORK_PER_SAVE = 0
checkpoints.cache_folder = lambda: checkpoints.Path({str(tmp_path / "cache")!r})
main()"""
    command = [sys.executable, "-c", script, "render", "room.toml", "-o", "out.npz", "--device", "cpu"]
    with subprocess.Popen([*command, "--spp", "1000000"]) as process:
        while process.poll() is None and not Path("out.npz.checkpoint").exists():
            time.sleep(0.01)
        process.kill()
    samples = read_about(Path("out.npz.checkpoint")).samples
    said = subprocess.run([*command, "--spp", str(samples + 3), "--resume"], check=True, capture_output=True, text=True)
    assert f"Resuming from {samples} spp" in said.stderr
    assert not Path("out.npz.checkpoint").exists()
    whole = tyndall.render(tyndall.load("room.toml"), spp=samples + 3, device="cpu")
    np.testing.assert_array_equal(np.load("out.npz")["image"], whole)


@pytest.mark.usefixtures("eager")
def test_a_full_disk_keeps_the_last_checkpoint_and_stops_nothing(monkeypatch):
    synced = itertools.count()

    def sync(_):
        if next(synced) >= 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(checkpoints, "_SOONEST", 0)
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="No space left") as said:
        patch.setattr("os.fsync", sync)
        assert tyndall.render(BUSY, spp=24, checkpoint=Provisional(FILE)).spp == 24
    assert (len(said), list(Path().iterdir())) == (1, [FILE])
    frame, start = resumed(spp=24, checkpoint=Provisional(FILE))
    assert start == 8
    assert_unbroken(frame)


def test_a_finished_checkpoint_leaves_the_outputs_folder_but_still_counts():
    cut_short(4, checkpoint=Provisional(FILE))
    assert FILE.exists()
    resumed(spp=24, checkpoint=Provisional(FILE))
    assert not FILE.exists()
    assert resumed(spp=25, checkpoint=Provisional(FILE))[1] == 24
    with pytest.raises(tyndall.InputError, match="have changed"):
        resumed(spp=26, seed=1, checkpoint=Provisional(FILE))


@pytest.mark.parametrize("place", [Provisional(FILE), None], ids=["command line", "Python"])
def test_forgetting_to_resume_loses_nothing(place):
    cut_short(12, checkpoint=place)
    cut_short(4, checkpoint=place)
    tyndall.render(room(), spp=1, checkpoint=place)
    assert resumed(spp=24, checkpoint=place)[1] == 12


def test_quick_renders_do_not_push_a_long_one_off_the_shelf(monkeypatch):
    monkeypatch.setattr(checkpoints, "_SHELF_FILES", 2)
    with monkeypatch.context() as slowly:
        slowly.setattr("tyndall.jobs.goal.Goal.spent", 3600.0)
        cut_short(12)
    for seed in (1, 2, 3):
        cut_short(4, seed=seed)
    assert len(list(checkpoints._shelf().iterdir())) == 2
    assert resumed(spp=24)[1] == 12


def test_resuming_with_no_output_finds_the_last_checkpoint():
    BUSY.save("busy.toml")
    tyndall.render(tyndall.load("busy.toml"), spp=24, checkpoint="busy.png.checkpoint").save("busy.png")
    result = CliRunner().invoke(app, ["render", "busy.toml", "--spp", "26", "--resume"])
    assert "Resuming from 24 spp" in result.stderr
    assert Path("busy-2.png").exists()


@pytest.mark.parametrize(
    ("changes", "options"),
    [
        ({"fog.0.density": 0.123}, {}),
        ({"camera.fov": 33}, {}),
        ({"lights.0.intensity": 3.5}, {}),
        ({"objects.0.position": [0, 0.01, 0]}, {}),
        ({"render.max_bounces": 2}, {}),
        ({"sky.color": 1}, {}),
        ({}, {"size": (16, 24)}),
        ({}, {"seed": 1}),
        ({}, {"method": "whitted"}),
    ],
)
def test_a_changed_scene_is_refused_and_the_checkpoint_kept(changes, options):
    cut_short(4, checkpoint=FILE)
    before = FILE.read_bytes()
    with pytest.raises(tyndall.InputError, match="have changed"):
        resumed(BUSY.updated(changes), checkpoint=FILE, **options)
    assert FILE.read_bytes() == before


def test_what_files_hold_counts_but_not_where_they_are_or_the_exposure():
    def scene(folder):
        return BUSY.updated({"fog": [{"type": "grid", "file": f"{folder}/smoke.npy", "density": 1}]})

    Path("here").mkdir()
    np.save("here/smoke.npy", np.ones((2, 2, 2)))
    cut_short(4, scene("here"), checkpoint=FILE)
    shutil.move("here", "there")
    assert resumed(scene("there").updated({"render.exposure": 3, "render.spp": 24}), checkpoint=FILE)[1] == 4
    np.save("there/smoke.npy", np.ones((2, 2, 3)))
    with pytest.raises(tyndall.InputError, match="have changed"):
        resumed(scene("there"), checkpoint=FILE)


def rewritten(name, change):
    with zipfile.ZipFile(FILE) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(FILE, "w") as archive:
        for member, data in (members | {name: change(members[name])}).items():
            archive.writestr(member, data)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda: FILE.write_bytes(FILE.read_bytes()[:-30]), "damaged"),
        (lambda: FILE.write_bytes(FILE.read_bytes()[:4000] + b"?!" + FILE.read_bytes()[4002:]), "damaged"),
        (lambda: rewritten("light.npy", lambda data: data.replace(b"<f8", b"|O8")), "damaged"),
        (lambda: rewritten("about.json", lambda data: json.dumps(json.loads(data) | {"format": 2})), "another version"),
    ],
    ids=["cut", "flipped", "pickled", "newer"],
)
def test_a_bad_checkpoint_is_refused(damage, words):
    cut_short(4, checkpoint=FILE)
    assert np.load(FILE, allow_pickle=False)["light"].any()
    damage()
    with pytest.raises(tyndall.InputError, match=words):
        resumed(checkpoint=FILE)


def test_another_file_is_not_taken_for_a_checkpoint():
    Path("scene.toml").write_text("precious")
    with pytest.raises(tyndall.InputError, match="not a checkpoint"):
        tyndall.render(BUSY, spp=1, checkpoint="scene.toml")
    assert Path("scene.toml").read_text() == "precious"


def test_the_shelf_is_bounded_and_short_renders_leave_nothing_on_it(monkeypatch):
    shelf = checkpoints.cache_folder() / "checkpoints"
    tyndall.render(room(), spp=1)
    assert not shelf.exists()
    monkeypatch.setattr(checkpoints, "_SHELF_BYTES", 1)
    for seed in range(2):
        cut_short(4, seed=seed)
    assert len(list(shelf.iterdir())) == 1
    assert resumed(spp=24, seed=1)[1] == 4
    assert not list(shelf.iterdir())
