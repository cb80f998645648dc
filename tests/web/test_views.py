"""Named views in an exported site, and their panoramas."""

import numpy as np
import pytest

import tyndall
from support.pages import bundled
from support.viewers import canvas_pixels, wait
from tyndall import Box, Camera, Diffuse, RenderSettings, Scene, bundle

SIZE = (64, 48)
WALLS = {
    (4, 0, 0): (1, 0, 0),
    (-4, 0, 0): (0, 1, 0),
    (0, 4, 0): (0, 0, 1),
    (0, -4, 0): (1, 1, 0),
    (0, 0, 4): (0, 1, 1),
    (0, 0, -4): (1, 0, 1),
}
SCENE = Scene(
    camera=Camera(position=(0, 0, 1), look_at=(0, 0, 0)),
    views=[
        Camera(name="<i>a & b</i>", position=(1, 0.5, 0), look_at=(4, 2, -2), fov=80),
        Camera(name="back", position=(-1, 0, 0), look_at=(-1, 0, 5), fov=100),
        Camera(name="plan", type="orthographic", position=(0, 2, 0), look_at=(0, 0, 0), height=5),
    ],
    render=RenderSettings(size=(128, 32), spp=4, exposure=1, max_bounces=1),
    materials={str(place): Diffuse(color=0, emission=np.add(color, 0.2)) for place, color in WALLS.items()},
    objects=[Box(position=place, size=np.where(place, 0.2, 9), material=str(place)) for place in WALLS],
)


@pytest.fixture(scope="module")
def site():
    built = bundle.build(SCENE, ["realtime"], without=["light", "poster"])
    return bundle.page_files(built.manifest) | built.files


def difference(page):
    """From the path-traced picture of the page's view."""
    truth = tyndall.render(SCENE.updated({"camera": page.evaluate("() => viewer.pose()")}), size=SIZE, spp=16)
    return np.abs(canvas_pixels(page) - truth.display(denoise=False)).mean()


def fetched(page):
    return [url for url in page.requests if url.endswith(".webp")]


def test_a_visitor_steps_between_panoramas_that_are_fetched_on_the_way(pages, site):
    page = pages.visit(pages.host.publish(site), SIZE)
    wait(page, "document.body.classList.contains('running')")
    assert page.locator("#views button").all_text_contents() == [view.name for view in SCENE.views]
    assert fetched(page) == []

    page.locator("#views button").first.dispatch_event("click")
    wait(page, "!!viewer.standIn")
    assert page.evaluate("() => viewer.pose().position") == pytest.approx(SCENE.views[0].position)
    assert len(fetched(page)) == 1
    for look_at in ([4, 2, -2], [-3, -3, 1], [0, 5, 5]):
        page.evaluate("(look_at) => viewer.setPose({ look_at })", look_at)
        assert difference(page) < 4
        assert page.evaluate("() => !!viewer.standIn")

    page.emulate_media(reduced_motion="reduce")
    page.keyboard.press("PageDown")
    wait(page, "!!viewer.standIn && location.hash.includes('view=back')")
    assert len(set(fetched(page))) == 2
    assert difference(page) < 4

    page.evaluate("() => viewer.setPose({ position: [-1, 0, 0.5] })")
    wait(page, "!viewer.standIn && !location.hash.includes('view=')")
    page.keyboard.press("PageUp")
    wait(page, "viewer.pose().type === 'orthographic' && !viewer.standIn")
    assert not page.errors
    page.close()


def test_a_link_starts_at_its_view_and_a_missing_panorama_leaves_the_scene(pages, site):
    address = pages.host.publish({name: data for name, data in site.items() if not name.endswith(".webp")})
    page = pages.visit(f"{address}#view=back", SIZE)
    wait(page, "notice.textContent.includes('without its panorama') && !!viewer.world.surfaces")
    assert page.evaluate("() => viewer.pose().position") == pytest.approx(SCENE.views[1].position)
    assert difference(page) < 8
    page.close()


def test_in_vr_the_trigger_steps_and_both_eyes_see_the_panorama(pages, site):
    headset = f"{{{bundled('viewer/headset.ts').decode()}}}"
    page = pages.visit(pages.host.publish(site), (128, 64), headset)
    wait(page, "viewer.world.surfaces")
    page.evaluate("() => viewer.headset.enter()")
    wait(page, "viewer.renderer.xr.getSession()?.inputSources.length")
    page.evaluate("""async () => {
      for (const value of [1, 0]) {
        device.controllers.right.updateButtonValue("trigger", value);
        await new Promise((done) => viewer.addEventListener("frame", done));
      }
    }""")
    wait(page, "viewer.standIn")
    read = "new Promise((done) => viewer.addEventListener('frame', () => done(viewer.canvas.toDataURL())))"
    left, right = np.split(canvas_pixels(page, read), 2, axis=1)
    # The head still faces -Z, where the wall is magenta.
    ahead = tyndall.render(SCENE, size=(9, 9), spp=1).display(denoise=False)[4, 4]
    assert left[32, 32] == pytest.approx(ahead, abs=4)
    assert np.abs(left - right).mean() < 1
    assert not page.errors
    page.close()
