"""Solids as the keys of `[[fog]]` tables, with no more digits than show."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tyndall.fitting.sights import Floats
from tyndall.fitting.solids import SHAPES
from tyndall.optics.fog_profiles import BOX, CONE, CYLINDER, SPHERE

_TYPES = {shape: name for name, shape in SHAPES.items()}
_PLACES = 3
"""Decimals of a lamp's position: a millimetre."""


def _digits(values: ArrayLike, count: int = 3) -> Any:
    """Rounded to so many digits of the largest. Three that are alike become one."""
    array = np.asarray(values, float)
    largest = float(np.abs(array).max())
    rounded = _decimals(array, count - 1 - math.floor(math.log10(largest)) if largest else 0)
    return rounded[0] if array.ndim and len(set(rounded)) == 1 else rounded


def _decimals(values: ArrayLike, count: int) -> Any:
    return np.vectorize(lambda value: round(float(value), count) + 0.0)(values).tolist()


def _degrees(turn: Floats) -> Floats:
    """The inverse of `rotation_matrix`."""
    level = math.hypot(turn[0, 0], turn[1, 0])
    about_z = math.atan2(turn[1, 0], turn[0, 0]) if level > 1e-9 else 0.0
    about_x = math.atan2(turn[2, 1], turn[2, 2]) if level > 1e-9 else math.atan2(-turn[1, 2], turn[1, 1])
    return np.degrees([about_x, math.atan2(-turn[2, 0], level), about_z])


def _placement(shape: int, axes: Floats) -> dict[str, Any]:
    """Every solid is its own mirror image in X and in Z. An ellipsoid needs no shear."""
    if shape == SPHERE:
        turn, halves, _ = np.linalg.svd(axes)
        upper = np.diag(halves)
        turn[:, 0] *= np.sign(np.linalg.det(turn))
    else:
        axes = axes * (np.sign(np.linalg.det(axes)), 1, 1)
        turn, upper = np.linalg.qr(axes * (-1, 1, -1) if axes[0, 0] + axes[2, 2] < 0 else axes)
        signs = np.sign(np.diag(upper))
        turn, upper = turn * signs, upper * signs[:, None]
    halves = np.diag(upper)
    shear = _decimals((upper / halves)[np.triu_indices(3, 1)], 3)
    sides = [_digits(side, 4 if shape == CONE else 3) for side in halves * (2 if shape == BOX else 1)]
    keys = {
        "rotation": _decimals(_degrees(turn), 1 if shape == SPHERE else 2),
        "size" if shape == BOX else "scale": sides,
    }
    if shape in (CYLINDER, CONE):
        keys["scale"][1] = _digits(2 * halves[1], 4)
    return keys | ({"shear": shear} if any(shear) else {})


def fog_table(solid: Any, origin: Floats, **medium: ArrayLike) -> dict[str, Any]:
    """One row of `Solids`. `medium` are keys such as the density."""
    thinnest = np.linalg.svd(solid["axes"], compute_uv=False).min()
    position = _decimals(solid["centre"] + origin, 2 - math.floor(math.log10(2 * thinnest)))
    keys = {"type": _TYPES[solid["shape"]], "position": position, **_placement(solid["shape"], solid["axes"])}
    keys["softness"] = _decimals(solid["softness"], 2)
    return keys | {key: _digits(value) for key, value in medium.items() if key != "emission" or np.any(value)}


def light_table(solid: Any, origin: Floats) -> dict[str, Any]:
    keys = {name: _digits(solid[name]) for name in ("ambient", "directed") if solid[name].any()}
    if solid["directed"].any():
        place = {"source": solid["toward"] + origin} if solid["has_source"] else {"direction": solid["toward"]}
        keys |= {name: _decimals(value, _PLACES) for name, value in place.items()}
        keys |= {"anisotropy": _decimals(solid["anisotropy"], 2)} | (
            {"fade": _digits(solid["fade"])} if solid["fade"] else {}
        )
    return keys


def held_table(lights: tuple[Any, ...]) -> dict[str, Any]:
    """The keys that say that these lights are baked in."""
    lamps = [_decimals(light.position, _PLACES) for light in lights if light.type != "sun"]
    suns = [_decimals(light.axis, _PLACES) for light in lights if light.type == "sun"]
    return {key: held for key, held in (("holds_lamps", lamps), ("holds_suns", suns)) if held}
