"""Finding where walls cross cells, so that light is not interpolated through them.

A cell has a cut for each axis: 0 for none, or 1 to 255 for a wall from its low face to its high one.
"""

from tyndall.bake.light.sites import CELLS, LIFT, SQUARE_ON, Site, axis_vector, look_along
from tyndall.jit import Array, Byte, Vec, device, floor, kernel, local, maximum, minimum, where
from tyndall.optics.point import Point
from tyndall.optics.vectors import Ray
from tyndall.world.geometry import NOTHING
from tyndall.world.world import World


@device
def cell_of(at: Vec) -> tuple[int, Vec]:
    """The number and the low corner of the cell that holds a place, which is counted in cells from a brick's corner."""
    low = minimum(maximum(floor(at), 0.0), CELLS - 1.0)
    return int((low.x * CELLS + low.y) * CELLS + low.z), low


@device
def on_own_side(cuts: Array[Byte], cell: int, fraction: Vec) -> Vec:
    """A place in a cell, moved to the cell's face on each axis that is cut."""
    codes = Vec(cuts[3 * cell], cuts[3 * cell + 1], cuts[3 * cell + 2])
    return where(codes > 0.0, where(fraction < (codes - 1.0) / 254.0, Vec(0.0), Vec(1.0)), fraction)


@device
def _note_wall(world: World, ray: Ray, low: Vec, size: float, axis: int, sums: Array[float], at: int) -> None:
    """Add up where the first wall is that a ray along an axis meets before it leaves its cell."""
    point, face = local(Point), low[axis] + where(ray.direction[axis] > 0.0, size, 0.0)
    hit = look_along(world, ray, abs(face - ray.origin[axis]), point)
    if hit.slot != NOTHING and abs(point.normal[axis]) > SQUARE_ON:
        sums[2 * at] += (point.position[axis] - low[axis]) / size
        sums[2 * at + 1] += 1.0


@kernel
def cut_surfaces(
    world: World,
    sites: Array[Site],
    site_of: Array[int],
    brick_of: Array[int],
    corners: Array[Vec],
    sizes: Array[float],
    kinds: Array[int],
    sums: Array[float],
    first: int,
    end: int,
) -> None:
    """Look both ways along the surface from each site of a brick. `sums` has a total and a count for each cut."""
    for entry in range(first, end):
        site, brick = sites[site_of[entry]], brick_of[entry]
        size = sizes[brick]
        cell, low = cell_of((site.position - corners[brick]) / size)
        origin = site.position + site.normal * (site.clearance + LIFT * size)
        for way in range(6):
            axis = way >> 1
            if axis != kinds[brick] >> 1 and abs(site.normal[axis]) < 0.2:
                ray = Ray(origin, axis_vector(axis) * where(way & 1 == 0, 1.0, -1.0))
                _note_wall(world, ray, corners[brick] + low * size, size, axis, sums, 3 * (64 * brick + cell) + axis)


@kernel
def cut_air(
    world: World, bricks: Array[int], corners: Array[Vec], sizes: Array[float], sums: Array[float], first: int, end: int
) -> None:
    """Look both ways along the twelve edges of each cell."""
    for index in range(first, end):
        brick = bricks[index]
        size = sizes[brick]
        for look in range(64 * 24):
            cell, axis, edge = look // 24, look % 3, look % 24 // 3
            low = corners[brick] + Vec(cell >> 4, cell >> 2 & 3, cell & 3) * size
            offset = axis_vector(axis) * (edge & 1) + axis_vector((axis + 1) % 3) * (edge >> 1 & 1)
            offset += axis_vector((axis + 2) % 3) * (edge >> 2)
            ray = Ray(low + offset * size, axis_vector(axis) * where(edge & 1 == 0, 1.0, -1.0))
            _note_wall(world, ray, low, size, axis, sums, 3 * (64 * brick + cell) + axis)
