"""A viewer without a browser, a small scene for it to look at, and ways to watch a viewer in a browser."""

import base64
import gzip
import io
import json
import time
from types import SimpleNamespace

import numpy as np
from PIL import Image
from websockets.sync.client import connect

EYE = {"position": [0, 2, 5], "look_at": [0, 0.5, 0]}
SCENE = """\
[camera]
position = [0, 2, 5]
look_at = [0, 0.5, 0]
[render]
size = [32, 18]
exposure = 4
max_bounces = {bounces}
[[objects]]
type = "box"
position = [0, -0.1, 0]
size = [40, 0.2, 40]
[[objects]]
type = "box"
position = [1, 0.5, 0]
[[lights]]
type = "sun"
direction = [-1, -2, -1]
intensity = {sun}
"""
PATIENCE = 120
DRAWN = "viewer.invalidate(), viewer.frame(performance.now()), viewer.canvas.toDataURL()"


def scene_text(sun=20, bounces=1):
    return SCENE.format(sun=sun, bounces=bounces)


def socket_address(link):
    return link.replace("http", "ws", 1) + "live"


def look(number=1, mode="hybrid", resting=False, size=(32, 18), technique="realtime", **eye):
    keys = {"type": "look", "number": number, "mode": mode, "resting": resting, "size": size, "eye": EYE | eye}
    return json.dumps(keys | {"technique": technique})


def parsed(data):
    end = 4 + int.from_bytes(data[:4], "little")
    return SimpleNamespace(**json.loads(data[4:end]), payload=memoryview(data)[end:], bytes=len(data))


def manifest_of(news):
    return json.loads(gzip.decompress(news.payload))


def pixels_of(news):
    return np.asarray(Image.open(io.BytesIO(news.payload)))


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return found


def wait(page, condition):
    """For a JavaScript expression in a page whose viewer has a scene."""
    until(lambda: page.evaluate(f"() => !!window.viewer?.manifest && !!({condition})"))


def canvas_pixels(page, address=DRAWN):
    """What a JavaScript expression gives as a data URL: by default, the device's own picture."""
    data = base64.b64decode(page.evaluate(f"() => ({address})").partition(",")[2])
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"), float)


class Viewer:
    def __init__(self, link, **options):
        self._connecting = connect(socket_address(link), proxy=None, max_size=None, max_queue=None, **options)
        self.seen = []

    def __enter__(self):
        self.socket = self._connecting.__enter__()
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, **message):
        self.socket.send(json.dumps(message))

    def look(self, *args, **keys):
        self.socket.send(look(*args, **keys))

    def receive(self, timeout=PATIENCE, read=True):
        self.seen.append(parsed(self.socket.recv(timeout)))
        if read:
            self.send(type="read")
        return self.seen[-1]

    def next(self, kind, **keys):
        """Reads on to a message of that type which has those values."""
        deadline = time.monotonic() + PATIENCE
        while True:
            news = self.receive()
            if news.type == kind and keys.items() <= vars(news).items():
                return news
            assert time.monotonic() < deadline, f"No {kind} with {keys} came."
