"""Real Dask worker processes give the picture that one machine does."""

import operator
import os
import socket

import numpy as np
import psutil
import pytest

import tyndall
from support.rooms import BULB, HAZE, PANEL, lumps, room
from tyndall.jobs.cluster import connecting
from tyndall.jobs.progress import Interrupted
from tyndall.rendering import render_each

distributed = pytest.importorskip("distributed")
BUSY = room(finish={"type": "glass"}, lights=[BULB, PANEL], fog=[HAZE, lumps()])
BUSY = BUSY.updated({"render.size": (24, 16), "render.max_bounces": 3})


@pytest.fixture(scope="module")
def client():
    tyndall.render(BUSY, spp=1, device="cpu")  # So that the workers find the kernels compiled.
    with connecting.connected("local", 2) as client:
        yield client


def assert_same(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-12)


def test_a_local_cluster_listens_on_loopback_alone_and_asks_for_a_key(client):
    processes = [psutil.Process(), *map(psutil.Process, client.run(os.getpid).values())]
    listening = [each for process in processes for each in process.net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    with pytest.raises(tyndall.InputError, match="No Dask scheduler"):
        tyndall.render(BUSY, spp=1, cluster=client.scheduler.address)


@pytest.mark.parametrize("method", ["path", "forward"])
def test_the_picture_is_one_machines(client, method):
    options = {"spp": 40, "seed": 3, "method": method, "passes": ["fog", "clear"], "device": "cpu"}
    there, here = tyndall.render(BUSY, cluster=client, **options), tyndall.render(BUSY, **options)
    assert (there.spp, there.device) == (40, "2 workers: cpu")
    assert_same(there, here)
    for name in ("fog", "clear"):
        assert_same(there.passes[name], here.passes[name])
    np.testing.assert_allclose(there.albedo, here.albedo, atol=1e-3)
    assert there.power == pytest.approx(here.power)


def test_a_time_limit(client):
    frame = tyndall.render(BUSY, time=0.2, cluster=client, device="cpu")
    assert_same(frame, tyndall.render(BUSY, spp=frame.spp))


def test_ctrl_c_and_resuming_on_one_machine(client):
    def interrupt(progress):
        if progress.samples:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted):
        tyndall.render(BUSY, spp=50, cluster=client, device="cpu", progress=interrupt)
    reports = []
    assert_same(tyndall.render(BUSY, spp=50, resume=True, progress=reports.append), tyndall.render(BUSY, spp=50))
    assert next(report.samples for report in reports if report.stage == "resuming") > 0


def test_workers_need_no_files_get_each_asset_once_and_keep_the_geometry(client, tmp_path):
    def count_builds():
        from tyndall.world import assembly

        assembly.builds, build = [], assembly._assemble
        assembly._assemble = lambda shapes: assembly.builds.append(1) or build(shapes)

    def builds():
        from tyndall.world import assembly

        return len(assembly.builds)

    def assets_made(dask_scheduler):
        return [key for key, _, end, *_ in dask_scheduler.transition_log if end == "memory" and "-array-" in key]

    np.save(tmp_path / "smoke.npy", np.random.default_rng(0).random((32, 32, 32), np.float32))
    scene = room(fog=[{"type": "grid", "file": tmp_path / "smoke.npy", "density": 1}], lights=[BULB])
    scenes = [scene.updated({"fog.0.density": 1 + index}) for index in range(8)]
    options = {"spp": 2, "size": (8, 8), "device": "cpu"}
    expected = [tyndall.render(each, **options).pixels for each in scenes]

    def refuse_to_read(folder=str(tmp_path)):
        import sys

        def audit(event, arguments):
            assert not (event == "open" and str(arguments[0]).startswith(folder))

        sys.addaudithook(audit)

    client.run(refuse_to_read)
    client.run(count_builds)
    items = ((each, options) for each in scenes)
    assert_same(list(render_each(items, cluster=client, finish=operator.attrgetter("pixels"))), expected)
    assert list(client.run(builds).values()) == [1, 1]
    assert len(client.run_on_scheduler(assets_made)) == 1


def test_items_are_taken_as_needed_and_a_bad_one_loses_none_before_it(client):
    taken = []

    def items():
        for index in range(1000):
            taken.append(index)
            yield room(), {"spp": 0 if index == 20 else 1, "size": (index + 1, 1), "device": "cpu"}

    widths = render_each(items(), cluster=client, finish=lambda frame: frame.size[0])
    assert next(widths) == 1
    assert len(taken) <= 17
    assert [next(widths) for _ in range(19)] == list(range(2, 21))
    with pytest.raises(tyndall.InputError, match="`spp`"):
        next(widths)


def test_a_worker_with_other_kernels_is_refused(client, monkeypatch):
    monkeypatch.setattr("tyndall.jobs.cluster.crew.sources_key", lambda: b"other")
    with pytest.raises(tyndall.InputError, match="another version"):
        tyndall.render(BUSY, spp=1, cluster=client)


def test_a_worker_is_killed_midway(client, monkeypatch):
    monkeypatch.setattr("tyndall.jobs.cluster.tracer._LONGEST", 0.02)
    victims = [psutil.Process(next(iter(client.run(os.getpid).values())))]

    def kill(progress):
        if progress.samples >= 10 and victims:
            victims.pop().kill()

    frame = tyndall.render(BUSY, spp=120, cluster=client, device="cpu", progress=kill)
    assert not victims
    assert_same(frame, tyndall.render(BUSY, spp=120))


@pytest.mark.parametrize("listens", [False, True], ids=["closed", "silent"])
def test_an_unreachable_scheduler_is_a_clear_error(listens, monkeypatch):
    monkeypatch.setattr(connecting, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        if listens:
            own.listen()
        with pytest.raises(tyndall.InputError, match=r"No Dask scheduler can be reached at tcp://127\.0\.0\.1"):
            tyndall.render(room(), spp=1, cluster=f"tcp://127.0.0.1:{own.getsockname()[1]}")


@pytest.mark.parametrize("cluster", ["", 4, True, "missing.json"])
def test_what_names_no_cluster(cluster):
    with pytest.raises(tyndall.InputError, match="scheduler"):
        tyndall.render(room(), spp=1, cluster=cluster)
