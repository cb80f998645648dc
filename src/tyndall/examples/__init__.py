"""Built-in scenes, each modelled by a module of this package."""

from importlib import import_module
from typing import TYPE_CHECKING

from tyndall.errors import InputError
from tyndall.spelling import suggestion

if TYPE_CHECKING:
    from tyndall.scene import Scene

EXAMPLES = {
    "hall": "Sun shafts through tall windows",
    "forest": "Dawn in a misty forest",
    "stage": "Coloured beams over a stage",
    "street": "Street lamps in height fog",
    "cloud": "A cumulus cloud in the sun",
    "balls": "Glass and mirror balls on a chequered floor",
    "lens": "A lens focusing beams in haze",
}


def build(name: str) -> "Scene":
    """The example of that name. It is the same every time."""
    if name not in EXAMPLES:
        raise InputError(f"There is no example called `{name}`; {suggestion(name, EXAMPLES)}")
    scene: Scene = import_module(f"tyndall.examples.{name}").build()
    return scene
