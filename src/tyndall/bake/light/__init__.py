"""The light that a device cannot work out: all of it but what comes straight from point, spot and sun lights."""

from tyndall.bake.light.baking import Chunk, LightBake, LightChunk, LightDescription
from tyndall.bake.pieces import Baked
from tyndall.jobs.threads import Threads, usable_cores
from tyndall.scene import Scene

__all__ = ["Chunk", "LightBake", "LightChunk", "LightDescription", "bake_light"]


def bake_light(
    scene: Scene,
    *,
    effort: float = 1.0,
    device: str = "auto",
    threads: int | None = None,
) -> Baked[LightDescription] | None:
    """From the cache if it is there; None if the scene has no such light. `effort` scales the time and the detail."""
    bake = LightBake(scene, effort=effort, device=device)
    with Threads(threads or usable_cores(), lambda: None) as pool:
        while not bake.done:
            bake.refine(pool.run)
    return bake.baked()
