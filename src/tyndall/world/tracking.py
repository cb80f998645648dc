"""Crossing a grid without bias: delta tracking for collisions, and residual ratio tracking for transmittance.

Both take exponential steps at a rate that bounds the density brick by brick, and look at the grid only where they land.
"""

from tyndall.jit import Vec, copysign, device, greatest, inlined, least, outlined, where
from tyndall.optics.elementary import INFINITY, exp, log
from tyndall.optics.fog_profiles import Span
from tyndall.optics.quadrics import reciprocal
from tyndall.optics.sampler import Sampler, noise
from tyndall.optics.vectors import BLACK, WHITE
from tyndall.world.grids import EMPTY, Cell, Grid, cell_at, fullness

_FAINT = 0.4
"""A transmittance below which tracking plays roulette."""


@device
def free_path(u: float) -> float:
    """An optical depth, distributed as the first collision's."""
    return -log(1.0 - u)


@inlined
def _next_cell(grid: Grid, span: Span, inverse: Vec, travelled: float) -> tuple[Cell, float]:
    """The cell that the span is entering, and how far along the span it ends."""
    nudge = 1e-3 + 4e-7 * greatest(grid.extent)
    cell = cell_at(grid, span.entry + span.step * travelled + copysign(Vec(nudge), inverse))
    leave = least((cell.corner + where(inverse > 0.0, Vec(cell.size), BLACK) - span.entry) * inverse)
    return cell, max(leave, travelled * 1.000001 + nudge * least(abs(inverse)))


@outlined
def next_collision(
    grid: Grid, span: Span, density: float, start: float, end: float, depth: float, sampler: Sampler
) -> float:
    """The distance along the ray of the first collision between two others, or infinity.

    `depth` is the optical depth of the first step, which a caller may have stratified.
    """
    inverse, travelled, length = reciprocal(span.step), max(start - span.start, 0.0), min(end, span.end) - span.start
    while travelled < length:
        cell, leave = _next_cell(grid, span, inverse, travelled)
        leave = min(leave, length)
        if cell.brick != EMPTY:
            brick = grid.bricks[cell.brick]
            bound = brick.least + brick.excess
            rate = density * bound
            while depth < rate * (leave - travelled):
                travelled += depth / rate
                u = noise(sampler)
                if u.x * bound < brick.least + brick.excess * fullness(grid, cell, span.entry + span.step * travelled):
                    return span.start + travelled
                depth = free_path(u.y)
            depth -= rate * (leave - travelled)
        travelled = leave
    return INFINITY


@outlined
def grid_transmittance(grid: Grid, span: Span, density: Vec, end: float, sampler: Sampler) -> Vec:
    """An estimate, up to a distance along the ray. Each brick's least value is taken in closed form."""
    inverse, travelled, length = reciprocal(span.step), 0.0, min(end, span.end) - span.start
    densest = greatest(density)
    ratios, column, depth = WHITE, 0.0, free_path(noise(sampler).x)
    while travelled < length:
        cell, leave = _next_cell(grid, span, inverse, travelled)
        leave = min(leave, length)
        if cell.brick != EMPTY:
            brick = grid.bricks[cell.brick]
            column += brick.least * (leave - travelled)
            rate = densest * brick.excess
            while depth < rate * (leave - travelled):
                travelled += depth / rate
                ratios *= 1.0 - density / densest * fullness(grid, cell, span.entry + span.step * travelled)
                u = noise(sampler)
                depth = free_path(u.y)
                survival = greatest(ratios * exp(-density * column)) * (1.0 / _FAINT)
                if survival < 1.0:
                    if u.x >= survival:
                        return BLACK
                    ratios, column = ratios * exp(-density * column) / survival, 0.0
            depth -= rate * (leave - travelled)
        travelled = leave
    return ratios * exp(-density * column)
