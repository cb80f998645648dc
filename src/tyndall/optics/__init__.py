"""Pure kernel maths, which knows no scene."""
