"""How long a scene's animation is."""

import math

import numpy as np

from tyndall.contents.playing import playing_time
from tyndall.contents.sequences import sequence_of
from tyndall.contents.surfaces import read_mesh
from tyndall.scene import Scene, limits

_MIST_SECONDS = 5
_GLIMPSES = np.array([0, 0.21, 0.47, 0.78, 1])
"""Uneven, so that they do not all catch a repeating motion at one phase."""


def natural_frames(scene: Scene) -> tuple[int, int] | None:
    """The scene's own `frames`, or else the first and last in which anything moves. Mist has no end, and so no say."""
    clock = scene.animation
    if clock.frames is not None:
        return clock.frames
    ends = [track.seconds(clock)[-1] for track in scene.keyframes]
    ends += [playing_time(item, read_mesh(item)) or 0.0 for item in scene.objects if item.type == "mesh"]
    spans = [(1, math.ceil(end * clock.fps - 1e-3) + 1) for end in ends if end > 0]
    spans += [(min(files), max(files)) for files in map(sequence_of, scene.fog) if files]
    if not spans:
        return None
    first, last = np.clip([np.min(spans), np.max(spans)], 0, limits.FRAME).tolist()
    return first, last


def usual_frames(scene: Scene) -> tuple[int, int]:
    """Those, or a few seconds if only mist moves."""
    has_mist = any(fog.type == "mist" for fog in scene.fog)
    return natural_frames(scene) or (1, math.ceil(_MIST_SECONDS * scene.animation.fps) if has_mist else 1)


def glimpses(scene: Scene) -> list[float]:
    """A few times that stand for the whole animation, whichever of its frames are being rendered."""
    first, last = usual_frames(scene)
    return [
        scene.animation.time_of(frame) for frame in np.unique(np.round(first + (last - first) * _GLIMPSES)).tolist()
    ]


def is_timed(scene: Scene) -> bool:
    """Whether it is one moment of an animation, rather than a scene at rest."""
    return bool(scene.keyframes) or scene.animation.time is not None or any(map(sequence_of, scene.fog))


def may_move(scene: Scene) -> bool:
    """Whether a camera of its own, or of its models, may be elsewhere at another time."""
    return bool(scene.keyframes) or any(read_mesh(item).player for item in scene.objects if item.type == "mesh")
