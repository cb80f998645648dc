"""What the browser is told about a voxel bake."""

from typing import Literal

from pydantic import BaseModel

Triple = tuple[float, float, float]
Cells = tuple[int, int, int]


class VoxelPlane(BaseModel):
    """One channel of a block, a byte for each cell. A byte b stands for `scale` x expm1(`rate` x b).

    In a lobe the rate is 0, and b is signed, and stands for `scale` x b.
    """

    scale: float
    rate: float


class VoxelBlock(BaseModel):
    """A box of cells in the atlas. Its planes follow each other in the file, X running fastest."""

    kind: Literal["density", "color", "lobe"]
    """A density block holds the density, the cells that are empty all round, and the column toward each key light.
    A lobe is the mean direction of travel of the light in the block before it."""
    corner: Cells
    size: Cells
    planes: list[VoxelPlane]


class VoxelLattice(BaseModel):
    """One box of fog, as the rows that the shaders read."""

    unit_from_world: list[float]
    """A 4 x 4 matrix, by columns, that takes the box to the cube from 0 to 1."""
    reach: tuple[Triple, Triple]
    """The low and high corners of the fog, in the cube's space. Beyond the cube, the outermost cells hold."""
    fog: list[tuple[float, float, float, float]]
    """The extinction where the density is 1; the albedo and anisotropy; the emission; one cycle's drift in the cube's
    space, and the cycles in a second; and the corner and the size of the density's block."""
    fields: list[Cells]
    """For scattered light, direct light and glow: the size, which is zero if there is none, and the corners of the
    colour's block and the lobe's. Direct light is that of the layout's `held` lights."""


class VoxelLevel(BaseModel):
    """One file, which fills one 3D texture."""

    file: str
    bytes: int
    unzipped_bytes: int
    size: Cells
    light_unit: float
    """The lux, or for a glow the nits, that a colour of 1 stands for."""
    blocks: list[VoxelBlock]
    lattices: list[VoxelLattice]


class VoxelLight(BaseModel):
    """A light as it was when baked, so that the device can tell whether it has changed."""

    place: tuple[float, float, float, float]
    """A position and 1, or the direction toward a sun and 0."""
    aim: Triple
    """A spot's axis times its outer angle in radians, and zero for any other light."""
    color: Triple


class VoxelLayout(BaseModel):
    """Fog and its light as 3D textures."""

    format: Literal[1] = 1
    grids: int
    """How many of the lattices hold grids. They come first."""
    whole: bool
    """Whether it holds analytic fog, which the device then need not draw."""
    glows: bool
    drifts: bool
    brightest: float
    """The greatest light, in lux or nits."""
    bounds: tuple[Triple, Triple]
    thin: bool
    """Whether all its fog is a haze that one sees through, with no sharp outline."""
    keys: list[VoxelLight]
    """At most two lights, which the device applies itself with the baked shadow of the grids."""
    held: list[VoxelLight]
    levels: list[VoxelLevel]
    """The coarsest first."""
