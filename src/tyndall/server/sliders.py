"""The edits that a viewer can make: a scene's sliders, and the scene with some of them moved."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from tyndall.contents import gather
from tyndall.errors import InputError
from tyndall.scene import Fog, Light, Scene, Sun
from tyndall.staging import complete
from tyndall.staging.completing import settled
from tyndall.staging.timing import is_timed

_MOST_TABLES = 12
"""Of lights, and of fogs, with sliders of their own."""
_RANGE = 32
"""A brightness or a density goes this many times up and down."""
_REACH = 10.0
"""Metres that a lamp or a fog's base can be moved each way."""


class Slider(BaseModel):
    id: str
    group: str
    label: str
    low: float
    high: float
    logarithmic: bool = False
    value: float


class _Control(NamedTuple):
    slider: Slider
    keys: str
    """How the keys that it may change begin."""
    basis: object
    """The part of the scene that they are in."""
    changes: Callable[[Scene, float], dict[str, Any]]


class Desk:
    """A scene and the positions of its sliders. It never changes."""

    def __init__(self, scene: Scene) -> None:
        """Reads the scene's files, and raises `InputError` if it cannot be used."""
        if not isinstance(scene, Scene):
            raise InputError(f"A Scene is needed, not {scene!r:.80}. Read a file with `tyndall.load` first.")
        self._base = settled(scene)
        lights = gather(complete(self._base)).lights
        has_more = len(lights) > len(self._base.lights) and not is_timed(self._base)
        self._opened = _with_own_lights(self._base, lights) if has_more else self._base
        keyed = [track.key for track in scene.keyframes]
        self._controls = {
            control.slider.id: control
            for control in _controls(self._opened)
            if not any(f"{key}.".startswith(control.keys) for key in keyed)
        }
        self._moved: dict[str, float] = {}

    def sliders(self) -> list[Slider]:
        return [
            control.slider.model_copy(update={"value": self._moved.get(name, control.slider.value)})
            for name, control in self._controls.items()
        ]

    def scene(self) -> Scene:
        moved = [control for name, control in self._controls.items() if name in self._moved]
        scene = self._opened if any(control.keys.startswith("lights.") for control in moved) else self._base
        for control in moved:
            scene = scene.updated(control.changes(scene, self._moved[control.slider.id]))
        return scene

    def with_sliders(self, moved: Mapping[str, float]) -> "Desk":
        desk = copy.copy(self)
        desk._moved = dict(moved)
        return desk

    def slid(self, name: str, value: float) -> "Desk":
        """A viewer may still have an earlier scene's sliders, so a value past the end stops there."""
        if name not in self._controls:
            raise InputError("The scene has no such slider.")
        slider = self._controls[name].slider
        return self.with_sliders(self._moved | {name: min(max(value, slider.low), slider.high)})

    def carried_to(self, other: "Desk") -> "Desk":
        """The other scene, with the sliders kept for whatever is the same in it."""
        old, new = self._controls, other._controls
        return other.with_sliders(
            {name: value for name, value in self._moved.items() if name in new and new[name].basis == old[name].basis}
        )


def _with_own_lights(scene: Scene, lights: tuple[Light, ...]) -> Scene:
    """The lights that its models bring, as tables that can be changed."""
    meshes = (index for index, item in enumerate(scene.objects) if item.type == "mesh")
    return scene.updated({"lights": lights} | {f"objects.{index}.lights": False for index in meshes})


def _controls(scene: Scene) -> Iterator[_Control]:
    suns_first = sorted(enumerate(scene.lights), key=lambda pair: pair[1].type != "sun")
    for index, light in suns_first[:_MOST_TABLES]:
        alone = sum(other.type == light.type for other in scene.lights) == 1
        group = light.type.capitalize() + ("" if light.type == "sun" else " light") + ("" if alone else f" {index}")
        yield from _light_controls(_Table(f"lights.{index}", group, light), index, light)
    if sum(light.type != "sun" for light in scene.lights) > 1:
        yield _Table("lights", "All lamps", scene.lights).amount("brightness", 1.0, _all_lamps)
    if scene.sky is not None:
        yield _Table("sky", "Sky", scene.sky).amount("intensity", scene.sky.intensity)
    for index, fog in enumerate(scene.fog[:_MOST_TABLES]):
        group = "Fog" if len(scene.fog) == 1 else f"Fog {index}, {fog.type}"
        yield from _fog_controls(_Table(f"fog.{index}", group, fog), fog)
    if len(scene.fog) > 1:
        yield _Table("fog", "All fog", scene.fog).amount("thickness", 1.0, _all_fog)


