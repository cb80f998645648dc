"""A lens on a bench brings coloured beams to a focus in haze."""

import colorsys

import numpy as np

from tyndall.examples.modelling import Surface, block, joined, lathe, stepped, tube
from tyndall.scene import Box, BoxFog, Camera, Glass, Pbr, RectLight, RenderSettings, Scene, SpotLight

_AXIS_HEIGHT = 0.42
_RADIUS, _CURVATURE_RADIUS = 0.27, 0.62
_LAMPS_X = -0.95
_OFFSETS = np.linspace(0.18, -0.18, 7)


def build() -> Scene:
    return Scene(
        camera=Camera(position=(1.25, 0.66, 2.1), look_at=(0.02, 0.37, 0), fov=28),
        render=RenderSettings(spp=16),
        materials={
            "glass": Glass(ior=1.52),
            "brass": Pbr(color=(0.9, 0.65, 0.3), metallic=1, roughness=0.3),
            "enamel": Pbr(color=0.01, roughness=0.5, specular=0.2),
            "slate": Pbr(color=0.04, roughness=0.25),
        },
        objects=[
            Box(position=(0, -0.05, 0), size=(12, 0.1, 12), material="slate"),
            _on_axis(_lens()).mesh("glass"),
            _mount().mesh("brass"),
            _lamp_house().mesh("enamel"),
        ],
        lights=[*_beams(), RectLight(position=(0, 1.8, 0.6), size=(1.6, 0.8), intensity=60, color=(0.6, 0.75, 1))],
        fog=[BoxFog(position=(0.5, 0.5, 0), size=(5, 1, 1.6), density=0.12, anisotropy=0.3, softness=0.6)],
    )


def _beams() -> list[SpotLight]:
    """Parallel beams, from red at the top to violet at the bottom."""
    return [
        SpotLight(
            position=(_LAMPS_X, round(_AXIS_HEIGHT + offset, 3), 0),
            direction=(1, 0, 0),
            color=np.round(colorsys.hsv_to_rgb(hue, 0.97, 1), 2),
            intensity=400000,
            inner_angle=0.5,
            outer_angle=0.9,
        )
        for offset, hue in zip(_OFFSETS, (0, 0.05, 0.13, 0.33, 0.52, 0.64, 0.75), strict=True)
    ]


def _on_axis(spun: Surface) -> Surface:
    return spun.turned("z", 90).moved(y=_AXIS_HEIGHT)


def _lens() -> Surface:
    """Two spherical faces. By the lensmaker's equation the focal length is about 0.6 m."""
    radius = np.linspace(0, _RADIUS, 24)
    bulge = np.sqrt(_CURVATURE_RADIUS**2 - radius**2) - np.sqrt(_CURVATURE_RADIUS**2 - _RADIUS**2) + 0.006
    front, back = np.c_[radius, -bulge], np.c_[radius, bulge][::-1]
    return lathe(np.concatenate([front, front[-1:], back[:1], back]), 96)


def _mount() -> Surface:
    inner, outer = _RADIUS + 0.001, _RADIUS + 0.016
    ring = stepped([(inner, -0.016), (outer, -0.016), (outer, 0.016), (inner, 0.016), (inner, -0.016)], 96)
    top = _AXIS_HEIGHT - outer + 0.004
    foot = stepped(
        [(0.13, 0), (0.13, 0.015), (0.03, 0.04), (0.016, 0.06), (0.016, top - 0.02), (0.026, top), (0, top)], 48
    )
    nozzles = [tube([(_LAMPS_X - 0.06, y, 0), (_LAMPS_X, y, 0)], 0.016, 16) for y in _AXIS_HEIGHT + _OFFSETS]
    return joined([_on_axis(ring), foot, *nozzles])


def _lamp_house() -> Surface:
    behind = (_LAMPS_X - 0.2, _LAMPS_X - 0.05)
    foot = block((behind[0] - 0.05, behind[1] + 0.05), (0, 0.025), (-0.12, 0.12))
    return joined([block(behind, (0, _AXIS_HEIGHT + 0.24), (-0.05, 0.05)), foot])
