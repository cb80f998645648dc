"""KTX2 textures compressed by Basis Universal, which need the `ktx2` extra."""

import math
import struct

import numpy as np
from numpy.typing import NDArray

from tyndall.errors import InputError

MAGIC = b"\xabKTX 20\xbb\r\n\x1a\n"


def pixel_count(data: bytes) -> int:
    """How many pixels the header claims, over all slices, layers and faces."""
    return math.prod(max(size, 1) for size in struct.unpack_from("<5I", data.ljust(40, b"\0"), 20))


def decode(data: bytes) -> NDArray[np.uint8]:
    """The largest mip level, as height x width x RGBA."""
    try:
        import opengl_basisu
    except ImportError:
        raise InputError(
            'its textures are KTX2 (KHR_texture_basisu), which need an extra: pip install "tyndall[ktx2]"'
        ) from None
    image = opengl_basisu.open(data).transcode("rgba8")
    return np.array(image.data, np.uint8).reshape(image.height, image.width, 4)
