"""The exported site, in a browser."""

import gzip
import io
import json
import tomllib

import numpy as np
import pytest
from PIL import Image

import tyndall
from support.pages import bundled
from tyndall import bundle

TITLE = '<img src=x onerror="window.hacked=1"> & $title'
SCENE = tyndall.Scene(
    camera=tyndall.Camera(position=(1000, 1, 4), look_at=(1000, 1, 0)),
    render=tyndall.RenderSettings(size=(80, 45), spp=12, max_bounces=1, exposure=1),
    objects=[tyndall.Box(position=(1000, -0.1, 0), size=(20, 0.2, 20)), tyndall.Box(position=(999, 0.5, 0))],
    lights=[tyndall.SpotLight(position=(1000, 4, 0), look_at=(1000, 0, 0), intensity=200)],
    fog=[tyndall.BoxFog(position=(1000, 2, 0), size=(10, 4, 10), density=0.1)],
)
SIZE = (160, 90)
COUNT_FRAMES = """addEventListener("DOMContentLoaded", () => {
  window.drawn = 0;
  viewer.addEventListener("frame", () => drawn++);
})"""
BARE = "nav, aside, h1, p, progress, #poster { display: none !important }"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    tyndall.export(SCENE, folder, techniques=["froxel", "billboard"], title=TITLE, effort=0.02)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def at_rest(page):
    page.wait_for_function("drawn > 0 && viewer.queue.progress === 1 && !viewer.request")
    return page


def visit(pages, files, ending="", **options):
    return pages.visit(pages.host.publish(files) + ending, **{"size": SIZE, "before": COUNT_FRAMES} | options)


@pytest.fixture(scope="module")
def loaded(pages, site):
    return at_rest(
        visit(pages, site, "#quality=medium", has_touch=True, permissions=["clipboard-read", "clipboard-write"])
    )


@pytest.fixture
def page(loaded):
    loaded.evaluate("viewer.controls.mode = 'orbit'; viewer.home(); viewer.change({density: 1, technique: 'froxel'})")
    yield at_rest(loaded)
    assert not loaded.errors


def pose(page):
    return {key: np.array(value) for key, value in at_rest(page).evaluate("viewer.pose()").items()}


def picture(page):
    return np.asarray(Image.open(io.BytesIO(page.screenshot(style=BARE))).convert("RGB"), float)


def drag(page, right, down):
    page.mouse.move(20, 10)
    page.mouse.down()
    page.mouse.move(20 + right, 10 + down)
    page.mouse.up()


def test_it_looks_like_the_path_traced_picture_and_calls_no_other_place(page):
    traced = tyndall.render(SCENE, size=SIZE, spp=64).display()
    assert abs(picture(page) - traced).mean() < 3
    folder = page.url.partition("#")[0]
    assert all(address.startswith((folder, "data:", "blob:")) for address in page.requests)


def test_a_technique_fetches_its_files_only_once_it_is_chosen(page):
    assert not any("cards" in address for address in page.requests)
    page.evaluate("document.querySelector('[title=Settings]').click()")
    page.select_option("[name=technique]", "billboard", force=True)
    page.wait_for_function("viewer.world.fog.cards.count > 0")
    page.evaluate("document.querySelector('[title=Settings]').click()")


def test_a_name_stays_text(page):
    assert page.title() == page.text_content("h1") == TITLE
    assert page.evaluate("window.hacked") is None


def test_a_still_or_hidden_view_draws_nothing(page):
    count = page.evaluate("drawn")
    page.wait_for_timeout(400)
    page.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true}); viewer.home()")
    page.wait_for_timeout(200)
    assert page.evaluate("drawn") == count
    page.evaluate("delete document.hidden; document.dispatchEvent(new Event('visibilitychange'))")
    page.wait_for_function(f"drawn === {count + 1}")


def test_orbiting_goes_round_the_subject_and_the_wheel_closes_in(page):
    drag(page, 20, 5)
    turned = pose(page)
    assert turned["look_at"] == pytest.approx([1000, 1, 0])
    assert np.linalg.norm(turned["position"] - turned["look_at"]) == pytest.approx(4)
    assert turned["position"][0] < 999 and turned["position"][1] > 1
    page.mouse.wheel(0, -300)
    page.wait_for_function("viewer.eye.distance < 3.5")


