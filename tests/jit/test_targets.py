"""The same kernels on other processors: a plain one without wide vectors, and a CUDA device."""

import importlib
import importlib.metadata
import os
import pkgutil
import re
import subprocess
import sys

import numpy as np
import pytest

import tyndall
from support.rooms import BULB, HAZE, coarse_ball, room
from tyndall.jit import backend
from tyndall.jit.functions import Kernel, Parallel


def every_kernel():
    """Of the renderer, and those of the bakes that a device launches."""
    for name, kind in {"optics": Kernel, "world": Kernel, "trace": Kernel, "bake": Parallel}.items():
        package = importlib.import_module(f"tyndall.{name}")
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for value in vars(importlib.import_module(found.name)).values():
                if isinstance(value, kind) and value.__module__ == found.name:
                    yield pytest.param(value, id=f"{found.name}.{value.__name__}")


def assembler():
    """From NVIDIA's wheel, which only some platforms have."""
    packages = importlib.metadata.distributions(name="nvidia-cuda-nvcc-cu12")
    return next((file.locate() for package in packages for file in package.files if file.stem == "ptxas"), None)


@pytest.mark.parametrize("kernel", list(every_kernel()))
def test_a_kernel_compiles_for_cuda_in_single_precision(kernel, tmp_path):
    """Doubles, which most cards are slow at, are only loaded, added to and stored."""
    launched = isinstance(kernel, Parallel)
    text = kernel.ptx().decode() if launched else backend.ptx(kernel)
    assert (".visible .entry entry(" in text) == launched
    assert not launched or len(set(re.findall(r"entry_param_\d+", text))) == len(kernel.parameters)
    assert ".extern" not in text
    assert set(re.findall(r"^\s*(\w+)\S*\.f64", text, re.MULTILINE)) <= {"ld", "cvt", "add", "st"}
    if ptxas := assembler():
        (tmp_path / "kernel.ptx").write_text(text)
        subprocess.run([ptxas, "-arch=sm_75", "-O0", "--compile-only", "kernel.ptx"], cwd=tmp_path, check=True)


def test_a_generic_processor_draws_the_same_picture(tmp_path):
    scene = room(things=[coarse_ball("glass")], paints={"glass": {"type": "glass"}}, lights=[BULB], fog=[HAZE])
    scene.save(tmp_path / "room.toml")
    script = "import numpy, tyndall; numpy.save('room', tyndall.render(tyndall.load('room.toml'), method='whitted'))"
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"NUMBA_CPU_NAME": "generic"}, check=True
    )
    here = np.asarray(tyndall.render(scene, method="whitted"))
    assert np.isclose(np.load(tmp_path / "room.npy"), here, rtol=1e-3).mean() > 0.99
