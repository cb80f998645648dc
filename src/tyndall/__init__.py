"""Tyndall renders light in fog."""
