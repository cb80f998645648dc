"""A scene's objects as placed meshes and balls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from tyndall import formats, scene
from tyndall.contents.cache import Cache, Same, remembered, scene_cache
from tyndall.contents.parts import Ball, Shapes
from tyndall.contents.placing import moved_camera, moved_light
from tyndall.contents.playing import posed
from tyndall.contents.solids import with_open_solids_as_panes
from tyndall.errors import InputError
from tyndall.formats.model import Material, Mesh, Model, Part
from tyndall.spelling import suggestion

_CUBE = Mesh(
    np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)], np.float32),
    np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)], np.int32)[
        :, [0, 1, 2, 0, 2, 3]
    ].reshape(-1, 3),
)
_SQUARE = Mesh(
    np.array([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)], np.float32),
    np.array([(0, 1, 2), (0, 2, 3)], np.int32),
)


@dataclass(frozen=True, eq=False)
class Surfaces:
    """The shapes of a scene's objects, and what their files bring with them, in world space."""

    shapes: Shapes
    lights: tuple[scene.Light, ...]
    cameras: tuple[scene.Camera, ...]
    ignored: tuple[str, ...]


@dataclass(frozen=True)
class _Recipe:
    """The key to a `Shapes`. Tables are slow to hash but quick to compare when they are the same objects."""

    objects: tuple[scene.Object, ...] = field(hash=False)
    materials: Mapping[str, scene.Material] = field(hash=False)
    parts: tuple[Same, ...]
    """Of each model. An animation that moves only cameras and lights leaves them the same."""


def gather_surfaces(described: scene.Scene, cache: Cache) -> Surfaces:
    meshes = {index: item for index, item in enumerate(described.objects) if item.type == "mesh"}
    time = described.animation.time
    models = {index: posed(item, _model_of(item, cache), time, cache) for index, item in meshes.items()}
    recipe = _Recipe(described.objects, dict(described.materials), tuple(Same(each.parts) for each in models.values()))
    shapes, panes = cache.get(recipe, lambda: _built(recipe, models))
    return cache.get((shapes, *models.values()), lambda: _with_what_models_bring(shapes, panes, meshes, models))


def read_mesh(item: scene.Mesh) -> Model:
    """What a mesh's file or arrays hold, before the scene places it."""
    with scene_cache() as cache:
        return _model_of(item, cache)


def _model_of(item: scene.Mesh, cache: Cache) -> Model:
    file, vertices, faces = item.file, item.vertices, item.faces
    if file is not None:
        return cache.get(("model", file), lambda: formats.read_model(file), file, lambda model: model.side_files)
    if vertices is not None and faces is not None:
        key = (Same(vertices), Same(faces), Same(item.normals), Same(item.colors))
        return cache.get(
            key, lambda: formats.model_from_arrays(vertices, faces, normals=item.normals, colors=item.colors)
        )
    return cache.get(Same(item.trimesh), lambda: formats.model_from_trimesh(item.trimesh))


def _built(recipe: _Recipe, models: Mapping[int, Model]) -> tuple[Shapes, list[str]]:
    """The shapes, and the names of the solid glass that had to become panes."""
    materials = {name: _resolved(name, table) for name, table in recipe.materials.items()}
    grey = Material()
    parts: list[Part] = []
    balls: list[Ball] = []
    bodies = count()
    for index, item in enumerate(recipe.objects):
        material = grey if item.material is None else materials[item.material]
        if item.type == "sphere":
            balls.append(Ball(material, item.matrix() @ np.diag([item.radius] * 3 + [1]), item.moves))
        elif item.type == "box":
            parts.append(Part(_CUBE, material, item.matrix() @ np.diag([*item.size, 1]), next(bodies), item.moves))
        elif item.type == "rect":
            parts.append(Part(_SQUARE, material, _world_from_square(item), next(bodies), item.moves))
        else:
            model = models[index]
            _check_replaced_names(item, model, index)
            world_from_model = item.matrix()
            numbers = {body: next(bodies) for body in dict.fromkeys(part.body for part in model.parts)}
            for part in model.parts:
                place, moves = world_from_model @ part.world_from_mesh, item.moves or part.moves
                parts.append(Part(*_dressed(part, item, materials), place, numbers[part.body], moves))
    parts, panes = with_open_solids_as_panes(parts)
    return Shapes(tuple(parts), tuple(balls)), panes


def _with_what_models_bring(
    shapes: Shapes, panes: list[str], meshes: Mapping[int, scene.Mesh], models: Mapping[int, Model]
) -> Surfaces:
    lights: list[scene.Light] = []
    cameras: list[scene.Camera] = []
    ignored: list[str] = []
    for index, item in meshes.items():
        model, source = models[index], item.file.name if item.file else f"objects.{index}"
        lights += [moved_light(light, item.matrix()) for light in model.lights if item.lights]
        cameras += [moved_camera(camera, item.matrix()) for camera in model.cameras]
        ignored += [f"{source}: {sentence}" for sentence in model.ignored]
    ignored += [
        f"The solid glass `{name or 'with no name'}` is on a surface that is not closed, so it is a thin pane there. "
        "Close the mesh, or give it a material with `thin = true`."
        for name in panes
    ]
    return Surfaces(shapes, tuple(lights), tuple(cameras), tuple(ignored))


def _resolved(name: str, table: scene.Material) -> Material:
    """The keys of a material table have the names of `Material`'s fields."""
    keys = dict(table)
    return Material(name=name, kind=keys.pop("type"), **keys)


def _world_from_square(rect: scene.Rect) -> np.ndarray:
    first, second, third, _ = rect.corners()
    world_from_square = np.eye(4)
    world_from_square[:3] = np.stack([second - first, third - second, rect.axis, rect.position], axis=1)
    return world_from_square


def _check_replaced_names(item: scene.Mesh, model: Model, index: int) -> None:
    names: Sequence[str] = sorted({part.material.name for part in model.parts} - {""}) if item.materials else ()
    for name in item.materials:
        if name not in names:
            raise InputError(
                f"{item.file or 'The mesh'} has no material called `{name}` for `objects.{index}.materials` to "
                f"replace; {suggestion(name, names)}"
            )


def _dressed(part: Part, item: scene.Mesh, materials: Mapping[str, Material]) -> tuple[Mesh, Material]:
    """A part's mesh and material once the scene has had its say. Instances go on sharing their mesh."""
    name = item.materials.get(part.material.name, item.material)
    # A model's vertex colours belong to the material that is replaced. Colours given as an array have no other use.
    from_arrays = item.vertices is not None or (item.file is not None and item.file.suffix.lower() == ".npz")
    flat = not item.smooth and part.mesh.normals is not None
    plain = name is not None and not from_arrays and part.mesh.colors is not None
    mesh = _stripped(part.mesh, flat, plain) if flat or plain else part.mesh
    return mesh, part.material if name is None else materials[name]


@remembered
def _stripped(mesh: Mesh, flat: bool, plain: bool) -> Mesh:
    """A mesh without its normals, or its colours."""
    mesh = replace(mesh, normals=None, tangents=None) if flat else mesh
    return replace(mesh, colors=None) if plain else mesh
