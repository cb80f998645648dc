"""Trees grown from a random generator."""

import numpy as np

from tyndall.examples.modelling import Floats, Surface, facets, joined, tube, unit


def pine(random: np.random.Generator) -> tuple[Surface, Surface]:
    """The wood and the needles of a tall pine, bare but for dead twigs below its crown."""
    height = 22.0
    y = height * np.linspace(0, 1, 16) ** 1.6
    sway = np.cumsum(random.normal(0, 0.035, (16, 2)), axis=0)
    trunk = np.c_[sway[:, 0], y - 0.5, sway[:, 1]]
    wood = [tube(trunk, 0.25 * (1.02 - y / height) + 0.16 * np.exp(-y / 0.6), 12)]
    needles = []
    along = np.linspace(0, 1, 5)[:, None]
    for level in np.r_[random.uniform(2.5, 8, 12), random.uniform(7.5, height - 0.8, 64)]:
        alive = level > 7.5
        length = (0.7 + 4.4 * (1 - level / height) if alive else 1.2) * random.uniform(0.6, 1.2)
        angle = random.uniform(0, 2 * np.pi)
        outward = np.array([np.cos(angle), 0, np.sin(angle)])
        root = np.array([np.interp(level, trunk[:, 1], axis) for axis in trunk.T])
        bough = root + length * (along * outward + (0.25 * along**2 - 0.45 * along) * (0, 1, 0))
        wood.append(tube(bough + along * random.normal(0, 0.04, (5, 3)), (0.035 if alive else 0.02) * (1.1 - along), 4))
        if alive:
            needles.append(_sprays(bough, outward, length, random))
    return joined(wood), joined(needles)


def _sprays(bough: Floats, outward: Floats, length: float, random: np.random.Generator) -> Surface:
    """Slim triangles that fan out from a bough and hang beneath it."""
    count = int(70 * length)
    at = random.uniform(0.25, 1, count)
    sideways = np.cross(outward, (0, 1, 0))
    spread = (random.uniform(-1, 1, count) * 0.36 * length * (1.1 - at))[:, None]
    roots = np.stack([np.interp(at, np.linspace(0, 1, len(bough)), axis) for axis in bough.T], axis=1)
    roots += spread * sideways - np.abs(spread) * (0, 0.35, 0)
    ways = unit(outward + np.sign(spread) * sideways + random.normal((0, -0.7, 0), 0.5, (count, 3)))
    widths = 0.08 * unit(np.cross(ways, random.normal(size=(count, 3))))
    return facets(np.stack([roots - widths, roots + widths, roots + 0.55 * ways], axis=1))


def bare_tree(random: np.random.Generator) -> Surface:
    """A street tree in winter."""
    limbs: list[Surface] = []

    def grow(root: Floats, way: Floats, length: float, radius: float, forks: int) -> None:
        path = root + np.cumsum([(0, 0, 0), *(unit(way + random.normal(0, 0.12, (3, 3))) * length / 3)], axis=0)
        limbs.append(tube(path, np.linspace(radius, 0.68 * radius, 4), 3 + forks))
        for branch in range(3 if forks else 0):
            turned = unit(way + random.normal((0, 0.15, 0), 0.3 if branch == 0 else 0.55))
            grow(path[2 if branch == 2 else 3], turned, length * random.uniform(0.62, 0.8), 0.58 * radius, forks - 1)

    grow(np.zeros(3), np.array([0.0, 1, 0]), 3.0, 0.17, 5)
    return joined(limbs)


def fern(random: np.random.Generator) -> Surface:
    """Arching fronds of paired leaflets."""
    at = np.linspace(0.15, 1, 16)[:, None]
    fronds = []
    for angle in np.arange(0, 360, 40) + random.uniform(0, 30, 9):
        reach, rise = random.uniform(0.5, 0.9), random.uniform(1.1, 1.9)
        spine = reach * at * (1, 0, 0) + rise * (at - 0.75 * at**2) * (0, 1, 0)
        step = 0.55 * np.gradient(spine, axis=0)
        for side in (-1, 1):
            tips = spine + step + (1.05 - at) * (0, -0.04, side * 0.2)
            fronds.append(facets(np.stack([spine - step, spine + step, tips], axis=1)).turned("y", angle))
    return joined(fronds)
