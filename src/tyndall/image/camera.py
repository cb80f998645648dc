"""The camera that took a frame, in OpenCV's convention."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class CameraMatrices:
    """In the camera's space X is right, Y down and Z ahead, in metres. The top left pixel's centre is at (0, 0)."""

    type: str
    """`perspective`, `orthographic` or `panorama`."""
    size: tuple[int, int]
    intrinsics: NDArray[np.float64] | None
    """K, 3 x 3. It takes (x/z, y/z, 1) to a pixel, or (x, y, 1) if orthographic. A panorama has none."""
    world_from_camera: NDArray[np.float64]
    """4 x 4, for column vectors."""

    @property
    def camera_from_world(self) -> NDArray[np.float64]:
        """4 x 4: OpenCV's extrinsics, [R | t]."""
        rotation, inverse = self.world_from_camera[:3, :3].T, np.eye(4)
        inverse[:3, :3], inverse[:3, 3] = rotation, -rotation @ self.world_from_camera[:3, 3]
        return inverse

    def matrices(self) -> dict[str, NDArray[np.float64]]:
        placement = {"camera_from_world": self.camera_from_world, "world_from_camera": self.world_from_camera}
        return placement if self.intrinsics is None else {"intrinsics": self.intrinsics} | placement

    def as_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        lists = {name: matrix.tolist() for name, matrix in self.matrices().items()}
        return {"type": self.type, "size": list(self.size), "intrinsics": None} | lists
