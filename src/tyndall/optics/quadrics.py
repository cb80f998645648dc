"""Where a ray is inside a slab, a sphere or a cone. An interval is empty when its start is past its end."""

from tyndall.jit import Vec, Wide, copysign, device, greatest, least, maximum, minimum, sqrt, where
from tyndall.optics.elementary import INFINITY, root
from tyndall.optics.vectors import Ray, along, dot


@device
def reciprocal(direction: Vec) -> Vec:
    """Large but finite for a zero, which would otherwise make NaN of a ray in a box's face."""
    return 1.0 / copysign(maximum(abs(direction), 1e-20), direction)


@device
def box_interval(ray: Ray, low: Vec, high: Vec) -> tuple[float, float]:
    inverse = reciprocal(ray.direction)
    to_low, to_high = (low - ray.origin) * inverse, (high - ray.origin) * inverse
    return greatest(minimum(to_low, to_high)), least(maximum(to_low, to_high))


@device
def sphere_interval(ray: Ray) -> tuple[float, float]:
    """For the unit sphere. Measuring from the closest approach avoids the quadratic formula's cancellation."""
    speed_squared = max(dot(ray.direction, ray.direction), 1e-30)
    closest = -dot(ray.origin, ray.direction) / speed_squared
    nearest = along(ray, closest)
    room = 1.0 - dot(nearest, nearest)
    if room < 0.0:
        return INFINITY, -INFINITY
    half = sqrt(room / speed_squared)
    return closest - half, closest + half


@device
def cone_intervals(a: Wide, b: Wide, c: Wide, height: Wide, climb: Wide) -> tuple[Wide, Wide]:
    """Where a t² + 2 b t + c <= 0, on the half of that double cone where height + climb t >= 0."""
    discriminant = b * b - a * c
    q = -(b + copysign(root(discriminant), b))
    first, second = c / q, q / where(abs(a) > 1e-20, a, Wide(1e-20))
    low, high = minimum(first, second), maximum(first, second)
    # A ray that is steeper than the cone's side enters one half and never leaves it.
    steep, rising = a <= -1e-20, climb > 0.0
    start = where(steep, where(rising, high, Wide(-INFINITY)), where(discriminant < 0.0, Wide(INFINITY), low))
    end = where(steep, where(rising, Wide(INFINITY), low), high)
    return half_space_intervals(start, end, height, climb)


@device
def half_space_intervals(start: Wide, end: Wide, height: Wide, climb: Wide) -> tuple[Wide, Wide]:
    """Intervals cut to where height + climb t >= 0."""
    rising = climb >= 0.0
    crossing = -height / where(rising, maximum(climb, 1e-20), climb)
    return where(rising, maximum(start, crossing), start), where(rising, end, minimum(end, crossing))
