"""Measure `tyndall serve` on loopback: light clients for the load, and Chromium for the pictures.

    python benchmarks/serving.py SCENE [crowd] [quiet] [cloud] [opening] [sun] [rest]

Each part takes under 40 s once the scene's light is cached. The clients and the browser share the server's cores. The
limits are for two cores, and the exit status is 1 if any is missed. Pictures cross a link of 4 Mbit/s and 100 ms, and
are compared in nits, by undoing the tone curve.
"""

import argparse
import asyncio
import json
import sys
import time

import httpx
import numpy as np
import references
import scenes
from serving_load import Client, ServerProcess, SlowLink, connected, sun_move

from support.pages import Pages
from support.viewers import DRAWN, Viewer, canvas_pixels, manifest_of, pixels_of, wait
from tyndall.colorimetry import linear_from_srgb
from tyndall.image import tone
from tyndall.image.difference import mean_error
from tyndall.image.exposure import gain_from_ev100

CROWD, WINDOW, SMALL = 200, 8, (256, 144)
missed = []


def report(name, value, unit="", *, most=np.inf, least=-np.inf):
    limit = f"at most {most}" if most < np.inf else f"at least {least}" if least > -np.inf else ""
    if not least <= value <= most:
        missed.append(name)
        limit += ", MISSED"
    print(f"{name:72}{value:8.3g} {unit:8}{limit}", flush=True)


async def refining(server, clients):
    """Moves the sun. Gives the light's progress a second, and the most sent to a client."""
    async with connected(server.url, clients):
        await clients[0].socket.send(json.dumps(sun_move(clients[0].scene.sliders)))
        for client in clients:
            client.count_afresh()
        start, speed = time.monotonic(), 0
        while (seconds := time.monotonic() - start) < WINDOW:
            await asyncio.sleep(0.25)
            if (light := server.light()) < 1:
                speed = light / (time.monotonic() - start)
        return speed, max(client.bytes for client in clients) * 8e-6 / seconds


def warm_up(server):
    """Light from the cache has neither loaded the kernels nor been laid out, so the first edit is slower."""
    with Viewer(server.url) as viewer:
        viewer.send(**sun_move(viewer.next("scene").sliders))
        viewer.next("scene", edition=2)
    while server.light() < 0.2:
        time.sleep(0.1)


def crowd(server, _):
    warm_up(server)
    alone, _ = asyncio.run(refining(server, [Client("hybrid")]))
    together, rate = asyncio.run(refining(server, [Client("hybrid") for _ in range(CROWD)]))
    report("light converges, with one viewer", 100 * alone, "%/s")
    report(f"and with {CROWD} moving, as a share of that", together / alone, least=0.5)
    report("most sent to one while the light refines", rate, "Mbit/s", most=0.5)
    resting = [Client("hybrid", resting=True, size=SMALL) for _ in range(8)]
    mixed, *_ = asyncio.run(refining(server, [Client("hybrid") for _ in range(CROWD)] + resting))
    samples = [client.picture.samples if client.picture else 0 for client in resting]
    report("light's speed with 8 more at rest, as a share", mixed / alone)
    report("fewest samples that one of those has", min(samples), least=1)
    report("most samples that one of those has", max(samples), most=4 * min(samples))


def quiet(server, _):
    async def listen():
        before = most = server.megabytes()
        async with connected(server.url, [Client("hybrid") for _ in range(CROWD)]) as clients:
            while min(client.light for client in clients) < 1:
                await asyncio.sleep(0.1)
                most = max(most, server.megabytes())
            report(
                f"server memory for each of {CROWD}, at its peak while they get the light",
                (most - before) / CROWD,
                "MB",
                most=2,
            )
            report("bytes to catch up with converged light", clients[0].bytes / 1e3, "kB")
            for client in clients:
                client.count_afresh()
            await asyncio.sleep(WINDOW)
            report("sent to a moving viewer once converged", max(c.bytes for c in clients) * 8 / WINDOW, "bit/s")
            report("kinds of message other than keep-alives", max(len(c.kinds - {"alive"}) for c in clients), most=0)

    server.converge()
    httpx.get(f"{server.url}poster.jpg", trust_env=False, timeout=60)  # The server traces it as it starts.
    asyncio.run(listen())


def cloud(server, _):
    async def watch(count, url, label):
        async with connected(url, [Client("cloud") for _ in range(count)]) as clients:
            await asyncio.sleep(2)
            for client in clients:
                client.count_afresh()
            await asyncio.sleep(5)
            height, width, _ = pixels_of(next(client.picture for client in clients if client.picture)).shape
            name = f"cloud, {count} moving{label}, frames of {width} x {height}"
            report(f"{name}: each gets", np.mean([client.pictures for client in clients]) / 5, "frames/s")
            report(f"{name}: each is sent", np.mean([client.bytes for client in clients]) * 8e-6 / 5, "Mbit/s")

    for count in (1, 10, CROWD):
        asyncio.run(watch(count, server.url, ""))
    asyncio.run(watch(1, SlowLink(server.url, 150e3, 0.1).url, " over 150 kbit/s"))