class _Table(NamedTuple):
    """Makes the controls of one table. Unless told otherwise, each sets the key of its own name."""

    path: str
    group: str
    basis: object

    def between(
        self,
        key: str,
        value: float,
        low: float,
        high: float,
        changes: Callable[[Scene, float], dict[str, Any]] | None = None,
        logarithmic: bool = False,
    ) -> _Control:
        name, label = f"{self.path}.{key}", key.replace("_", " ")
        low, high = min(low, value), max(high, value)
        slider = Slider(
            id=name, group=self.group, label=label, low=low, high=high, logarithmic=logarithmic, value=value
        )
        return _Control(slider, f"{self.path}.", self.basis, changes or (lambda _, new: {name: new}))

    def amount(
        self, key: str, value: float, changes: Callable[[Scene, float], dict[str, Any]] | None = None
    ) -> _Control:
        if value == 0:
            return self.between(key, value, 0, 1 if key == "density" else 100, changes)
        return self.between(key, value, value / _RANGE, value * _RANGE, changes, logarithmic=True)

    def colored(self, key: str, rgb: tuple[float, float, float]) -> Callable[[Scene, float], dict[str, Any]]:
        """Sets the strongest channel, and keeps the hue."""
        hue = [channel / max(rgb) for channel in rgb] if max(rgb) else [1.0] * 3
        return lambda _, new: {f"{self.path}.{key}": [_rounded(new * share) for share in hue]}


def _light_controls(table: _Table, index: int, light: Light) -> Iterator[_Control]:
    if isinstance(light, Sun):
        azimuth, elevation = _bearing(light)
        yield table.between("azimuth", azimuth, 0, 360, lambda scene, new: _aimed(scene, index, new, None))
        yield table.between("elevation", elevation, -10, 89.5, lambda scene, new: _aimed(scene, index, None, new))
    yield table.amount("intensity", light.intensity)
    if not isinstance(light, Sun):
        for axis, at in enumerate(light.position):
            yield table.between("xyz"[axis], at, at - _REACH, at + _REACH, _mover(f"{table.path}.position.{axis}"))
    if light.type == "spot":
        inner = light.inner_angle / light.outer_angle
        keys = {f"{table.path}.outer_angle": 1.0, f"{table.path}.inner_angle": inner}
        yield table.between(
            "angle", light.outer_angle, 1, 90, lambda _, new: {key: _rounded(new * part) for key, part in keys.items()}
        )


def _fog_controls(table: _Table, fog: Fog) -> Iterator[_Control]:
    yield table.amount("density", max(fog.extinction), table.colored("density", fog.extinction))
    yield table.between("albedo", max(fog.albedo), 0, 1, table.colored("albedo", fog.albedo))
    yield table.between("anisotropy", fog.anisotropy, -0.9, 0.95)
    if fog.type == "height":
        yield table.between("base_height", fog.base_height, fog.base_height - _REACH, fog.base_height + _REACH)


def _mover(key: str) -> Callable[[Scene, float], dict[str, Any]]:
    return lambda _, new: {key: new}


def _bearing(sun: Sun) -> tuple[float, float]:
    """Where it stands, in degrees: from -Z toward +X, and above the horizon."""
    x, y, z = -sun.axis
    return math.degrees(math.atan2(x, 0.0 - z)) % 360, math.degrees(math.atan2(y, math.hypot(x, z)))


def _aimed(scene: Scene, index: int, azimuth: float | None, elevation: float | None) -> dict[str, Any]:
    sun = scene.lights[index]
    assert isinstance(sun, Sun)
    around, above = _bearing(sun)
    around = math.radians(around if azimuth is None else azimuth)
    # Straight overhead it would forget its azimuth.
    above = math.radians(min(above, 89.99) if elevation is None else elevation)
    toward = (math.cos(above) * math.sin(around), math.sin(above), -math.cos(above) * math.cos(around))
    return {f"lights.{index}.direction": [_rounded(-part) for part in toward]}


def _all_lamps(scene: Scene, factor: float) -> dict[str, Any]:
    lamps = ((index, light) for index, light in enumerate(scene.lights) if light.type != "sun")
    return {f"lights.{index}.intensity": _rounded(light.intensity * factor) for index, light in lamps}


def _all_fog(scene: Scene, factor: float) -> dict[str, Any]:
    return {
        f"fog.{index}.density": [_rounded(channel * factor) for channel in fog.extinction]
        for index, fog in enumerate(scene.fog)
    }


def _rounded(value: float) -> float:
    """So that the downloaded file is readable."""
    return float(f"{value:.5g}")
