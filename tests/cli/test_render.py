import os
import signal
import subprocess
import sys
from math import exp
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image

from tyndall import Frame, InputError
from tyndall.cli import arguments, pictures, progress
from tyndall.jobs.progress import Progress


def raw(name):
    return OpenEXR.File(name).channels()["RGB"].pixels


def files():
    return sorted(os.listdir())


@pytest.mark.parametrize(
    ("options", "nits"),
    [
        ([], 2 * exp(-0.5)),
        (["--camera", "near"], 2 * exp(-0.1)),
        (["--set", "fog.0.visibility=19.56"], 2 * exp(-1)),
        (["--set", "fog.0=none", "--set", "materials.glow.emission=3,3,3"], 3),
        (["--method", "whitted", "--threads", "1", "--seed", "7", "--device", "cpu"], 2 * exp(-0.5)),
        (["--time", "0.2s"], 2 * exp(-0.5)),
    ],
)
def test_options_reach_the_picture(tyndall, options, nits):
    assert tyndall("render", "wall.toml", "-o", "wall.exr", *options).status == 0
    assert raw("wall.exr").mean() == pytest.approx(nits, rel=0.05)


def test_one_render_fills_every_output_and_keeps_standard_output_empty(tyndall):
    outcome = tyndall("render", "wall.toml", "-o", "a.exr", "-o", "[b]/a.png", "--size", "5x3", "--spp", "2")
    assert outcome.out == ""
    assert "[b]" in outcome.err
    assert "5 x 3, 2 spp" in outcome.err
    assert raw("a.exr").shape == np.asarray(Image.open("[b]/a.png")).shape == (3, 5, 3)


def test_a_higher_exposure_is_darker(tyndall):
    for ev100 in "24":
        assert tyndall("render", "wall.toml", "-o", f"{ev100}.png", "--exposure", ev100, "-q").err == ""
    assert np.mean(Image.open("2.png")) > np.mean(Image.open("4.png")) + 50


def test_a_default_name_never_replaces_a_file(tyndall):
    Path("wall.png").write_text("a texture")
    tyndall("render", "wall.toml")
    assert files() == ["wall-2.png", "wall.png", "wall.toml"]
    assert Path("wall.png").read_text() == "a texture"


def test_the_sky_is_not_replaced_by_the_picture(tyndall):
    Frame(np.ones((2, 4, 3), np.float32)).save("sky.exr")
    assert tyndall("render", "wall.toml", "--set", "sky.file=sky.exr", "-o", "sky.exr").status == 2
    assert raw("sky.exr").shape == (2, 4, 3)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["nothing.toml"], "nothing.toml"),
        (["wall.toml", "--set", "fog.0.densty=1"], "did you mean `density`?"),
        (["wall.toml", "--set", "fog.0.density"], "KEY=VALUE"),
        (["wall.toml", "--size", "big"], "--size should be a width and a height"),
        (["wall.toml", "--spp", "0"], "--spp should be at least 1"),
        (["wall.toml", "--spp", "1", "--time", "1s"], "Give one of them"),
        (["wall.toml", "--camera", "nera"], "near"),
        (["wall.toml", "--fog", "-1"], "--fog should be at least 0"),
        (["wall.toml", "--threads", "0"], "threads"),
        (["wall.toml", "--method", "magic"], "whitted"),
    ],
)
def test_bad_input_gives_status_2_and_keeps_the_earlier_picture(tyndall, options, words):
    Path("out.png").write_text("earlier")
    outcome = tyndall("render", *options, "-o", "out.png")
    assert outcome.status == 2
    assert words in outcome.err
    assert files() == ["out.png", "wall.toml"]
    assert Path("out.png").read_text() == "earlier"


@pytest.mark.parametrize("output", ["wall.toml/a.png", "a.tiff", "."])
def test_a_bad_output_is_found_before_rendering(tyndall, monkeypatch, output):
    monkeypatch.setattr(pictures, "render", lambda *_, **__: pytest.fail("It rendered."))
    assert tyndall("render", "wall.toml", "-o", output).status == 2


