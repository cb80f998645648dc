import json
import re
from pathlib import Path

import numpy as np
import pytest
import trimesh

import tyndall as library
from tyndall.examples import EXAMPLES
from tyndall.scene import read_scene


def picture(source):
    return np.asarray(library.render(library.load(source), spp=2, size=(16, 9)))


def test_init_writes_a_commented_scene_that_renders(tyndall):
    assert tyndall("init").status == 0
    assert "# Extinction per metre" in Path("scene.toml").read_text("utf-8")
    assert picture("scene.toml").max() > 0


def test_init_replaces_a_file_only_when_forced(tyndall):
    Path("scene.toml").write_text("# a day's work")
    assert tyndall("init").status == 2
    assert Path("scene.toml").read_text() == "# a day's work"
    assert tyndall("init", "--force").status == 0
    assert read_scene("scene.toml").lights


@pytest.mark.parametrize("source", ["hall", "crate.stl", "puff.npy"])
def test_what_init_writes_renders_like_its_source(tyndall, source):
    trimesh.creation.box((1, 2, 3)).export("crate.stl")
    np.save("puff.npy", np.arange(24.0).reshape(2, 3, 4))
    assert tyndall("init", source, "-o", "scenes/start.toml").status == 0
    assert read_scene("scenes/start.toml").camera.position is not None
    np.testing.assert_allclose(picture("scenes/start.toml"), picture(source), rtol=1e-4)


def test_info_tells_what_a_model_holds_and_what_is_ignored(tyndall):
    Path("sign.obj").write_text("mtllib sign.mtl\nv 0 0 0\nv 2 0 0\nv 2 3 0\nv 0 3 0\nusemtl paint\nf 1 2 3 4\n")
    Path("sign.mtl").write_text("newmtl paint\nKd 1 0 0\nmap_Kd [bold]lost\x1b.png\n")
    outcome = tyndall("info", "sign.obj")
    assert (outcome.status, outcome.err) == (0, "")
    assert "2 triangles" in outcome.out
    assert "2 x 3 x 0 m" in outcome.out
    assert re.search(r"ignored .*\[bold\]lost\\x1b\.png", outcome.out)


def test_info_on_a_scene_a_volume_and_a_sky(tyndall):
    np.save("puff.npy", np.full((2, 3, 4), 7.0))
    library.Frame(np.full((2, 4, 3), 5, np.float32)).save("sky.exr")
    assert "box, density 0.1" in tyndall("info", "wall.toml").out
    assert "up to 7" in tyndall("info", "puff.npy").out
    assert "5 in the mean" in tyndall("info", "sky.exr").out
    assert tyndall("info", "nothing.glb").status == 2


def test_examples_and_schema_go_to_standard_output(tyndall):
    assert [line.split()[0] for line in tyndall("examples").out.splitlines()] == list(EXAMPLES)
    assert "HeightFog" in json.loads(tyndall("schema").out)["$defs"]


def test_the_code_in_the_manual_runs(tyndall):
    def blocks(page, language):
        text = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8")
        return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)

    exec("\n".join(blocks("python.md", "python")).replace("spp=16", "spp=1").replace("320, 180", "32, 18"), {})
    assert Path("ring.png").exists()
    Path("manual.toml").write_text(blocks("scene.md", "toml")[0])
    assert picture("manual.toml").max() > 0
