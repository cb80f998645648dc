"""Every kind of fog, against its density integrated in double precision."""

import numpy as np
import pytest
from scipy.ndimage import map_coordinates
from scipy.spatial.transform import Rotation

from support.pictures import assert_reads, centres, pixels, sharp, shot
from support.rooms import lumps
from tyndall import InputError

TURNED = {"position": [0.2, -0.1, 0.3], "rotation": [20, 35, -50], "scale": [1, 1.3, 0.8]}
SOLIDS = [
    {"type": "sphere", "radius": 1.2},
    {"type": "box", "size": [2, 1.5, 2.5]},
    {"type": "cylinder", "radius": 1, "height": 2},
    {"type": "cone", "radius": 1.5, "height": 2.5},
]
FOGS = {
    f"{solid['type']}-{softness}": [solid | TURNED | {"softness": softness, "density": [0.2, 0.7, 1.5]}]
    for solid in SOLIDS
    for softness in (0, 0.8)
} | {
    "upright-cone": [SOLIDS[3] | {"softness": 1, "density": 1}],
    "upright-cylinder": [SOLIDS[2] | {"softness": 1, "density": 1}],
    "height": [{"type": "height", "density": [0.05, 0.1, 0.2], "base_height": -0.4, "falloff": 0.8}],
    "overlapping": [
        solid | {"softness": 0.5, "density": 0.3, "position": [0.3 * i, 0, 0]} for i, solid in enumerate(SOLIDS)
    ],
}
GRIDS = {
    "grid": [lumps(**TURNED, density=1.5)],
    "coloured-grid": [lumps(**TURNED, density=[0, 1, 3])],
    "two-grids-in-a-ball": [
        lumps(**TURNED, density=1),
        lumps(position=[0, 0, 0], density=[1, 2, 0.5]),
        *FOGS["sphere-0.8"],
    ],
}
REACH = 6


def profile(fog, points):
    if fog["type"] == "height":
        return np.exp(-fog["falloff"] * np.maximum(points[..., 1] - fog["base_height"], 0))
    turn = Rotation.from_euler("xyz", fog.get("rotation", [0, 0, 0]), degrees=True).as_matrix()
    own = (points - fog.get("position", 0)) @ turn / fog.get("scale", 1)
    softness = fog.get("softness", 0)
    if "size" in fog:
        own = 2 * own / fog["size"]
        inside = (abs(own) <= 1).all(-1)
        if fog["type"] == "box":
            return inside * (1 - softness * own**2).prod(-1)
        voxels = (own + 1) / 2 * fog["values"].shape - 0.5
        return inside * map_coordinates(fog["values"], np.moveaxis(voxels, -1, 0), order=1, mode="nearest")
    if fog["type"] == "sphere":
        outward, within = (own**2).sum(-1) / fog["radius"] ** 2, True
    else:
        rise = own[..., 1] / fog["height"]
        radius = fog["radius"] * (0.5 - rise if fog["type"] == "cone" else 1)
        outward, within = (own[..., 0] ** 2 + own[..., 2] ** 2) / (radius**2 + 1e-300), abs(rise) < 0.5
    return np.where(within & (outward < 1), 1 - softness * outward, 0)


def extinction(fogs, points):
    return sum(profile(fog, points)[..., None] * np.broadcast_to(fog["density"], 3) for fog in fogs)


def depth(fogs, origins, directions, length, steps):
    along = (np.arange(steps)[:, None] + 0.5) * (length / steps)
    return extinction(fogs, origins[..., None, :] + directions[..., None, :] * along).mean(-2) * length


def in_a_glowing_ball(fogs, eye, at, **options):
    tables = {
        "fog": [fog | {"albedo": 0} for fog in fogs],
        "materials": {"glow": {"type": "diffuse", "color": 0, "emission": 1}},
        "objects": [{"type": "sphere", "position": eye, "radius": REACH, "material": "glow"}],
    }
    return shot(eye, at, **tables, **options)


