"""A mist as the grid fog that it is at one moment."""

import numpy as np

from tyndall.contents.cache import Cache
from tyndall.contents.mist.aerosol import aerosol
from tyndall.contents.mist.airflow import Airflow
from tyndall.contents.mist.drifting import air_cells, box_sides, densities
from tyndall.contents.mist.obstacles import Cells, closed_faces, open_air
from tyndall.contents.parts import Shapes, Volume
from tyndall.formats import SparseGrid, grid_from_array
from tyndall.scene import GridFog, MistFog
from tyndall.scene.placement import Matrix, rotation_matrix

_OF_THE_PATTERN = (
    "rotation", "wind", "turbulence", "eddy_size", "patchiness", "falloff", "softness", "seed", "resolution",
)  # fmt: skip


def mist_volume(mist: MistFog, time: float, shapes: Shapes, cache: Cache) -> Volume:
    """`time` is the scene's. Changing only how the air scatters makes no new grid."""
    sides, cells = box_sides(mist), air_cells(mist)
    world_from_box = np.eye(4)
    world_from_box[:3] = np.c_[rotation_matrix(mist.rotation) * sides, mist.position]
    obstacles = shapes.at_rest if mist.obstacles else None
    place = ("airflow", obstacles, cells, world_from_box.tobytes())
    airflow = cache.get(place, lambda: _airflow(shapes if mist.obstacles else None, cells, world_from_box))

    def made() -> tuple[GridFog, SparseGrid]:
        values = densities(mist, mist.time + time, airflow)
        return GridFog(values=values), grid_from_array(values).density

    table, grid = cache.get((place, mist.time + time, *(getattr(mist, key) for key in _OF_THE_PATTERN)), made)
    looks = aerosol(mist.dust, mist.humidity)._asdict()
    looks |= {key: value for key, value in mist.stated().items() if key in ("albedo", "anisotropy", "emission")}
    if mist.density is not None or mist.visibility is not None:
        looks["density"] = mist.extinction
    fog = GridFog(values=table.values, size=sides, position=mist.position, rotation=mist.rotation, **looks)
    return Volume(fog, fog.extinction, world_from_box, grid, wind=mist.wind, is_mist=True)


def _airflow(shapes: Shapes | None, cells: Cells, world_from_box: Matrix) -> Airflow:
    """The box is the cube of side 1 about its origin."""
    lattice_from_box = np.diag([*cells, 1.0])
    lattice_from_box[:3, 3] = np.subtract(cells, 1) / 2
    lattice_from_world = lattice_from_box @ np.linalg.inv(world_from_box)
    closed = open_air(cells) if shapes is None else closed_faces(shapes, cells, lattice_from_world)
    return Airflow(closed, np.linalg.norm(world_from_box[:3, :3], axis=0) / cells)
