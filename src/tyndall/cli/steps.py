"""A line on standard error for each step of making a bundle."""

from collections.abc import Callable

from tyndall.cli.messages import say

_STEPS = {
    "surfaces": "Packing meshes and textures",
    "light": "Baking bounced light",
    "voxels": "Baking voxels",
    "cards": "Painting light cards",
    "fit": "Fitting analytic volumes",
    "poster": "Tracing the poster",
    "views": "Tracing the views",
}


def step_reporter(*, quiet: bool) -> Callable[[str], None]:
    """Says each step once. One that is not a bundle's is said as it is."""
    said: set[str] = set()

    def report(step: str) -> None:
        if not quiet and step not in said:
            said.add(step)
            name, _, done = step.partition(" ")
            say(f"{_STEPS[name]}: {done}" if done and name in _STEPS else f"{_STEPS.get(step, step)}...")

    return report
