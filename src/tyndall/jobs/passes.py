"""What data sets want beside the picture: the passes that need no light, and the camera's matrices."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from tyndall.image.camera import CameraMatrices
from tyndall.jit import rows
from tyndall.jobs.devices import Cpu
from tyndall.jobs.order import Order
from tyndall.jobs.threads import Threads
from tyndall.scene import Scene
from tyndall.trace.sightlines import Sightline, trace_sightline
from tyndall.world.camera import lens_record

_TO_OPENCV = np.array([1.0, -1.0, -1.0])
"""Our cameras have Y up and Z back, and OpenCV's have Y down and Z ahead."""


def sightline_passes(order: Order, names: Collection[str], threads: int) -> dict[str, NDArray[np.float32]]:
    """Those of the named passes that one ray through each pixel's centre gives."""
    wanted = [name for name in names if name in Sightline.__annotations__]
    if not wanted:
        return {}
    lines, (width, height) = rows(Sightline, order.pixels), order.view.render.size
    survey = (order if "transmittance" in wanted else order.without_fog()).survey()
    with Threads(threads, lambda: None) as pool:
        Cpu(pool.run).launch(trace_sightline, order.pixels, survey.world, lines)
    if order.view.camera.type == "panorama":
        lines["depth"] = lines["distance"]
    lines["transmittance"] = lines["transmittance"].clip(0, 1)
    return {name: np.ascontiguousarray(lines.reshape(height, width)[name]) for name in wanted}


def camera_of(view: Scene) -> CameraMatrices:
    camera, placement = view.camera, np.eye(4)
    placement[:3, :3], placement[:3, 3] = camera.frame() * _TO_OPENCV, camera.position
    if camera.type == "panorama":
        return CameraMatrices(camera.type, view.render.size, None, placement)
    lens = lens_record(camera, view.render.size, np.zeros(3), False)
    # OpenCV puts whole coordinates at the centres of pixels, where the film has them at the corners.
    scale, x, y = lens.pixels_per_unit, lens.axis_x - 0.5, lens.axis_y - 0.5
    return CameraMatrices(camera.type, view.render.size, np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]]), placement)
