"""A scene's objects as placed meshes and balls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from tyndall import formats, scene
from tyndall.contents.cache import Cache, Same, scene_cache
from tyndall.contents.parts import Ball, Shapes
from tyndall.contents.placing import moved_camera, moved_light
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
    """The key to a `Surfaces`. Tables are slow to hash but quick to compare when they are the same objects."""

    objects: tuple[scene.Object, ...] = field(hash=False)
    materials: Mapping[str, scene.Material] = field(hash=False)
    models: tuple[Model | None, ...]


def gather_surfaces(described: scene.Scene, cache: Cache) -> Surfaces:
    models = tuple(_model_of(item, cache) if item.type == "mesh" else None for item in described.objects)
    recipe = _Recipe(described.objects, dict(described.materials), models)
    return cache.get(recipe, lambda: _built(recipe))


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


def _built(recipe: _Recipe) -> Surfaces:
    materials = {name: _resolved(name, table) for name, table in recipe.materials.items()}
    grey = Material()
    parts: list[Part] = []
    balls: list[Ball] = []
    lights: list[scene.Light] = []
    cameras: list[scene.Camera] = []
    ignored: list[str] = []
    bodies = count()
    variants: dict[tuple[Mesh, bool, bool], Mesh] = {}
    for index, (item, model) in enumerate(zip(recipe.objects, recipe.models, strict=True)):
        material = grey if item.material is None else materials[item.material]
        if item.type == "sphere":
            balls.append(Ball(material, item.matrix() @ np.diag([item.radius] * 3 + [1])))
        elif item.type == "box":
            parts.append(Part(_CUBE, material, item.matrix() @ np.diag([*item.size, 1]), next(bodies)))
        elif item.type == "rect":
            parts.append(Part(_SQUARE, material, _world_from_square(item), next(bodies)))
        elif model is not None:
            source = item.file.name if item.file else f"objects.{index}"
            _check_replaced_names(item, model, index)
            world_from_model = item.matrix()
            numbers = {body: next(bodies) for body in dict.fromkeys(part.body for part in model.parts)}
            for part in model.parts:
                dressed = _dressed(part, item, materials, variants)
                parts.append(Part(*dressed, world_from_model @ part.world_from_mesh, numbers[part.body]))
            lights += [moved_light(light, world_from_model) for light in model.lights if item.lights]
            cameras += [moved_camera(camera, world_from_model) for camera in model.cameras]
            ignored += [f"{source}: {sentence}" for sentence in model.ignored]
    parts, panes = with_open_solids_as_panes(parts)
    ignored += [
        f"The solid glass `{name or 'with no name'}` is on a surface that is not closed, so it is a thin pane there. "
        "Close the mesh, or give it a material with `thin = true`."
        for name in panes
    ]
    return Surfaces(Shapes(tuple(parts), tuple(balls)), tuple(lights), tuple(cameras), tuple(ignored))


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


def _dressed(
    part: Part, item: scene.Mesh, materials: Mapping[str, Material], variants: dict[tuple[Mesh, bool, bool], Mesh]
) -> tuple[Mesh, Material]:
    """A part's mesh and material once the scene has had its say. Instances go on sharing their mesh."""
    name = item.materials.get(part.material.name, item.material)
    # A model's vertex colours belong to the material that is replaced. Colours given as an array have no other use.
    from_arrays = item.vertices is not None or (item.file is not None and item.file.suffix.lower() == ".npz")
    coloured = name is None or from_arrays
    key = (part.mesh, item.smooth, coloured)
    if key not in variants:
        mesh = part.mesh
        if not item.smooth and mesh.normals is not None:
            mesh = replace(mesh, normals=None, tangents=None)
        if not coloured and mesh.colors is not None:
            mesh = replace(mesh, colors=None)
        variants[key] = mesh
    return variants[key], part.material if name is None else materials[name]
