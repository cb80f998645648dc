"""The box of fog that `--fog` puts around a scene."""

import warnings
from collections.abc import Sequence

import numpy as np

from tyndall.contents import bounds, gather
from tyndall.errors import InputWarning
from tyndall.scene import BoxFog, Scene
from tyndall.scene.fog import KOSCHMIEDER
from tyndall.staging.rounding import significant, tidy


def fog_box(scene: Scene, density: float, moments: Sequence[Scene] = ()) -> BoxFog:
    """A box that holds the contents, the lamps and the cameras of a complete scene, and of its other `moments`."""
    contents = gather(scene)
    eye, target = np.array(scene.camera.position), np.array(scene.camera.look_at)
    low, high = bounds(contents) or (target, target)
    indoors = bool(np.all((low < eye) & (eye < high)))
    points = np.array([low, high, eye, *(light.position for light in contents.lights if light.type != "sun")])
    eyes = [camera.position for camera in (*scene.views, *(moment.camera for moment in moments)) if camera.position]
    points = np.vstack([points, *eyes, *(corner for moment in moments for corner in bounds(gather(moment)) or ())])
    low, high = points.min(axis=0), points.max(axis=0)
    span = float(np.linalg.norm(high - low))
    # Fog outside a room only dims its sun. Around an object it keeps the box's edges from showing.
    margin = (0.01 if indoors else 0.3) * span
    box = BoxFog(position=tidy((low + high) / 2, span), size=tidy(high - low + 2 * margin, span), density=density)
    distance = float(np.linalg.norm(target - eye))
    if density * distance > 2 * KOSCHMIEDER:
        warnings.warn(
            f"In fog of density {density:g} one sees {KOSCHMIEDER / density:.3g} m, and the camera looks at a point "
            f"{distance:.3g} m away. Try --fog {significant(0.5 / distance, 1):g}.",
            InputWarning,
            stacklevel=2,
        )
    return box
