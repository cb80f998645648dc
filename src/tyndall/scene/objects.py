"""The surfaces of a scene."""

from typing import Literal, Self
from weakref import WeakValueDictionary

from pydantic import Field, StrictBool, StrictInt, model_validator

from tyndall.scene.placement import Imported, Placed, Rectangle
from tyndall.scene.problems import KeyProblem
from tyndall.scene.sources import Colors, File, Triangles, TrimeshObject, Vectors
from tyndall.scene.table import Table
from tyndall.scene.values import Length, Seconds, Size3

_checked: WeakValueDictionary[int, Table] = WeakValueDictionary()
"""Meshes whose arrays were found sound. Pydantic would have them scanned again for each scene that holds them."""


class _Object(Table):
    material: str | None = None
    """The name of one of the scene's materials. By default matte grey, or a mesh file's own."""
    moves: bool = False
    """Whether it moves between renders, so that the rest is not rebuilt and mist ignores it. Keyframes imply it."""


class Sphere(_Object, Placed):
    """An exact sphere; `scale` makes an ellipsoid."""

    type: Literal["sphere"] = "sphere"
    radius: Length = 1.0
    """In metres."""


class Box(_Object, Placed):
    """A closed box."""

    type: Literal["box"] = "box"
    size: Size3 = (1.0, 1.0, 1.0)
    """Its sides along X, Y and Z, in metres."""


class Rect(_Object, Rectangle):
    """A rectangle with no thickness."""

    type: Literal["rect"] = "rect"


class Mesh(_Object, Imported):
    """Triangles from a model file; from Python, also from arrays or from trimesh."""

    alternatives = (("file", "vertices", "trimesh"),)

    type: Literal["mesh"] = "mesh"
    file: File | None = None
    """A `.glb`, `.gltf`, `.obj`, `.ply` or `.stl` file."""
    vertices: Vectors = None
    """From Python: N x 3 positions."""
    faces: Triangles = None
    """From Python: M x 3 indices into `vertices`."""
    normals: Vectors = None
    """From Python: N x 3 normals, for smooth shading."""
    colors: Colors = None
    """From Python: N x 3 linear colours from 0 to 1, or N x 4 with alpha."""
    trimesh: TrimeshObject = None
    """From Python: a `trimesh.Trimesh` or a `trimesh.Scene`."""
    materials: dict[str, str] = Field(default_factory=dict)
    """Replaces the file's materials by name, as in {Glass = "pane"}."""
    smooth: bool = True
    """Whether the mesh's normals are used; false shades it flat."""
    lights: bool = True
    """Whether the file's lights come with it."""
    animation: StrictBool | StrictInt | str = True
    """Which of a glTF file's animations plays, by name or number. True plays all that can play together."""
    time: Seconds | None = None
    """How many seconds into its animation it is when the scene starts."""
    loop: bool = False
    """Whether its animation starts again at its end."""

    @model_validator(mode="after")
    def _check_data(self) -> Self:
        if _checked.get(id(self)) is self:
            return self
        if self.vertices is None:
            for key in ("faces", "normals", "colors"):
                if getattr(self, key) is not None:
                    raise KeyProblem(key, "needs `vertices` beside it.")
            if self.file is None and self.trimesh is None:
                raise KeyProblem("file", "is missing. Name a model, or from Python give `vertices` and `faces`.")
            return self
        count = len(self.vertices)
        if self.faces is None:
            raise KeyProblem("faces", "is missing. Give the three vertex indices of each triangle.")
        if self.faces.min() < 0 or self.faces.max() >= count:
            found = f"{self.faces.min()} to {self.faces.max()}"
            raise KeyProblem("faces", f"should hold indices from 0 to {count - 1}, not from {found}.")
        for key, rows in (("normals", self.normals), ("colors", self.colors)):
            if rows is not None and len(rows) != count:
                raise KeyProblem(key, f"should have a row for each of the {count} vertices, not {len(rows)} rows.")
        if self.colors is not None and not ((self.colors >= 0) & (self.colors <= 1)).all():
            raise KeyProblem("colors", "should be linear, from 0 to 1. For 8-bit colours, use (colors / 255) ** 2.2.")
        _checked[id(self)] = self
        return self


Object = Sphere | Box | Rect | Mesh
