"""A cumulus cloud in the afternoon sun."""

import numpy as np
from numpy.typing import NDArray

from tyndall.examples.modelling import Floats, unit
from tyndall.examples.noise import fractal
from tyndall.scene import Camera, GridFog, RenderSettings, Scene, Sky, Sun

_CELLS = (224, 136, 128)
_CELL_METRES = 5
_BASE = 14
"""The height, in cells, at which rising air starts to condense, which gives the cloud its flat bottom."""
_TOWERS = [(100, 36, 60, 36), (88, 68, 56, 28), (112, 84, 54, 27), (146, 34, 64, 28), (140, 60, 52, 23),
           (60, 32, 66, 25), (178, 26, 62, 18), (34, 20, 62, 14), (116, 24, 94, 18), (76, 22, 92, 15)]  # fmt: skip
"""Centres and radii, in cells."""


def build() -> Scene:
    return Scene(
        camera=Camera(position=(0, -480, 1900), look_at=(-10, -30, 0), fov=20),
        render=RenderSettings(spp=16, exposure=13.6),
        sky=Sky(color=(0.06, 0.2, 0.68), horizon=(0.5, 0.72, 1), ground=(0.3, 0.32, 0.33), intensity=9000),
        lights=[Sun(direction=(0.85, -0.48, -0.2), intensity=85000, color=(1, 0.88, 0.72), angle=0.53)],
        fog=[
            GridFog(values=_water(), size=np.multiply(_CELLS, _CELL_METRES), density=0.16, albedo=0.99, anisotropy=0.5)
        ],
    )


def _water() -> NDArray[np.float32]:
    """Billows on billows, with noise to fray them."""
    random = np.random.default_rng(3)
    depth = np.full(_CELLS, -8, np.float32)
    billows = np.array(_TOWERS, float)
    for children in (26, 14, 0):
        for *centre, radius in billows:
            _add_ball(depth, np.array(centre), radius)
        parents = np.repeat(billows, children, axis=0)
        outward = unit(random.normal((0, 0.3, 0), 1, (len(parents), 3)))
        radii = parents[:, 3:] * random.uniform(0.2, 0.44, (len(parents), 1))
        billows = np.c_[parents[:, :3] + outward * (parents[:, 3:] - 0.3 * radii), radii]
    fraying = fractal(_CELLS, 9, 3, random)
    height = np.arange(_CELLS[1], dtype=np.float32)[:, None] - _BASE
    # The top is crisp, where it is still growing, and the base is ragged.
    raggedness = 0.8 + 1.8 * np.exp(-np.maximum(height, 0) / 12)
    return np.asarray(np.clip((np.minimum(depth, height) + raggedness * fraying) / (raggedness**3 + 0.7), 0, 1))


def _add_ball(depth: NDArray[np.float32], centre: Floats, radius: float) -> None:
    """Raises each nearby cell to its depth inside the ball, if that is greater."""
    low, high = (np.clip(centre + side * (radius + 7), 0, _CELLS).astype(int) for side in (-1, 1))
    x, y, z = ((np.arange(a, b) - c).astype(np.float32) ** 2 for a, b, c in zip(low, high, centre, strict=True))
    near = depth[low[0] : high[0], low[1] : high[1], low[2] : high[2]]
    np.maximum(near, np.float32(radius) - np.sqrt(x[:, None, None] + y[:, None] + z), out=near)
