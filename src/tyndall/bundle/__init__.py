"""A scene as the viewer loads it: a manifest and its files, for a static site or a server."""

from tyndall.bundle.building import Bundle, build
from tyndall.bundle.exporting import export
from tyndall.bundle.manifest import TECHNIQUES, Manifest
from tyndall.bundle.page import page_files

__all__ = ["TECHNIQUES", "Bundle", "Manifest", "build", "export", "page_files"]
