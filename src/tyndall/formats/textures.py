"""Decode a model's images, several at a time, into 8-bit RGBA."""

import io
import warnings
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import cpu_count
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tyndall.errors import InputError
from tyndall.formats import ktx2, limits
from tyndall.formats.side_files import is_url

Key = TypeVar("Key", bound=Hashable)
Pixels = NDArray[np.uint8]

# Pillow reads more, but hands some of those to other programs.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "WEBP", "AVIF", "TIFF", "DDS", "PSD", "TGA")


class Encoded(NamedTuple):
    """An image file's bytes, and what to call it in a message."""

    name: str
    data: bytes


def read_texture(name: str, path: Path | None, ignored: list[str]) -> Encoded | None:
    """The texture that `SideFiles.find` found at `path`, or None and a sentence in `ignored`."""
    if is_url(name):
        ignored.append(f'The texture "{name}" is left out: Tyndall never opens a URL. Save it beside the model.')
    elif path is None:
        ignored.append(f'The texture "{name}" is missing, so plain colour is used in its place.')
    else:
        try:
            return Encoded(name, path.read_bytes())
        except OSError as error:
            ignored.append(f'The texture "{name}" is left out: {error.strerror}.')
    return None


def decode_all(images: Mapping[Key, Encoded | None], ignored: list[str]) -> dict[Key, Pixels]:
    """The pixels of each image that can be decoded. All sizes are checked first; equal files share one array."""
    names = {image.data: image.name for image in images.values() if image}
    decoders, total = [], 0
    for data, name in names.items():
        size, decoder = _opened(data)
        limits.check(size, limits.IMAGE_PIXELS, f'pixels in the texture "{name}"')
        decoders.append(decoder)
        total += size
    limits.check(total, limits.TEXTURE_PIXELS, "pixels of textures")
    with ThreadPoolExecutor(min(8, cpu_count() or 1)) as pool:
        results = dict(zip(names, pool.map(_attempt, decoders), strict=True))
    decoded = {data: pixels for data, pixels in results.items() if pixels is not None}
    for data in names:
        if data not in decoded:
            ignored.append(f'The texture "{names[data]}" is left out: it is damaged, or not an image Tyndall reads.')
    return {key: decoded[image.data] for key, image in images.items() if image and image.data in decoded}


def rgba(image: Image.Image) -> Pixels:
    """A Pillow image as height x width x RGBA."""
    if image.mode.startswith("I"):
        # Pillow would clip 16-bit greys at 255 rather than scale them.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.array(image if image.mode == "RGBA" else image.convert("RGBA"))


def _opened(data: bytes) -> tuple[int, Callable[[], Pixels] | None]:
    """The number of pixels that an image's header claims, and a function that decodes them."""
    if data.startswith(ktx2.MAGIC):
        return ktx2.pixel_count(data), partial(ktx2.decode, data)
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise InputError(f"a texture has more than the limit of {limits.IMAGE_PIXELS:,} pixels. Shrink it.") from None
    except Exception:  # Each of Pillow's plug-ins fails in its own way.
        return 0, None
    return image.width * image.height, partial(_decode_and_close, image)


def _decode_and_close(image: Image.Image) -> Pixels:
    try:
        return rgba(image)
    finally:
        image.close()


def _attempt(decoder: Callable[[], Pixels] | None) -> Pixels | None:
    try:
        return decoder() if decoder else None
    except (InputError, MemoryError):
        raise
    except Exception:
        return None
