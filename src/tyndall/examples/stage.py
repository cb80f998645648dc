"""Coloured beams over a band and its crowd."""

import numpy as np

from tyndall.examples.figures import ARM_BENT, ARM_DOWN, ARM_UP, figure
from tyndall.examples.modelling import Surface, ball, block, joined, stepped, tube
from tyndall.scene import Box, BoxFog, Camera, Diffuse, Pbr, RenderSettings, Scene, SpotLight
from tyndall.scene.values import Triple

_DECK, _TRUSS = 1.0, 7.6
_BLUE, _MAGENTA, _AMBER, _CYAN = (0.06, 0.22, 1.0), (1.0, 0.05, 0.45), (1.0, 0.5, 0.12), (0.05, 0.75, 1.0)


def build() -> Scene:
    lights = _beams()
    return Scene(
        camera=Camera(position=(0, 2.3, 13), look_at=(0, 3.9, 0), fov=36),
        render=RenderSettings(spp=16),
        materials={
            "black": Diffuse(color=0.03),
            "deck": Pbr(color=0.05, roughness=0.22),
            "steel": Pbr(color=0.6, metallic=1, roughness=0.4),
        },
        objects=[
            Box(position=(0, -0.1, 4), size=(30, 0.2, 24), material="black"),
            Box(position=(0, 6, -6), size=(30, 12, 0.2), material="black"),
            Box(position=(0, _DECK / 2, -1.5), size=(20, _DECK, 9), material="deck"),
            _rig().mesh("steel"),
            joined([_band(), *map(_housing, lights)]).mesh("black"),
            _crowd().mesh("black"),
        ],
        lights=lights,
        fog=[BoxFog(position=(0, 6, 4), size=(30, 12, 20), density=0.03, anisotropy=0.55)],
    )


def _beam(position: Triple, look_at: Triple, color: Triple, angle: float, candela: float) -> SpotLight:
    angles = {"inner_angle": 0.7 * angle, "outer_angle": angle}
    return SpotLight(position=position, look_at=look_at, color=color, intensity=candela, **angles)


def _beams() -> list[SpotLight]:
    high = _TRUSS - 0.55
    beams = [_beam((0, high, -3.5), (0, _DECK, 1.2), (1, 0.85, 0.65), 10, 50000)]
    for side in (-1, 1):
        beams += [
            _beam((side * 2, high, -3.5), (side * 3.8, _DECK, 0.8), _CYAN, 6.5, 60000),
            _beam((side * 4, high, -3.5), (side * 1.8, _DECK, 1.5), _MAGENTA, 6.5, 110000),
            _beam((side * 6, high, -3.5), (side * 7.2, _DECK, 2), _BLUE, 8, 130000),
            _beam((side * 8, high, -3.5), (side * 3.6, _DECK, 0.5), _MAGENTA, 5, 110000),
        ]
        beams += [
            _beam((side * x, _DECK + 0.35, -4.5), (side * reach, 10, 1), _AMBER, 2, 200000)
            for x, reach in ((1.6, 4.5), (2.2, 8.5), (2.8, 14))
        ]
    return beams


def _housing(light: SpotLight) -> Surface:
    """A can that lies just behind its lamp."""
    centre = np.array(light.position)
    return tube(centre - np.outer([0.02, 0.021, 0.3, 0.42, 0.421], light.axis), (0, 0.15, 0.16, 0.1, 0), 12)


def _truss(length: float) -> Surface:
    """A square girder along X, centred on the origin."""
    x = np.arange(-length / 2, length / 2 + 0.01, 0.4)
    zigzag = np.c_[x, 0.2 * (-1) ** np.arange(len(x)), np.full(len(x), 0.2)]
    face = [
        tube([(x[0], 0.2, 0.2), (x[-1], 0.2, 0.2)], 0.028),
        *(tube(zigzag[i : i + 2], 0.014, 5) for i in range(len(x) - 1)),
    ]
    return joined(joined(face).turned("x", angle) for angle in (0, 90, 180, 270))


def _rig() -> Surface:
    tower = _truss(6.4).turned("z", 90).moved(y=_DECK + 3.2, z=-3.7)
    return joined([_truss(18.4).moved(y=_TRUSS, z=-3.7), tower.moved(x=-9), tower.moved(x=9)])


def _band() -> Surface:
    body = joined([ball(0.2).scaled(1.1, 0.85, 0.25), tube([(0, 0, 0), (0.85, 0, 0)], 0.03)])
    guitar = body.turned("z", 25).moved(-0.12, 1.0, 0.18)
    guitarist = joined([figure(((0.3, 1.12, 0.05), (0.48, 1.28, 0.2)), ((0.33, 1.15, 0), (0.1, 1, 0.22)), 0.3), guitar])
    singer = joined([figure(ARM_UP, ARM_BENT, 0.24), tube([(-0.05, 0, 0.4), (-0.05, 1.55, 0.3)], 0.014)])
    drum = stepped([(0, -0.15), (0.2, -0.15), (0.2, 0.15), (0, 0.15)])
    cymbal = joined([stepped([(0, 1.4), (0.26, 1.36)]), tube([(0, 0, 0), (0, 1.4, 0)], 0.012)])
    kit = [drum.scaled(1.6, 1.4, 1.6).turned("x", 90).moved(y=0.32), *(cymbal.moved(x=x) for x in (-0.85, 0.8))]
    kit += [drum.turned("x", -20).moved(x, y, 0) for x, y in ((-0.25, 0.85), (0.25, 0.85), (-0.62, 0.55))]
    drummer = joined([*kit, figure(ARM_UP, ARM_BENT).moved(y=-0.35, z=-0.6)]).moved(y=0.4)
    cabinets = [block((x - 0.5, x + 0.5), (0, 1.5), (-2.4, -1.8)) for x in (-6.2, -5.1, 5.1, 6.2)]
    players = [singer.moved(z=1), guitarist.moved(-3.4, 0, 0.3), guitarist.turned("y", -20).moved(3.4, 0, 0.3)]
    riser = block((-1.3, 1.3), (0, 0.4), (-3.6, -2))
    return joined([*players, drummer.moved(z=-2.5), riser, *cabinets]).moved(y=_DECK)


def _crowd() -> Surface:
    random = np.random.default_rng(2)
    poses = [
        figure(*arms)
        for arms in [(ARM_DOWN, ARM_DOWN)] * 5 + [(ARM_UP, ARM_DOWN), (ARM_BENT, ARM_UP), (ARM_UP, ARM_UP)]
    ]
    return joined(
        poses[random.integers(len(poses))]
        .scaled(y=random.uniform(0.85, 1))
        .turned("y", random.normal(180, 25))
        .moved(x + random.normal(0, 0.15), -0.15, z + random.normal(0, 0.2))
        for z in (4.2, 5.2, 6.2, 7.2)
        for x in np.arange(-0.6 * (13 - z), 0.6 * (13 - z), 0.62)
    )
