"""The `render` command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from tyndall.cli.options import Camera, Changes, Fog, Quiet, Size, Source, Threads, Up

Method = Annotated[
    Literal["path", "whitted", "forward", "realtime", "analytic", "froxel", "voxel", "shafts", "billboard"],
    Option(
        metavar="M", help="path, whitted or forward; in a browser realtime, analytic, froxel, voxel, shafts, billboard."
    ),
]


def render(
    scene: Source,
    output: Annotated[
        list[Path] | None,
        Option("-o", "--output", metavar="FILE", help="A .png, .jpg, .webp or raw .exr to write. Repeatable."),
    ] = None,
    spp: Annotated[int | None, Option(metavar="N", help="Samples per pixel; by default the scene's, or 64.")] = None,
    time: Annotated[str | None, Option(metavar="DURATION", help="Render for this long, such as 30s or 5m.")] = None,
    size: Size = None,
    fog: Fog = None,
    camera: Camera = None,
    up: Up = None,
    changes: Changes = None,
    exposure: Annotated[float | None, Option(metavar="EV100", help="Higher is darker; by default automatic.")] = None,
    no_denoise: Annotated[bool, Option("--no-denoise", help="Keep the noise.")] = False,
    seed: Annotated[int, Option(metavar="N", help="Another seed gives other noise.")] = 0,
    method: Method = "path",
    device: Annotated[Literal["auto", "cpu", "cuda"], Option(help="What does the work.")] = "auto",
    threads: Threads = None,
    quiet: Quiet = False,
) -> None:
    """Make a picture of a scene, a model or a volume.

    Without -o it goes to a new PNG named after SCENE. Ctrl-C saves the picture so far as NAME.partial.EXT.
    """
    from tyndall.cli import arguments, pictures

    length = arguments.duration(time, spp)
    outputs = arguments.picture_paths(output, scene)
    staged = arguments.scene(scene, size, fog, camera, up, changes, spp=spp, exposure=exposure)
    job = {"spp": spp, "time": length, "seed": seed, "method": method, "device": device, "threads": threads}
    pictures.make(staged, scene, job, outputs, denoise=not no_denoise, quiet=quiet)
