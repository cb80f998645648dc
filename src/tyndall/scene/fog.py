"""Fog: fields in world space that add up where they overlap."""

from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from tyndall.scene import limits
from tyndall.scene.baked_light import BakedLight
from tyndall.scene.placement import Imported, Matrix, Placed, rotation_matrix
from tyndall.scene.problems import KeyProblem
from tyndall.scene.sources import Files, Voxels
from tyndall.scene.table import Table
from tyndall.scene.values import (
    BLACK,
    Brightness,
    Coordinate,
    Density,
    Fraction,
    FrameNumber,
    Humidity,
    Kelvin,
    Length,
    NoSwitch,
    NotNegative,
    Radiance,
    Reflectance,
    Seconds,
    Size3,
    Triple,
    Vector,
    number,
)

KOSCHMIEDER = 3.912
"""The optical depth at which contrast has fallen to 2%: visibility times density."""


class _Fog(Table):
    alternatives: ClassVar[tuple[tuple[str, ...], ...]] = (("density", "visibility"),)
    usual_density: ClassVar[float] = 0.05

    density: Density | None = None
    """Extinction per metre, one number or RGB. By default 0.05, or 1 for a grid."""
    visibility: Length | None = None
    """Instead of a density: how many metres one can see, 3.912 / density."""
    albedo: Reflectance = (0.9, 0.9, 0.9)
    """The share of stopped light that is scattered rather than absorbed."""
    anisotropy: Annotated[float, number(gt=-1, lt=1), NoSwitch] = 0.6
    """Henyey-Greenstein's g: 0 scatters evenly, and toward 1 ever more forward."""
    emission: Radiance = BLACK
    """In nits; each metre gives off density x emission."""

    @property
    def extinction(self) -> Triple:
        """Per metre, whether a density or a visibility was given."""
        grey = self.usual_density if self.visibility is None else KOSCHMIEDER / self.visibility
        return self.density or (grey, grey, grey)


class _Analytic(_Fog):
    light: BakedLight | None = None
    """Light of its own, as `tyndall fit` writes it, which only the `analytic` method draws."""


class _Solid(_Analytic, Placed):
    softness: Fraction = 0.0
    """From 0, even throughout, to 1, fading to nothing at its sides."""
    shear: Vector = (0.0, 0.0, 0.0)
    """After the scale: X gained for each metre of Y, X for each of Z, and Y for each of Z."""

    def matrix(self) -> Matrix:
        """4 x 4, for column vectors: scale, then shear, then rotation, then position."""
        world_from_local = super().matrix()
        if any(self.shear):
            x_by_y, x_by_z, y_by_z = self.shear
            slant = np.array([[1, x_by_y, x_by_z], [0, 1, y_by_z], [0, 0, 1]])
            world_from_local[:3, :3] = rotation_matrix(self.rotation) @ slant * self.scale
        return world_from_local


class UniformFog(_Analytic):
    """Fog everywhere, without end, which hides the sun and the sky."""

    type: Literal["uniform"] = "uniform"


class HeightFog(_Analytic):
    """Fog that lies low and thins out upward."""

    type: Literal["height"] = "height"
    base_height: Coordinate = 0.0
    """The height up to which it has its full density."""
    falloff: NotNegative = 0.2
    """Per metre: above its base the density is times exp(-falloff x height)."""


class SphereFog(_Solid):
    """A ball of fog; `scale` makes an ellipsoid."""

    type: Literal["sphere"] = "sphere"
    radius: Length = 1.0
    """In metres."""


class BoxFog(_Solid):
    """A box of fog."""

    type: Literal["box"] = "box"
    size: Size3 = (1.0, 1.0, 1.0)
    """Its sides along X, Y and Z, in metres."""


class CylinderFog(_Solid):
    """A column of fog along Y, centred at half its height."""

    type: Literal["cylinder"] = "cylinder"
    radius: Length = 1.0
    """In metres."""
    height: Length = 1.0
    """In metres."""


class ConeFog(_Solid):
    """A cone of fog along Y with its tip up, centred at half its height."""

    type: Literal["cone"] = "cone"
    radius: Length = 1.0
    """Of its base, in metres."""
    height: Length = 1.0
    """In metres."""


class GridFog(_Fog, Imported):
    """Smoke, cloud or fire from voxels, whose values multiply the density and are interpolated trilinearly."""

    alternatives = (*_Fog.alternatives, ("file", "values"))
    usual_density = 1.0

    type: Literal["grid"] = "grid"
    file: Files | None = None
    """A `.vdb`, `.vol` or `.npy` file, or numbered ones such as "smoke_####.vdb"."""
    frame: FrameNumber = 1
    """Which of its numbered files the scene's frame 1 shows."""
    values: Voxels = None
    """From Python: an array indexed [x, y, z]."""
    size: Size3 | None = None
    """The box, in metres along the data's own axes, that an array's cells fill."""
    grid: str | None = None
    """Which of a `.vdb`'s grids is the density."""
    temperature: str | None = None
    """Which of a `.vdb`'s grids makes it glow as fire."""
    kelvin: Kelvin | None = None
    """The temperature of a fire's hottest voxel, which sets its colours."""
    glow: Brightness | None = None
    """The emission of a fire's hottest voxel, in nits."""
    hottest: Annotated[float, number(gt=0, le=1e30), NoSwitch] | None = None
    """The value of the temperature grid that `kelvin` and `glow` are for; by default its greatest, in any frame."""

    @model_validator(mode="after")
    def _check_data(self) -> Self:
        if self.file is None and self.values is None:
            raise KeyProblem("file", "is missing. Name a volume, or from Python give `values`.")
        return self


class MistFog(_Fog, Placed):
    """A box of damp, dusty air, which the wind carries around the scene's objects.

    Its density, albedo and anisotropy follow from its `dust` and `humidity`, unless they are given.
    """

    alternatives = (("density", "visibility", "dust"),)

    type: Literal["mist"] = "mist"
    size: Size3 = (10.0, 4.0, 10.0)
    """Its sides along X, Y and Z, in metres."""
    dust: Annotated[float, number(ge=0, le=1e6), NoSwitch] = 5.0
    """Milligrams of dry particles in a cubic metre of air."""
    humidity: Humidity = 0.9
    """Relative humidity, from 0 to 1. Damp particles swell, so the mist is thicker and whiter."""
    wind: Vector = (0.0, 0.0, 0.0)
    """The velocity of the open air, in metres per second along the world's axes."""
    turbulence: NotNegative | None = None
    """The speed of its eddies in metres per second; by default a fifth of the wind's, and a little more."""
    eddy_size: Length | None = None
    """Metres across its largest eddies and patches; by default a fifth of its longest side."""
    patchiness: Fraction = 0.6
    """From 0, even throughout, to 1, wisps in clear air. The mean density stays the same."""
    falloff: NotNegative = 0.0
    """Per metre: the density is times exp(-falloff x height above the box's floor)."""
    softness: Fraction = 0.0
    """The share of the way to its middle over which it fades in from its sides and its top."""
    obstacles: bool = True
    """Whether the wind goes around the scene's objects."""
    time: Seconds = 0.0
    """How many seconds it has drifted when the scene starts."""
    seed: Annotated[int, Field(ge=0, lt=2**63), NoSwitch] = 0
    """Another seed gives other patches and eddies."""
    resolution: Annotated[int, Field(ge=4, le=limits.MIST_CELLS), NoSwitch] = 128
    """Cells along its longest side."""


Fog = UniformFog | HeightFog | SphereFog | BoxFog | CylinderFog | ConeFog | GridFog | MistFog
