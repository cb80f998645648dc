"""Where the camera goes, and the sun with it: indoors if the scene is a place, and outside if it is a thing."""

import weakref
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tyndall.contents import Contents, Shapes
from tyndall.contents.cache import remembered
from tyndall.contents.extent import shape_outlines
from tyndall.scene import Camera, Scene
from tyndall.scene.values import Triple
from tyndall.staging.cameras import inherited
from tyndall.staging.daylight import key_light
from tyndall.staging.framing import best_side, framed, subject
from tyndall.staging.rays import Floats, all_round, first_surface
from tyndall.staging.rooms import Interior, are_enclosed, find_interior
from tyndall.staging.rounding import significant, tidy
from tyndall.staging.shafts import View, best_view


class Shot(NamedTuple):
    camera: Camera
    sunlight: Floats
    """The direction of travel that suits the camera, should the scene need a sun."""
    indoors: bool


def is_complete(camera: Camera) -> bool:
    sized = camera.type != "orthographic" or camera.height is not None
    return sized and camera.position is not None and camera.look_at is not None


def find_shot(
    scene: Scene, contents: Contents, *, needs_sun: bool, sealed_rooms: bool = False, later: Sequence[Contents] = ()
) -> Shot:
    """Completes the scene's camera. It enters a room with no opening if that has a lamp, or if `sealed_rooms`.

    From outside, it also frames the scene's `later` contents. A change of colours or densities costs no new search.
    """
    camera, (width, height) = inherited(scene, contents), scene.render.size
    if later:
        return _search(camera, contents, later, width / height, needs_sun, sealed_rooms)
    layout = (
        tuple(light.position for light in contents.lights if light.type != "sun"),
        _sunlight(contents),
        tuple(
            (each.fog.type, each.world_from_local.tobytes(), each.grid and not each.is_mist and weakref.ref(each.grid))
            for each in contents.volumes
        ),
    )
    found = _shots(contents.shapes, camera, layout, width / height, needs_sun, sealed_rooms)
    if not found:
        found.append(_search(camera, contents, (), width / height, needs_sun, sealed_rooms))
    return found[0]


@remembered
def _shots(shapes: Shapes, *circumstances: Hashable) -> list[Shot]:
    """A place to keep the shot that these circumstances lead to."""
    return []


def _sunlight(contents: Contents) -> tuple[float, ...] | None:
    suns = [light for light in contents.lights if light.type == "sun"]
    return tuple(max(suns, key=lambda sun: sun.intensity).axis) if suns else None


def _search(
    camera: Camera, contents: Contents, later: Sequence[Contents], aspect: float, needs_sun: bool, sealed_rooms: bool
) -> Shot:
    eyes = _eyes(camera, contents, sealed_rooms) if needs_sun or not is_complete(camera) else None
    if eyes is None:
        if not is_complete(camera):
            points = subject(contents, *later)
            camera = framed(camera, points, best_side(contents.shapes, points), aspect)
        return Shot(camera, key_light(camera), indoors=False)
    view = _best_view(contents.shapes, eyes.tobytes(), _sunlight(contents), needs_sun, camera.look_at)
    distance = float(np.linalg.norm(view.target - view.eye))
    chosen: dict[str, Any] = {"position": tidy(view.eye, distance), "look_at": tidy(view.target, distance)}
    if camera.type == "orthographic":
        chosen["height"] = significant(distance)
    camera = Camera(**chosen | camera.stated())
    return Shot(camera, key_light(camera) if view.sunlight is None else view.sunlight, indoors=True)


@remembered
def _best_view(
    shapes: Shapes, eyes: bytes, sunlight: tuple[float, ...] | None, choose_sun: bool, target: Triple | None
) -> View:
    return best_view(
        shapes,
        np.frombuffer(eyes).reshape(-1, 3),
        sunlight=None if sunlight is None else np.array(sunlight),
        choose_sun=choose_sun,
        target=None if target is None else np.array(target),
    )


def _eyes(camera: Camera, contents: Contents, sealed_rooms: bool) -> Floats | None:
    """The places indoors where the camera may stand, if there are any."""
    if not contents.shapes.parts:
        return None
    if camera.position is not None:
        eye, directions = np.array([camera.position]), all_round(96)
        distances = first_surface(contents.shapes, eye[:, None], directions).distance
        return eye if are_enclosed(distances, directions)[0] else None
    interior = find_interior(contents.shapes)
    if interior is None:
        return None
    lit = interior.kind == "daylit" or (interior.kind == "sealed" and sealed_rooms) or has_lamp_in(interior, contents)
    return interior.eyes if lit else None


def has_lamp_in(interior: Interior, contents: Contents) -> bool:
    """Whether a lamp or a glowing surface is in sight, or nearly so, from anywhere in the interior."""
    shapes = contents.shapes
    glowing = Shapes(
        tuple(part for part in shapes.parts if any(part.material.emission)),
        tuple(ball for ball in shapes.balls if any(ball.material.emission)),
    )
    lamps = [np.array(light.position) for light in contents.lights if light.type != "sun"]
    lamps += [outline.mean(axis=0) for outline in shape_outlines(glowing)]
    if not lamps:
        return False
    offsets = np.array(lamps[:: 1 + len(lamps) // 64]) - interior.eyes[:, None]
    gaps = np.linalg.norm(offsets, axis=2) + 1e-30
    seen = first_surface(shapes, interior.eyes[:, None], offsets / gaps[..., None], through_glass=True)
    # Not quite the whole way, since lamps have shades.
    return bool((seen.distance > 0.9 * gaps).any())
