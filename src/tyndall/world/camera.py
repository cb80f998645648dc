"""The camera, both ways: from a place on the film to a ray, and from a point in the scene to the film."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import Record, Vec, device, sqrt
from tyndall.optics.elementary import PI, atan2, sincos
from tyndall.optics.vectors import Affine, Ray, affine, length, place, turn, turn_transposed, unit
from tyndall.optics.warps import on_disc
from tyndall.scene import Camera

_PERSPECTIVE, _ORTHOGRAPHIC, _PANORAMA = range(3)
OFF_FILM = -1


class Lens(Record):
    world_from_camera: Affine
    """X is right, Y up and Z back."""
    kind: int
    width: int
    height: int
    pixels_per_unit: float
    """On the plane one metre away."""
    axis_x: float
    axis_y: float
    """With `axis_x`, where the axis meets the film, in pixels."""
    radius: float
    focus: float
    maybe_in_solid: bool


class Sighting(NamedTuple):
    pixel: int
    eye: Vec
    """The point on the lens."""


def lens_record(camera: Camera, size: tuple[int, int], origin: NDArray[np.float64], maybe_in_solid: bool) -> Lens:
    position = np.array(camera.position, float)
    span = 2 * math.tan(math.radians(camera.fov) / 2)
    distance = float(np.linalg.norm(np.array(camera.look_at, float) - position))
    if camera.type == "orthographic":
        span = camera.height or span * distance
    return Lens(
        world_from_camera=affine(np.c_[camera.frame(), position - origin]),
        kind={"perspective": _PERSPECTIVE, "orthographic": _ORTHOGRAPHIC, "panorama": _PANORAMA}[camera.type],
        width=size[0],
        height=size[1],
        pixels_per_unit=size[1] / span,
        axis_x=size[0] / 2 - camera.shift[0] * size[1],
        axis_y=size[1] / 2 + camera.shift[1] * size[1],
        radius=camera.aperture / 2 if camera.type == "perspective" else 0.0,
        focus=camera.focus_distance or distance,
        maybe_in_solid=maybe_in_solid,
    )


def pixel_width(lens: Lens, distance: float) -> float:
    """In metres, in the middle of the picture."""
    if lens.kind == _PANORAMA:
        return math.pi * distance / lens.height
    return (1 if lens.kind == _ORTHOGRAPHIC else distance) / lens.pixels_per_unit


@device
def camera_ray(lens: Lens, x: float, y: float, u: float, v: float) -> Ray:
    """`x` and `y` are in pixels from the top left corner; `u` and `v` choose a point on the lens."""
    frame = lens.world_from_camera
    if lens.kind == _PANORAMA:
        right, ahead = sincos(x / lens.width - 0.5)
        level, up = sincos(0.5 * y / lens.height)
        return Ray(frame.origin, unit(turn(frame, Vec(level * right, up, -level * ahead))))
    across = Vec(x - lens.axis_x, lens.axis_y - y, 0.0) / lens.pixels_per_unit
    if lens.kind == _ORTHOGRAPHIC:
        return Ray(place(frame, across), -frame.z)
    eye = _on_lens(lens, u, v)
    return Ray(place(frame, eye), unit(turn(frame, across - Vec(0.0, 0.0, 1.0) - eye / lens.focus)))


@device
def _on_lens(lens: Lens, u: float, v: float) -> Vec:
    return on_disc(u, v) * lens.radius if lens.radius > 0.0 else Vec(0.0)


@device
def sight(lens: Lens, position: Vec, u: float, v: float) -> Sighting:
    """The pixel in which a point shows, or `OFF_FILM`."""
    frame = lens.world_from_camera
    own, eye = turn_transposed(frame, position - frame.origin), _on_lens(lens, u, v)
    if lens.kind == _PANORAMA:
        x = (atan2(own.x, -own.z) * (0.5 / PI) + 0.5) * lens.width
        y = atan2(sqrt(own.x * own.x + own.z * own.z), own.y) / PI * lens.height
    else:
        across = (own - eye) / -own.z + eye / lens.focus
        if lens.kind == _ORTHOGRAPHIC:
            across, eye = own, own * Vec(1.0, 1.0, 0.0)
        x, y = lens.axis_x + across.x * lens.pixels_per_unit, lens.axis_y - across.y * lens.pixels_per_unit
    if not (0.0 <= x < lens.width and 0.0 <= y < lens.height and (own.z < 0.0 or lens.kind == _PANORAMA)):
        return Sighting(OFF_FILM, frame.origin)
    return Sighting(int(y) * lens.width + int(x), place(frame, eye))


@device
def pixel_density(lens: Lens, from_eye: Vec) -> float:
    """Pixels per square metre, across the line of sight, at that offset from a point on the lens."""
    if lens.kind == _ORTHOGRAPHIC:
        return lens.pixels_per_unit * lens.pixels_per_unit
    own, distance = turn_transposed(lens.world_from_camera, from_eye), length(from_eye)
    if lens.kind == _PANORAMA:
        level = max(sqrt(own.x * own.x + own.z * own.z), 1e-6 * distance)
        return lens.width * lens.height / (2.0 * PI * PI * level * distance)
    per_metre = lens.pixels_per_unit / own.z
    return per_metre * per_metre * distance / -own.z
