"""The live server: it refines the light once for all viewers, and traces the pictures that they ask for."""

from tyndall.server.hub import Status
from tyndall.server.running import Server
from tyndall.server.starting import serve, show

__all__ = ["Server", "Status", "serve", "show"]
