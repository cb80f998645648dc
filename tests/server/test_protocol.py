from pathlib import Path

from tyndall.server.protocol import protocol_types


def test_the_viewers_types_are_those_of_the_models():
    written = Path(__file__).parents[2] / "web" / "src" / "viewer" / "live" / "protocol.ts"
    assert written.read_text("utf-8") == protocol_types()
