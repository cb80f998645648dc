"""The live viewer in a browser, against servers on loopback."""

import socket
import subprocess
import sys
from subprocess import PIPE

import numpy as np
import pytest

import tyndall
from support.viewers import DRAWN, canvas_pixels, scene_text, until, wait
from tyndall.server import limits, serve

SIZE = (96, 54)
RECORDING = """
window.heard = [];
window.WebSocket = class extends WebSocket {
  constructor(address) {
    super(address);
    window.socket = this;
    this.addEventListener("message", ({ data }) => heard.push(data));
  }
  send(text) {
    if (!(window.stalled && text.includes('"read"'))) super.send(text);
  }
};
window.header = (data) =>
  JSON.parse(new TextDecoder().decode(data.slice(4, 4 + new DataView(data).getUint32(0, true))));
"""
PLAIN_BROWSER = """
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
  return kind === "2d" ? getContext.call(this, kind, ...rest) : null;
};
// What a page lacks over plain HTTP.
for (const name of ["VideoDecoder", "ImageDecoder", "caches"]) delete window[name];
for (const name of ["xr", "clipboard", "gpu"]) delete Navigator.prototype[name];
for (const name of ["subtle", "randomUUID"]) delete Crypto.prototype[name];
"""
COUNTING = """
import gc, sys
from tyndall.server import editions, serve
editions._PAUSE = 0
with serve(sys.argv[1]) as server:
    print(server.url, flush=True)
    for _ in sys.stdin:
        gc.collect()
        sys._clear_type_cache()
        print(sys.getallocatedblocks(), flush=True)
"""
CHURN = """async (edits) => {
  const visit = async (message) => {
    const socket = new WebSocket(`ws://${location.host}/live`);
    await new Promise((resolve) => (socket.onmessage = resolve));
    socket.send(JSON.stringify(message));
    socket.close();
  };
  for (let made = 0; made < edits; made++) {
    const { edition } = live;
    // Drawing in software is slow, so only some editions are drawn.
    viewer.held = made % 10 !== 9;
    await visit({ type: "slide", slider: "lights.0.intensity", value: edition });
    for (const resting of [true, false, false, false]) await visit({ ...live.looks.last, resting });
    while (live.edition === edition) await new Promise((resolve) => setTimeout(resolve));
  }
}"""


@pytest.fixture
def scene_file(tmp_path):
    file = tmp_path / "yard.toml"
    file.write_text(scene_text())
    return file


def traced(page):
    return canvas_pixels(page, "document.querySelector('.traced').toDataURL()")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def slide(page, name, step):
    page.evaluate(
        "([name, value]) => Object.assign(document.getElementsByName(name)[0], { value }).oninput()", [name, step]
    )


def test_hybrid_shows_the_traced_view_at_rest_and_nothing_from_before_a_move_or_an_edit(pages, scene_file):
    scene_file.write_text(scene_text(bounces=3))
    with serve(scene_file, effort=0.002) as server:
        page = pages.visit(f"{server.url}?mode=hybrid", SIZE, RECORDING)
        wait(page, "live.light.progress === 1 && live.picture?.samples >= 16 && viewer.world.surfaces")
        truth = tyndall.render(server.scene, size=SIZE, spp=32).display()
        assert np.abs(traced(page) - truth).mean() < 3
        assert np.abs(canvas_pixels(page) - truth).mean() < 8
        opacity = "getComputedStyle(document.querySelector('.traced')).opacity"
        wait(page, f"{opacity} === '1'")
        assert page.evaluate(f"() => (viewer.setPose({{ fov: 40 }}), {DRAWN}, {opacity})") == "0"
        wait(page, "live.picture?.final")

        # From here on the server is not heard, so the device has the edit's message alone.
        before = canvas_pixels(page).mean()
        page.evaluate("() => { window.old = heard.splice(0); window.hear = socket.onmessage; socket.onmessage = null }")
        page.evaluate("() => { window.stalled = true }")
        server.update(server.scene.updated({"lights.0.intensity": 2}))
        wait(page, "heard.some((data) => header(data).type === 'scene')")
        page.evaluate("() => hear({ data: heard.find((data) => header(data).type === 'scene') })")
        wait(page, "live.edition === 2")
        assert page.evaluate(f"() => {opacity}") == "0"
        assert canvas_pixels(page).mean() < 0.5 * before

        version = page.evaluate("() => viewer.baked.version")
        late = "old.filter((data) => ['layout', 'light', 'picture'].includes(header(data).type))"
        assert page.evaluate(f"() => {late}.map((data) => hear({{ data }})).length") > 3
        page.evaluate("() => live.link.handled")
        assert page.evaluate(f"() => [viewer.baked.version, live.picture, {opacity}]") == [version, None, "0"]
        assert not page.errors
        page.close()


