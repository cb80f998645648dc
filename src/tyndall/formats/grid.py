"""What every volume reader returns: a sparse grid of 8 x 8 x 8 blocks."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

BLOCK = 8


@dataclass(frozen=True, eq=False)
class SparseGrid:
    """Finite values, none negative, at whole index coordinates; zero wherever there is no block."""

    blocks: NDArray[np.int32]
    """N x 3, all different: each block's first voxel, divided by 8."""
    rows: NDArray[np.int32]
    """Which of `values` each block holds. The blocks of a constant tile share one row."""
    values: NDArray[np.float32]
    """Rows x 8 x 8 x 8, indexed [row, x, y, z]."""
    world_from_index: NDArray[np.float64]
    """A 4 x 4 matrix for column vectors."""
    clip: NDArray[np.float64] | None = None
    """The low and high corners, in index space, of a box outside which the grid is empty."""


@dataclass(frozen=True, eq=False)
class VolumeData:
    """The fog in a volume file."""

    density: SparseGrid
    """It has no blocks if the grid is empty, as the first frame of a simulation often is."""
    temperature: SparseGrid | None = None
    """As stored, in whatever unit its author chose. It has a transform of its own."""
    placed: bool = True
    """Whether the file says where its grid is. If not, the grid fills the cube of side 1 about the origin."""
    ignored: tuple[str, ...] = ()
    """One sentence for each kind of thing that was left out."""


@dataclass(frozen=True)
class GridInfo:
    """What a volume file says of one grid."""

    name: str
    """Selects the grid. Of several with one name, the second is `name[1]`."""
    value_type: str
    """Such as `float`, `vec3s` or `points`."""
    usable: bool
    """Whether it can serve as a density or a temperature."""
    level_set: bool = False
    active_voxels: int | None = None
    voxel_size: tuple[float, float, float] | None = None


@dataclass(frozen=True)
class VolumeListing:
    """A volume file's table of contents."""

    grids: tuple[GridInfo, ...]
    density: str | None
    """The grid that is read when none is named."""
    temperature: str | None = None
    """The grid that would make it glow, if the file holds a fire."""
    creator: str | None = None
    up: Literal["y", "z"] = "y"
    """The axis that points up in the program that wrote the file. Readers do not turn the grid."""
