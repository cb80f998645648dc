"""The light that comes from far away, all round."""

from tyndall.scene.placement import Matrix, rotation_matrix
from tyndall.scene.sources import File, Panorama
from tyndall.scene.table import Table
from tyndall.scene.values import WHITE, Brightness, Heading, Radiance


class Sky(Table):
    """A colour, a gradient, or an equirectangular picture oriented as three.js orients it. With no sky, it is black."""

    alternatives = (("color", "file", "image"), ("horizon", "file", "image"), ("ground", "file", "image"))

    color: Radiance = WHITE
    """In nits: all round, or overhead if there is a `horizon` or a `ground`."""
    horizon: Radiance | None = None
    """The colour that it fades to at the horizon."""
    ground: Radiance | None = None
    """Its colour below the horizon."""
    file: File | None = None
    """An `.hdr`, `.exr` or `.npy` picture, in nits."""
    image: Panorama = None
    """From Python: a height x width x 3 array, top row first."""
    intensity: Brightness = 1.0
    """Multiplies the colour or the picture."""
    rotation: Heading = (0.0, 0.0, 0.0)
    """Degrees about Y, or about X, then Y, then Z."""

    def matrix(self) -> Matrix:
        """3 x 3: world from sky."""
        return rotation_matrix(self.rotation)
