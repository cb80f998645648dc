"""Read a scene's files and resolve its names."""

import warnings
from functools import partial

from tyndall.contents.cache import scene_cache
from tyndall.contents.lighting import check_light_arrives
from tyndall.contents.parts import Contents
from tyndall.contents.skies import gather_sky
from tyndall.contents.surfaces import gather_surfaces
from tyndall.contents.volumes import gather_volume
from tyndall.errors import InputWarning
from tyndall.scene import Scene


def gather(scene: Scene) -> Contents:
    """Everything in a scene, ready to be built into the renderer's arrays.

    While files and the tables that use them are unchanged, the same shapes, grids and sky come back at next to no
    cost. Whatever is ignored is warned of the first time.
    """
    scene = scene.still()
    with scene_cache() as cache:
        surfaces = gather_surfaces(scene, cache)
        fogs = [gather_volume(scene, index, surfaces.shapes, cache) for index in range(len(scene.fog))]
        contents = Contents(
            shapes=surfaces.shapes,
            lights=scene.lights + surfaces.lights,
            volumes=tuple(volume for volume, _ in fogs),
            sky=None if scene.sky is None else gather_sky(scene.sky, cache),
            ignored=tuple(dict.fromkeys([*surfaces.ignored, *(line for _, ignored in fogs for line in ignored)])),
            cameras=surfaces.cameras,
            files=cache.files(),
        )
        check_light_arrives(contents)
        for sentence in contents.ignored:
            cache.get(("warned", sentence), partial(warnings.warn, sentence, InputWarning, stacklevel=3))
    return contents
