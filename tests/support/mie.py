"""Shettle and Fenn's rural aerosol from its particles, by Mie theory."""

import numpy as np

HUMIDITIES = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)
SHARES, WIDTHS = (0.999875, 0.000125), (0.35, 0.4)
RADII = (
    (0.02700, 0.02748, 0.02846, 0.03274, 0.03884, 0.04238, 0.04751, 0.05215),
    (0.4300, 0.4377, 0.4571, 0.5477, 0.6462, 0.7078, 0.9728, 1.1755),
)
"""Of the two lognormal modes, in micrometres, at each humidity."""
WATER = 1.333


def dry_index(micrometres):
    """70% water-soluble matter and 30% dust."""
    return 1.53 + 1j * (0.7 * np.interp(micrometres, (0.5145, 0.55, 0.6328, 0.6943), (5e-3, 6e-3, 6e-3, 7e-3)) + 0.0024)


def efficiencies(index, x):
    """Of spheres with those size parameters: for extinction, for scattering, and the latter times the mean cosine."""
    last = (x + 4 * np.cbrt(x) + 2).astype(int)
    derivative = np.zeros((int(abs(index) * last.max()) + 17, len(x)), complex)
    for n in range(len(derivative) - 1, 0, -1):
        derivative[n - 1] = n / (index * x) - 1 / (derivative[n] + n / (index * x))
    older, old = np.exp(1j * x), -1j * np.exp(1j * x)
    sums, a_old, b_old = np.zeros((3, len(x))), 0, 0
    for n in range(1, last.max() + 1):
        live = n <= last
        new = np.where(live, (2 * n - 1) / x * old - older, 1j)
        a, b = (
            live * (d * new.real - old.real) / (d * new - old)
            for d in (derivative[n] / index + n / x, derivative[n] * index + n / x)
        )
        sums[0] += (2 * n + 1) * (a + b).real
        sums[1] += (2 * n + 1) * (abs(a) ** 2 + abs(b) ** 2)
        sums[2] += 2 * (n * n - 1) / n * (a_old * a.conj() + b_old * b.conj()).real
        sums[2] += 2 * (2 * n + 1) / (n * n + n) * (a * b.conj()).real
        older, old, a_old, b_old = old, new, a, b
    return 2 * sums / x**2


def rural(humidity, micrometres):
    """Extinction in square micrometres for each cubic micrometre of dry particles, albedo, and mean cosine."""
    row, sums, dry_volume = HUMIDITIES.index(humidity), 0, 0
    for share, width, radii in zip(SHARES, np.log(10) * np.array(WIDTHS), RADII, strict=True):
        # Weighted by area, a lognormal is another one, two variances further out.
        steps = np.linspace(-3.2, 4.2 if share > 0.5 else 3.0, 240)
        weights = np.exp(-(steps**2) / 2)
        radius = radii[row] * np.exp(2 * width**2 + width * steps)
        index = WATER + (dry_index(micrometres) - WATER) * (radii[0] / radii[row]) ** 3
        area = share * np.pi * radii[row] ** 2 * np.exp(2 * width**2)
        sums = sums + area * efficiencies(index, 2 * np.pi * radius / micrometres) @ weights / weights.sum()
        dry_volume += share * 4 / 3 * np.pi * radii[0] ** 3 * np.exp(4.5 * width**2)
    return sums[0] / dry_volume, sums[1] / sums[0], sums[2] / sums[1]
