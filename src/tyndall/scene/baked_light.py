"""The light that a fitted fog volume carries."""

from typing import Annotated, ClassVar

from tyndall.scene.table import Table
from tyndall.scene.values import BLACK, Direction, NoSwitch, NotNegative, Radiance, Vector, number


class BakedLight(Table):
    """What the `analytic` method draws in a volume, in place of bounced light and of the lights that are held.

    It fades with the volume's `softness` and needs no density. Every other method ignores it and scatters real light.
    """

    alternatives: ClassVar[tuple[tuple[str, ...], ...]] = (("direction", "source"),)

    ambient: Radiance = BLACK
    """Nits for each metre, alike in all directions."""
    directed: Radiance = BLACK
    """Nits for each metre, times the phase function. From a `source` it falls with the square of the metres."""
    direction: Direction | None = None
    """The way that the directed light travels; by default down."""
    source: Vector | None = None
    """Instead of a direction: the point in the world that the directed light spreads from."""
    anisotropy: Annotated[float, number(gt=-1, lt=1), NoSwitch] | None = None
    """Of the directed light; by default the volume's."""
    fade: NotNegative = 0.0
    """Per metre: the directed light is times exp(-fade x its way from the source, or past the volume's centre)."""
    holds_lamps: tuple[Vector, ...] = ()
    """The positions of lamps whose light is baked in. No volume with a `light` scatters those again."""
    holds_suns: tuple[Direction, ...] = ()
    """Likewise, the directions of suns."""
