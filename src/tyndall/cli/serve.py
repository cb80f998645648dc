"""The `serve` command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from tyndall.cli.options import Camera, Changes, Fog, Source, Threads, Up


def serve(
    scene: Source,
    mode: Annotated[Literal["hybrid", "device", "cloud"], Option(help="The one that viewers start in.")] = "hybrid",
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets a phone on your network in.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", help="0 takes any that is free.")] = 8000,
    cert: Annotated[Path | None, Option(metavar="FILE", help="A PEM certificate, for the HTTPS that VR needs.")] = None,
    key: Annotated[Path | None, Option(metavar="FILE", help="The certificate's private key.")] = None,
    public_url: Annotated[
        str | None, Option(metavar="URL", help="Where a reverse proxy shows it, such as https://example.com/fog/.")
    ] = None,
    max_viewers: Annotated[int, Option(metavar="N", help="More are turned away.")] = 256,
    effort: Annotated[float, Option(metavar="X", help="Scales the work that goes into the bounced light.")] = 1.0,
    fog: Fog = None,
    camera: Camera = None,
    up: Up = None,
    changes: Changes = None,
    threads: Threads = None,
) -> None:
    """Show a scene in browsers, live: saving its file updates every viewer.

    Off loopback the links hold random tokens. Set TYNDALL_SECRET to keep them the same from run to run.
    """
    import os

    from tyndall import server
    from tyndall.cli import arguments, links

    with server.serve(
        scene,
        mode=mode,
        host=host,
        port=port,
        cert=cert,
        key=key,
        public_url=public_url,
        secret=os.environ.get("TYNDALL_SECRET") or None,
        max_viewers=max_viewers,
        effort=effort,
        threads=threads,
        load=lambda source: arguments.scene(source, None, fog, camera, up, changes),
    ) as running:
        links.announce(running)
        running.wait()
