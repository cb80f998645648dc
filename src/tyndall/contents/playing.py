"""A model at one moment of its animation."""

from dataclasses import replace

from tyndall import scene
from tyndall.contents.cache import Cache
from tyndall.errors import InputError
from tyndall.formats.model import Model
from tyndall.spelling import suggestion


def posed(item: scene.Mesh, model: Model, time: float | None, cache: Cache) -> Model:
    """The model at the scene's `time`. It is at rest if neither the scene nor the mesh has one."""
    animation, player = _chosen(item, model), model.player
    if player is None or item.animation is False or (time is None and item.time is None):
        return model
    now, length = (time or 0.0) + (item.time or 0.0), player.seconds(animation)
    now = now % length if item.loop and length else min(now, length)
    return cache.get((model, animation, now), lambda: replace(player.posed(animation, now), ignored=model.ignored))


def playing_time(item: scene.Mesh, model: Model) -> float | None:
    """The scene's time at which the mesh's animation first ends, if it plays one."""
    if model.player is None or item.animation is False:
        return None
    return model.player.seconds(_chosen(item, model)) - (0.0 if item.loop else item.time or 0.0)


def _chosen(item: scene.Mesh, model: Model) -> int | None:
    if isinstance(item.animation, bool):
        return None
    names = model.player.names if model.player else ()
    choices = {str(number): number for number in range(len(names))}
    choices |= {name: number for number, name in reversed(list(enumerate(names))) if name}
    if str(item.animation) not in choices:
        listed = [name or str(number) for number, name in enumerate(names)]
        remedy = suggestion(str(item.animation), listed) if names else "it has none. Leave `animation` out."
        raise InputError(f"{item.file or 'The mesh'} has no animation `{item.animation}`; {remedy}")
    return choices[str(item.animation)]
