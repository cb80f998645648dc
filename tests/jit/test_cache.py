"""Compiled kernels are kept, and a cache that cannot be trusted or written only costs time."""

import subprocess
import sys

import pytest

from tyndall.jit import compiling, kernel


def _doubled(x: int) -> int:
    return 2 * x


def compilations():
    """How many a new process would need."""
    announced = []
    with compiling(lambda: announced.append(True)):
        assert kernel(_doubled)(21) == 42
    return len(announced)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TYNDALL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.usefixtures("folder")
def test_a_kernel_is_compiled_once():
    assert [compilations(), compilations()] == [1, 0]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda code: code[:-9], lambda code: code[:99] + b"?!" + code[101:]])
def test_a_damaged_file_is_replaced(folder, damage):
    compilations()
    (stored,) = folder.rglob("*.bin")
    stored.write_bytes(damage(stored.read_bytes()))
    assert [compilations(), compilations()] == [1, 0]


def test_a_folder_that_cannot_be_written(folder):
    """A file stands in its way, since permissions would not stop an administrator."""
    folder.write_text("")
    assert [compilations(), compilations()] == [1, 1]


def test_a_warm_render_imports_no_compiler():
    script = """
import sys, tyndall
camera = tyndall.Camera(position=(0, 0, 5), look_at=(0, 0, 0))
tyndall.render(tyndall.Scene(camera=camera, sky=tyndall.Sky(), objects=[tyndall.Box()]), spp=1, size=(4, 4))
"""
    exec(script, {})
    subprocess.run([sys.executable, "-c", script + "assert 'numba' not in sys.modules"], check=True)


def test_each_kind_of_processor_has_its_own_code_in_a_shared_cache(folder, monkeypatch):
    compilations()
    monkeypatch.setattr("tyndall.jit.cache.processor", lambda: ("generic", ""))
    assert [compilations(), compilations(), len(list(folder.rglob("*.bin")))] == [1, 0, 2]
