"""Named views in an exported site, and their panoramas."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

import tyndall
from support.viewers import until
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


def drawn(page):
    data = page.evaluate("() => (viewer.frame(performance.now()), viewer.canvas.toDataURL())").partition(",")[2]
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB"), float)


def difference(page):
    """From the path-traced picture of the page's view."""
    truth = tyndall.render(SCENE.updated({"camera": page.evaluate("() => viewer.pose()")}), size=SIZE, spp=16)
    return np.abs(drawn(page) - truth.display(denoise=False)).mean()


def fetched(page):
    return [url for url in page.requests if url.endswith(".webp")]


def test_a_visitor_steps_between_panoramas_that_are_fetched_on_the_way(pages, site):
    page = pages.visit(pages.host.publish(site), SIZE)
    until(lambda: page.evaluate("() => document.body.classList.contains('running')"))
    assert page.locator("#views button").all_text_contents() == [view.name for view in SCENE.views]
    assert fetched(page) == []

    page.locator("#views button").first.dispatch_event("click")
    until(lambda: page.evaluate("() => !!viewer.standIn"))
    assert page.evaluate("() => viewer.pose().position") == pytest.approx(SCENE.views[0].position)
    assert len(fetched(page)) == 1
    for look_at in ([4, 2, -2], [-3, -3, 1], [0, 5, 5]):
        page.evaluate("(look_at) => viewer.setPose({ look_at })", look_at)
        assert difference(page) < 4
        assert page.evaluate("() => !!viewer.standIn")

    page.emulate_media(reduced_motion="reduce")
    page.keyboard.press("PageDown")
    until(lambda: page.evaluate("() => !!viewer.standIn && location.hash.includes('view=back')"))
    assert len(set(fetched(page))) == 2
    assert difference(page) < 4

    page.evaluate("() => viewer.setPose({ position: [-1, 0, 0.5] })")
    until(lambda: page.evaluate("() => !viewer.standIn && !location.hash.includes('view=')"))
    page.keyboard.press("PageUp")
    until(lambda: page.evaluate("() => viewer.pose().type === 'orthographic' && !viewer.standIn"))
    assert not page.errors
    page.close()


def test_a_link_starts_at_its_view_and_a_missing_panorama_leaves_the_scene(pages, site):
    address = pages.host.publish({name: data for name, data in site.items() if not name.endswith(".webp")})
    page = pages.visit(f"{address}#view=back", SIZE)
    until(lambda: page.evaluate("() => notice.textContent.includes('without its panorama') && !!viewer.world.surfaces"))
    assert page.evaluate("() => viewer.pose().position") == pytest.approx(SCENE.views[1].position)
    assert difference(page) < 8
    page.close()
