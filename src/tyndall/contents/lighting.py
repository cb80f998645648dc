"""What gives light in a scene, and whether that light can arrive."""

from tyndall.contents.parts import Contents
from tyndall.errors import InputError


def has_emitters(contents: Contents) -> bool:
    """Whether any surface or fog glows."""
    shapes = contents.shapes
    return (
        any(any(part.material.emission) for part in shapes.parts)
        or any(any(ball.material.emission) for ball in shapes.balls)
        or any(any(volume.fog.emission) or volume.glow is not None for volume in contents.volumes)
    )


def check_light_arrives(contents: Contents) -> None:
    """Refuses a scene that would be black because all its light starts beyond fog that has no end."""
    for index, volume in enumerate(contents.volumes):
        fog = volume.fog
        endless = fog.type == "uniform" or (fog.type == "height" and fog.falloff == 0)
        if not endless or min(volume.density) == 0:
            continue
        lit_from_afar = contents.sky is not None or any(light.type == "sun" for light in contents.lights)
        has_lamps = any(light.type != "sun" for light in contents.lights)
        if lit_from_afar and not has_lamps and not has_emitters(contents):
            kind = "uniform fog" if fog.type == "uniform" else "height fog with a `falloff` of 0"
            raise InputError(
                f"`fog.{index}`: {kind} has no end, so it hides the sun and the sky, and nothing else lights this "
                'scene. Use fog that ends: `type = "box"`, `type = "height"` with a `falloff`, or the --fog option.'
            )
