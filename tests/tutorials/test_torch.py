from pathlib import Path

import numpy as np

from support.manual import Manual
from support.pages import WEB, Pages

SHRUNK = {"--volumes 12 --effort 0.1": "--volumes 4 --effort 0.02"}
SIZE = (128, 64)
# Frames are drawn only when `look` asks for one.
PAUSED = "window.waiting = []; requestAnimationFrame = (f) => waiting.push(f); cancelAnimationFrame = () => {}"
HEADSET = """
import { metaQuest3, XRDevice } from "iwer";
const device = new XRDevice(metaQuest3, { stereoEnabled: true, fovy: 1.2 });
device.installRuntime({ forceInstall: true });
"""
CONTROLS = """
export { fog, haze, scene };
export const presenting = () => renderer.xr.isPresenting;
export function look(hand) {
  device.controllers.right.position.set(...hand);
  for (const frame of waiting.splice(0)) frame(performance.now());
  const gl = renderer.getContext(), pixels = new Uint8Array(4 * innerWidth * innerHeight);
  gl.readPixels(0, 0, innerWidth, innerHeight, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return pixels;
}
"""
HAND = (0.3, 1.3, -0.3)


def enter_vr(pages, manual, size):
    """Opens the page's script, in the working folder, and presses its button."""
    installed = next(up / "node_modules" for up in (WEB, *WEB.parents) if (up / "node_modules/iwer").exists())
    Path("node_modules").symlink_to(installed)
    Path("main.js").write_text("".join([HEADSET, *manual.blocks("js"), CONTROLS]), "utf-8")
    page = pages.open(Path("main.js").resolve(), size=size, before=PAUSED)
    page.get_by_text("ENTER VR").dispatch_event("click")
    page.wait_for_function("entry.presenting()", polling=20)
    return page


def test_the_tutorial_gives_both_eyes_a_shadowed_beam_and_a_cloud(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = Manual("tutorial-torch.md", SHRUNK)
    manual.follow(others=["npm", "npx"])

    with Pages() as pages:
        page = enter_vr(pages, manual, SIZE)

        def eyes(hand=HAND, change="0"):
            page.evaluate(f"void ({change})")
            green = page.call("look", hand).reshape(SIZE[1], SIZE[0], 4)[::-1, :, 1]
            return np.array(np.split(green.astype(float), 2, axis=1))

        eyes()
        cloudy = eyes()
        hazy = eyes(change="entry.fog.set(entry.haze)")
        moved = eyes((-0.9, 1.3, -0.3))
        unshadowed = eyes(change="entry.scene.traverse((each) => { if (each.isMesh) each.castShadow = false })")

    def in_each_eye(picture):
        return picture.mean(axis=(1, 2))

    # The torch lights no surface in the bottom right corner, and above the horizon its shadows fall only on fog.
    assert (in_each_eye((hazy - moved)[:, 54:, 52:]) > 40).all()
    assert (in_each_eye((unshadowed - hazy)[:, :32] > 2) > 0.02).all()
    assert (in_each_eye((cloudy - hazy)[:, 16:24, 26:38]) > 20).all()
    assert np.abs(cloudy[0] - cloudy[1]).mean() > 1
