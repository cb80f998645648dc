"""The `compare` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tyndall.cli.options import Camera, Changes, Fog, Quiet, Size, Source, Up


def compare(
    scene: Source,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="The .html to write; by default a new one.")
    ] = None,
    method: Annotated[list[str] | None, Option(metavar="NAME", help="Compare only this method. Repeatable.")] = None,
    spp: Annotated[int, Option(metavar="N", help="Samples per pixel of the path-traced picture.")] = 256,
    size: Size = None,
    fog: Fog = None,
    camera: Camera = None,
    up: Up = None,
    changes: Changes = None,
    effort: Annotated[float, Option(metavar="SHARE", help="Time for baking light: 0.1 is a quick look.")] = 1.0,
    quiet: Quiet = False,
) -> None:
    """Write a page with every method beside the path-traced picture: a slider, an error map, time and bytes.

    Without --size, the pictures are at most 640 pixels along a side.
    """
    from tyndall import comparing
    from tyndall.cli import arguments
    from tyndall.cli.messages import print_table, say
    from tyndall.cli.steps import step_reporter

    path = output or arguments.unused_path(f"{Path(scene).stem}-methods", ".html")
    staged = arguments.scene(scene, size, fog, camera, up, changes)
    report = step_reporter(quiet=quiet)
    found = comparing.compare(
        staged,
        path,
        methods=method or comparing.METHODS,
        size=staged.render.size if size else None,
        spp=spp,
        title=Path(scene).stem,
        effort=effort,
        progress=lambda name: report(f"Drawing by {name}"),
    )
    for name, reason in found.refusals.items():
        say(f"Warning: no picture by {name}. {reason}")
    if not quiet and found.entries:
        print_table((name, f"{entry.error:5.1f}% off") for name, entry in found.entries.items())
    if not quiet:
        say(f"Saved {path}.")
