"""A rendered picture."""

import io
import os
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tyndall.atomic import replacing
from tyndall.image.camera import CameraMatrices
from tyndall.image.denoiser import denoise
from tyndall.image.exposure import gain_from_ev100, meter
from tyndall.image.files import check_picture_path, is_raw, write_8_bit, write_exr, write_npz
from tyndall.image.tone import developed

PASSES = ("depth", "distance", "normal", "albedo", "transmittance", "fog", "clear")


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """Raw pixels, and what is needed to show them. `numpy.asarray(frame)` gives the pixels."""

    pixels: NDArray[np.float32]
    """Height x width x RGB, linear, in nits, top row first."""
    _: KW_ONLY
    albedo: NDArray[np.floating] | None = None
    """Height x width x RGB: the colour of what is seen, which guides the denoiser."""
    normal: NDArray[np.floating] | None = None
    """Height x width x XYZ: its normal, likewise."""
    distance: NDArray[np.float32] | None = None
    """Height x width: metres to what is seen, infinite for the sky. The light meter finds windows by it."""
    unlit: NDArray[np.float32] | None = None
    """The part of `pixels` that comes from unlit materials, which keep their colour at any exposure."""
    passes: dict[str, NDArray[np.float32]] = field(default_factory=dict)
    """The passes that were asked for, by name. Each is height x width, or height x width x 3."""
    unfogged: "Frame | None" = None
    """The `clear` pass with guides of its own. `clear` gives it this frame's exposure."""
    camera: CameraMatrices | None = None
    """The camera's matrices, in OpenCV's convention."""
    exposure: float | None = None
    """The scene's EV100, or None for automatic."""
    white_balance: float | None = None
    """The colour temperature that is shown as white."""
    spp: int = 0
    """The samples per pixel that were taken."""
    seconds: float = 0.0
    """How long they took."""
    device: str = "cpu"
    """What took them."""
    power: dict[str, float] | None = None
    """For the `forward` method: the lumens emitted, and where they went."""
    threads: int | None = None
    """The most threads that denoising and saving may use; by default, one for each core."""
    clean: bool = False
    """Whether `pixels` are already denoised."""

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.pixels.shape[1], self.pixels.shape[0]

    @cached_property
    def ev100(self) -> float:
        """The exposure at which it is shown: the scene's, or else the light meter's."""
        return meter(self._lit(), self.distance) if self.exposure is None else self.exposure

    @cached_property
    def clear(self) -> "Frame":
        """The same view without fog, shown at this frame's exposure."""
        if self.unfogged is None:
            raise AttributeError('This frame has no `clear` pass. Render it with passes=["clear"].')
        return replace(self.unfogged, exposure=self.ev100, white_balance=self.white_balance, camera=self.camera)

    def denoised(self, *, fast: bool = False) -> "Frame":
        """A linear frame with the noise taken out. `fast` is for previews: several times quicker, and blurrier."""
        return self if self.clean else self._without_noise(fast=True) if fast else self._denoised

    def display(self, *, denoise: bool = True, exposure: float | None = None) -> NDArray[np.uint8]:
        """Height x width x RGB in 8-bit sRGB: denoised, exposed (at the EV100 given, if any), tone-mapped, dithered."""
        frame = self.denoised() if denoise else self
        gain = gain_from_ev100(self.ev100 if exposure is None else exposure)
        return developed(frame._lit(), gain, self.white_balance, self.unlit)

    def save(self, path: str | os.PathLike[str], *, denoise: bool = True, exposure: float | None = None) -> None:
        """Writes a file, whole or not at all.

        `.exr` and `.npz` hold the raw pixels, the passes and the camera. `.png`, `.jpg` and `.webp` hold `display()`.
        """
        path = Path(path)
        check_picture_path(path, self.size)
        suffix = path.suffix.lower()
        shown = None if is_raw(path) else self.display(denoise=denoise, exposure=exposure)
        with replacing(path) as draft, draft.open("wb") as file:
            matrices = self.camera.matrices() if self.camera else {}
            if shown is not None:
                write_8_bit(file, shown, suffix)
            elif suffix == ".exr":
                write_exr(file, self.pixels, self.passes, matrices, self.threads or os.cpu_count() or 1)
            else:
                write_npz(file, self.pixels, self.passes, matrices)

    @cached_property
    def _denoised(self) -> "Frame":
        return self._without_noise(fast=False)

    def _without_noise(self, *, fast: bool) -> "Frame":
        lit = self._lit()
        # The denoiser gets the same levels whatever the scene's exposure, so that it cannot be blinded.
        ev100 = self.ev100 if self.exposure is None else meter(lit, self.distance)
        pixels = denoise(lit, self.albedo, self.normal, gain_from_ev100(ev100), self.threads, fast, self.spp)
        return replace(
            self, pixels=pixels if self.unlit is None else pixels + self.unlit, exposure=self.ev100, clean=True
        )

    def _lit(self) -> NDArray[np.float32]:
        return self.pixels if self.unlit is None else np.maximum(self.pixels - self.unlit, 0)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.pixels, dtype, copy=copy)

    def __repr__(self) -> str:
        return f"<Frame {self.size[0]} x {self.size[1]}, {self.spp} spp in {self.seconds:.3g} s>"

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        file = io.BytesIO()
        write_8_bit(file, self.display(), ".png")
        return file.getvalue()