def test_walking_turns_the_head_and_stays_level(page):
    page.evaluate("viewer.controls.mode = 'walk'")
    drag(page, 0, 20)
    assert pose(page)["position"] == pytest.approx([1000, 1, 4])
    assert pose(page)["look_at"][1] > 1.5
    page.keyboard.press("KeyW")
    x, y, z = pose(page)["position"]
    assert (x, y) == pytest.approx((1000, 1)) and z < 4


def test_a_pinch_zooms(page):
    touch = page.context.new_cdp_session(page.page)
    for kind, places in (("touchStart", (60, 100)), ("touchMove", (40, 120)), ("touchEnd", ())):
        points = [{"x": x, "y": 10, "id": number} for number, x in enumerate(places)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_function("Math.abs(viewer.eye.distance - 2) < 0.1")


def test_the_link_and_the_copied_table_keep_the_view(pages, site, page):
    drag(page, 30, 8)
    page.evaluate("viewer.change({density: 2})")
    page.wait_for_function("location.hash.includes('density=2')")
    page.evaluate("document.querySelector('footer button:last-child').click()")
    table = page.wait_for_function("navigator.clipboard.readText()").json_value()
    (view,) = SCENE.updated(tomllib.loads(table)).views
    assert view.position == pytest.approx(pose(page)["position"], abs=0.01)

    other = pages.visit(page.url, size=SIZE, before="addEventListener('DOMContentLoaded', () => viewer.held = true)")
    other.wait_for_function("viewer.manifest")
    assert other.evaluate("viewer.pose().position") == pytest.approx(view.position, abs=0.01)
    assert other.evaluate("viewer.settings.density") == 2
    other.evaluate("location.hash = 'position=1,NaN,3&look_at=0&technique=constructor&quality=toString&density=-1'")
    other.wait_for_function("viewer.settings.density === 1 && viewer.settings.technique === 'froxel'")
    assert not other.errors


def test_it_comes_back_after_losing_its_context(page):
    before = picture(page)
    page.evaluate("viewer.renderer.forceContextLoss()")
    page.wait_for_function("viewer.failure")
    assert page.is_visible("#poster")
    page.evaluate("drawn = 0; viewer.renderer.forceContextRestore()")
    assert abs(picture(at_rest(page)) - before).mean() < 1


def broken(site, start, change):
    name = next(name for name in site if name.startswith(start))
    return {key: value for key, value in site.items() if key != name} | ({name: change(site[name])} if change else {})


@pytest.mark.parametrize(
    ("start", "change", "complaint"),
    [
        ("data/shapes", lambda content: content[:-9], "cut off"),
        ("data/shapes", lambda content: bytes(len(content)), "could not be read"),
        ("manifest", None, "missing"),
        ("manifest", lambda content: content[:99], "cut off"),
        ("manifest", lambda content: content.replace(b'"format":1', b'"format":2', 1), "format 2"),
    ],
)
def test_a_broken_file_keeps_the_poster_and_is_named(pages, site, start, change, complaint):
    page = visit(pages, broken(site, start, change))
    page.wait_for_function("viewer.failure")
    assert complaint in page.text_content("#notice")
    assert page.is_visible("#poster") and page.evaluate("poster.decode().then(() => poster.naturalWidth)") == 80
    page.close()


def test_a_missing_file_can_be_tried_again(pages, site):
    files = broken(site, "data/cards", None)
    page = visit(pages, files, "#technique=billboard", size=(400, 300))
    page.evaluate("viewer.held = true")
    page.wait_for_function("viewer.failure?.includes('cards.bin is missing')")
    assert page.is_visible("#poster")
    files.update(site)
    page.click("text=Try again")
    page.wait_for_function("!viewer.failure && viewer.world.fog.cards.count > 0")
    page.close()


def test_without_webgl2_the_poster_stays_and_says_why(pages, site):
    page = visit(pages, site, before="HTMLCanvasElement.prototype.getContext = () => null")
    page.wait_for_function("viewer.failure && viewer.manifest")
    assert "WebGL2" in page.text_content("#notice")
    assert page.is_visible("#poster") and not page.errors
    page.close()


def test_a_shader_that_the_device_refuses_keeps_the_poster_and_says_why(pages, site):
    refusing = """const { prototype } = WebGL2RenderingContext, { shaderSource } = prototype;
      prototype.shaderSource = function (shader, text) { shaderSource.call(this, shader, `${text} ?`) }"""
    page = visit(pages, site, before=refusing)
    page.wait_for_function("viewer.failure")
    assert "shaders" in page.text_content("#notice") and page.is_visible("#poster")
    page.close()


def test_the_fit_stands_in_at_the_lowest_quality_and_can_be_outlined(pages):
    made = bundle.build(SCENE, ["realtime"], without=["fit", "poster"])
    fit = gzip.compress(
        json.dumps([{"type": "sphere", "position": [1000, 1, 0], "light": {"ambient": 1}}] * 3).encode()
    )
    manifest = made.manifest.model_copy(update={"fit": "fit.bin", "sizes": made.manifest.sizes | {"fit.bin": len(fit)}})
    page = at_rest(visit(pages, made.files | {"fit.bin": fit} | bundle.page_files(manifest), "#quality=lowest"))
    assert page.evaluate("viewer.world.fog.medium.volumes.length") == 3
    plain = picture(page)
    page.evaluate("viewer.change({outlines: true})")
    assert abs(picture(at_rest(page)) - plain).max() > 20
    page.evaluate("viewer.held = true; viewer.change({quality: 'medium'})")
    assert page.evaluate("viewer.world.fog.medium.volumes.length") == 1
    assert not page.errors
    page.close()


def test_slow_frames_lower_the_quality_and_the_resolution(page):
    width = page.evaluate("""() => {
      viewer.change({quality: "auto"});
      for (let frame = 1; frame < 25; frame++) {
        viewer.home();
        viewer.held = true;
        viewer.frame(1e6 + 150 * frame - frame * frame);
      }
      viewer.held = false;
      return viewer.canvas.width;
    }""")
    assert width < SIZE[0] and page.evaluate("viewer.world.fog.quality") == "lowest"
    page.wait_for_function(f"viewer.canvas.width === {SIZE[0]}")
    page.evaluate("viewer.change({quality: 'medium'})")


def test_vr_shows_both_eyes_from_the_cameras_place_and_ends_cleanly(pages, site):
    script = f"{{{bundled('viewer/headset.ts').decode()}}};{COUNT_FRAMES}"
    page = at_rest(visit(pages, site, "#quality=medium", size=(240, 120), before=script))
    page.dispatch_event("[title='Enter VR']:visible", "click")
    page.wait_for_function("viewer.renderer.xr.isPresenting && drawn > 4")
    eyes = page.evaluate("viewer.renderer.xr.getCamera().cameras.map((eye) => eye.matrixWorld.elements.slice(12, 15))")
    origin = page.evaluate("viewer.manifest.origin")
    assert np.mean(eyes, axis=0) + origin == pytest.approx([1000, 1, 4], abs=0.01)
    left, right = np.split(picture(page), 2, axis=1)
    assert left.mean() > 10 and right.mean() == pytest.approx(left.mean(), rel=0.1)
    page.evaluate("device.controllers.left.updateAxes('thumbstick', 0, -1)")
    page.wait_for_function("viewer.pose().position[2] < 3.95")
    page.evaluate("viewer.headset.enter()")
    page.wait_for_function("!viewer.headset.presenting")
    assert pose(page)["fov"] == 50 and not page.errors
    page.close()


def test_files_come_rank_by_rank_and_nearest_first(pages):
    files = [(f"at {x}", 2, x) for x in range(6)] + [("light", 1, 50), ("shapes", 0, 99)]
    asked = pages.open("viewer/queue.ts").call("order", files, 3.2)
    assert asked == ["shapes", "light", "at 3", "at 4", "at 2", "at 5", "at 1", "at 0"]


def test_mist_drifts_unless_the_visitor_prefers_less_motion(pages):
    mist = tyndall.MistFog(position=(1000, 2, 0), size=(4, 4, 4), wind=(2, 0, 0), resolution=12)
    made = bundle.build(SCENE.updated({"fog": [mist], "objects": []}), ["voxel"], effort=0.01, without=["poster"])
    files = made.files | bundle.page_files(made.manifest)
    page = at_rest(visit(pages, files, "#quality=low", size=(64, 36), reduced_motion="reduce"))
    assert page.evaluate("viewer.world.fog.grids.time") == 0
    page.dispatch_event("label:not([hidden]) [name=drift]", "click")
    page.wait_for_function("viewer.world.fog.grids.time > 0.1")
    assert not page.errors
    page.close()
