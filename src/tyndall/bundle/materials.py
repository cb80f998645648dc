"""Materials for the manifest, and their images shrunk to fit a phone."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tyndall.bundle.description import Description, Triple
from tyndall.bundle.packing import Files, pack
from tyndall.formats import model
from tyndall.jobs.threads import usable_cores

_GPU_BYTES = 96_000_000
"""For all images, with their mipmaps."""
_BYTES_PER_TEXEL = 4 * 4 / 3
_PREVIEW_SIDE = 128
_PREVIEW_TEXELS = 1 << 19
_SRGB_SLOTS = ("color_texture", "emission_texture", "specular_color_texture")


class Texture(Description):
    image: int
    uv_set: int
    transform: tuple[float, float, float, float, float, float]
    wrap: tuple[model.Wrap, model.Wrap]
    nearest: bool
    srgb: bool


class Material(Description):
    """The fields mean what they do in `formats.model.Material`."""

    name: str
    kind: Literal["diffuse", "mirror", "glass", "pbr"]
    color: Triple
    metallic: float
    roughness: float
    ior: float
    specular: float
    specular_color: Triple
    transmission: float
    thin: bool
    absorption: Triple
    clearcoat: float
    clearcoat_roughness: float
    emission: Triple
    unlit: bool
    alpha: float
    alpha_mode: Literal["opaque", "mask", "blend"]
    alpha_cutoff: float
    normal_scale: float
    color_texture: Texture | None
    metallic_roughness_texture: Texture | None
    normal_texture: Texture | None
    emission_texture: Texture | None
    transmission_texture: Texture | None
    specular_texture: Texture | None
    specular_color_texture: Texture | None
    clearcoat_texture: Texture | None
    clearcoat_roughness_texture: Texture | None


class Images(Description):
    previews: str | None
    """A pack with a small WebP of each image, in order."""
    files: tuple[str | None, ...]
    """Each image at its largest, unless its preview is that already."""
    gpu_bytes: int


class _Previews(Description):
    """The header of the previews' pack, which has nothing to say."""


def pack_materials(materials: Sequence[model.Material], side: int, files: Files) -> tuple[list[Material], Images]:
    """`side` is the most pixels along an image."""
    textures = [texture for material in materials for texture in material.textures()]
    images = list({id(texture.pixels): texture.pixels for texture in textures}.values())
    numbers = {id(pixels): number for number, pixels in enumerate(images)}
    crisp = {id(texture.pixels) for texture in textures if texture.nearest}
    largest = _fitted(images, side, _GPU_BYTES / _BYTES_PER_TEXEL)
    smallest = _fitted(images, min(side, _PREVIEW_SIDE), _PREVIEW_TEXELS)

    def encoded(pixels: NDArray[np.uint8], large: tuple[int, int], small: tuple[int, int]) -> list[bytes]:
        return [_webp(pixels, size, id(pixels) in crisp) for size in dict.fromkeys([small, large])]

    with ThreadPoolExecutor(usable_cores()) as pool:
        levels = list(pool.map(encoded, images, largest, smallest))
    packed = Images(
        previews=files.add("images.bin", pack(_Previews(), [level[0] for level in levels])) if images else None,
        files=tuple(files.add("image.webp", level[1]) if len(level) > 1 else None for level in levels),
        gpu_bytes=round(sum(width * height for width, height in largest) * _BYTES_PER_TEXEL),
    )
    return [_described(material, numbers) for material in materials], packed


def _described(material: model.Material, numbers: dict[int, int]) -> Material:
    keys = dict(vars(material))
    for slot, texture in keys.items():
        if isinstance(texture, model.Texture):
            keys[slot] = vars(texture) | {"image": numbers[id(texture.pixels)], "srgb": slot in _SRGB_SLOTS}
    return Material(**keys)


def _fitted(images: Sequence[NDArray[np.uint8]], side: float, texels: float) -> list[tuple[int, int]]:
    """Widths and heights under the largest limit, up to `side`, at which all the images fit in `texels`."""
    shapes = np.array([pixels.shape[1::-1] for pixels in images]).reshape(-1, 2)
    while True:
        sizes = np.maximum(np.rint(shapes * np.minimum(side / shapes.max(axis=1, keepdims=True), 1)), 1).astype(int)
        if sizes.prod(axis=1).sum() <= texels or side <= 1:
            return [(width, height) for width, height in sizes.tolist()]
        side *= 0.5**0.25


def _webp(pixels: NDArray[np.uint8], size: tuple[int, int], lossless: bool) -> bytes:
    """Channels are shrunk one by one: Pillow would weigh colour by alpha, which is not always a coverage."""
    channels = Image.fromarray(pixels).split()[: 4 if pixels[..., 3].min() < 255 else 3]
    shrunk = [channel.resize(size, Image.Resampling.HAMMING, reducing_gap=2) for channel in channels]
    file = io.BytesIO()
    small = max(size) == max(pixels.shape[:2]) <= _PREVIEW_SIDE  # A palette's colours must not run together.
    Image.merge("RGBA"[: len(shrunk)], shrunk).save(
        file, "WEBP", quality=85, method=2, exact=True, lossless=lossless or small
    )
    return file.getvalue()
