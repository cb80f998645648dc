"""Prints the protocol's types, for `web/src/viewer/live/protocol.ts`."""

from tyndall.server.protocol import protocol_types

print(protocol_types(), end="")
