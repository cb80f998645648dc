"""The cores and the links, shared by tasks and viewers that are stood in for."""

import asyncio
import math

import pytest

from support.viewers import parsed
from tyndall.server import flow, scheduler
from tyndall.server.flow import Allowance, Window
from tyndall.server.light import Chunk, Light, LightFeed
from tyndall.server.pacing import Pace


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(scheduler, "perf_counter", clock)
    monkeypatch.setattr(flow, "monotonic", clock)
    return clock


class Task:
    def __init__(self, clock, seconds, start=0):
        self.clock, self.seconds, self.start = clock, seconds, start
        self.served = self.had = 0.0

    def is_ready(self):
        return self.start <= self.clock.now < 200

    def is_outdated(self):
        return False

    async def step(self):
        self.clock.now += self.seconds
        self.had += self.seconds


def shares(clock, light, pictures):
    async def run():
        work = asyncio.create_task(scheduler.Scheduler(light, lambda: pictures).run())
        while clock.now < 200:
            await asyncio.sleep(0)
        work.cancel()

    asyncio.run(run())
    return [task.had for task in (light, *pictures)]


def test_the_light_gets_half_and_pictures_share_the_rest_whatever_their_steps(clock):
    pictures = [Task(clock, seconds) for seconds in (0.2, 0.3, 0.5, 1)]
    assert shares(clock, Task(clock, 0.25), pictures) == pytest.approx([100, 25, 25, 25, 25], abs=1.1)


def test_a_latecomer_has_saved_up_nothing(clock):
    pictures = [Task(clock, 0.5), Task(clock, 0.5, start=100)]
    assert shares(clock, Task(clock, 0.5, start=100), pictures) == pytest.approx([50, 125, 25], abs=1.1)


def light(stamps, progress=0.5, lighting="first"):
    places = {"far": (1, 90), "whole": (0, 50), "near": (1, 1), "fine": (2, 0)}
    chunks = {key: Chunk(level, (x, 0, 0), key.encode(), stamps.get(key, 0)) for key, (level, x) in places.items()}
    return Light(None, chunks, progress, lighting)


def drained(feed, light):
    messages = iter(lambda: feed.next(light, 1, (0, 0, 0), 1), None)
    return [bytes(news.payload).decode() or news.type for news in map(parsed, messages)]


def test_light_goes_coarse_then_nearest_first_and_again_only_where_it_changed():
    feed = LightFeed()
    assert drained(feed, light({})) == ["layout", "whole", "near", "far", "fine"]
    assert drained(feed, light({"far": 1})) == ["far"]
    assert drained(feed, light({"far": 1}, progress=1)) == ["light"]
    assert drained(feed, light({"far": 1}, progress=1)) == []
    assert drained(feed, light({"far": 1}, lighting="second")) == ["layout", "whole", "near", "far", "fine"]


def test_coarse_light_that_keeps_changing_does_not_hold_back_the_fine():
    feed = LightFeed()
    sent = [parsed(feed.next(light({"whole": step}), 1, (0, 0, 0), 1)).payload.tobytes() for step in range(16)]
    assert b"fine" in sent


def test_an_allowance_keeps_its_rate(clock):
    allowance, spent = Allowance(100, 50), 0
    while clock.now < 10:
        clock.now += allowance.seconds_until(20)
        allowance.spend(35)
        spent += 35
    assert spent == pytest.approx(1050, abs=55)


def test_a_link_is_measured_apart_from_its_delay(clock):
    window = Window()
    for size in (10, *[20_000] * 20):
        window.sent(size)
        clock.now += 0.1 + size / 50_000
        window.read()
    assert window.bytes_per_second == pytest.approx(50_000, rel=0.02)


def settled(viewers, bytes_per_second):
    """On a server that traces a million paths a second, and where a JPEG takes 0.2 bytes a pixel at its best."""
    pace = Pace()
    for _ in range(20):
        plan = pace.plan((1280, 720), viewers, bytes_per_second)
        pixels = math.prod(plan.size)
        pace.learn(pixels * plan.samples / 1e6, size := round(pixels * plan.quality / 400))
    return plan, pixels * plan.samples / 1e6, size


def test_cloud_frames_fit_the_load_and_the_link():
    (alone, seconds, _), (crowded, share, _), (slow, _, size) = settled(1, 1e8), settled(4, 1e8), settled(1, 40_000)
    assert 0.06 < seconds <= 0.1
    assert 0.06 < 4 * share <= 0.1
    assert 10 * size <= 40_000
    assert crowded.quality == alone.quality > slow.quality
    assert slow.samples > alone.samples
