"""`tyndall info`: what a file holds, as rows of a label and a line."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tyndall import contents, formats, staging
from tyndall.colorimetry import LUMINANCE
from tyndall.contents.parts import Contents, Volume
from tyndall.errors import InputWarning
from tyndall.formats import GridInfo, Material, Part, Texture
from tyndall.scene import Camera, GridFog, Light, Mesh, Scene, Sky, Sun
from tyndall.staging.timing import natural_frames

Row = tuple[str, str]

_MOST_LISTED = 12
_UNITS = {"point": "cd", "spot": "cd", "sun": "lux", "rect": "nits"}


def describe(source: str) -> list[Row]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)  # They are listed instead.
        path = Path(source)
        if path.suffix.lower() in formats.MODEL_SUFFIXES:
            return [("model", source), *_model(path)]
        if path.suffix.lower() in formats.VOLUME_SUFFIXES:
            return [("volume", source), *_volume(path)]
        if path.suffix.lower() in formats.SKY_SUFFIXES:
            return [("sky", source), *_sky(path)]
        return [("scene", source), *_scene(staging.load(source))]


def _scene(scene: Scene) -> Iterator[Row]:
    width, height = scene.render.size
    yield "picture", f"{width} x {height}, {scene.render.spp} spp"
    if frames := natural_frames(scene):
        yield "frames", f"{frames[0]} to {frames[1]} at {scene.animation.fps:g} fps"
    yield "camera", _camera(scene.camera)
    yield from _listed("views", [_camera(view) for view in scene.views])
    if scene.sky:
        yield "sky", _backdrop(scene.sky)
    yield from _contents(contents.gather(scene))


def _model(path: Path) -> Iterator[Row]:
    model = formats.read_model(path)
    yield "up", model.up.upper()
    if player := model.player:
        clips = [f"{n}: {name or '(no name)'}, {player.seconds(n):.3g} s" for n, name in enumerate(player.names)]
        yield from _listed("animations", clips)
    yield from _listed("cameras", [f"{number}: {_camera(camera)}" for number, camera in enumerate(model.cameras)])
    yield from _contents(contents.gather(Scene(objects=[Mesh(file=path)])))


def _volume(path: Path) -> Iterator[Row]:
    listing = formats.list_volume(path)
    if listing.creator:
        yield "made by", listing.creator
    yield "up", listing.up.upper()
    roles = {listing.density: "the density", listing.temperature: "makes it glow"}
    for grid in listing.grids:
        yield "grids", _grid(grid, roles.get(grid.name, "not used" if grid.usable else "cannot be used"))
    if listing.density is not None:
        found = contents.gather(Scene(fog=[GridFog(file=path, temperature=listing.temperature)]))
        if (density := found.volumes[0].grid if found.volumes else None) and density.values.size:
            yield "values", f"up to {density.values.max():.4g}, in {len(density.blocks):,} blocks of 8 x 8 x 8"
        yield from _extent(found)
        yield from _ignored(found)
    else:
        yield "ignored", "everything: none of its grids can serve as a density"


def _sky(path: Path) -> Iterator[Row]:
    luminance = formats.read_sky(path) @ LUMINANCE
    yield "picture", f"{luminance.shape[1]} x {luminance.shape[0]}"
    yield "nits", f"{luminance.mean():.4g} in the mean, {luminance.max():.4g} at most"


def _contents(found: Contents) -> Iterator[Row]:
    parts, balls = found.shapes.parts, found.shapes.balls
    yield "surfaces", _surfaces(parts) + (f", {_counted(len(balls), 'sphere')}" if balls else "")
    yield from _extent(found)
    materials = dict.fromkeys([part.material for part in parts] + [ball.material for ball in balls])
    yield from (("materials", line) for line in dict.fromkeys(map(_material, materials)))
    images = {id(texture.pixels): texture.pixels for material in materials for texture in _textures(material)}
    if images:
        yield "textures", f"{_counted(len(images), 'image')}, {sum(one.nbytes for one in images.values()) / 1e6:.1f} MB"
    yield from _listed("lights", [_light(light) for light in found.lights])
    yield from _listed("fog", [_fog(volume) for volume in found.volumes])
    yield from _ignored(found)


def _surfaces(parts: Sequence[Part]) -> str:
    triangles = sum(len(part.mesh.triangles) for part in parts)
    uses = Counter(id(part.mesh) for part in parts)
    placed = f", placed {len(parts):,} times" if len(parts) > len(uses) else ""
    return f"{_counted(triangles, 'triangle')} in {_counted(len(uses), 'mesh', 'meshes')}{placed}"


def _extent(found: Contents) -> Iterator[Row]:
    if box := contents.bounds(found):
        low, high = box
        yield "size", f"{' x '.join(f'{side:.4g}' for side in high - low)} m, from {_numbers(low)} to {_numbers(high)}"


def _ignored(found: Contents) -> Iterator[Row]:
    return (("ignored", sentence) for sentence in found.ignored or ["nothing"])


def _camera(camera: Camera) -> str:
    facts = [camera.name, camera.type, f"fov {camera.fov:.3g}" if camera.type == "perspective" else ""]
    return _joined(*facts, "framed automatically" if camera.position is None else f"at {_numbers(camera.position)}")


def _backdrop(sky: Sky) -> str:
    look = sky.file.name if sky.file else _numbers(sky.color) if sky.image is None else "a picture"
    return f"{look}, times {sky.intensity:.4g}"


def _material(material: Material) -> str:
    traits = {
        "textured": bool(_textures(material)),
        "pane" if material.thin else "solid": material.kind == "glass" or material.transmission > 0,
        f"alpha {material.alpha_mode}": material.alpha_mode != "opaque",
        f"emits {max(material.emission):.4g} nits": any(material.emission),
        "unlit": material.unlit,
    }
    return f"{material.name or '(no name)'}: {_joined(material.kind, *(trait for trait in traits if traits[trait]))}"


def _textures(material: Material) -> list[Texture]:
    return [value for value in vars(material).values() if isinstance(value, Texture)]


def _light(light: Light) -> str:
    place = f"along {_numbers(light.axis)}" if isinstance(light, Sun) else f"at {_numbers(light.position)}"
    return f"{light.type}, {light.intensity:.4g} {_UNITS[light.type]}, {place}"


def _fog(volume: Volume) -> str:
    density = _numbers(volume.density) if len(set(volume.density)) > 1 else f"{volume.density[0]:.4g}"
    glows = volume.glow is not None or any(volume.fog.emission)
    return _joined("mist" if volume.is_mist else volume.fog.type, f"density {density}", "glowing" if glows else "")


def _grid(grid: GridInfo, role: str) -> str:
    voxels = "" if grid.active_voxels is None else _counted(grid.active_voxels, "voxel")
    voxels += f" of {max(grid.voxel_size):.4g} m" if voxels and grid.voxel_size else ""
    return (
        f"{grid.name or '(no name)'}: {_joined(grid.value_type, 'level set' if grid.level_set else '', voxels, role)}"
    )


def _listed(label: str, lines: list[str]) -> Iterator[Row]:
    yield from ((label, line) for line in lines[:_MOST_LISTED])
    if len(lines) > _MOST_LISTED:
        yield label, f"and {len(lines) - _MOST_LISTED:,} more"


def _counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _joined(*facts: str) -> str:
    return ", ".join(fact for fact in facts if fact)


def _numbers(values: Iterable[float]) -> str:
    return f"[{', '.join(f'{value + 0:.4g}' for value in values)}]"
