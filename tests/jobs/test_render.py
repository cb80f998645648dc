"""What `render` promises beside the physics."""

import itertools
import threading

import numpy as np
import pytest

import tyndall
from support.pictures import pixels, shot
from support.rooms import BULB, HAZE, PANEL, lumps, room, wall
from tyndall.jobs.progress import Interrupted
from tyndall.jobs.threads import Threads, usable_cores
from tyndall.world import world

METHODS = ["path", "whitted", "forward"]
BUSY = room(finish={"type": "glass"}, lights=[BULB, PANEL], fog=[HAZE, lumps()])


@pytest.mark.parametrize("method", METHODS)
def test_a_seed_gives_one_picture_on_any_number_of_threads(method):
    first, *others = (pixels(BUSY, spp=3, seed=4, method=method, threads=threads) for threads in (1, 2, 5))
    for other in others:
        np.testing.assert_array_equal(first, other)
    assert (first != pixels(BUSY, spp=3, seed=5, method=method)).mean() > 0.5


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [(1, 1), (3, 500), (2000, 1)])
def test_a_picture_of_any_shape(size, method):
    frame = tyndall.render(BUSY, spp=2, size=size, method=method)
    picture = np.asarray(frame)
    assert (picture.shape, picture.dtype, frame.spp) == ((size[1], size[0], 3), np.float32, 2)
    assert np.isfinite(picture).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("tables", [{}, {"objects": [{"type": "sphere"}], "fog": [HAZE]}], ids=["empty", "unlit"])
def test_a_scene_with_no_light_is_black(tables, method):
    assert not pixels(shot([0, 0, 5], [0, 0, 0], sky={"color": 0}, **tables), spp=2, method=method).any()


def test_the_scene_sets_the_samples_but_whitted_takes_one():
    scene = room().updated({"render.spp": 3})
    assert [tyndall.render(scene, method=method).spp for method in METHODS] == [3, 1, 3]


def test_progress_runs_from_loading_to_the_last_sample():
    reports = []
    tyndall.render(room(), spp=130, size=(16, 16), progress=reports.append)
    fractions = [report.fraction for report in reports if report.stage == "rendering"]
    assert (reports[0].stage, reports[-1]) == ("loading", ("rendering", 1, 130))
    assert len(fractions) > 1
    assert fractions == sorted(fractions)


@pytest.mark.parametrize(("seconds", "least", "most"), [(1e-9, 1, 1), (40, 4, 10_000)])
def test_time_takes_samples_until_the_clock_runs_out(seconds, least, most, monkeypatch):
    clock = itertools.count()
    monkeypatch.setattr("tyndall.jobs.goal.perf_counter", lambda: next(clock))
    frame = tyndall.render(room(), time=seconds, size=(16, 16))
    assert least <= frame.spp <= most
    monkeypatch.setattr("tyndall.jobs.request.is_brief", lambda *_: False)
    np.testing.assert_allclose(frame, tyndall.render(room(), spp=frame.spp, size=(16, 16)), rtol=1e-5)


def interrupted_frame(scene, **options):
    with pytest.raises(Interrupted) as stop:
        tyndall.render(scene, spp=1 << 20, **options)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("tyndall")]
    return stop.value.frame


def interrupt(*_):
    raise KeyboardInterrupt


@pytest.mark.parametrize("method", ["path", "forward"])
@pytest.mark.parametrize("last_job", [0, 10, 20, 40, 60])
def test_ctrl_c_in_the_middle_of_a_batch_keeps_the_brightness(last_job, method, monkeypatch):
    """The floor's light comes by way of a mirror, so photons bring it all."""
    scene = shot(
        [0, 1, 0],
        [0, 0, 0],
        size=(256, 256),
        bounces=2,
        camera={"fov": 120},
        materials={"white": {"type": "diffuse", "color": 1}, "mirror": {"type": "mirror"}},
        objects=[wall([0, 0, 0], [0, 1, 0], 9), wall([0, 2, 0], [0, 1, 0], 9, "mirror")],
        lights=[{"type": "spot", "position": [0, 1.5, 0], "direction": [0, 1, 0], "outer_angle": 30}],
    )
    whole = pixels(scene, spp=2, method=method)
    run, started, reports = Threads.run, itertools.count(), []

    def run_a_few(pool, jobs):
        counting = reports[-1].samples > 0
        return run(pool, [interrupt if counting and next(started) >= last_job else job for job in jobs])

    monkeypatch.setattr(Threads, "run", run_a_few)
    frame = interrupted_frame(scene, method=method, progress=reports.append)
    assert np.asarray(frame).mean() == pytest.approx(whole.mean(), rel=0.02)


def test_ctrl_c_while_waiting_keeps_the_picture_so_far():
    frame = interrupted_frame(room(), size=(16, 16), progress=lambda progress: progress.samples and interrupt())
    assert np.asarray(frame).mean() == pytest.approx(pixels(room(), spp=8).mean(), rel=0.1)


def test_ctrl_c_before_any_sample_leaves_no_frame(monkeypatch):
    monkeypatch.setattr("tyndall.jobs.order.build_world", interrupt)
    assert interrupted_frame(room()) is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"spp": 0}, "`spp` should be a whole number"),
        ({"spp": 2.5}, "`spp` should be a whole number"),
        ({"spp": True}, "`spp` should be a whole number"),
        ({"spp": 2**24 + 1}, "16,777,216"),
        ({"time": 0}, "`time`"),
        ({"time": float("nan")}, "`time`"),
        ({"time": "30s"}, "seconds"),
        ({"time": 1, "spp": 1}, "not both"),
        ({"seed": -1}, "`seed`"),
        ({"threads": 0}, "`threads`"),
        ({"size": (0, 4)}, "size"),
        ({"method": "whited"}, "did you mean `whitted`"),
        ({"device": "gpu"}, "cpu"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(tyndall.InputError, match=message):
        tyndall.render(room(), **options)


def test_a_path_in_place_of_a_scene_points_to_load():
    with pytest.raises(tyndall.InputError, match=r"tyndall\.load"):
        tyndall.render("hall.toml")


def test_numpy_numbers_serve_as_options():
    assert tyndall.render(room(), spp=np.int64(2), seed=np.uint32(2**32 - 1), size=np.array([8, 4])).spp == 2


@pytest.mark.parametrize(
    ("files", "slurm", "cores"),
    [
        ({}, "", 16),
        ({}, "3", 3),
        ({"cpu.max": "max 100000"}, "", 16),
        ({"cpu.max": "250000 100000"}, "8", 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, "", 16),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, "", 1),
    ],
)
def test_threads_default_to_the_cores_allotted(files, slurm, cores, tmp_path, monkeypatch):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr("tyndall.jobs.threads._CONTROL_GROUPS", tmp_path)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", slurm)
    assert usable_cores() == cores


def test_what_is_kept_between_renders_follows_each_change():
    scene, options = room(lights=[BULB, PANEL]), {"spp": 1, "size": (8, 8)}
    for change in ({"lights.0.intensity": 9}, {"lights.1.position": [0, 1, 0]}, {"sky.color": 2, "objects.0": None}):
        tyndall.render(scene, **options)
        scene = scene.updated(change)
        kept = tyndall.render(scene, **options)
        world._last_lit.clear()
        np.testing.assert_array_equal(kept, tyndall.render(scene, **options))
