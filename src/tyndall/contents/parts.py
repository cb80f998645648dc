"""What `gather` returns."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tyndall.formats.grid import SparseGrid
from tyndall.formats.model import Material, Part
from tyndall.scene import Camera, Fog, Light


@dataclass(frozen=True, eq=False)
class Ball:
    """An exact sphere, or an ellipsoid."""

    material: Material
    world_from_unit: NDArray[np.float64]
    """Takes the sphere of radius 1 at the origin to its place."""
    moves: bool = False


@dataclass(frozen=True, eq=False)
class Shapes:
    """Every surface of a scene but its rect lights.

    Scenes with the same objects, materials and files share one `Shapes`, so what is built from it can be kept.
    The parts whose material is a solid (`thin` is false) and which share a `body` make a closed surface.
    """

    parts: tuple[Part, ...]
    balls: tuple[Ball, ...]

    @cached_property
    def at_rest(self) -> Hashable:
        """Equal for two `Shapes` in which all that does not move is the same, whatever it is made of."""
        parts = tuple((part.mesh, part.world_from_mesh.tobytes()) for part in self.parts if not part.moves)
        # A set remembers its hash.
        return frozenset(parts + tuple(ball.world_from_unit.tobytes() for ball in self.balls if not ball.moves))


@dataclass(frozen=True, eq=False)
class Volume:
    """One fog of a scene."""

    fog: Fog
    """As the scene states it, for its type, albedo, anisotropy, emission, softness and height profile."""
    density: tuple[float, float, float]
    """Extinction per metre, whether the scene gave a density or a visibility."""
    world_from_local: NDArray[np.float64]
    """Places a solid that fills [-1, 1] on each axis, or a grid's own world space."""
    grid: SparseGrid | None = None
    heat: SparseGrid | None = None
    """A fire's temperatures, scaled to run from 0 to 1, in the same space as `grid`."""
    glow: NDArray[np.float32] | None = None
    """N x 3: the emission in nits at even steps of `heat`, which then takes the place of the fog's `emission`."""
    wind: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The velocity of the open air, in metres per second."""
    is_mist: bool = False
    """Whether `fog` is the grid that a mist is at this moment."""


@dataclass(frozen=True, eq=False)
class Backdrop:
    """The sky."""

    image: NDArray[np.float32]
    """An equirectangular picture, top row first, finite and not negative; 1 x 1 for one colour."""
    intensity: float
    world_from_sky: NDArray[np.float64]
    """A 3 x 3 rotation."""


@dataclass(frozen=True, eq=False)
class Contents:
    """Everything in a scene but its own cameras and render settings."""

    shapes: Shapes
    lights: tuple[Light, ...]
    """The scene's own, and those that its meshes bring, in world space."""
    volumes: tuple[Volume, ...]
    sky: Backdrop | None
    ignored: tuple[str, ...] = ()
    """One sentence for each kind of thing that was left out."""
    cameras: tuple[Camera, ...] = ()
    """Those that its meshes bring, in world space."""
    files: tuple[Path, ...] = field(default=(), compare=False)
    """All that was read or looked for, with buffers, material libraries and textures."""
