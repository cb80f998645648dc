import os
import signal

import pytest

from tyndall.jobs import devices, tracers

# A shell starts a background job with Ctrl-C ignored, and tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _steady_device(monkeypatch):
    """`auto` means the CPU in tests, or else what `make test-gpu` names."""
    choose, device = devices.choose_gpu, os.environ.get("TYNDALL_TEST_DEVICE", "cpu")
    for module in (devices, tracers):
        monkeypatch.setattr(module, "choose_gpu", lambda name: choose(device if name == "auto" else name))


@pytest.fixture(autouse=True)
def _own_shelf(monkeypatch, tmp_path_factory, request):
    """Checkpoints stay out of the user's cache, and out of other tests' sight."""
    folder = tmp_path_factory.getbasetemp() / "shelves" / str(id(request.node))
    monkeypatch.setattr("tyndall.jobs.checkpoints.cache_folder", lambda: folder)
