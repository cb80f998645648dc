"""The arguments and options that several commands share."""

from typing import Annotated, Literal

from typer import Argument, Option

Source = Annotated[str, Argument(metavar="SCENE", help="A scene file, an example's name, a model or a volume.")]
Size = Annotated[str | None, Option(metavar="WxH", help="The picture's size in pixels, such as 1920x1080.")]
Fog = Annotated[float | None, Option(metavar="DENSITY", help="Add a box of fog around the scene; try 0.05 per metre.")]
Camera = Annotated[str | None, Option(metavar="NAME", help="Look through a named view, or one of a model's cameras.")]
Up = Annotated[Literal["y", "z"] | None, Option(case_sensitive=False, help="The axis that is up in a model or volume.")]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a key of the scene, such as fog.0.density=0.1. Repeatable."),
]
Threads = Annotated[int | None, Option(metavar="N", help="By default, one for each core.")]
Quiet = Annotated[bool, Option("-q", "--quiet", help="Print only warnings and errors.")]
