"""The GPU's kernels and launch plan, played by the CPU, and what happens when a GPU is missing or fails."""

import dataclasses
import gc
import sys

import numpy as np
import pytest

import tyndall
from support.rooms import room
from tyndall.jit import Array, Record, parallel
from tyndall.jobs import devices, order, tracers
from tyndall.jobs.devices import GpuError, choose_device, choose_gpu
from tyndall.jobs.gpu import finding, trial
from tyndall.jobs.progress import Interrupted
from tyndall.trace.film import Film

fake_cuda = pytest.importorskip("support.fake_cuda")
SCENE = trial.trial_scene().updated({"render.size": (24, 20)})


def trial_that(monkeypatch, script):
    monkeypatch.setattr(finding, "_TRIAL", (sys.executable, "-c", script))


@pytest.fixture
def cuda(monkeypatch, tmp_path):
    for module in (devices, tracers):
        monkeypatch.setattr(module, "choose_gpu", choose_gpu)
    monkeypatch.setattr(finding, "cache_folder", lambda: tmp_path)
    trial_that(monkeypatch, "pass")
    return fake_cuda.FakeCuda(monkeypatch)


def assert_alike(found, expected):
    """Code that is compiled twice rounds in two ways, so a few paths part."""
    assert np.isclose(found, expected, rtol=1e-3, atol=1e-6).mean() > 0.95
    assert np.mean(found) == pytest.approx(np.mean(expected), rel=0.01)


@pytest.mark.usefixtures("cuda")
@pytest.mark.parametrize("at_once", [1 << 19, 100], ids=["many samples at once", "a few rows at once"])
def test_the_launch_plan_draws_the_cpus_picture(at_once, monkeypatch):
    plans = []

    def with_several_batches(*arguments):
        plans.append(dataclasses.replace(trial.plan_with_every_strategy(*arguments), caustic_batches=3))
        return plans[-1]

    monkeypatch.setattr(order, "plan_render", with_several_batches)
    monkeypatch.setattr("tyndall.jobs.gpu.tracer._PATHS_AT_ONCE", at_once)
    gpu, cpu = (tyndall.render(SCENE, spp=5, passes=["fog"], device=device) for device in ("auto", "cpu"))
    assert all(plan.ordinary and plan.caustic and plan.guide.merge_radius for plan in plans)
    assert (gpu.device, cpu.device, gpu.spp) == ("cuda (Paper Card)", "cpu", 5)
    assert_alike(gpu.pixels, cpu.pixels)
    assert_alike(gpu.passes["fog"], cpu.passes["fog"])
    assert_alike(gpu.albedo.astype(float), cpu.albedo.astype(float))


def test_slow_launches_are_kept_small_and_change_nothing(cuda, monkeypatch):
    whole = tyndall.render(SCENE, spp=2, device="cuda")
    monkeypatch.setattr("tyndall.jobs.gpu.device._FEWEST_ITEMS", 100)
    monkeypatch.setattr("tyndall.jobs.gpu.device._LAUNCH_SECONDS", 0)
    cuda.launches.clear()
    np.testing.assert_array_equal(tyndall.render(SCENE, spp=2, device="cuda"), whole)
    assert max(threads for _, threads in cuda.launches) == 128


def test_ctrl_c_between_launches_and_resuming(cuda, monkeypatch, tmp_path):
    def interrupt(kernel):
        if kernel.__name__ == "trace_sample" and sum(name == "trace_sample" for name, _ in cuda.launches) == 7:
            raise KeyboardInterrupt
        return fake_cuda.DONE

    monkeypatch.setattr("tyndall.jobs.gpu.tracer._PATHS_AT_ONCE", 100)
    options = {"spp": 20, "checkpoint": tmp_path / "a.checkpoint"}
    cuda.before_launch = interrupt
    with pytest.raises(Interrupted) as stop:
        tyndall.render(SCENE, device="cuda", **options)
    assert stop.value.frame.spp == 1
    assert_alike(
        tyndall.render(SCENE, device="cpu", resume=True, **options), tyndall.render(SCENE, spp=20, device="cpu")
    )


def test_finding_no_gpu_keeps_no_film_alive(cuda, monkeypatch):
    monkeypatch.setattr(finding, "_has_driver", lambda: False)
    gc.collect()
    films = [each for each in gc.get_objects() if type(each) is Film]
    assert tyndall.render(SCENE, spp=1).device == "cpu"
    assert sum(type(each) is Film for each in gc.get_objects()) == len(films)


