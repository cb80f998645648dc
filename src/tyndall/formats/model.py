"""What every model reader returns: placed meshes with their materials, in glTF's terms."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from tyndall.scene import Camera, Light

Rgb = tuple[float, float, float]
Wrap = Literal["repeat", "clamp", "mirror"]


@dataclass(frozen=True, eq=False)
class Texture:
    """An 8-bit image and how it lies on a mesh. Textures that show one image share its `pixels` array."""

    pixels: NDArray[np.uint8]
    """Height x width x RGBA, top row first; (u, v) = (0, 0) is the top left corner."""
    uv_set: int = 0
    transform: tuple[float, float, float, float, float, float] = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)
    """The rows of a 2 x 3 matrix that multiplies (u, v, 1)."""
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    nearest: bool = False


@dataclass(frozen=True)
class Material:
    """How a surface scatters and emits. Textures multiply their factors, by glTF's channels and colour spaces.

    `diffuse` and `mirror` use `color` alone, and `glass` adds `ior`, `roughness`, `thin` and `absorption`.
    Alpha, emission and the normal map apply to every kind.
    """

    name: str = ""
    kind: Literal["diffuse", "mirror", "glass", "pbr"] = "diffuse"
    color: Rgb = (0.5, 0.5, 0.5)
    metallic: float = 0.0
    roughness: float = 0.0
    ior: float = 1.5
    specular: float = 1.0
    specular_color: Rgb = (1.0, 1.0, 1.0)
    transmission: float = 0.0
    thin: bool = True
    """Whether what transmits is a pane, rather than the boundary of a solid."""
    absorption: Rgb = (0.0, 0.0, 0.0)
    """Per metre, inside a solid."""
    clearcoat: float = 0.0
    clearcoat_roughness: float = 0.0
    emission: Rgb = (0.0, 0.0, 0.0)
    """In nits, from both sides."""
    unlit: bool = False
    """Shows `color` as it is, at the brightness of a white matte surface in the picture, and lights nothing."""
    alpha: float = 1.0
    alpha_mode: Literal["opaque", "mask", "blend"] = "opaque"
    alpha_cutoff: float = 0.5
    normal_scale: float = 1.0
    color_texture: Texture | None = None
    metallic_roughness_texture: Texture | None = None
    normal_texture: Texture | None = None
    emission_texture: Texture | None = None
    transmission_texture: Texture | None = None
    specular_texture: Texture | None = None
    specular_color_texture: Texture | None = None
    clearcoat_texture: Texture | None = None
    clearcoat_roughness_texture: Texture | None = None

    def textures(self) -> list[Texture]:
        """Those that it has."""
        return [value for value in vars(self).values() if isinstance(value, Texture)]


@dataclass(frozen=True, eq=False)
class Mesh:
    """Indexed triangles. Every index is in range, every vertex used, every value finite and every normal a unit."""

    positions: NDArray[np.float32]
    triangles: NDArray[np.int32]
    normals: NDArray[np.float32] | None = None
    """One for each vertex; without them the mesh is shaded flat."""
    tangents: NDArray[np.float32] | None = None
    """XYZ and handedness; without them a normal map follows each triangle's UVs."""
    uvs: tuple[NDArray[np.float32], ...] = ()
    colors: NDArray[np.float32] | None = None
    """Linear RGBA, which multiplies the material's colour and alpha."""


@dataclass(frozen=True, eq=False)
class Part:
    """A mesh in its place. Instances are parts that share one `Mesh` object."""

    mesh: Mesh
    material: Material
    world_from_mesh: NDArray[np.float64]
    """A 4 x 4 matrix for column vectors."""
    body: int = 0
    """Parts with one number are one object, such as a glTF node, and may close a solid between them."""
    moves: bool = False
    """Whether the next frame may have it elsewhere, or bent."""


class Player(Protocol):
    """A model's animations. Each is picked by its number; None plays all that can play together."""

    names: tuple[str, ...]

    def seconds(self, animation: int | None) -> float:
        """When it ends."""

    def posed(self, animation: int | None, time: float) -> "Model":
        """If it moves no mesh, `parts` is always the same tuple. Parts that only change place keep their `Mesh`."""


@dataclass(frozen=True, eq=False)
class Model:
    """All that a model file holds, in its own world space."""

    parts: tuple[Part, ...]
    lights: tuple[Light, ...] = ()
    cameras: tuple[Camera, ...] = ()
    ignored: tuple[str, ...] = ()
    """One sentence for each kind of thing that was left out."""
    side_files: tuple[Path, ...] = ()
    """The other files that were read or looked for: buffers, material libraries and textures."""
    up: Literal["y", "z"] = "y"
    """The axis that points up by the custom of the format or of the program that wrote it. Readers turn nothing."""
    aspect_ratios: tuple[float | None, ...] = ()
    """Width over height of the picture that each of `cameras` was set up for, where the file says."""
    player: Player | None = None
