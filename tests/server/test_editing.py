"""Edits from a file, a slider and Python."""

import io
import zipfile

import httpx
import numpy as np
import pytest

import tyndall
from support.viewers import Viewer, manifest_of, scene_text, until
from tyndall import InputError, Mesh
from tyndall.server import serve, show

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 {} 0\nf 1 2 3\n"


def sun_of(news):
    return next(slider["value"] for slider in news.sliders if slider["id"] == "lights.0.intensity")


def download(server):
    return httpx.get(f"{server.edit_url}download", trust_env=False, timeout=120)


def test_each_kind_of_edit_reaches_every_viewer_and_leaves_the_geometry_alone(server, scene, scene_file):
    def rename_over():
        scene_file.with_suffix(".tmp").write_text(scene_text(sun=50))
        scene_file.with_suffix(".tmp").replace(scene_file)

    with Viewer(server.url) as one, Viewer(server.url) as other:
        last = manifest_of(one.next("scene"))
        edits = {
            30: lambda: one.send(type="slide", slider="lights.0.intensity", value=30),
            20: lambda: one.send(type="reset"),
            40: lambda: scene_file.write_text(scene_text(sun=40)),
            50: rename_over,
            60: lambda: server.update(scene.updated({"lights.0.intensity": 60})),
        }
        for edition, (intensity, edit) in enumerate(edits.items(), 2):
            edit()
            news = [viewer.next("scene", edition=edition) for viewer in (one, other)]
            assert sun_of(news[0]) == sun_of(news[1]) == server.scene.lights[0].intensity == intensity
            manifest = manifest_of(news[0])
            assert [key for key in manifest if manifest[key] != last[key]] == ["lights"]
            last = manifest


def test_a_broken_file_is_reported_while_the_last_good_scene_stays(server, scene_file):
    with Viewer(server.url) as viewer:
        viewer.next("scene")
        scene_file.write_text(scene_text().replace("intensity", "intensty"))
        assert "did you mean `intensity`" in viewer.next("problem").text
        viewer.send(type="slide", slider="lights.0.intensity", value=30)
        viewer.next("scene", edition=2)
        with Viewer(server.url) as newcomer:
            assert sun_of(newcomer.next("scene")) == 30
            assert "intensty" in newcomer.next("problem").text
        scene_file.unlink()
        assert "no such file" in viewer.next("problem").text
        scene_file.write_text(scene_text(sun=5))
        viewer.next("problem", text=None)
        assert server.scene.lights[0].intensity == 5


def test_saving_a_model_that_the_scene_uses_is_an_edit(scene_file):
    model = scene_file.with_name("sail.obj")
    model.write_text(TRIANGLE.format(3))
    scene_file.write_text(scene_text() + '[[objects]]\ntype = "mesh"\nfile = "sail.obj"\n')
    with serve(scene_file) as server, Viewer(server.url) as viewer:
        low = manifest_of(viewer.next("scene"))["bounds"]
        model.write_text(TRIANGLE.format(12))
        assert manifest_of(viewer.next("scene", edition=2))["bounds"][1][1] - low[1][1] == pytest.approx(9, abs=0.01)
        assert 'file = "sail.obj"' in download(server).text


def test_the_download_is_the_edited_scene(server, scene, scene_file):
    with Viewer(server.url) as viewer:
        viewer.next("scene")
        viewer.send(type="slide", slider="lights.0.intensity", value=30)
        viewer.next("scene", edition=2)
    response = download(server)
    assert "yard-edited.toml" in response.headers["content-disposition"]
    scene_file.with_name("copy.toml").write_bytes(response.content)
    assert tyndall.load(scene_file.with_name("copy.toml")) == scene.updated({"lights.0.intensity": 30})
    assert scene_file.read_text() == scene_text()


def test_arrays_are_downloaded_with_their_scene(scene, tmp_path):
    with serve(scene.updated({"objects.1": Mesh(vertices=np.eye(3), faces=[[0, 1, 2]])})) as server:
        zipfile.ZipFile(io.BytesIO(download(server).content)).extractall(tmp_path / "out")
    assert (np.load(tyndall.load(tmp_path / "out" / "scene.toml").objects[1].file)["vertices"] == np.eye(3)).all()


def test_the_exposure_holds_through_an_edit_but_follows_a_new_scene(scene):
    scene = scene.updated({"render.exposure": None})
    with serve(scene) as server, Viewer(server.url) as viewer:
        exposures = [manifest_of(viewer.next("scene"))["look"]["ev100"]]
        for edition, factor in ((2, 2), (3, 1024)):
            server.update(scene.updated({"lights.0.intensity": 20 * factor}))
            exposures.append(manifest_of(viewer.next("scene", edition=edition))["look"]["ev100"])
    assert np.subtract(exposures, exposures[0]) == pytest.approx([0, 0, 10], abs=0.05)


def test_a_bad_update_raises_and_changes_nothing(server, scene):
    for bad in ("hall", scene.updated({"fog.0": {"type": "uniform"}})):
        with pytest.raises(InputError):
            server.update(bad)
    assert server.scene == scene
    server.close()
    with pytest.raises(InputError, match="closed"):
        server.update(scene)


def test_a_notebook_gets_a_frame_and_reruns_leave_no_pile_of_servers(scene):
    servers = [show(scene, height=300) for _ in range(5)]
    try:
        assert f'<iframe src="{servers[-1].edit_url}"' in servers[-1]._repr_html_()
        assert "300px" in servers[-1]._repr_html_()
        assert ["closed" in repr(server) for server in servers] == [True, False, False, False, False]
        until(lambda: servers[-1].status.edition == 1)
    finally:
        for server in servers:
            server.close()
