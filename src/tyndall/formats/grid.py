"""What every volume reader returns: a sparse grid of 8 x 8 x 8 blocks."""

from dataclasses import dataclass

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
