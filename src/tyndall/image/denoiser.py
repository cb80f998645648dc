"""Intel Open Image Denoise."""

import threading
import warnings
from contextlib import ExitStack
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]

_MEMORY_MB = 900
"""The denoiser works in overlapping tiles to stay near this."""
_MARGIN = 8
"""Pixels that are mirrored around the picture. The network takes what lies outside for black, and darkens its rim."""
_FEW_SAMPLES = 64
"""Cleaning the guides first takes four times as long, for some 4% less error. Below this, samples buy more."""


def denoise(
    pixels: NDArray[np.float32],
    albedo: NDArray[np.floating] | None,
    normal: NDArray[np.floating] | None,
    gain: float,
    threads: int | None = None,
    fast: bool = False,
    spp: int = 0,
) -> NDArray[np.float32]:
    """`pixels` without their noise. `gain` brings them to the levels at which they are seen; `spp` may be 0."""
    if not pixels.any():
        return pixels
    if find_spec("pyoidn") is None:
        warnings.warn(
            "Open Image Denoise (pyoidn) is not installed here, so the picture keeps its noise.", stacklevel=2
        )
        return pixels
    guides = {"albedo": albedo, "normal": normal} if albedo is not None else {}
    images = {name: _framed(guide, np.float16) for name, guide in guides.items() if guide is not None}
    framed = _framed(pixels, np.float32)
    if fast:
        clean, error = _previews.run(framed, images, gain, threads)
    else:
        clean, error = _in_full(framed, images, gain, threads, clean_guides=not 0 < spp < _FEW_SAMPLES)
    if error:
        warnings.warn(f"Open Image Denoise failed ({error}), so the picture keeps its noise.", stacklevel=2)
    return pixels if error else np.ascontiguousarray(clean[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN])


def _framed(image: Image, dtype: type) -> Image:
    return np.pad(np.ascontiguousarray(image, dtype), [(_MARGIN, _MARGIN), (_MARGIN, _MARGIN), (0, 0)], "reflect")


def _in_full(
    clean: Image, images: dict[str, Image], gain: float, threads: int | None, clean_guides: bool
) -> tuple[Image, str | None]:
    """It works in place, on the light and on its guides."""
    import pyoidn

    device = _device(threads)
    with ExitStack() as stack:
        stack.callback(device.release)

        def apply(images: dict[str, Image], quality: int, gain: float | None = None) -> None:
            network = _network(device, images, quality)
            try:
                _execute(network, gain, clean_guides and "normal" in images)
            finally:
                network.release()

        # Smoke and depth of field make the guides noisy too, and noise in a guide would be kept as detail.
        for name, guide in images.items() if clean_guides else ():
            apply({name: guide, "output": guide}, pyoidn.OIDN_QUALITY_BALANCED)
        apply({**images, "color": clean, "output": clean}, pyoidn.OIDN_QUALITY_DEFAULT, gain)
        return clean, device.get_error()


class _Previews:
    """The smallest network, kept ready from one picture to the next of the same size."""

    def __init__(self) -> None:
        self._lock, self._stack, self._form = threading.Lock(), ExitStack(), object()

    def run(
        self, pixels: Image, guides: dict[str, Image], gain: float, threads: int | None
    ) -> tuple[Image, str | None]:
        with self._lock:
            if self._form != (form := (pixels.shape, tuple(guides), threads)):
                self._prepare(pixels.shape, list(guides), threads)
                self._form = form
            for name, image in {**guides, "color": pixels}.items():
                self._images[name][...] = image
            _execute(self._network, gain, False)
            return self._images["output"].copy(), self._device.get_error()

    def _prepare(self, shape: tuple[int, ...], guides: list[str], threads: int | None) -> None:
        import pyoidn

        self._stack.close()
        self._device = _device(threads)
        self._stack.callback(self._device.release)
        self._images = {name: np.empty(shape, np.float16) for name in guides}
        self._images |= {name: np.empty(shape, np.float32) for name in ("color", "output")}
        self._network = _network(self._device, self._images, pyoidn.OIDN_QUALITY_FAST)
        self._stack.callback(self._network.release)


_previews = _Previews()


def _device(threads: int | None) -> Any:
    import pyoidn

    device = pyoidn.Device()
    device.set_int("numThreads", threads or 0)
    device.set_bool("setAffinity", False)
    device.commit()
    return device


def _network(device: Any, images: dict[str, Image], quality: int) -> Any:
    import pyoidn

    network = pyoidn.Filter(device)  # Not for a `with`: its __exit__ swallows exceptions, Ctrl-C among them.
    for name, image in images.items():
        half = image.dtype == np.float16
        network.set_image(name, image, pyoidn.OIDN_FORMAT_HALF3 if half else pyoidn.OIDN_FORMAT_FLOAT3)
    network.set_quality(quality)
    network.set_int("maxMemoryMB", _MEMORY_MB)
    return network


def _execute(network: Any, gain: float | None, clean_guides: bool) -> None:
    """On light that has a `gain`, or else on a guide."""
    if gain is not None:
        network.set_bool("hdr", True)
        network.set_bool("cleanAux", clean_guides)
        network.set_float("inputScale", gain)
    network.commit()
    network.execute()
