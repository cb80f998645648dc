"""Pictures from the viewer itself, drawn in a headless Chromium."""

from tyndall.browser.rendering import render

__all__ = ["render"]
