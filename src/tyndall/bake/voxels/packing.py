"""From fields to one small file that the browser unpacks into one 3D texture.

Values are rounded to bytes on a logarithmic scale. Each byte is stored less the one before it along X, that less
the one before it along Y, and the whole is gzipped.
"""

import gzip
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tyndall.bake.voxels.fields import Field, resampled, spread
from tyndall.bake.voxels.layout import Cells, VoxelBlock, VoxelPlane

Bytes = NDArray[np.uint8]

_STRIDE = 4
"""Empty space is measured in cubes of so many cells."""
_FARTHEST = 8
_LIGHT_STEP = 0.04


class Atlas:
    """Blocks side by side in rows, rows in layers, and layers one behind another along Z."""

    def __init__(self, width: int, height: int, light_unit: float) -> None:
        self.blocks: list[VoxelBlock] = []
        self._width, self._height, self._light_unit = width, height, light_unit
        self._planes: list[Bytes] = []
        self._corner, self._row_end, self._depth = (0, 0, 0), 0, 0

    @property
    def size(self) -> Cells:
        return self._width, self._height, self._depth

    @property
    def length(self) -> int:
        """Of the file, unzipped."""
        return sum(plane.size for plane in self._planes)

    def file(self) -> bytes:
        parts = []
        for plane in self._planes:
            differences = np.diff(np.diff(plane, axis=0, prepend=np.uint8(0)), axis=1, prepend=np.uint8(0))
            parts.append(differences.tobytes("F"))
        return gzip.compress(b"".join(parts), 6, mtime=0)

    def add_density(self, density: Field, columns: list[Field], extinction: float) -> VoxelBlock:
        """Steps are fine enough to show no contours in thin fog, and to keep the edge of a dense one's shadow."""
        planes = [_logarithmic(density[..., 0], 0.04, 0.03)]
        clear = _clearance(planes[0][0] > 0)
        planes.append((clear, VoxelPlane(scale=_STRIDE * 1e4, rate=1e-4)))
        planes += [
            _logarithmic(np.minimum(column[..., 0], 12 / extinction), 0.6 / extinction, 0.04) for column in columns
        ]
        return self._add("density", planes)

    def add_light(self, light: Field, density: Field, lobe_steps: int) -> list[VoxelBlock]:
        """A colour, and a lobe if the field has one. Nothing is stored where no fog is near."""
        light = light * spread(spread(resampled(density, light.shape[:3])) > 0)
        color = light[..., :3].clip(0) / np.float32(self._light_unit)
        brightness = color.mean(3, keepdims=True)
        knee = 0.1 * float(np.median(brightness[brightness > 0])) if brightness.any() else 1.0
        codes, plane = _logarithmic(color, knee, _LIGHT_STEP)
        # Red and blue are stored less green, which they mostly follow.
        green = codes[..., 1]
        planes = [(codes[..., 0] - green, plane), (green, plane), (codes[..., 2] - green, plane)]
        if light.shape[3] == 3:
            return [self._add("color", planes)]
        lobe = (light[..., 3:] / np.maximum(brightness * np.float32(self._light_unit), 1e-30)).clip(-1, 1)
        codes = np.rint(lobe * lobe_steps * (codes.max(3, keepdims=True) > 0)).astype(np.int8).view(np.uint8)
        step = VoxelPlane(scale=1 / lobe_steps, rate=0)
        return [self._add("color", planes), self._add("lobe", [(codes[..., axis], step) for axis in range(3)])]

    def _add(self, kind: Literal["density", "color", "lobe"], planes: list[tuple[Bytes, VoxelPlane]]) -> VoxelBlock:
        (width, height, depth), (x, y, z) = planes[0][0].shape, self._corner
        if x + width > self._width:
            x, y = 0, self._row_end
        if y + height > self._height:
            x, y, z, self._row_end = 0, 0, self._depth, 0
        self._corner = x + width, y, z
        self._row_end, self._depth = max(self._row_end, y + height), max(self._depth, z + depth)
        self._planes += [codes for codes, _ in planes]
        scales = [plane for _, plane in planes]
        self.blocks.append(VoxelBlock(kind=kind, corner=(x, y, z), size=(width, height, depth), planes=scales))
        return self.blocks[-1]


def _logarithmic(values: Field, knee: float, step: float) -> tuple[Bytes, VoxelPlane]:
    """Above the knee, each byte is about `step` more than the last, as a share. The greatest value is exact."""
    span = float(np.log1p(values.max() / knee)) or step
    rate = span / min(np.ceil(span / step), 255)
    return np.rint(np.log1p(values / np.float32(knee)) / np.float32(rate)).astype(np.uint8), VoxelPlane(
        scale=knee, rate=rate
    )


def _clearance(occupied: NDArray[np.bool_]) -> Bytes:
    """For each cell, the number of whole cubes in any direction that are empty."""
    x, y, z = occupied.shape
    padded = np.pad(occupied, [(0, -count % _STRIDE) for count in occupied.shape])
    reached = padded.reshape(-(-x // _STRIDE), _STRIDE, -(-y // _STRIDE), _STRIDE, -1, _STRIDE).max((1, 3, 5))
    clear = np.zeros(reached.shape, np.uint8)
    for _ in range(_FARTHEST):
        reached = spread(reached)
        clear += ~reached
    return clear.repeat(_STRIDE, 0).repeat(_STRIDE, 1).repeat(_STRIDE, 2)[:x, :y, :z]
