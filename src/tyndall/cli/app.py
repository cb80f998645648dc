"""The commands and their options. Each imports its work when it is run, so that help is quick."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tyndall.cli.compare import compare
from tyndall.cli.export import export
from tyndall.cli.fit import fit
from tyndall.cli.options import Camera, Changes, Fog, Size, Up
from tyndall.cli.render import render
from tyndall.cli.serve import serve

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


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


for command in (render, fit, export, serve, compare):
    app.command()(command)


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
