"""A render that goes on in short steps for as long as it is wanted. To drop it, forget it."""

from collections.abc import Callable

from tyndall.image import Frame
from tyndall.jobs.order import Order
from tyndall.jobs.sampling import Exposure
from tyndall.scene import Scene
from tyndall.trace.guide import plain_guide
from tyndall.trace.passes import Plan, Run
from tyndall.trace.path_method import PathMethod

_PATHS_PER_STEP = 100_000


class Progressive:
    """The `path` method on the CPU. After so many samples, the picture is that of a long `render` stopped there."""

    def __init__(self, scene: Scene, run: Run, seed: int = 0, quick: bool = False) -> None:
        """The scene is complete. `quick` skips the pilot run, at the cost of more noise and of pinpoint caustics."""
        self._order = Order.of(scene, seed=seed)
        survey = self._order.survey()
        plan = Plan(survey.world, plain_guide()) if quick else self._order.plan(survey, run)
        self._method, self._exposure = PathMethod(plan, seed, run), Exposure(self._order)
        self._waiting: list[Callable[[], None]] = []
        self._jobs_per_step = 0

    @property
    def samples(self) -> int:
        """Those that every pixel has."""
        return self._exposure.done

    def step(self, run: Run) -> None:
        """Part of a pass of a large picture. For a small one, one pass at first and then several."""
        if not self._waiting:
            done, pixels = self.samples, self._order.pixels
            count = max(min(_PATHS_PER_STEP // pixels, self._exposure.batch, done), 1)
            self._method.run = run
            self._waiting = self._exposure.begin(self._method, range(done, done + count))
            self._jobs_per_step = -(-len(self._waiting) // -(-count * pixels // _PATHS_PER_STEP))
        run(self._waiting[: self._jobs_per_step])
        del self._waiting[: self._jobs_per_step]

    def frame(self) -> Frame:
        """The picture so far. Rows that have no sample yet are black."""
        return self._exposure.develop()