@pytest.mark.parametrize("eye", [[0, 0, 3], [0, 0.3, 0.1], [0, 3, 0]], ids=["outside", "inside", "on-the-axis"])
@pytest.mark.parametrize("name", FOGS)
def test_what_gets_through_analytic_fog(name, eye):
    eye = np.array(eye, float)
    scene = in_a_glowing_ball(FOGS[name], eye, [0, 0, 0], size=(5, 5), camera={"fov": 53.130102})
    x, y = np.meshgrid(centres(5, 1), -centres(5, 1))
    directions = np.stack([x, y, -np.ones_like(x)], -1) @ scene.camera.frame().T
    directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
    np.testing.assert_allclose(-np.log(sharp(scene)), depth(FOGS[name], eye, directions, REACH, 4000), atol=3e-3)


@pytest.mark.parametrize("name", GRIDS)
def test_what_gets_through_grids(name):
    eye, direction = np.array([0.3, 0.2, 3]), np.array([0, 0, -1])
    answer = np.exp(-depth(GRIDS[name], eye, direction, REACH, 4000))
    assert_reads(in_a_glowing_ball(GRIDS[name], eye, eye + direction), answer)


@pytest.mark.parametrize("light", ["sun", "spot"])
@pytest.mark.parametrize("name", ["sphere-0.8", "box-0.8", "cylinder-0.8", "cone-0.8", "overlapping", "height", *GRIDS])
def test_light_that_is_scattered_once(name, light):
    fogs, eye, direction, g = (FOGS | GRIDS)[name], np.array([0.3, 0.2, 3]), np.array([0, 0, -1]), 0.5
    points = eye + direction * (centres(400, REACH)[:, None] + REACH / 2)
    if light == "sun":
        source, toward, apart, lux = {"type": "sun", "direction": [0, -0.8, 0.6]}, np.array([0, 0.8, -0.6]), 16, 1
    else:
        source = {"type": "spot", "position": [0.2, 0.7, 0.5], "direction": [0, -1, 0], "outer_angle": 60}
        apart = np.linalg.norm(source["position"] - points, axis=1, keepdims=True)
        toward = (source["position"] - points) / apart
        lux = np.clip((toward[:, 1:2] - 0.5) / 0.5, 0, 1) ** 2 / apart**2
    here = extinction(fogs, points)
    before = (here.cumsum(0) - here / 2) * REACH / len(points)
    phase = (1 - g * g) / (4 * np.pi * (1 + g * g - 2 * g * (toward @ direction)[..., None]) ** 1.5)
    shadow = np.exp(-depth(fogs, points, toward * apart, 1, 500) * apart)
    answer = (0.9 * here * np.exp(-before) * phase * shadow * lux).mean(0) * REACH

    backstop = {"type": "sphere", "position": eye + direction * (REACH + 0.01), "radius": 0.01, "material": "black"}
    tables = {"materials": {"black": {"type": "diffuse", "color": 0}}, "objects": [backstop], "lights": [source]}
    scene = shot(eye, eye + direction, bounces=1, fog=[fog | {"anisotropy": g} for fog in fogs], **tables)
    assert_reads(scene, answer, 16 if name in GRIDS else 2, slack=0.006)


@pytest.mark.filterwarnings("ignore::tyndall.InputWarning")
def test_an_empty_grid_is_clear():
    scene = in_a_glowing_ball([lumps(values=np.zeros((4, 4, 4)))], [0, 1.5, 3], [0, 1.5, 0])
    np.testing.assert_allclose(pixels(scene, spp=1), 1, rtol=1e-5)


def test_a_grid_too_dense_to_track_is_refused():
    with pytest.raises(InputError, match="Lower its `density`"):
        pixels(in_a_glowing_ball([lumps(density=1e9)], [0, 1.5, 3], [0, 1.5, 0]), spp=1)
