"""Scenes for files that come with no scene file."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from tyndall import formats
from tyndall.colorimetry import LUMINANCE, linear_from_srgb
from tyndall.contents import Contents, Volume, gather
from tyndall.contents.extent import fog_outline
from tyndall.contents.fire import USUAL_GLOW
from tyndall.contents.lighting import has_emitters
from tyndall.contents.surfaces import read_mesh
from tyndall.errors import InputError, InputWarning
from tyndall.formats import Material
from tyndall.scene import Animation, Camera, Diffuse, GridFog, Mesh, Mirror, PointLight, Scene, Sky, Sphere
from tyndall.scene.numbered import is_pattern, numbered_files
from tyndall.staging.cameras import reference_to
from tyndall.staging.daylight import WHITE_NITS, daylight, key_light
from tyndall.staging.rays import all_round, first_surface
from tyndall.staging.rooms import find_interior, open_side
from tyndall.staging.rounding import significant, tidy
from tyndall.staging.shots import Shot, find_shot, has_lamp_in

_OBJECT_FOV, _ROOM_FOV = 32, 58
_OPTICAL_DEPTH = 12


def model(path: Path, up: str | None) -> Scene:
    """The model alone, upright."""
    found = read_mesh(Mesh(file=path))
    if not found.parts:
        raise InputError(f"{path}: there are no triangles to show. Export it again, with its surfaces.")
    return Scene(objects=[Mesh(file=path, up=up or found.up)])


def lit_model(scene: Scene) -> Scene:
    """A bare model with a camera, and with daylight unless it lights itself."""
    contents = gather(scene)
    needs_light = not contents.lights and not _lit_by_emitters(contents)
    shot = find_shot(scene, contents, needs_sun=needs_light, sealed_rooms=True)
    changes: dict[str, Any] = {"camera": reference_to(shot.camera, scene)}
    if not contents.cameras:
        # An object's camera is left open, to be fitted to the picture's shape when that is known.
        changes = changes | {"camera.fov": _ROOM_FOV} if shot.indoors else {"camera.fov": _OBJECT_FOV}
    if not needs_light:
        return scene.updated(changes)
    # Emitters in files with no lights are made to be seen in viewers where white is 1 nit.
    share = 1 / WHITE_NITS if has_emitters(contents) else 1.0
    scene = scene.updated(changes | daylight(shot.sunlight, share, indoors=shot.indoors))
    lamp = _lamp_if_sealed(contents, shot, share * WHITE_NITS) if shot.indoors else None
    return scene.updated({"lights.1": lamp}) if lamp else scene


def _lit_by_emitters(contents: Contents) -> bool:
    """Whether the model is a room or a set with lamps of glowing surfaces, rather than a thing with glowing details."""
    if max(_luminance(material) for material in {part.material for part in contents.shapes.parts}) <= 1:
        return False
    interior = find_interior(contents.shapes)
    if interior and interior.kind != "daylit" and has_lamp_in(interior, contents):
        return True
    return open_side(contents.shapes) is not None


def _luminance(material: Material) -> float:
    texture = material.emission_texture
    mean = 1 if texture is None else linear_from_srgb(texture.pixels[::8, ::8, :3] / 255).mean(axis=(0, 1))
    return float(LUMINANCE @ np.multiply(material.emission, mean))


def _lamp_if_sealed(contents: Contents, shot: Shot, white_nits: float) -> PointLight | None:
    """A lamp over the middle of the view, if the camera sees no sky at all."""
    eye, forward = np.array(shot.camera.position), -shot.camera.frame()[:, 2]
    if np.isinf(first_surface(contents.shapes, eye, all_round(4096), through_glass=True).distance).any():
        return None
    reach = float(first_surface(contents.shapes, eye, forward).distance)
    below = eye + 0.45 * reach * forward
    lamp = below + np.array([0, 0.6 * first_surface(contents.shapes, below, (0, 1, 0)).distance, 0])
    warnings.warn("No daylight gets into this room, so it gets a lamp.", InputWarning, stacklevel=2)
    return PointLight(position=tidy(lamp, reach), intensity=significant(0.01 * white_nits * reach**2), color="5000K")


def volume(path: Path, up: str | None) -> Scene:
    """Smoke by day, or fire at dusk: upright, and dense enough for its shape to show."""
    if is_pattern(path):
        # A simulation starts empty.
        files = list(numbered_files(path).items())
        number, file = files[2 * len(files) // 3]
        return volume(file, up).updated({"fog.0.file": path, "animation.time": Animation().time_of(number)})
    listing = formats.list_volume(path)
    fire = listing.temperature is not None
    scene = Scene(camera=Camera(fov=_OBJECT_FOV), fog=[GridFog(file=path, temperature=listing.temperature)])
    found = gather(scene).volumes[0]
    assert found.grid is not None
    if not found.grid.values.any():
        raise InputError(
            f"{path}: the grid `{listing.density}` is empty, so there is nothing to show. "
            "Try a later frame, or name another `grid` in a scene file."
        )
    look = {"albedo": 0.4, "anisotropy": 0.2, "glow": USUAL_GLOW} if fire else {"albedo": 0.9, "anisotropy": 0.3}
    look["density"] = significant(_OPTICAL_DEPTH / _thickness(found), 2)
    scene = scene.updated({f"fog.0.{key}": value for key, value in look.items()})
    unsigned = listing.creator is None and path.suffix.lower() == ".vdb"
    scene = scene.updated({"fog.0.up": up or ("z" if unsigned and _rises_along_z(found) else listing.up)})
    camera = find_shot(scene, gather(scene), needs_sun=False).camera
    return scene.updated(daylight(key_light(camera, aside=80), 0.11 if fire else 1.0))


def _thickness(found: Volume) -> float:
    """The optical depth, at a density of 1, across an even cube that holds as much fog and is typically as dense."""
    grid = found.grid
    assert grid is not None
    uses = np.bincount(grid.rows, minlength=len(grid.values))
    voxels = grid.values.reshape(len(uses), -1)
    total = uses @ voxels.sum(axis=1, dtype=float)
    typical = uses @ np.einsum("ij,ij->i", voxels, voxels, dtype=float) / total
    voxel_volume = abs(np.linalg.det((found.world_from_local @ grid.world_from_index)[:3, :3]))
    return float(typical * np.cbrt(total / typical * voxel_volume))


def _rises_along_z(found: Volume) -> bool:
    """A plume is round about the axis that it rises along, and longer than it is wide."""
    x, y, z = np.ptp(fog_outline(found), axis=0)
    return bool(abs(x - y) < 0.15 * max(x, y) and z > 1.3 * max(x, y))


def sky(path: Path) -> Scene:
    """The mirror ball and the matte ball by which light on a film set is judged."""
    return Scene(
        camera=Camera(position=(0, 0, 5), look_at=(0, 0, 0), fov=55),
        sky=Sky(file=path),
        materials={"mirror": Mirror(color=0.9), "matte": Diffuse(color=0.5)},
        objects=[Sphere(position=(-1.15, 0, 0), material="mirror"), Sphere(position=(1.15, 0, 0), material="matte")],
    )
