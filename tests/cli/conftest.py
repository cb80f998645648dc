import sys
from typing import NamedTuple

import pytest

from tyndall.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def tyndall(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder that holds `wall.toml`: a wall of 2 nits, 5 m away through black fog."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wall.toml").write_text("""
        camera = {position = [0, 0, 5], look_at = [0, 0, 0], fov = 1}
        views = [{name = "near", position = [0, 0, 1], look_at = [0, 0, 0], fov = 1}]
        render = {size = [8, 6], spp = 64}
        materials.glow = {type = "diffuse", color = 0, emission = 2}
        objects = [{type = "rect", direction = [0, 0, 1], size = 4, material = "glow"}]
        fog = [{type = "box", size = 20, density = 0.1, albedo = 0}]
    """)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tyndall", *arguments])
        with pytest.raises(SystemExit) as leaving:
            main()
        return Outcome(leaving.value.code, *capsys.readouterr())

    return run
