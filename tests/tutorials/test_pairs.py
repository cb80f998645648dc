import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.manual import Manual

SHRUNK = {"(320, 180)": "(48, 27)", "spp=16": "spp=2", "range(20)": "range(2)", "500, 10)": "500, 3)"}


@pytest.mark.filterwarnings("error::tyndall.InputWarning")
def test_the_tutorial_makes_pairs_whose_depth_fits_the_street(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = Manual("tutorial-pairs.md", SHRUNK).follow()

    # The page's own checks hold of these points, which must be of both the ground and the houses.
    heights = names["points"][:, 1]
    assert (heights < 0.001).sum() > 100 and (heights > 1).sum() > 100
    folders = sorted(Path("pairs").iterdir())
    notes = [json.loads((folder / "item.json").read_text()) for folder in folders]
    assert [note["parameters"]["view"] for note in notes] == [0, 0, 0, 1, 1, 1]
    assert {note["exposure"] for note in notes} == {12.8}

    def gap(folder):
        foggy, clear = (np.asarray(Image.open(folder / name), float) for name in ("image.png", "clear.png"))
        return np.abs(foggy - clear).mean()

    assert gap(folders[0]) > gap(folders[1]) > gap(folders[2]) > 0
    assert names["tyndall"].render_many(names["scenes"](), "pairs", passes=notes[0]["options"]["passes"]).skipped == 6
