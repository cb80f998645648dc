"""The whole scene."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from tyndall.scene.animation import Animation, Keyframes
from tyndall.scene.camera import Camera
from tyndall.scene.changes import changed
from tyndall.scene.fog import Fog
from tyndall.scene.lights import Light
from tyndall.scene.materials import Material
from tyndall.scene.objects import Mesh, Object
from tyndall.scene.problems import KeyProblem, explained
from tyndall.scene.reading import read_tables
from tyndall.scene.settings import RenderSettings
from tyndall.scene.sky import Sky
from tyndall.scene.table import Table
from tyndall.scene.tracks import check_tracks, surviving, values_at
from tyndall.spelling import suggestion

_BY_TYPE = Field(discriminator="type")


class Scene(Table):
    """All that a picture is made from. It never changes; `updated` makes another."""

    format: Literal[1] = 1
    """The version of the scene format."""
    camera: Camera = Field(default_factory=Camera)
    """Where the picture is taken from."""
    views: tuple[Camera, ...] = ()
    """More cameras, each with a name."""
    render: RenderSettings = Field(default_factory=RenderSettings)
    """How the picture is made and shown."""
    sky: Sky | None = None
    """The light from far away, all round; black when absent."""
    materials: dict[str, Annotated[Material, _BY_TYPE]] = Field(default_factory=dict)
    """Materials by name, for objects to use."""
    objects: tuple[Annotated[Object, _BY_TYPE], ...] = ()
    """The surfaces."""
    lights: tuple[Annotated[Light, _BY_TYPE], ...] = ()
    """The lamps and suns."""
    fog: tuple[Annotated[Fog, _BY_TYPE], ...] = ()
    """The fog, which adds up where it overlaps."""
    animation: Animation = Field(default_factory=Animation)
    """The scene's clock."""
    keyframes: tuple[Keyframes, ...] = ()
    """How its numbers and vectors change in time."""

    @model_validator(mode="before")
    @classmethod
    def _check_outline(cls, keys: Any) -> Any:
        """Runs before the keys are checked, since a later format may have others."""
        for key, value in keys.items() if isinstance(keys, dict) else ():
            if key == "format" and isinstance(value, int) and value > 1:
                raise KeyProblem(key, f"is {value}, and this Tyndall reads format 1. A newer one may read it.")
            for heading, table in (("render", RenderSettings), ("camera", Camera), ("animation", Animation)):
                if key in table.model_fields:
                    raise KeyProblem(key, f"belongs under [{heading}], as `{heading}.{key}`.")
        return keys

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for index, item in enumerate(self.objects):
            by_name = item.materials if isinstance(item, Mesh) else {}
            uses = {"material": item.material} | {f"materials.{old}": new for old, new in by_name.items()}
            for key, name in uses.items():
                if name is not None and name not in self.materials:
                    remedy = suggestion(name, self.materials) if self.materials else f"add [materials.{name}]."
                    raise KeyProblem(f"objects.{index}.{key}", f"no material is called `{name}`; {remedy}")
        names: set[str] = set()
        for index, view in enumerate(self.views):
            if not view.name or view.name in names:
                raise KeyProblem(f"views.{index}.name", "is missing or taken. Give each view a name of its own.")
            names.add(view.name)
        check_tracks(self, self.keyframes)
        return self

    def updated(self, changes: Mapping[str, Any]) -> "Scene":
        """A scene like this one but for `changes`, such as `{"fog.0.density": 0.1}`.

        The index after a list's last adds to it, and None removes a key or a table. A key replaces its alternatives,
        as `visibility` does `density`, and its keyframes.
        """
        keys = changed(self, changes)
        if self.keyframes and not any(key.partition(".")[0] == "keyframes" for key in changes):
            keys["keyframes"] = surviving(self, self.keyframes, changes, keys)
        return _validated(keys, "")

    def at(self, time: float) -> "Scene":
        """The scene that many seconds after its start: keyframes, models' animations, numbered files and mist."""
        clock = self.updated({"animation.time": time}).animation
        changes = values_at(self, self.keyframes, clock, time) | {"animation": clock}
        return _validated(changed(self, changes), f"At {time:g} s")

    def still(self) -> "Scene":
        """The scene at its `animation.time`, with plain values in the place of its keyframes."""
        if not self.keyframes:
            return self
        paths = (track.key.split(".") for track in self.keyframes)
        moving = {f"objects.{steps[1]}.moves": True for steps in paths if steps[0] == "objects" and steps[2] != "time"}
        changes = values_at(self, self.keyframes, self.animation, time := self.animation.time or 0.0)
        return _validated(changed(self, changes | moving | {"keyframes": None}), f"At {time:g} s")

    def save(self, path: str | os.PathLike[str], *, comments: bool = False) -> None:
        """Writes a scene file, with `comments` on what each key means. Arrays go into files beside it."""
        from tyndall.scene.writing import write_scene

        write_scene(self, Path(path), comments=comments)


def read_scene(path: str | os.PathLike[str]) -> Scene:
    """The scene in a TOML file, as it stands there."""
    return _validated(read_tables(Path(path)), os.fspath(path), Path(path).parent)


def _validated(tables: dict[str, Any], source: str, folder: Path = Path()) -> Scene:
    try:
        return Scene.model_validate(tables, context={"folder": folder})
    except ValidationError as error:
        raise explained(error, source) from None