def test_with_the_server_killed_it_goes_on_drawing_and_then_catches_up(pages, scene_file):
    command = [sys.executable, "-m", "tyndall", "serve", scene_file, "--port", "0"]
    with subprocess.Popen(command, stdout=PIPE, text=True) as process:
        try:
            link = process.stdout.readline().split()[-1]
            page = pages.visit(link, SIZE)
            wait(page, "live.picture && viewer.world.surfaces")
        finally:
            process.kill()
    wait(page, "notice.textContent.includes('Reconnecting')")
    before = canvas_pixels(page)
    page.evaluate("() => viewer.setPose({ position: [-3, 1, 2] })")
    moved = canvas_pixels(page)
    assert moved.mean() > 20
    assert np.abs(moved - before).mean() > 5

    scene_file.write_text(scene_text(sun=2))
    with serve(scene_file, port=int(link.rstrip("/").rpartition(":")[2])) as server:
        wait(page, "notice.hidden && live.picture?.samples >= 16")
        truth = tyndall.render(server.scene.updated({"camera.position": (-3, 1, 2)}), size=SIZE, spp=16).display()
        assert np.abs(traced(page) - truth).mean() < 3
        assert canvas_pixels(page).mean() < 0.5 * moved.mean()

        page.evaluate("() => { window.loss = viewer.renderer.getContext().getExtension('WEBGL_lose_context') }")
        page.evaluate("() => loss.loseContext()")
        wait(page, "live.mode === 'cloud' && live.picture")
        page.evaluate("() => loss.restoreContext()")
        wait(page, "live.mode === 'hybrid'")
        page.evaluate("() => viewer.dispatchEvent(new Event('overloaded'))")
        wait(page, "live.mode === 'cloud' && viewer.paused && live.picture")
        page.select_option("[name=mode]", "device", force=True)
        wait(page, "live.mode === 'device' && !viewer.paused && !live.picture")
    page.close()


def test_without_webgl_it_falls_back_to_cloud_and_can_edit_under_a_prefix(pages, scene_file, tmp_path):
    port = free_port()
    with serve(scene_file, port=port, public_url=f"http://127.0.0.1:{port}/fog/live/") as server:
        page = pages.visit(server.edit_url, SIZE, PLAIN_BROWSER)
        wait(page, "live.mode === 'cloud' && live.picture && notice.hidden")
        start = page.evaluate("() => viewer.pose().position")
        page.evaluate("() => viewer.canvas.focus()")
        page.keyboard.down("ArrowLeft")
        wait(page, f"Math.abs(viewer.pose().position[0] - {start[0]}) > 1")
        page.keyboard.up("ArrowLeft")
        slide(page, "lights.0.intensity", 600)
        wait(
            page, "live.picture.edition === 2 && live.picture.samples >= 16 && live.picture.look === live.looks.number"
        )
        scene = tyndall.load(scene_file).updated({"lights.0.intensity": 40})
        truth = tyndall.render(scene.updated({"camera": page.evaluate("() => viewer.pose()")}), size=SIZE, spp=16)
        assert np.abs(traced(page) - truth.display()).mean() < 3
        assert not [url for url in page.requests if "/data/" in url or not url.startswith(server.edit_url)]

        with page.expect_download() as download:
            page.get_by_text("Download scene").dispatch_event("click")
        download.value.save_as(tmp_path / download.value.suggested_filename)
        assert tyndall.load(tmp_path / "yard-edited.toml") == scene

        scene_file.write_text("<b>bold</b> = 1")
        wait(page, "notice.textContent.includes('<b>bold</b>') && !notice.querySelector('b') && live.picture")
        assert not page.errors
        page.close()


def test_without_websockets_it_draws_the_bundle_and_its_light(pages, scene_file):
    scene_file.write_text(scene_text(bounces=3))
    blocked = "window.WebSocket = class { constructor() { setTimeout(() => this.onclose({ code: 1006 })) } close() {} }"
    with serve(scene_file, effort=0.002) as server:
        until(lambda: server.status.light == 1)
        page = pages.visit(server.url, SIZE, blocked)
        wait(page, "live.mode === 'device' && viewer.baked.loaded && viewer.world.surfaces")
        page.close()


def test_a_stalled_viewer_fills_no_queue_and_memory_is_flat_over_1000_connects_and_200_edits(pages, scene_file):
    with subprocess.Popen([sys.executable, "-c", COUNTING, scene_file], stdin=PIPE, stdout=PIPE, text=True) as process:
        link = process.stdout.readline().strip()
        stalled = pages.visit(link, SIZE, f"{RECORDING}{PLAIN_BROWSER}; window.stalled = true")
        page = pages.visit(f"{link}?mode=hybrid", (32, 18))
        wait(page, "live.picture && viewer.world.surfaces")
        inspector = page.context.new_cdp_session(page.page)

        def churn(edits):
            page.evaluate(CHURN, edits)
            wait(page, "live.picture?.final")
            print(file=process.stdin, flush=True)
            inspector.send("HeapProfiler.collectGarbage")
            held = page.evaluate("() => [viewer.renderer.info.memory, viewer.renderer.info.programs.length]")
            return int(process.stdout.readline()), inspector.send("Runtime.getHeapUsage")["usedSize"], held

        before, after = churn(10), churn(200)
        assert after[0] - before[0] < 4000
        assert after[1] - before[1] < 1e6
        assert after[2] == before[2]
        since_connecting = "heard.length - heard.findLastIndex((data) => header(data).type === 'welcome')"
        assert stalled.evaluate(f"() => {since_connecting}") <= limits.UNREAD_MESSAGES
        stalled.close()
        page.close()
