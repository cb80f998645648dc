"""Pictures to an `.mp4` that phones and browsers play: H.264 in 8-bit 4:2:0, with its index in front."""

import errno
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image

from tyndall.atomic import replacing

PHONE_PIXELS = 4096 * 2304
"""The largest picture of H.264's level 5.2, beyond which phones have no decoder."""

_BT709, _SRGB, _LIMITED_RANGE = 1, 13, 1
"""As ITU-T H.273 and FFmpeg number them."""
# Fog is all faint gradients, which band unless dark, flat blocks get more bits.
_X264 = {"crf": "16", "profile": "high", "aq-mode": "3", "maxrate": "40M", "bufsize": "50M"}


def write_video(path: Path, pictures: Iterable[Path], size: tuple[int, int], fps: float) -> None:
    """Colour is stored for pairs of pixels, so an odd width or height is padded by one."""
    import av

    width, height = size
    with replacing(path) as draft:
        try:
            with av.open(str(draft), "w", "mp4", options={"movflags": "+faststart"}) as container:
                stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), _X264)
                assert isinstance(stream, av.VideoStream)
                codec = stream.codec_context
                codec.width, codec.height, codec.pix_fmt = width + width % 2, height + height % 2, "yuv420p"
                codec.colorspace, codec.color_primaries = _BT709, _BT709
                codec.color_trc, codec.color_range = _SRGB, _LIMITED_RANGE
                for picture in pictures:
                    with Image.open(picture) as image:
                        pixels = np.pad(np.asarray(image), [(0, height % 2), (0, width % 2), (0, 0)], "edge")
                    frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
                    container.mux(stream.encode(frame.reformat(format="yuv420p", dst_colorspace="itu709")))
                container.mux(stream.encode())
        except av.FFmpegError as error:
            raise OSError(error.errno or errno.EIO, error.strerror, str(path)) from None
