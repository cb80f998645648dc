"""Kernels that follow the air back in time, and look up the patch of mist that it set out with.

Places are in cells of the wind's lattice, with its centres at whole numbers, and speeds in those cells per second.
"""

from tyndall.jit import Array, Quad, Record, Vec, floor, greatest, inlined, kernel, maximum, minimum, total

_FADE = 2.0
"""Cells beyond the box at which the air is just the wind."""
_WAKE_STEPS = 6
_WAKE_GAIN = 1.5
_DETAIL = 0.42
"""The amplitude of the finer of two octaves."""
_BROAD = (1 - _DETAIL**2) ** 0.5
_FINER = 3.1
_BLUR = 4.0
"""Texels to a cell at which half of the noise is left."""


class Lattice(Record):
    values: Array[Quad]
    last: Vec
    """The highest index along each axis."""
    high: int
    deep: int


class Air(Record):
    steady: Lattice
    gusts: Lattice
    """How strongly eddies blow along each axis."""
    wind: Vec


class Axes(Record):
    x: Vec
    y: Vec
    z: Vec


class Layer(Record):
    """One pattern of patches and eddies, which was laid down `age` seconds ago."""

    noise: Lattice
    texels_per_cell: Vec
    turn: Axes
    unturn: Axes
    patch_offset: Vec
    eddy_offset: Vec
    eddy_velocity: Vec
    """Eddies ride on the wind, and slide through it so that they do not stir the same air for ever."""
    age: float


@inlined
def _sample(lattice: Lattice, at: Vec) -> Quad:
    """Trilinearly, and held beyond the ends."""
    inside = minimum(maximum(at, 0.0), lattice.last - 1e-3)
    part, values, up = inside - floor(inside), lattice.values, lattice.deep
    near = (int(inside.x) * lattice.high + int(inside.y)) * up + int(inside.z)
    far = near + lattice.high * up
    a = values[near] + (values[far] - values[near]) * part.x
    b = values[near + 1] + (values[far + 1] - values[near + 1]) * part.x
    c = values[near + up] + (values[far + up] - values[near + up]) * part.x
    d = values[near + up + 1] + (values[far + up + 1] - values[near + up + 1]) * part.x
    low, high = a + (b - a) * part.z, c + (d - c) * part.z
    return low + (high - low) * part.y


@inlined
def _tiled(noise: Lattice, at: Vec) -> Quad:
    return _sample(noise, at - floor(at / noise.last) * noise.last)


@inlined
def _turned(axes: Axes, vector: Vec) -> Vec:
    return axes.x * vector.x + axes.y * vector.y + axes.z * vector.z


@inlined
def _presence(air: Air, at: Vec) -> float:
    """1 in the box, falling to 0 outside it."""
    return min(max(1.0 - greatest(maximum(-at, at - air.steady.last)) / _FADE, 0.0), 1.0)


@inlined
def _steady(air: Air, at: Vec) -> Vec:
    flow = _sample(air.steady, at)
    return air.wind + (Vec(flow.x, flow.y, flow.z) - air.wind) * _presence(air, at)


@inlined
def _unmixed(texels: float) -> float:
    share = texels * texels * (1.0 / (_BLUR * _BLUR))
    return 1.0 / (1.0 + share * share)


@kernel
def raise_gusts(blockage: Lattice, upwind: Array[Vec], centres: Array[Vec], count: int, gusts: Array[Quad]) -> None:
    """Eddies are stronger in an obstacle's wake, and do not blow through its surface.

    `upwind` holds the way to the far end of a wake's source, and the share of the wind along each axis.
    """
    for index in range(count):
        wake = 0.0
        for step in range(_WAKE_STEPS):
            share = (float(step) + 0.5) / _WAKE_STEPS
            ahead = _sample(blockage, centres[index] + upwind[0] * share)
            wake = max(wake, total(Vec(ahead.x, ahead.y, ahead.z) * upwind[1]) * (1.0 - share * share))
        gusts[index] = (1.0 - blockage.values[index]) * (1.0 + _WAKE_GAIN * wake)


@kernel
def trace_back(air: Air, layer: Layer, step: float, most_steps: int, places: Array[Quad], count: int) -> None:
    """Moves each place to where its air was when the layer was laid down, and then into the noise's space.

    Steps count from the present and the last is cut short, so the result is continuous in the layer's age.
    """
    age = layer.age
    for _ in range(most_steps):
        seconds = min(step, age)
        if seconds <= 0.0:
            break
        carried = layer.eddy_velocity * (age - 0.5 * seconds)
        for index in range(count):
            at, velocity = Vec(places[index].x, places[index].y, places[index].z), air.wind
            if _presence(air, at) > 0.0:
                middle = at - _steady(air, at) * (0.5 * seconds)
                eddy = _tiled(
                    layer.noise, _turned(layer.turn, (middle - carried) * layer.texels_per_cell) + layer.eddy_offset
                )
                gust = _sample(air.gusts, middle) * _presence(air, at)
                stir = _turned(layer.unturn, Vec(eddy.x, eddy.y, eddy.z)) * Vec(gust.x, gust.y, gust.z)
                velocity = air.wind + (_steady(air, middle) - air.wind) * _presence(air, at) + stir
            at = at - velocity * seconds
            places[index] = Quad(at.x, at.y, at.z, 0.0)
        age -= seconds
    # By now a strong wind has carried all air out of the box, but that which is sheltered.
    for index in range(count):
        at = Vec(places[index].x, places[index].y, places[index].z)
        at = _turned(layer.turn, (at - _steady(air, at) * age) * layer.texels_per_cell) + layer.patch_offset
        places[index] = Quad(at.x, at.y, at.z, 0.0)


@kernel
def add_patches(
    noise: Lattice, origins: Lattice, cells: Array[int], weight: float, field: Array[float], variance: Array[float]
) -> None:
    """Adds to a finer lattice of that many `cells`, which fills the same box, the noise that its air set out with.

    `origins` reach one cell beyond the box all round. Their fourth channel is the texels from one fine cell to the
    next: noise that is squeezed finer than the cells has mixed away, and would only flicker.
    """
    ratio = (origins.last - 1.0) / Vec(float(cells[0]), float(cells[1]), float(cells[2]))
    for x in range(cells[0]):
        for y in range(cells[1]):
            for z in range(cells[2]):
                found = _sample(origins, (Vec(float(x), float(y), float(z)) + 0.5) * ratio + 0.5)
                at = Vec(found.x, found.y, found.z)
                broad, fine = _tiled(noise, at).w, _tiled(noise, Vec(at.y, at.z, at.x) * _FINER).w
                of_broad, of_fine = weight * _BROAD * _unmixed(found.w), weight * _DETAIL * _unmixed(found.w * _FINER)
                cell = (x * cells[1] + y) * cells[2] + z
                field[cell] += of_broad * broad + of_fine * fine
                variance[cell] += of_broad * of_broad + of_fine * of_fine
