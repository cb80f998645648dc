"""Eight-bit textures, filtered bilinearly in linear light."""

import numpy as np

from tyndall.colorimetry import linear_from_srgb
from tyndall.formats import model
from tyndall.jit import Array, Byte, Quad, Record, Vec, device, floor
from tyndall.optics.elementary import clamp
from tyndall.optics.vectors import dot

_REPEAT, _CLAMP, _MIRROR = range(3)
_WRAPS = {"repeat": _REPEAT, "clamp": _CLAMP, "mirror": _MIRROR}
_LINEAR = np.linspace(0, 1, 256, dtype=np.float32)
_SRGB = np.asarray(linear_from_srgb(_LINEAR), np.float32)


class Texture(Record):
    u_row: Vec
    v_row: Vec
    pixels: Array[Byte]
    decode: Array[float]
    width: int
    height: int
    uv_set: int
    wrap_u: int
    wrap_v: int
    nearest: bool


def texture_record(texture: model.Texture, srgb: bool) -> Texture:
    return Texture(
        u_row=Vec.of(texture.transform[:3]),
        v_row=Vec.of(texture.transform[3:]),
        pixels=np.ascontiguousarray(texture.pixels),
        decode=_SRGB if srgb else _LINEAR,
        width=texture.pixels.shape[1],
        height=texture.pixels.shape[0],
        uv_set=texture.uv_set,
        wrap_u=_WRAPS[texture.wrap[0]],
        wrap_v=_WRAPS[texture.wrap[1]],
        nearest=texture.nearest,
    )


@device
def _wrap(texel: float, size: int, mode: int) -> int:
    if mode != _CLAMP:
        period = float(2 * size if mode == _MIRROR else size)
        texel -= period * floor((texel + 0.5) / period)
        texel = min(texel, 2.0 * size - 1.0 - texel)
    return int(clamp(texel, 0.0, size - 1.0))


@device
def _texel(texture: Texture, column: int, row: int) -> Quad:
    at, pixels, decode = 4 * (row * texture.width + column), texture.pixels, texture.decode
    return Quad(decode[pixels[at]], decode[pixels[at + 1]], decode[pixels[at + 2]], pixels[at + 3] / 255.0)


@device
def transformed(texture: Texture, uv: Vec) -> Vec:
    """Coordinates are (u, v, 1)."""
    return Vec(dot(texture.u_row, uv), dot(texture.v_row, uv), 1.0)


@device
def look_up(texture: Texture, uv: Vec) -> Quad:
    """RGBA."""
    at = transformed(texture, uv) * Vec(texture.width, texture.height, 0.0)
    at = floor(at) if texture.nearest else at - 0.5
    whole = floor(at)
    part = at - whole
    left, right = _wrap(whole.x, texture.width, texture.wrap_u), _wrap(whole.x + 1.0, texture.width, texture.wrap_u)
    top, bottom = _wrap(whole.y, texture.height, texture.wrap_v), _wrap(whole.y + 1.0, texture.height, texture.wrap_v)
    upper = _texel(texture, left, top) * (1.0 - part.x) + _texel(texture, right, top) * part.x
    lower = _texel(texture, left, bottom) * (1.0 - part.x) + _texel(texture, right, bottom) * part.x
    return upper + (lower - upper) * part.y
