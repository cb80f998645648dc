"""Fill in what a scene leaves out."""

import warnings

from tyndall.contents import gather
from tyndall.contents.lighting import has_emitters
from tyndall.errors import InputWarning
from tyndall.scene import Scene
from tyndall.staging.cameras import with_camera
from tyndall.staging.daylight import daylight
from tyndall.staging.haze import fog_box
from tyndall.staging.shots import find_shot, is_complete


def complete(scene: Scene) -> Scene:
    """The scene with a whole camera, and with daylight if it has no sky, light or emitter at all."""
    if is_complete(scene.camera) and (scene.sky is not None or scene.lights):
        return scene
    contents = gather(scene)
    dark = contents.sky is None and not contents.lights and not has_emitters(contents)
    if is_complete(scene.camera) and not dark:
        return scene
    shot = find_shot(scene, contents, needs_sun=dark)
    if not dark:
        return scene.updated({"camera": shot.camera})
    message = "The scene has no sky, light or emitter, so it gets daylight. Add a [sky] or [[lights]] of your own."
    warnings.warn(message, InputWarning, stacklevel=2)
    return scene.updated({"camera": shot.camera} | daylight(shot.sunlight, indoors=shot.indoors))


def stage(scene: Scene, *, fog: float | None = None, camera: str | None = None) -> Scene:
    """`complete`, seen by the `camera` of that name or number, in a box of fog whose density is `fog`.

    The box takes the place of uniform fog, and adds to any other.
    """
    if fog is None:
        return complete(with_camera(scene, camera))
    others = [other for other in scene.fog if other.type != "uniform"]
    scene = complete(with_camera(scene.updated({"fog": others}), camera))
    return scene.updated({"fog": [*others, fog_box(scene, fog)]}) if fog != 0 else scene
