"""For `serving.py`: a server in a process of its own, light clients to load it, and a slow link to put before it."""

import asyncio
import contextlib
import json
import math
import random
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
from websockets.asyncio.client import connect

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.viewers import look, manifest_of, parsed, socket_address

SERVER = """
import sys, tyndall
with tyndall.serve(sys.argv[1]) as server:
    print(server.url, flush=True)
    for _ in sys.stdin:
        print(server.status.light, flush=True)
"""


class ServerProcess(subprocess.Popen):
    def __init__(self, scene):
        super().__init__(
            [sys.executable, "-c", SERVER, scene], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.url = self.stdout.readline().strip()

    def light(self):
        print(file=self.stdin, flush=True)
        return float(self.stdout.readline())

    def converge(self):
        while self.light() < 1:
            time.sleep(0.1)

    def megabytes(self):
        return psutil.Process(self.pid).memory_info().rss / 1e6


def sun_move(sliders):
    """The sun by 30 degrees or so, or in a scene without one, the first lamp by two metres."""
    slider = next(slider for slider in sliders if slider["label"] in ("azimuth", "x"))
    step = random.uniform(0.95, 1.05) * (30 if slider["label"] == "azimuth" else 2)
    middle = (slider["low"] + slider["high"]) / 2
    return {
        "type": "slide",
        "slider": slider["id"],
        "value": slider["value"] + math.copysign(step, middle - slider["value"]),
    }


class Client:
    """Says what a browser would, as often as it would, and draws nothing."""

    def __init__(self, mode, *, resting=False, size=(1280, 720)):
        self.mode, self.resting, self.size = mode, resting, size
        self.scene = self.picture = None
        self.light = 0
        self.count_afresh()

    def count_afresh(self):
        self.bytes, self.pictures, self.kinds = 0, 0, set()

    async def run(self, url):
        async with connect(socket_address(url), proxy=None, max_size=None, open_timeout=60) as self.socket:
            await asyncio.gather(self._listen(), self._move())

    async def _listen(self):
        async for data in self.socket:
            news = parsed(data)
            self.bytes += len(data) + 4
            self.kinds.add(news.type)
            if news.type == "scene":
                self.scene, self.light = news, 0
            elif news.type == "light":
                self.light = news.progress
            elif news.type == "picture":
                self.picture, self.pictures = news, self.pictures + 1
            await self.socket.send(json.dumps({"type": "read"}))

    async def _move(self):
        while self.scene is None:
            await asyncio.sleep(0.05)
        camera, number, turn = manifest_of(self.scene)["camera"], 0, random.uniform(0, 7)
        while not (self.resting and number):
            if self.mode == "cloud" or self.light < 1:
                number, (x, y, z) = number + 1, camera["position"]
                position = [x + 0.5 * math.sin(turn + time.monotonic()), y, z + 0.5 * math.cos(turn + time.monotonic())]
                eye = {"position": position, "look_at": camera["look_at"], "fov": camera["fov"]}
                await self.socket.send(look(number, self.mode, self.resting, self.size, **eye))
            await asyncio.sleep(0.04 if self.mode == "cloud" else random.uniform(0.9, 1.1))


@contextlib.asynccontextmanager
async def connected(url, clients):
    tasks = [asyncio.create_task(client.run(url)) for client in clients]
    try:
        while not all(client.scene for client in clients) and not any(task.done() for task in tasks):
            await asyncio.sleep(0.05)
        yield clients
        for task in tasks:
            if task.done():
                task.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class SlowLink:
    """A relay on loopback. All its connections share the bandwidth, and opening one takes a round trip."""

    def __init__(self, url, bits_per_second, round_trip):
        self.port, self.rate, self.delay = int(url.rstrip("/").rpartition(":")[2]), bits_per_second / 8, round_trip / 2
        self.free_at = {"up": 0.0, "down": 0.0}
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, daemon=True).start()
        listening = asyncio.run_coroutine_threadsafe(asyncio.start_server(self._relay, "127.0.0.1", 0), loop).result()
        self.url = f"http://127.0.0.1:{listening.sockets[0].getsockname()[1]}/"

    async def _relay(self, from_viewer, to_viewer):
        await asyncio.sleep(2 * self.delay)
        with contextlib.suppress(OSError):
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self.port)
            await asyncio.gather(self._carry(from_viewer, to_server, "up"), self._carry(from_server, to_viewer, "down"))

    async def _carry(self, reader, writer, way):
        loop = asyncio.get_running_loop()
        while packet := await reader.read(4096):
            sent = self.free_at[way] = max(self.free_at[way], loop.time()) + len(packet) / self.rate
            loop.call_at(sent + self.delay, lambda packet=packet: writer.is_closing() or writer.write(packet))
            await asyncio.sleep(sent - loop.time() - 0.01)
        loop.call_later(2 * self.delay, writer.close)
