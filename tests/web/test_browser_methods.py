"""`render` and `compare` through the viewer."""

import asyncio
import math
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import tyndall
from tyndall.browser import chromium
from tyndall.image.difference import mean_error

WALL = tyndall.Scene(
    camera=tyndall.Camera(position=(0, 0, 5), look_at=(0, 0, 0), fov=1),
    render=tyndall.RenderSettings(size=(24, 16), max_bounces=1, exposure=0, spp=4),
    lights=[tyndall.Sun(direction=(0, 0, -1), color=(1, 0.5, 0), intensity=2e6 * math.pi)],
    objects=[tyndall.Rect(direction=(0, 0, 1), size=(1, 1))],
    fog=[tyndall.BoxFog(size=20, density=0.1, albedo=0)],
)


def test_the_picture_is_linear_and_unclamped_also_inside_an_event_loop():
    async def cell():
        return tyndall.render(WALL, method="realtime")

    with ThreadPoolExecutor() as pool:
        pixels = np.asarray(pool.submit(asyncio.run, cell()).result())
    assert pixels.shape == (16, 24, 3) and pixels.dtype == np.float32
    assert pixels.mean(axis=(0, 1)) == pytest.approx(np.multiply((1e6, 5e5, 0), math.exp(-1.5)), rel=0.005)


@pytest.mark.parametrize(
    "camera",
    [
        {"position": (1, 2, 3), "look_at": (0.3, 0, 0), "fov": 30, "shift": (0.2, -0.1)},
        {"position": (0.2, 0.1, 3), "look_at": (0.2, 0.1, 0), "up": (0, 0, 1)},
        {"position": (1, 2, 3), "look_at": (0, 0, 0), "up": (1, 1, 0), "type": "orthographic", "height": 2},
    ],
)
def test_every_camera_sees_what_the_path_tracer_does_with_smooth_edges(camera):
    scene = WALL.updated({"camera": camera, "render.size": (48, 32)})
    drawn = np.asarray(tyndall.render(scene, method="realtime"))
    assert mean_error(drawn, tyndall.render(scene, spp=256)) < 3


def test_a_floor_with_a_corner_level_with_the_eye_is_whole():
    floor = tyndall.Rect(direction=(0, 1, 0), size=(12, 12))
    camera = tyndall.Camera(position=(0, 1, 6), look_at=(0, 1, 0), fov=60)
    lamp = tyndall.PointLight(position=(1, 2, 0), intensity=10)
    scene = WALL.updated({"camera": camera, "objects": [floor], "lights": [lamp], "fog": [], "render.size": (48, 32)})
    assert mean_error(tyndall.render(scene, method="realtime"), tyndall.render(scene, spp=64)) < 4


def test_a_texture_lies_the_right_way_up(tmp_path):
    quarters = np.array([[(255, 0, 0), (0, 128, 0)], [(0, 0, 255), (128, 128, 128)]], np.uint8)
    Image.fromarray(quarters.repeat(150, 0).repeat(150, 1)).save(tmp_path / "four.png")
    (tmp_path / "card.mtl").write_text("newmtl card\nKd 1 1 1\nmap_Kd four.png\n")
    corners = "".join(f"v {2 * u - 1} {2 * v - 1} 0\nvt {u} {v}\n" for u, v in ((0, 0), (1, 0), (1, 1), (0, 1)))
    (tmp_path / "card.obj").write_text(f"mtllib card.mtl\nusemtl card\n{corners}f 1/1 2/2 3/3 4/4\n")
    changes = {"objects": [tyndall.Mesh(file=tmp_path / "card.obj")], "fog": [], "camera.fov": 12}
    scene = WALL.updated(changes | {"lights": [tyndall.Sun(direction=(0, 0, -1), intensity=3)]})
    drawn, traced = (np.asarray(tyndall.render(scene, method=method))[3::9, 5::13] for method in ("realtime", "path"))
    assert drawn == pytest.approx(traced, abs=0.02)


@pytest.mark.parametrize("changes", [{"render.size": (9000, 10)}, {"camera.type": "panorama"}])
def test_what_the_viewer_cannot_draw_is_refused_with_a_remedy(changes):
    with pytest.raises(tyndall.InputError, match="`path` method"):
        tyndall.render(WALL.updated(changes), method="froxel")


def test_without_a_chromium_the_message_says_how_to_get_one(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("TYNDALL_CHROMIUM", raising=False)
    playwright = SimpleNamespace(chromium=SimpleNamespace(executable_path=tmp_path / "absent"))
    with pytest.raises(chromium.BrowserError, match="playwright install chromium"):
        chromium.find_chromium(playwright)


def test_the_report_measures_each_method_and_has_a_working_slider(pages, tmp_path):
    title = "<script>window.hacked = 1</script>"
    found = tyndall.compare(WALL, tmp_path / "report.html", methods=["realtime", "whitted"], spp=4, title=title)
    assert all(entry.error < 1 and entry.seconds > 0 for entry in found.entries.values())
    assert 500 < found.entries["realtime"].bytes < 5000

    page = pages.visit(pages.host.publish({"index.html": (tmp_path / "report.html").read_bytes()}), size=(800, 600))
    assert page.text_content("h1") == title and len(page.requests) == 1
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth)") == [24] * 4
    page.fill("#realtime input", "20")
    assert page.evaluate("getComputedStyle(document.querySelector('.wipe')).getPropertyValue('--at')") == "20%"
