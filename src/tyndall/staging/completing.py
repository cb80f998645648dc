"""Fill in what a scene leaves out."""

import warnings
from pathlib import Path
from typing import Any

from tyndall.contents import Contents, gather
from tyndall.contents.cache import scene_cache
from tyndall.contents.lighting import has_emitters
from tyndall.errors import InputWarning
from tyndall.scene import BoxFog, PointLight, Scene
from tyndall.staging.cameras import inherited, with_camera
from tyndall.staging.daylight import daylight
from tyndall.staging.haze import fog_box
from tyndall.staging.shots import find_shot, is_complete
from tyndall.staging.timing import glimpses, is_timed, may_move


def complete(scene: Scene) -> Scene:
    """A scene with no keyframes and a whole camera, and with daylight if it has no sky, light or emitter at all."""
    scene = settled(scene).still()
    return scene if is_complete(scene.camera) else scene.updated({"camera": inherited(scene, gather(scene))})


def settled(scene: Scene) -> Scene:
    """The scene, still animated, with what it leaves out chosen once for all its frames.

    A camera that is a view's or a model's is left to follow that.
    """
    if is_complete(scene.camera) and (
        scene.sky is not None or scene.lights or not (scene.keyframes or _is_dark(gather(scene)))
    ):
        return scene
    if is_timed(scene):
        with scene_cache() as cache:
            changes, _ = cache.get(("settled", scene.at(0)), lambda: _for_all_frames(scene), None, lambda made: made[1])
    else:
        changes = _missing(scene, [gather(scene)], may_follow=False)
    return scene.updated(changes) if changes else scene


def _for_all_frames(scene: Scene) -> tuple[dict[str, Any], list[Path]]:
    """The changes, and the files that they depend on."""
    moments = [_with_boxes_for_mist(scene.at(time).still()) for time in glimpses(scene)]
    contents = [gather(moment) for moment in moments]
    changes = _missing(moments[0], contents, may_follow=True)
    if "lights" not in changes and scene.keyframes and scene.sky is None and not contents[0].lights:
        # A frame in which every emitter has faded out is meant to be dark, and must not get daylight.
        changes["lights"] = [PointLight(intensity=0)]
    return changes, [file for each in contents for file in each.files]


def _is_dark(contents: Contents) -> bool:
    return contents.sky is None and not contents.lights and not has_emitters(contents)


def _with_boxes_for_mist(scene: Scene) -> Scene:
    """Where a mist is can be told without making it."""
    keys = ("position", "rotation", "scale", "size", "emission")
    boxes = {
        f"fog.{index}": BoxFog(**{key: getattr(fog, key) for key in keys})
        for index, fog in enumerate(scene.fog)
        if fog.type == "mist"
    }
    return scene.updated(boxes)


def _missing(scene: Scene, moments: list[Contents], *, may_follow: bool) -> dict[str, Any]:
    """The changes that give a camera and a light to a scene, whose contents at various times are `moments`."""
    dark = all(map(_is_dark, moments))
    follows = is_complete(scene.camera) or (may_follow and is_complete(inherited(scene, moments[0])))
    if follows and not dark:
        return {}
    shot = find_shot(scene, moments[0], needs_sun=dark, later=moments[1:])
    stated = scene.camera.stated()
    changes = {f"camera.{key}": value for key, value in shot.camera.stated().items() if key not in stated}
    if dark:
        message = "The scene has no sky, light or emitter, so it gets daylight. Add a [sky] or [[lights]] of your own."
        warnings.warn(message, InputWarning, stacklevel=4)
    return ({} if follows else changes) | (daylight(shot.sunlight, indoors=shot.indoors) if dark else {})


def stage(scene: Scene, *, fog: float | None = None, camera: str | None = None) -> Scene:
    """`settled`, seen by the `camera` of that name or number, in a box of fog whose density is `fog`.

    The box takes the place of uniform fog, and adds to any other.
    """
    if fog is not None:
        scene = scene.updated({"fog": [other for other in scene.fog if other.type != "uniform"]})
    scene = with_camera(scene, camera)
    moving, time = may_move(scene), scene.animation.time
    scene = settled(scene.at(time or 0.0)).updated({"animation.time": time}) if moving else settled(scene)
    if not fog:
        return scene
    moments = [complete(scene.at(time)) for time in glimpses(scene)] if moving else []
    return scene.updated({f"fog.{len(scene.fog)}": fog_box(complete(scene), fog, moments)})
