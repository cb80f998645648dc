import pytest

import tyndall
from support.viewers import scene_text
from tyndall.server import serve


@pytest.fixture
def scene_file(tmp_path):
    file = tmp_path / "yard.toml"
    file.write_text(scene_text())
    return file


@pytest.fixture
def scene(scene_file):
    return tyndall.load(scene_file)


@pytest.fixture
def server(scene_file):
    with serve(scene_file) as running:
        yield running
