"""Carrying out an order: taking samples, reporting progress, saving checkpoints, and stopping on Ctrl-C."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tyndall.image import Frame
from tyndall.jit import compiling
from tyndall.jobs.checkpoints import Checkpoints, Provisional
from tyndall.jobs.goal import Goal
from tyndall.jobs.order import Order
from tyndall.jobs.passes import camera_of, sightline_passes
from tyndall.jobs.progress import Interrupted, Progress
from tyndall.jobs.request import Request
from tyndall.jobs.sampling import Exposure, start_method
from tyndall.jobs.threads import Threads, usable_cores
from tyndall.jobs.tracers import Tracer, start_tracer
from tyndall.trace.passes import Run

Report = Callable[[Progress], None]


def render_order(order: Order, request: Request, client: Any = None, report: Report = lambda _: None) -> Frame:
    """With its passes. `client` is a Dask client, or None for this machine alone."""
    names, threads = tuple(request.passes), request.threads or usable_cores()
    parts = 2 if "clear" in names and order.contents.volumes else 1

    def part(index: int) -> Report:
        return lambda progress: report(progress._replace(fraction=(index + progress.fraction) / parts))

    with compiling(lambda: report(Progress("compiling"))):
        frame = clear = _Job(order, request, client, part(0)).render(threads)
        try:
            if parts == 2:
                alike = dataclasses.replace(request, spp=frame.spp, time=None, checkpoint=_beside(request.checkpoint))
                clear = _Job(order.without_fog(), alike, client, part(1)).render(threads)
            found = frame.passes | {"clear": clear.pixels} | sightline_passes(order, names, threads)
        except KeyboardInterrupt:
            raise Interrupted(frame) from None
    return dataclasses.replace(
        frame,
        passes={name: found[name] for name in names},
        unfogged=clear if "clear" in names else None,
        camera=camera_of(order.view),
    )


def _beside(checkpoint: Any) -> Any:
    """Where the `clear` pass has its checkpoint."""
    if isinstance(checkpoint, Provisional):
        return Provisional(_beside(checkpoint.path))
    return checkpoint.with_suffix(f".clear{checkpoint.suffix}") if isinstance(checkpoint, Path) else checkpoint


class _Job:
    def __init__(self, order: Order, request: Request, client: Any, report: Report) -> None:
        self.order, self.request, self.client, self.report = order, request, client, report
        self.goal, self.exposure = Goal(request.samples(order), request.time), Exposure(order)
        self.tracer: Tracer | None = None
        place: Any = request.checkpoint
        self.checkpoints = None if place is False else Checkpoints(order, place)

    def render(self, threads: int) -> Frame:
        if self.request.resume:
            self._resume()
        try:
            with Threads(threads, self._report) as pool:
                self._expose(pool.run)
        except KeyboardInterrupt:
            self._save()
            raise Interrupted(self._develop(threads) if self.exposure.samples.any() else None) from None
        except Exception:
            self._save()
            raise
        if self.checkpoints:
            self.checkpoints.finish(self.exposure, self.goal.spent)
        frame = self._develop(threads)
        # The tracer's threads report to this job, and such a cycle would hold the film until it is collected.
        self.tracer = None
        return frame

    def _resume(self) -> None:
        if self.checkpoints and (found := self.checkpoints.resume(self.goal.spp)):
            self.exposure, self.order = found, dataclasses.replace(self.order, brief=False)
            self.checkpoints.order = self.order
        self.report(Progress("resuming", 0.0, self.exposure.done))

    def _expose(self, run: Run) -> None:
        exposure = self.exposure
        if exposure.done < exposure.samples.max():
            exposure.level(start_method(self.order, run), run)
        if exposure.done < self.goal.spp:
            tracer = self._start(run)
            self.goal.start(exposure.done)
            for _ in tracer.expose(exposure, self.goal):
                self._report()
                if self.checkpoints and self.checkpoints.is_due(self.goal.spent):
                    self._save()
            tracer.flush()

    def _start(self, run: Run) -> Tracer:
        if self.client is None:
            self.tracer = start_tracer(self.order, self.request.device, run)
        else:
            from tyndall.jobs.cluster.tracer import ClusterTracer

            self.tracer = ClusterTracer(self.client, self.order, self.request.device, run, self.report)
        return self.tracer

    def _save(self) -> None:
        try:
            if self.tracer:
                self.tracer.flush()
        finally:
            if self.checkpoints and self.exposure.samples.any():
                self.checkpoints.save(self.exposure, self.goal.spent)

    def _report(self) -> None:
        if self.tracer is not None:
            samples = self.tracer.samples
            self.report(Progress("rendering", self.goal.fraction(float(samples.mean())), int(samples.min())))

    def _develop(self, threads: int) -> Frame:
        seconds = self.goal.spent + (self.checkpoints.earlier_seconds if self.checkpoints else 0.0)
        return self.exposure.develop(
            seconds=seconds, threads=threads, device=self.tracer.name if self.tracer else "cpu"
        )