def test_geometry_is_sent_once_and_the_rest_is_freed(cuda):
    held = []
    for intensity in (1, 2, 3):
        tyndall.render(SCENE.updated({"lights.0.intensity": intensity}), spp=1, size=(4, 4), device="cuda")
        gc.collect()
        # The buffers are kept, so that no address is used twice.
        held.append(cuda.memory.copy())
    assert len(held[0]) == len(held[1]) == len(held[2])
    new = sum(len(buffer) for address, buffer in held[2].items() if address not in held[0])
    assert 0 < new < 0.05 * sum(map(len, held[2].values())), "only the lights are sent again"


class _Term(Record):
    values: Array[float]


class _Sum(Record):
    terms: Array[_Term]
    out: Array[float]


@parallel
def _add_terms(index: int, sum_: _Sum, scale: float) -> None:
    sum_.out[index] += (sum_.terms[0].values[index] + sum_.terms[1].values[index]) * scale


@pytest.mark.usefixtures("cuda")
@pytest.mark.parametrize("name", ["cpu", "cuda"])
def test_a_device_does_each_item_once_on_its_own_copies(name):
    device = choose_device(name, lambda jobs: [job() for job in jobs])
    ramp, out = np.arange(1001, dtype=np.float32), device.array(np.ones(1001, np.float32))
    sum_ = _Sum(terms=[_Term(values=ramp), _Term(values=2 * ramp)], out=out)
    device.launch(_add_terms, 1000, sum_, 0.5)
    np.testing.assert_array_equal(out.read(), [*(1 + 1.5 * ramp[:1000]), 1])
    if name == "cuda":
        ramp[:] = 0
        device.launch(_add_terms, 1000, sum_, 0.5)
        assert out.read()[10] == 31


def test_the_trial_passes_a_sound_gpu_and_fails_one_that_is_3_percent_off(cuda, monkeypatch):
    gpu, flush = choose_gpu("cuda"), trial.GpuTracer.flush
    monkeypatch.setattr(trial, "_SAMPLES", 4)
    trial.check(gpu)

    def biased(tracer):
        flush(tracer)
        tracer._exposure.film.light *= 1.03

    monkeypatch.setattr(trial.GpuTracer, "flush", biased)
    with pytest.raises(GpuError, match="differs from the CPU's by 3"):
        trial.check(gpu)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("exit('the picture is wrong.')", "picture is wrong"),
        ("import os; os._exit(139)", "139"),
        ("while 1: 0", "done"),
    ],
    ids=["wrong", "crashes", "hangs"],
)
def test_a_gpu_that_fails_its_trial_is_not_used(cuda, monkeypatch, script, words):
    trial_that(monkeypatch, script)
    monkeypatch.setattr(finding, "_TRIAL_SECONDS", 0.2 if words == "done" else 60)
    with pytest.warns(UserWarning, match=f"The CPU does the work.*{words}"):
        assert tyndall.render(room(), spp=1).device == "cpu"
    with pytest.raises(tyndall.InputError, match=words):
        tyndall.render(room(), spp=1, device="cuda")
    assert not cuda.launches


def test_a_trial_is_remembered_by_later_runs(cuda, monkeypatch):
    assert choose_gpu("auto")
    trial_that(monkeypatch, "exit(1)")
    fake_cuda.FakeCuda(monkeypatch)
    assert choose_gpu("auto")


def test_out_of_memory(cuda):
    cuda.capacity = 50_000
    with pytest.raises(GpuError, match="out of memory"):
        tyndall.render(SCENE, spp=2, device="cuda")
    with pytest.warns(UserWarning, match="The CPU takes over, as the GPU is out of memory"):
        frame = tyndall.render(SCENE, spp=2)
    assert frame.device == "cpu"
    np.testing.assert_array_equal(frame, tyndall.render(SCENE, spp=2, device="cpu"))


def test_auto_goes_on_when_a_gpu_fails_midway(cuda, monkeypatch):
    monkeypatch.setattr("tyndall.jobs.gpu.tracer._MOST_PASSES", 1)
    fault = fake_cuda.driver.CUresult.CUDA_ERROR_ILLEGAL_ADDRESS
    cuda.before_launch = lambda _: fault if len(cuda.launches) > 20 else fake_cuda.DONE
    with pytest.warns(UserWarning, match="ILLEGAL_ADDRESS"):
        frame = tyndall.render(SCENE, spp=6)
    np.testing.assert_array_equal(frame, tyndall.render(SCENE, spp=6, device="cpu"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("words", ["no NVIDIA driver", "compute capability 6.0"])
def test_without_a_gpu_auto_is_the_cpu_and_cuda_is_refused(cuda, monkeypatch, words):
    cuda.capability = 6
    monkeypatch.setattr(finding, "_has_driver", lambda: "driver" not in words)
    assert tyndall.render(room(), spp=1).device == "cpu"
    with pytest.raises(tyndall.InputError, match=words):
        tyndall.render(room(), spp=1, device="cuda")
