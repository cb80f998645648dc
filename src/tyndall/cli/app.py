"""The commands and their options. Each imports its work when it is run, so that help is quick."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

Size = Annotated[str | None, Option(metavar="WxH", help="The picture's size in pixels, such as 1920x1080.")]
Fog = Annotated[float | None, Option(metavar="DENSITY", help="Add a box of fog around the scene; try 0.05 per metre.")]
Camera = Annotated[str | None, Option(metavar="NAME", help="Look through a named view, or one of a model's cameras.")]
Up = Annotated[Literal["y", "z"] | None, Option(case_sensitive=False, help="The axis that is up in a model or volume.")]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a key of the scene, such as fog.0.density=0.1. Repeatable."),
]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"tyndall {version('tyndall')}")
        raise typer.Exit


@app.callback()
def tyndall(
    _version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Tyndall renders light in fog. Try: tyndall render hall"""


@app.command()
def render(
    scene: Annotated[str, Argument(metavar="SCENE", help="A scene file, an example's name, a model or a volume.")],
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
    method: Annotated[Literal["path", "whitted", "forward"], Option(help="How light is traced.")] = "path",
    device: Annotated[Literal["auto", "cpu", "cuda"], Option(help="What does the work.")] = "auto",
    threads: Annotated[int | None, Option(metavar="N", help="By default, one for each core.")] = None,
    quiet: Annotated[bool, Option("-q", "--quiet", help="Print only warnings and errors.")] = False,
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


@app.command()
def init(
    source: Annotated[
        str | None, Argument(metavar="[EXAMPLE | MODEL]", help="What to start from; by default a small scene.")
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="The .toml to write; by default NAME.toml.")
    ] = None,
    size: Size = None,
    fog: Fog = None,
    camera: Camera = None,
    up: Up = None,
    changes: Changes = None,
    force: Annotated[bool, Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Write a commented scene file to start from.

    For a model or a volume, it holds the camera and light that `render` would choose.
    """
    from tyndall.cli import arguments, starting

    path = starting.free_path(output, source, force=force)
    starting.write(arguments.scene(source or starting.STARTER, size, fog, camera, up, changes), path)


@app.command()
def info(
    file: Annotated[str, Argument(metavar="FILE", help="A scene file, an example's name, a model, a volume or a sky.")],
) -> None:
    """Show what a file holds, and what would be ignored."""
    from tyndall.cli.describing import describe
    from tyndall.cli.messages import print_table

    print_table(describe(file))


@app.command()
def examples() -> None:
    """List the built-in examples."""
    from tyndall.cli.messages import print_table
    from tyndall.examples import EXAMPLES

    print_table(EXAMPLES.items())


@app.command()
def schema() -> None:
    """Print the scene format's JSON Schema, for completion in editors."""
    import json

    from tyndall.scene.schema import json_schema

    print(json.dumps(json_schema(), indent=2))
