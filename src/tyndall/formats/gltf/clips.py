"""glTF's animations: where they put each node, and how they weight its morph targets, at any time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tyndall.formats.arrays import Array
from tyndall.formats.gltf import document as gltf
from tyndall.formats.gltf.document import invalid, pick
from tyndall.formats.gltf.storage import Storage
from tyndall.scene.curves import hermite, interval

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "weights": 1}

Target = tuple[int, str]
"""A node, and which of its properties."""


@dataclass(frozen=True, eq=False)
class Channel:
    times: Array
    values: Array
    """Keyframes x numbers; for a cubic spline, keyframes x (slope in, value, slope out) x numbers."""
    interpolation: str
    turns: bool
    """Whether the values are quaternions."""

    @property
    def varies(self) -> bool:
        """Exporters write a channel for every bone and property, most of which never change."""
        if self.interpolation == "CUBICSPLINE":
            return bool(self.values[:, ::2].any() or np.ptp(self.values[:, 1], axis=0).any())
        return bool(np.ptp(self.values, axis=0).any())

    def at(self, time: float) -> tuple[float, ...]:
        index, share = interval(self.times, time)
        start, end = self.values[index], self.values[min(index + 1, len(self.times) - 1)]
        if self.interpolation == "CUBICSPLINE":
            span = np.ptp(self.times[index : index + 2])
            value = hermite(start[1], span * start[2], end[1], span * end[0], share)
        elif self.interpolation == "STEP":
            value = start
        else:
            value = _slerp(start, end, share) if self.turns else start + share * (end - start)
        return tuple(value.tolist())


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    channels: dict[Target, Channel]

    @property
    def seconds(self) -> float:
        return max((float(channel.times[-1]) for channel in self.channels.values()), default=0.0)


def read_clips(storage: Storage, ignored: list[str]) -> tuple[Clip, ...]:
    """One for each of the file's animations."""
    clips = []
    for animation in storage.document.animations:
        channels = {}
        for channel in animation.channels:
            node, path = channel.target.node, channel.target.path
            if node is None or path not in _WIDTHS:
                ignored.append("Animations of anything but nodes and morph weights are not played.")
            elif pick(storage.document.nodes, node, "nodes").matrix is None or path == "weights":
                channels[node, path] = _channel(storage, pick(animation.samplers, channel.sampler, "samplers"), path)
        clips.append(Clip(animation.name or "", channels))
    return tuple(clips)


def together(clips: Sequence[Clip]) -> Clip:
    """Those that can play at once, as Blender's one for each object do. Of a walk and a run, only the first plays."""
    channels: dict[Target, Channel] = {}
    for clip in clips:
        if channels.keys().isdisjoint(clip.channels):
            channels |= clip.channels
    return Clip("", channels)


def _channel(storage: Storage, sampler: gltf.AnimationSampler, path: str) -> Channel:
    times = storage.accessor(sampler.input, (1,))[:, 0].astype(float)
    values = storage.accessor(sampler.output, (_WIDTHS[path],)).astype(float)
    rows = (len(times), 3) if sampler.interpolation == "CUBICSPLINE" else (len(times),)
    if not (np.isfinite(times).all() and (np.diff(times) >= 0).all() and np.isfinite(values).all()):
        raise invalid(f"accessors.{sampler.input} has times that do not rise, or their values are not finite")
    count = int(np.prod(rows))
    if not count or not len(values) or (len(values) % count if path == "weights" else len(values) != count):
        raise invalid(f"accessors.{sampler.output} has {len(values):,} values for {len(times):,} keyframes")
    return Channel(times, values.reshape(*rows, -1), sampler.interpolation, path == "rotation")


def _slerp(start: Array, end: Array, share: float) -> Array:
    """At an even pace, the short way round. The result is left for its user to make a unit."""
    cosine = start @ end / max(float(np.linalg.norm(start) * np.linalg.norm(end)), 1e-300)
    # sin(a x) / a, which is x as the angle vanishes.
    shares = np.array([1 - share, share])
    weights = shares * np.sinc(shares * np.arccos(min(abs(cosine), 1.0)) / np.pi)
    return np.asarray(weights[0] * start + np.copysign(weights[1], cosine) * end)
