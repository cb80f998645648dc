"""What the browser is told about light cards."""

from typing import Literal

from pydantic import BaseModel

Triple = tuple[float, float, float]


class Card(BaseModel):
    """A trapezium that turns about its axis to face the eye, and stands for the lit fog around that axis."""

    start: Triple
    end: Triple
    radii: tuple[float, float]
    """Half its width at the start and at the end."""
    across: Triple
    """The direction of its width in its first picture. Later ones turn toward axis x `across`."""
    color: Triple
    """Its greatest radiance times its radius, for a phase function of 1."""
    anisotropy: float
    is_halo: bool
    """A halo faces the eye fully, and its pictures are magnified toward the middle."""


class CardLayout(BaseModel):
    """The file holds each card's pictures, a byte for each texel: the cube root of its share of `color`."""

    format: Literal[1] = 1
    file: str
    bytes: int
    size: tuple[int, int, int]
    """Texels across and along a card, and its number of pictures, which span half a turn from end to end."""
    bounds: list[Triple]
    """The low and high corners of a box around the cards' fog; none if there are no cards."""
    cards: list[Card]
