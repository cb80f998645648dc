import shutil
import warnings
from pathlib import Path

import av
import numpy as np
from PIL import Image

import tyndall
from support.manual import DOCS, Manual

SHRUNK = {
    "--spp 8": "--spp 2",
    "--spp 16": "--spp 6",
    "spp = 16": "spp = 2\nsize = [32, 18]",
    "640x360": "32x18",
    "3840x2160": "96x54",
    "1280x720": "32x18",
    "320x180": "16x10",
    "1-30": "1-2",
    "1-120": "1-3",
    "--technique": "--effort 0.01 --technique",
}


def test_the_tutorial_makes_a_still_a_film_and_a_site(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(DOCS / "loft.glb", tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("error", tyndall.InputWarning)
        Manual("tutorial-interior.md", SHRUNK).follow(others=["python -m http.server"])
    assert "Glass: pbr, solid" in capsys.readouterr().out

    assert Image.open("loft.png").size == (96, 54)
    with av.open("loft.mp4") as film:
        first, _, last = (frame.to_ndarray(format="rgb24").astype(float) for frame in film.decode(video=0))
    assert np.abs(first - last).mean() > 5
    assert "<title>The loft</title>" in Path("site/index.html").read_text("utf-8")

    # Shafts: the sun's own light in the fog is strong in part of the view, and absent from much of it.
    direct = tyndall.load("loft.toml").updated({"sky": None, "render.max_bounces": 1})
    glow = tyndall.render(direct, spp=8, passes=["fog"]).passes["fog"].mean(axis=2)
    assert np.mean(glow > 100) > 0.1 and np.mean(glow < 1) > 0.1
