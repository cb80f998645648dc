"""The `export` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tyndall.cli.options import Camera, Changes, Fog, Quiet, Source, Up


def export(
    scene: Source,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FOLDER", help="Where the site goes; by default NAME-site.")
    ] = None,
    technique: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Offer only realtime, analytic, froxel, voxel, shafts or billboard. Repeatable; the first is shown.",
        ),
    ] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="The page's title; by default the scene's name.")] = None,
    fog: Fog = None,
    camera: Camera = None,
    up: Up = None,
    changes: Changes = None,
    triangles: Annotated[int, Option(metavar="N", help="Simplify the meshes to this many in all.")] = 750_000,
    texture_size: Annotated[int, Option(metavar="PIXELS", help="Shrink textures to this, along a side.")] = 2048,
    effort: Annotated[float, Option(metavar="SHARE", help="Time for baking light: 0.1 is a quick look.")] = 1.0,
    quiet: Quiet = False,
) -> None:
    """Write a static web site where the scene can be walked through, on a phone, a PC or in VR.

    An earlier export in the folder is replaced. Other files there are left alone.
    """
    from tyndall import bundle
    from tyndall.cli import arguments
    from tyndall.cli.messages import say
    from tyndall.cli.steps import step_reporter

    name = Path(scene).stem
    folder = output or Path(f"{name}-site")
    made = bundle.export(
        arguments.scene(scene, None, fog, camera, up, changes),
        folder,
        techniques=technique or bundle.TECHNIQUES,
        title=title or name,
        triangles=triangles,
        texture_size=texture_size,
        effort=effort,
        progress=step_reporter(quiet=quiet),
    )
    if not quiet:
        megabytes, drawn = sum(made.manifest.sizes.values()) / 1e6, made.manifest.surfaces.geometry.triangles
        say(
            f"Saved {folder}: {drawn:,} triangles, {megabytes:.1f} MB of data. Put it on any file host, or try it with:"
        )
        say(f'  python -m http.server --bind 127.0.0.1 --directory "{folder}"')
