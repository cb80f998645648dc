"""The first use of a GPU: a tiny render that must agree with the CPU's.

It runs in a process of its own, so that a crash or a hang in the driver takes nothing else with it.
"""

import sys

import numpy as np
from numpy.typing import NDArray

from tyndall.jobs.devices import GpuError
from tyndall.jobs.goal import Goal
from tyndall.jobs.gpu.device import Gpu
from tyndall.jobs.gpu.tracer import GpuTracer
from tyndall.jobs.order import Order
from tyndall.jobs.sampling import Exposure
from tyndall.jobs.threads import Threads
from tyndall.jobs.tracers import CpuTracer, Tracer
from tyndall.scene import Scene
from tyndall.trace.glance import Glance, glance_at
from tyndall.trace.guide import plain_guide
from tyndall.trace.passes import Plan, Run
from tyndall.trace.path_method import PathMethod
from tyndall.trace.pilot import Pilot
from tyndall.world.world import Survey

_SIDE, _BLOCK, _SAMPLES = 32, 8, 16
_WHOLE, _BLOCKS = 0.015, 0.1
"""The differences allowed. Both devices draw the same numbers, so few paths part ways, and those only by rounding."""


def trial_scene() -> Scene:
    """It has some of everything that kernels do: meshes, glass, gloss, lamps, a sun, a sky, and two kinds of fog."""
    return Scene.model_validate(
        {
            "camera": {"position": [0, 1.5, 4], "look_at": [0, 0.6, 0]},
            "render": {"size": [_SIDE, _SIDE]},
            "sky": {"color": 0.3},
            "materials": {"glass": {"type": "glass"}, "paint": {"type": "pbr", "roughness": 0.4, "metallic": 0}},
            "objects": [
                {"type": "box", "position": [0, -0.5, 0], "size": [8, 1, 8]},
                {"type": "box", "position": [0, 1, -2], "size": [4, 2, 0.2], "material": "paint"},
                {"type": "sphere", "position": [0.7, 0.6, 0], "radius": 0.5, "material": "glass"},
            ],
            "lights": [
                {"type": "spot", "position": [1.5, 3, 0], "look_at": [0.7, 0.6, 0], "intensity": 20},
                {"type": "rect", "position": [-1, 3, 0], "size": [1, 1], "intensity": 5},
                {"type": "sun", "direction": [0.3, -1, -0.4], "intensity": 1},
            ],
            "fog": [
                {"type": "height", "density": 0.05},
                {"type": "grid", "values": np.indices((4, 4, 4)).sum(0) / 9, "position": [-0.8, 0.6, 0], "density": 2},
            ],
        }
    )


class _EagerPilot(Pilot):
    def look_again(self, plan: Plan) -> Glance:
        """It sees no noise, so joins are kept whether they pay or not."""
        return self.glance._replace(pictures=np.zeros_like(self.glance.pictures))


def plan_with_every_strategy(survey: Survey, seed: int, run: Run) -> Plan:
    glance = glance_at(Plan(survey.world, plain_guide()), survey.world.lens, True, seed, run)
    return _EagerPilot(survey, glance, seed, run).plan()


def check(gpu: Gpu) -> None:
    """Raises `GpuError` unless the GPU draws what the CPU does."""
    order = Order.of(trial_scene())
    with Threads(1, lambda: None) as pool:
        plan = plan_with_every_strategy(order.survey(), order.seed, pool.run)
        expected = _blocks(order, CpuTracer(PathMethod(plan, order.seed, pool.run), pool.run))
        found = _blocks(order, GpuTracer(gpu, plan, order.seed, pool.run))
    whole, worst = abs(found.mean() / expected.mean() - 1), (abs(found - expected) / (expected + expected.mean())).max()
    if not (whole < _WHOLE and worst < _BLOCKS / 2):
        raise GpuError(f"a trial picture differs from the CPU's by {whole:.1%}, and in places by {2 * worst:.0%}.")


def _blocks(order: Order, tracer: Tracer) -> NDArray[np.float64]:
    exposure, count = Exposure(order), _SIDE // _BLOCK
    for _ in tracer.expose(exposure, Goal(_SAMPLES)):
        pass
    tracer.flush()
    return np.asarray(exposure.develop().pixels.reshape(count, _BLOCK, count, _BLOCK, 3).mean((1, 3), float))


def main() -> None:
    from tyndall.jobs.gpu.driver import Card

    try:
        check(Gpu(Card()))
    except GpuError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
