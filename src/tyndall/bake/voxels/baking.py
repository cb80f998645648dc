"""From a scene to its fog and light as 3D textures."""

import functools

import numpy as np

from tyndall.bake.pieces import Baked
from tyndall.bake.store import cached
from tyndall.bake.voxels.direct import direct_light
from tyndall.bake.voxels.lamps import sharp_lights
from tyndall.bake.voxels.lattices import LONGEST_SIDE, Lattice
from tyndall.bake.voxels.layout import VoxelLayout
from tyndall.bake.voxels.levels import Traced, pack_level
from tyndall.bake.voxels.medium import Medium, columns_toward, sample_medium
from tyndall.bake.voxels.planning import plan_lattices
from tyndall.bake.voxels.scattered import scattered_light
from tyndall.contents import gather
from tyndall.jobs.options import check_effort, check_whole
from tyndall.jobs.threads import Threads, usable_cores
from tyndall.scene import Scene
from tyndall.staging import complete
from tyndall.trace.passes import Run
from tyndall.world.assembly import assemble
from tyndall.world.world import build_world

_KEYS = 2
_QUICK = 0.25
"""Below this effort the cells are coarser too."""
_MOST_BYTES = 1_600_000
_COARSE_CELLS = 60_000
_SCATTERED_CELLS = 200_000
_DIRECT_CELLS = 500_000


def bake_voxels(
    scene: Scene, resolution: int | None = None, *, whole: bool = False, effort: float = 1.0, run: Run | None = None
) -> Baked[VoxelLayout] | None:
    """Bake a scene's grids with their light, or find them in the cache; None if there is no fog to bake.

    Args:
        scene: Its camera plays no part.
        resolution: Cells along a fog's longest side. By default a grid keeps its own voxels, as far as they fit.
        whole: Whether to bake the analytic fog too.
        effort: The share of the usual number of photons. At 0.05 a bake takes about a second.
        run: Does the jobs; by default on every core.
    """
    if resolution is not None:
        check_whole("resolution", resolution, 2, LONGEST_SIDE)
    check_effort(effort)
    if run is None:
        with Threads(usable_cores(), lambda: None) as pool:
            return bake_voxels(scene, resolution, whole=whole, effort=effort, run=pool.run)
    scene = complete(scene)
    contents = gather(scene)
    lattices = plan_lattices(contents, assemble(contents.shapes).origin, resolution, whole)
    if not lattices:
        return None
    if effort < _QUICK:
        lattices = [lattice.within(4 * _COARSE_CELLS / len(lattices)) for lattice in lattices]
    make = functools.partial(_bake, scene, lattices, effort, np.inf if resolution else _MOST_BYTES, run)
    return cached(VoxelLayout, scene, (resolution, effort, [lattice.is_grid for lattice in lattices]), make)


def _bake(scene: Scene, lattices: list[Lattice], effort: float, most_bytes: float, run: Run) -> Baked[VoxelLayout]:
    contents = gather(scene)
    survey, origin = build_world(scene, contents), assemble(contents.shapes).origin
    lights = sharp_lights(survey.world, np.concatenate([lattice.corners for lattice in lattices]))
    # With only grids, the device applies the brightest lights itself: their shadows stay sharp, and they can move.
    whole = not lattices[-1].is_grid
    key_count = 0 if whole else _KEYS
    keys, held = lights[:key_count], lights[key_count:]
    media = [sample_medium(lattice, origin, run) for lattice in lattices]
    coarse = [_for_scattered_light(*pair, len(lattices)) for pair in zip(lattices, media, strict=True)]
    scattered = scattered_light(survey, coarse, [light.number for light in keys], effort, run)
    traced = []
    for index, (lattice, medium) in enumerate(zip(lattices, media, strict=True)):
        columns = [columns_toward(lattice, medium.density, key.stated.place, run) for key in keys]
        lit = lattice.within(_DIRECT_CELLS) if lattice.is_grid else lattice
        direct = direct_light(survey.world, lit, [light.number for light in held], run) if held else None
        traced.append(Traced(lattice, medium, columns, direct, scattered[index] if scattered else None))

    coarseness = 1.0
    while len((fine := pack_level(traced, coarseness, "voxels-fine.bin"))[1]) > most_bytes:
        coarseness *= 1.05 * np.cbrt(len(fine[1]) / most_bytes)
    first = np.cbrt(sum(np.prod(lattice.shape) for lattice in lattices) / _COARSE_CELLS)
    levels = [pack_level(traced, first, "voxels-coarse.bin"), fine] if first > 1.6 * coarseness else [fine]
    outline = np.concatenate([lattice.bounds for lattice in lattices])
    layout = VoxelLayout(
        grids=sum(lattice.is_grid for lattice in lattices),
        whole=whole,
        glows=any(medium.glow is not None for medium in media),
        drifts=any(lattice.wind.any() for lattice in lattices),
        brightest=max(each.brightest for each in traced),
        bounds=(outline.min(0).tolist(), outline.max(0).tolist()),
        thin=all(map(_is_haze, lattices, media)),
        keys=[light.stated for light in keys],
        held=[light.stated for light in held],
        levels=[level for level, _ in levels],
    )
    return Baked(layout, {level.file: file for level, file in levels})


def _for_scattered_light(lattice: Lattice, medium: Medium, count: int) -> Lattice:
    """Scattered light changes little within a free path, so it needs fewer cells than the density."""
    cell_depth = medium.extinction.mean() * np.cbrt(lattice.cell_volume)
    return lattice.coarser(float(np.clip(0.75 / cell_depth, 1, 3))).within(_SCATTERED_CELLS / count)


def _is_haze(lattice: Lattice, medium: Medium) -> bool:
    """Whether the fog fills most of its box, and can be seen through."""
    depth = medium.extinction.max() * medium.density.mean() * lattice.sides.min()
    return bool(np.mean(medium.density > 0) > 0.6 and depth < 2)
