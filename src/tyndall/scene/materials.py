"""How surfaces scatter and emit."""

from typing import Literal

from tyndall.scene.table import Table
from tyndall.scene.values import BLACK, GREY, WHITE, Fraction, Ior, Radiance, Reflectance


class _Surface(Table):
    emission: Radiance = BLACK
    """Nits given off by both sides."""


class Diffuse(_Surface):
    """A matte surface."""

    type: Literal["diffuse"] = "diffuse"
    color: Reflectance = GREY
    """The share of light that it reflects."""


class Mirror(_Surface):
    """A perfect mirror."""

    type: Literal["mirror"] = "mirror"
    color: Reflectance = WHITE
    """The share of light that it reflects."""


class Glass(_Surface):
    """Glass, water or the like: a closed solid, or a thin pane."""

    type: Literal["glass"] = "glass"
    color: Reflectance = WHITE
    """Tints the light that passes through."""
    ior: Ior = 1.5
    """The index of refraction."""
    roughness: Fraction = 0.0
    """From 0, polished, to 1, frosted."""
    thin: bool = False
    """Whether it is a pane, which bends no light and lets the sun straight in."""


class Pbr(_Surface):
    """glTF's metallic-roughness material."""

    type: Literal["pbr"] = "pbr"
    color: Reflectance = GREY
    """The base colour."""
    metallic: Fraction = 0.0
    """From 0, paint or plastic, to 1, bare metal."""
    roughness: Fraction = 0.5
    """From 0, polished, to 1, dull."""
    ior: Ior = 1.5
    """The index of refraction, which sets how much a non-metal reflects."""
    specular: Fraction = 1.0
    """Scales a non-metal's reflection."""
    transmission: Fraction = 0.0
    """The share of a non-metal that is see-through."""
    thin: bool = True
    """Whether what is see-through is a pane, rather than a solid."""
    clearcoat: Fraction = 0.0
    """The strength of a layer of varnish."""
    clearcoat_roughness: Fraction = 0.0
    """The roughness of that varnish."""


Material = Diffuse | Mirror | Glass | Pbr
