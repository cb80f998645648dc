"""Mist as a grid: what the air holds, how it flows, and what it has carried where."""