def test_any_other_failure_gives_status_1_without_a_traceback(tyndall, monkeypatch):
    def fail(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Frame, "save", fail)
    outcome = tyndall("render", "wall.toml", "-q")
    assert (outcome.status, outcome.err) == (1, "Error: [Errno 28] No space left on device\n")


def test_ctrl_c_saves_the_picture_so_far_beside_the_earlier_one(tyndall, monkeypatch):
    def interrupt(report, news):
        if news.samples >= 64 and not sent:
            sent.append(signal.raise_signal(signal.SIGINT))

    sent = []
    Path("out.exr").write_text("earlier")
    monkeypatch.setattr(progress.ProgressReport, "update", interrupt)
    assert tyndall("render", "wall.toml", "-o", "out.exr", "--time", "1m").status == 130
    assert Path("out.exr").read_text() == "earlier"
    assert raw("out.partial.exr").mean() == pytest.approx(2 * exp(-0.5), rel=0.05)


def test_ctrl_c_while_denoising_keeps_the_noisy_picture(tyndall, monkeypatch):
    monkeypatch.setattr(Frame, "denoised", lambda frame: signal.raise_signal(signal.SIGINT))
    assert tyndall("render", "wall.toml", "-o", "out.png").status == 130
    assert files() == ["out.partial.png", "wall.toml"]


def test_a_log_is_told_of_compiling_and_of_the_time_left(monkeypatch, capsys):
    moments = iter([0, 0, 20, 21, 50])
    monkeypatch.setattr(progress, "monotonic", lambda: next(moments))
    with progress.ProgressReport(quiet=False) as report:
        for news in [("compiling", 0, 0), ("rendering", 0, 0), ("rendering", 0.01, 1), ("rendering", 0.25, 16)]:
            report.update(Progress(*news))
    compiling, rendering = capsys.readouterr().err.splitlines()
    assert compiling.startswith("Compiling")
    assert rendering == "Rendering: 25%, 16 spp, 1 min 30 s left"


@pytest.mark.parametrize(("text", "seconds"), [("90", 90), ("1.5s", 1.5), ("5m", 300), ("2 min", 120), ("1h30m", 5400)])
def test_durations(text, seconds):
    assert arguments.duration(text, None) == seconds


@pytest.mark.parametrize("text", ["", "0s", "-5s", "1,5s", "soon", "5 days", "1m30"])
def test_bad_durations(text):
    with pytest.raises(InputError, match="such as 30s"):
        arguments.duration(text, None)


def test_help_loads_no_heavy_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tyndall", "--help"], capture_output=True, text=True
    )
    assert "render" in run.stdout
    assert not {line.split("|")[-1].strip() for line in run.stderr.splitlines()} & {"numpy", "numba", "tyndall.scene"}


def test_passes_get_files_of_their_own_unless_an_output_can_hold_them(tyndall):
    assert tyndall("render", "wall.toml", "-o", "a.png", "--passes", "depth,clear", "--no-denoise").status == 0
    assert tyndall("render", "wall.toml", "-o", "b.npz", "--passes", "depth", "--passes", "clear").status == 0
    assert files() == ["a.clear.png", "a.passes.exr", "a.png", "b.npz", "wall.toml"]
    assert np.load("b.npz")["clear"].mean() == pytest.approx(2, rel=0.01)


def test_resume_adds_samples_and_refuses_a_changed_scene(tyndall):
    command = ["render", "wall.toml", "-o", "out.exr", "--size", "32x32", "--resume", "--spp"]
    assert "starts afresh" in tyndall(*command, "10").err
    assert "Resuming from 10 spp" in tyndall(*command, "12").err
    before, outcome = Path("out.exr").read_bytes(), tyndall(*command, "14", "--set", "fog.0.density=0.3")
    assert (outcome.status, files(), Path("out.exr").read_bytes()) == (2, ["out.exr", "wall.toml"], before)


def test_being_asked_to_end_saves_a_checkpoint(tyndall, monkeypatch):
    def end(report, news):
        if news.samples and not sent:
            sent.append(True)
            signal.raise_signal(signal.SIGTERM)

    sent = []
    monkeypatch.setattr(progress.ProgressReport, "update", end)
    assert tyndall("render", "wall.toml", "-o", "out.exr", "--time", "1m").status == 130
    assert "out.exr.checkpoint" in files()
