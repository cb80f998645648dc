"""Intel Open Image Denoise."""

import warnings
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MEMORY_MB = 900
"""The denoiser works in overlapping tiles to stay near this."""


def denoise(
    pixels: NDArray[np.float32],
    albedo: NDArray[np.floating] | None,
    normal: NDArray[np.floating] | None,
    gain: float,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """`pixels` without their noise. `gain` brings them to the levels at which they will be seen."""
    if not pixels.any():
        return pixels
    if find_spec("pyoidn") is None:
        warnings.warn(
            "Open Image Denoise (pyoidn) is not installed here, so the picture keeps its noise.", stacklevel=2
        )
        return pixels
    import pyoidn

    guides = {"albedo": albedo, "normal": normal} if albedo is not None else {}
    images = {name: np.array(guide, np.float16, order="C") for name, guide in guides.items() if guide is not None}
    clean = np.array(pixels, np.float32, order="C")
    with pyoidn.Device() as device:
        device.set_int("numThreads", threads or 0)
        device.set_bool("setAffinity", False)
        device.commit()
        # Smoke and depth of field make the guides noisy too, and noise in a guide would be kept as detail.
        for name, guide in images.items():
            _filter(device, {name: guide, "output": guide})
        _filter(device, {**images, "color": clean, "output": clean}, gain)
        if error := device.get_error():
            warnings.warn(f"Open Image Denoise failed ({error}), so the picture keeps its noise.", stacklevel=2)
            return pixels
    return clean


def _filter(device: Any, images: dict[str, NDArray[Any]], gain: float | None = None) -> None:
    """Runs the network on light that has a `gain`, or else on a guide."""
    import pyoidn

    network = pyoidn.Filter(device)  # Not in a `with`: its __exit__ swallows exceptions, Ctrl-C among them.
    try:
        for name, image in images.items():
            half = image.dtype == np.float16
            network.set_image(name, image, pyoidn.OIDN_FORMAT_HALF3 if half else pyoidn.OIDN_FORMAT_FLOAT3)
        if gain is None:
            network.set_quality(pyoidn.OIDN_QUALITY_BALANCED)
        else:
            network.set_bool("hdr", True)
            network.set_bool("cleanAux", "normal" in images)
            network.set_float("inputScale", gain)
        network.set_int("maxMemoryMB", _MEMORY_MB)
        network.commit()
        network.execute()
    finally:
        network.release()
