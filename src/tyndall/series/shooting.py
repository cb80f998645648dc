"""What is decided once for a whole animation: its frames, its camera and its exposure."""

import warnings
from typing import Any

import numpy as np

from tyndall.contents.sequences import file_at, sequence_of
from tyndall.errors import InputError, InputWarning
from tyndall.image.sizes import shrunk
from tyndall.rendering import render
from tyndall.scene import Animation, GridFog, Scene
from tyndall.staging import settled
from tyndall.staging import tour as toured
from tyndall.staging.timing import glimpses, may_move, natural_frames, usual_frames

Frames = str | int | tuple[int, int] | range

_METER_PIXELS = 96 * 54
_METER_SAMPLES = 12


def planned(scene: Scene, frames: Frames | None, fps: float | str | None, tour: bool) -> tuple[Scene, range]:
    """The scene with nothing left open, and the numbers of the frames to render."""
    asked = None if frames is None else _numbers(frames)
    if fps is not None:
        scene = scene.updated({"animation.fps": _clock("fps", fps).fps})
    scene = scene.at(0)
    if tour:
        scene = toured(scene, None if asked is None else (asked[0], asked[-1]))
    span, has_mist = natural_frames(scene), any(fog.type == "mist" for fog in scene.fog)
    if asked is None and span is None and not has_mist:
        raise InputError(
            "Nothing in this scene moves. Give it [[keyframes]], mist or an animated model, or use --tour."
        )
    if not (has_mist or may_move(scene) or any(map(sequence_of, scene.fog))):
        message = "Nothing in this scene moves, so its frames are all alike. Name numbered volumes as smoke_####.vdb."
        warnings.warn(message, InputWarning, stacklevel=3)
    first, last = usual_frames(scene)
    numbers = asked or range(first, last + 1)
    for fog in scene.fog:
        if isinstance(fog, GridFog):
            _check_sequence(fog, numbers)
    return settled(scene), numbers


def steadily_exposed(scene: Scene, threads: int | None) -> Scene:
    """With one exposure for all frames, if it has none: what a few small pictures across the animation ask for."""
    if scene.render.exposure is not None:
        return scene
    size = shrunk(scene.render.size, _METER_PIXELS)
    # On the CPU, so that every machine that renders some of the frames finds the same.
    frames = [
        render(scene.at(t), spp=_METER_SAMPLES, size=size, device="cpu", threads=threads) for t in glimpses(scene)
    ]
    readings = [frame.ev100 for frame in frames if frame.pixels.any()] or [0.0]
    # Toward the brighter frames: a fade may start in the dark, but must not end burnt out.
    return scene.updated({"render.exposure": round(float(np.quantile(readings, 0.75)), 1)})


def _numbers(frames: Frames) -> range:
    if isinstance(frames, range):
        if not frames or frames.step < 0:
            raise InputError(f"`frames` should rise, and hold at least one frame; {frames!r} does not.")
        _clock("frames", (frames[0], frames[-1]))
        return frames
    span = _clock("frames", frames).frames
    assert span is not None
    return range(span[0], span[1] + 1)


def _clock(key: str, value: Any) -> Animation:
    try:
        return Animation(**{key: value})
    except InputError as error:
        raise InputError(str(error).removeprefix("Animation: ")) from None


def _check_sequence(fog: GridFog, numbers: range) -> None:
    """Refuses a gap now, rather than hours into the render."""
    if not (files := sequence_of(fog)):
        return
    for number in sorted(set(numbers).intersection(range(min(files), max(files))) - files.keys()):
        file_at(fog, files, number)
    if numbers[0] < min(files) or numbers[-1] > max(files):
        message = f"{fog.file} has files for frames {min(files)} to {max(files)}. The others show the nearest of them."
        warnings.warn(f"{message} The fog's `frame` says which file frame 1 shows.", InputWarning, stacklevel=4)