def exposed(shown):
    """8-bit sRGB back through the tone curve. What burnt out stays at the brightest that can be told apart."""
    toned = linear_from_srgb(np.asarray(shown) / 255)
    leak = tone._CROSSTALK**tone._CONTRAST
    toned = np.minimum(toned * (1 - leak) + leak * toned.mean(-1, keepdims=True), 0.99)
    mixed = tone._GREY * (toned * (1 / tone._GREY - 1) / (1 - toned)) ** (1 / tone._CONTRAST)
    return (mixed - tone._CROSSTALK * mixed.mean(-1, keepdims=True)) / (1 - tone._CROSSTALK)


def drawn(page):
    return exposed(canvas_pixels(page, f"viewer.world.shading.changed(), {DRAWN}"))


def opening(server, _):
    note = """
      const loaded = ({ target }) => { if (target.id === "poster") window.posterAt = performance.now() };
      document.addEventListener("load", loaded, true);
      const drew = () => { window.frameAt ??= performance.now() };
      const watch = () => (window.viewer ? viewer.addEventListener("frame", drew) : setTimeout(watch, 10));
      watch();"""
    server.converge()
    with Pages() as pages:
        for mode in ("hybrid", "cloud"):
            page = pages.visit(f"{SlowLink(server.url, 4e6, 0.1).url}?mode={mode}", (640, 360), note)
            wait(page, "window.posterAt && " + ("window.frameAt" if mode == "hybrid" else "live.picture"))
            now, poster, frame = page.evaluate("() => [performance.now(), posterAt, window.frameAt]")
            report(f"{mode}: first picture, the poster", poster / 1000, "s", most=2)
            report(f"{mode}: first frame that can be steered", (frame or now) / 1000, "s")
            page.close()


def sun(server, _):
    """The page counts as moving, so its light is rationed. Drawing in software would slow the server, so it waits."""
    move = """async (slide) => {
      viewer.held = true;
      window.moving = setInterval(() => live.looks.check(true), 100);
      const { socket } = live.link, hear = socket.onmessage, late = [];
      live.link.send(slide);
      await new Promise((resolve) => setTimeout(resolve, 3000));
      socket.onmessage = (event) => late.push(event);
      window.resume = () => { socket.onmessage = hear; late.forEach(hear) };
      live.link.watch = () => clearTimeout(live.link.timer);
      live.link.watch();
    }"""
    server.converge()
    with Pages() as pages, Viewer(server.url) as editor:
        slide = sun_move(editor.next("scene").sliders)
        editor.socket.close()
        page = pages.visit(f"{SlowLink(server.url, 4e6, 0.1).url}?mode=hybrid#quality=medium", SMALL)
        wait(
            page,
            "viewer.world.surfaces && viewer.queue.progress === 1 && (viewer.held = true) && live.light.progress === 1",
        )
        page.evaluate(move, slide)
        early = drawn(page)
        page.evaluate("() => resume()")
        wait(page, "live.edition === 2 && live.light.progress === 1")
        final = drawn(page)
        page.evaluate("() => viewer.baked.clear()")
        direct = drawn(page)
    report("3 s after moving the sun, the picture is off by", mean_error(early, final), "%", most=20)
    bounced = (np.maximum(picture - direct, 0) for picture in (early, final))
    report("and its bounced light alone by", mean_error(*bounced), "%", most=20)
    report("with no bounced light the picture would be off by", mean_error(direct, final), "%")


def rest(server, scene):
    truth = references.halves(scene, SMALL).astype(np.float32).mean(0)
    with Viewer(server.url) as viewer:
        manifest = manifest_of(viewer.next("scene"))
    gain, balance = gain_from_ev100(manifest["look"]["ev100"]), np.reshape(manifest["look"]["white_balance"], (3, 3))
    toned = tone.tone_curve(np.float32(gain * truth @ balance.T))
    truth = exposed(255 * tone.srgb_from_linear(toned))
    height, width, _ = truth.shape
    server.converge()
    with Pages() as pages:
        for scale in (1, 5):
            size = scale * width, scale * height
            page = pages.visit(f"{SlowLink(server.url, 4e6, 0.1).url}?mode=device", (32, 18))
            wait(
                page,
                "viewer.manifest && (viewer.held = true) && live.light.progress === 1 && viewer.queue.progress === 1",
            )
            page.set_viewport_size({"width": size[0], "height": size[1]})
            page.evaluate("async () => { live.choose('hybrid'); await new Promise((done) => setTimeout(done, 5000)) }")
            address = f"""(() => {{
              const copy = Object.assign(document.createElement("canvas"), {{ width: {size[0]}, height: {size[1]} }});
              copy.getContext("2d").drawImage(document.querySelector(".traced"), 0, 0, {size[0]}, {size[1]});
              return copy.toDataURL();
            }})()"""
            samples = page.evaluate("() => live.picture?.samples")
            picture = exposed(canvas_pixels(page, address)).reshape(height, scale, width, scale, 3).mean((1, 3))
            name = f"a view of {size[0]} x {size[1]} after 5 s at rest ({samples} samples), at {width} x {height}"
            report(name, mean_error(picture, truth), "%", most=5)
            page.close()


PARTS = {part.__name__: part for part in (crowd, quiet, cloud, opening, sun, rest)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scene", type=scenes.file_of)
    parser.add_argument("parts", nargs="*", metavar="PART")
    options = parser.parse_args()
    for name in options.parts or PARTS:
        with ServerProcess(options.scene) as server:
            PARTS[name](server, options.scene)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
