"""KTX2 textures compressed by Basis Universal, which need the `ktx2` extra."""

import math
import struct

MAGIC = b"\xabKTX 20\xbb\r\n\x1a\n"


def pixel_count(data: bytes) -> int:
    """How many pixels the header claims, over all slices, layers and faces."""
    return math.prod(max(size, 1) for size in struct.unpack_from("<5I", data.ljust(40, b"\0"), 20))
