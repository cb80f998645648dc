"""Light cards for the `billboard` technique, placed and painted by tracing the scene."""

from tyndall.bake.cards.baking import bake_cards
from tyndall.bake.cards.layout import CardLayout

__all__ = ["CardLayout", "bake_cards"]
