"""What viewers are sent in each mode, and what they cost."""

import itertools
from contextlib import ExitStack

import numpy as np
import pytest

import tyndall
from support.viewers import Viewer, manifest_of, pixels_of, until
from tyndall import GridFog
from tyndall.server import editions, limits, serve, session
from tyndall.server.light import Chunk, Light, SharedLight


def test_a_resting_view_improves_until_it_is_the_path_traced_picture(server, scene):
    place = {"position": [-3, 1, 2], "look_at": [1, 0.5, 0]}
    with Viewer(server.url) as viewer:
        viewer.look(7, resting=True, size=(48, 40), **place)
        last = viewer.next("picture", final=True)
    samples = [news.samples for news in viewer.seen if news.type == "picture"]
    assert (last.look, samples) == (7, sorted(set(samples)))
    assert samples[0] <= 16 < 256 == samples[-1]
    truth = tyndall.render(scene.updated({"camera": place}), size=(48, 40), spp=256).display()
    assert np.abs(pixels_of(last) - truth.astype(int)).mean() < 2.5


def test_only_cloud_mode_gets_frames_while_moving_and_only_the_others_light(server):
    with Viewer(server.url) as hybrid, Viewer(server.url) as device, Viewer(server.url) as cloud:
        hybrid.look(mode="hybrid")
        device.look(mode="device", resting=True)
        for number in range(3):
            cloud.look(number, mode="cloud", position=[number, 2, 5])
            assert pixels_of(cloud.next("picture", look=number)).shape == (18, 32, 3)
        for viewer in (hybrid, device):
            viewer.next("light", progress=1)
            with pytest.raises(TimeoutError):
                viewer.receive(timeout=0.1)
    kinds = [{news.type for news in viewer.seen} - {"welcome", "scene", "alive"} for viewer in (hybrid, device, cloud)]
    assert kinds == [{"layout", "light"}, {"layout", "light"}, {"picture"}]


def test_light_is_shared_and_then_there_are_only_keep_alives(scene, monkeypatch):
    monkeypatch.setattr(session, "_KEEP_ALIVE", 0.05)
    scene = scene.updated({"render.max_bounces": 3})
    with serve(scene, effort=0.002) as server, Viewer(server.url) as early, Viewer(server.url) as late:
        early.look()
        early.next("light", progress=1)
        late.look()
        late.next("light", progress=1)
        for number in range(2, 5):
            early.look(number, position=[number, 2, 5])
            assert early.receive().type == "alive"
        server.update(scene.updated({"camera.fov": 30}))
        early.next("scene", edition=2)
        assert early.receive().type == "alive"

    def chunks(viewer):
        lights = [news for news in viewer.seen if news.type == "light"]
        ends = [itertools.pairwise(np.cumsum([0, *news.sizes])) for news in lights]
        return {news.payload[a:b].tobytes() for news, spans in zip(lights, ends, strict=True) for a, b in spans}

    assert set() < chunks(late) <= chunks(early)


@pytest.mark.parametrize("mode", ["hybrid", "cloud"])
def test_nothing_from_before_an_edit_is_sent_after_it(server, scene, mode):
    with Viewer(server.url) as viewer:
        viewer.look(mode=mode, resting=True)
        for edition in range(2, 8):
            viewer.next("picture", edition=edition - 1)
            server.update(scene.updated({"lights.0.intensity": 20 * (edition % 2) + 1e-3}))
        viewer.next("picture", edition=7)
    edition = None
    for news in viewer.seen:
        edition = news.edition if news.type == "scene" else edition
        assert getattr(news, "edition", edition) == edition
        if news.type == "picture":
            assert (pixels_of(news).mean() > 20) == (edition % 2 == 1)


def test_a_viewer_that_stops_reading_holds_up_no_one_and_then_skips_ahead(server, scene, monkeypatch):
    monkeypatch.setattr(editions, "_PAUSE", 0)
    with Viewer(server.url) as stalled, Viewer(server.url) as other:
        stalled.look(resting=True)
        other.next("scene")
        for edition in range(2, 41):
            server.update(scene.updated({"lights.0.intensity": edition}))
            other.next("scene", edition=edition)
        with pytest.raises(TimeoutError):
            while stalled.receive(timeout=0.1, read=False):
                pass
        assert len(stalled.seen) == limits.UNREAD_MESSAGES
        stalled.send(type="read")
        assert stalled.receive().edition == 40


def test_resting_viewers_take_turns_with_the_films(server):
    with ExitStack() as stack:
        viewers = [stack.enter_context(Viewer(server.url)) for _ in range(6)]
        viewers[0].look(resting=True, size=(200, 150))
        viewers[1].look(resting=True, size=(200, 150))
        for large in viewers[:2]:
            large.next("picture", samples=8)
        for small in viewers[2:]:
            small.look(resting=True, size=(16, 9))
        for small in viewers[2:]:
            small.next("picture", final=True)
        for large in viewers[:2]:
            with pytest.raises(TimeoutError):
                while True:
                    assert not getattr(large.receive(timeout=0.01), "final", False)


def test_a_moving_viewers_light_is_rationed_until_it_rests(scene, monkeypatch):
    monkeypatch.setattr(limits, "LIGHT_BYTES_PER_SECOND", 1)
    chunks = {str(index): Chunk(1, (index, 0, 0), bytes(10_000), 0) for index in range(30)}
    monkeypatch.setattr(SharedLight, "light", Light(None, chunks, 0.5, "unfinished"))
    monkeypatch.setattr(SharedLight, "is_ready", lambda _: False)
    with serve(scene) as server, Viewer(server.url) as viewer:
        viewer.look()
        viewer.next("light")
        with pytest.raises(TimeoutError):
            while True:
                viewer.receive(timeout=0.2)
        assert sum(news.bytes for news in viewer.seen if news.type == "light") <= limits.LIGHT_BYTES_AT_ONCE
        viewer.look(2, resting=True)
        while sum(len(news.sizes) for news in viewer.seen if news.type == "light") < len(chunks):
            viewer.next("light")


def test_slow_parts_follow_and_an_edit_takes_the_panoramas_away(scene):
    cloud = GridFog(values=np.ones((2, 2, 2)), size=1, position=(0, 2, 0))
    scene = scene.updated({"fog.0": cloud, "views.0": {"name": "near", "position": (0, 1, 3), "look_at": (0, 0, 0)}})

    def manifest_with(part):
        return until(lambda: (manifest := manifest_of(viewer.next("scene")))[part] and manifest)

    with serve(scene, effort=0.01) as server, Viewer(server.url) as viewer:
        first = manifest_with("panoramas")
        assert first["grids"]
        server.update(scene.updated({"lights.0.intensity": 5}))
        edited = manifest_of(viewer.next("scene", edition=2))
        assert (edited["grids"], edited["panoramas"]) == (first["grids"], None)
        last = manifest_with("panoramas")
        assert last["panoramas"] != first["panoramas"]
        assert server.status.problem is None


def test_a_fit_follows_edits_after_its_viewer_has_turned_to_another_technique(scene):
    scene = scene.updated({"fog.0": GridFog(values=np.ones((2, 2, 2)), size=1, position=(0, 2, 0))})

    def fit_other_than(old):
        return until(lambda: (fit := manifest_of(viewer.next("scene"))["fit"]) != old and fit)

    with serve(scene, effort=0.01) as server, Viewer(server.url) as viewer:
        viewer.look(1, technique="analytic")
        first = fit_other_than(None)
        viewer.look(2, "cloud")
        viewer.next("picture")
        server.update(scene.updated({"fog.0.density": 3}))
        assert fit_other_than(first) != first
