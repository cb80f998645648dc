"""A scene's fog, placed, and with its grids read."""

import numpy as np

from tyndall import formats
from tyndall.contents.cache import Cache, Same
from tyndall.contents.fire import USUAL_GLOW, glow_table, heat_of, own_kelvin
from tyndall.contents.parts import Shapes, Volume
from tyndall.contents.placing import transformed
from tyndall.contents.sequences import one_file
from tyndall.formats import SparseGrid, VolumeData
from tyndall.scene import GridFog, Scene
from tyndall.scene.placement import Matrix


def gather_volume(scene: Scene, index: int, shapes: Shapes, cache: Cache) -> tuple[Volume, list[str]]:
    """One fog of a scene whose surfaces are `shapes`, and what was ignored of it."""
    fog = scene.fog[index]
    if fog.type == "mist":
        from tyndall.contents.mist.volume import mist_volume  # Its kernels are slow to import.

        return mist_volume(fog, scene.animation.time or 0.0, shapes, cache), []
    if fog.type == "grid":
        shown = one_file(fog, scene.animation, cache)
        volume, ignored = _grid_volume(shown, cache)
        # A sequence may well start empty.
        if shown is fog and volume.grid is not None and not len(volume.grid.blocks):
            ignored.append("Its density is zero everywhere, so it shows nothing.")
        return volume, [f"{fog.file.name if fog.file else f'fog.{index}'}: {sentence}" for sentence in ignored]
    if fog.type == "uniform" or fog.type == "height":
        return Volume(fog, fog.extinction, np.eye(4)), []
    if fog.type == "sphere":
        half = [fog.radius] * 3
    elif fog.type == "box":
        half = [side / 2 for side in fog.size]
    else:
        half = [fog.radius, fog.height / 2, fog.radius]
    return Volume(fog, fog.extinction, fog.matrix() @ np.diag([*half, 1])), []


def _grid_volume(fog: GridFog, cache: Cache) -> tuple[Volume, list[str]]:
    data = _read(fog, cache)
    ignored = list(data.ignored)
    world_from_local = fog.matrix()
    if data.density.clip is not None:
        world_from_local = world_from_local @ _resizing(data, data.density, fog)
    elif fog.size is not None:
        ignored.append("`size` is ignored, since a .vdb has a size of its own. Use `scale`.")
    temperature = data.temperature
    if temperature is None:
        if fog.kelvin is not None or fog.glow is not None:
            ignored.append("`kelvin` and `glow` are ignored, since no `temperature` grid is named.")
        return Volume(fog, fog.extinction, world_from_local, data.density), ignored
    heat, peak = cache.get(("heat", temperature), lambda: heat_of(temperature))
    hottest = fog.hottest or peak or 1.0
    flame = (fog.kelvin or own_kelvin(hottest), USUAL_GLOW if fog.glow is None else fog.glow, peak / hottest)
    glow = cache.get(("glow", flame, fog.emission), lambda: glow_table(*flame) + np.array(fog.emission, np.float32))
    return Volume(fog, fog.extinction, world_from_local, data.density, heat, glow), ignored


def _read(fog: GridFog, cache: Cache) -> VolumeData:
    file, values = fog.file, fog.values
    if file is not None:
        key = ("volume", file, fog.grid, fog.temperature)
        return cache.get(key, lambda: formats.read_volume(file, grid=fog.grid, temperature=fog.temperature), file)
    assert values is not None
    return cache.get(("volume", Same(values)), lambda: formats.grid_from_array(values))


def _resizing(data: VolumeData, grid: SparseGrid, fog: GridFog) -> Matrix:
    """Centres an array's box and gives it the fog's `size`. An array with no size at all gets cubic cells in 1 m."""
    assert grid.clip is not None
    if fog.size is None and data.placed:
        return np.eye(4)
    cells = grid.clip[1] - grid.clip[0]
    low, high = transformed(grid.clip, grid.world_from_index)
    stretch = np.divide(fog.size or cells / cells.max(), high - low)
    resizing = np.diag([*stretch, 1])
    resizing[:3, 3] = -stretch * (low + high) / 2
    return resizing
