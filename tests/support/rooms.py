"""Small scenes in which much of the light is indirect, each trying one more feature."""

import numpy as np
import trimesh

from support.gltf_files import SQUARE_UVS, Gltf, encoded
from tyndall import Scene

CAMERA = {"position": [0.2, 1.3, 1.8], "look_at": [-0.1, 0.8, -1], "fov": 70}
UPLIGHT = {"type": "spot", "position": [0.3, 1.6, -0.2], "direction": [-0.3, 1, -0.4], "intensity": 20}
BULB = {"type": "point", "position": [-1, 1.9, 1.3], "intensity": 3}
PANEL = {"type": "rect", "position": [1, 1.5, 1.2], "direction": [0, 1, -0.3], "size": [1.2, 0.6], "intensity": 5}
SUN = {"type": "sun", "direction": [0.5, -1, -0.3], "intensity": 10}
HAZE = {"type": "box", "position": [0, 1.5, -1.7], "size": 5, "density": 0.2, "anisotropy": 0.4}
"""It stops short of the camera, since photons that scatter at the lens make `forward` very noisy."""
PAINTS = {"white": {"type": "diffuse", "color": 0.5}, "red": {"type": "diffuse", "color": [0.7, 0.2, 0.1]}}


def wall(position, direction, size, material="white"):
    return {"type": "rect", "position": position, "direction": direction, "size": size, "material": material}


def room(*, things=(), finish=None, skylight=False, camera=(), bounces=1024, paints=(), **tables):
    """Four metres square and three high. `finish` is the material of a ball and a box."""
    objects = [
        wall([0, 0, 0], [0, 1, 0], 4),
        wall([-2, 1.5, 0], [1, 0, 0], [4, 3], "red"),
        wall([2, 1.5, 0], [1, 0, 0], [4, 3]),
        wall([0, 1.5, -2], [0, 0, 1], [4, 3]),
        wall([0, 1.5, 2], [0, 0, 1], [4, 3]),
        wall([0.75, 3, 0], [0, 1, 0], [2.5, 4]) if skylight else wall([0, 3, 0], [0, 1, 0], 4),
        *things,
    ]
    if finish:
        objects += [
            {"type": "sphere", "position": [-0.7, 0.8, -0.4], "radius": 0.7, "material": "finish"},
            {"type": "box", "position": [0.9, 0.7, -0.6], "size": 1.1, "rotation": [0, 30, 0], "material": "finish"},
        ]
    return Scene(
        camera=CAMERA | dict(camera),
        render={"size": [64, 48], "max_bounces": bounces},
        materials=PAINTS | dict(paints) | ({"finish": finish} if finish else {}),
        objects=objects,
        **{"lights": [PANEL]} | tables,
    )


def coarse_ball(material, position=(-0.3, 0.95, -0.2)):
    """Twenty faces under smooth normals, which therefore lean far from the true ones."""
    ball = trimesh.creation.icosahedron()
    shape = {"vertices": ball.vertices, "faces": ball.faces, "normals": ball.vertices}
    return {"type": "mesh", **shape, "position": position, "scale": 0.9, "material": material}


def speckles(seed, low=0, high=256):
    return encoded(np.random.default_rng(seed).integers(low, high, (6, 6, 4)).astype(np.uint8))


def screen(folder, describe):
    """A textured square that leans across the room. `describe` is given a maker of textures."""
    model = Gltf()
    material = model.add("materials", **describe(lambda *seed: {"index": model.texture(speckles(*seed))}))
    model.add("nodes", mesh=model.mesh({"TEXCOORD_0": SQUARE_UVS}, material=material))
    (folder / "screen.glb").write_bytes(model.glb())
    place = {"position": [-1.5, 0.05, 0], "rotation": [-40, 0, 0], "scale": [3, 2.5, 1]}
    return {"type": "mesh", "file": folder / "screen.glb", **place}


def lumps(**more):
    values = np.random.default_rng(5).random((10, 10, 10)).astype(np.float32) ** 3
    return {"type": "grid", "values": values, "position": [0, 1.5, -0.3], "size": 2.6, "density": 2} | more


def patchy_sky():
    image = np.random.default_rng(3).random((8, 16, 3)).astype(np.float32)
    image[1, 3] = 60
    return {"image": image, "rotation": 40}


def many_lamps(count=60):
    random, lamps = np.random.default_rng(2), []
    for index in range(count):
        lamp = {"position": random.uniform([-1.6, 1.9, -1.6], [1.6, 2.6, 1.6]), "color": random.random(3)}
        aim = {"direction": random.normal(size=3)}
        kinds = [{"type": "point"}, {"type": "spot", "outer_angle": random.uniform(10, 89), **aim}]
        lamps.append(lamp | [*kinds, {"type": "rect", "size": 0.2, "intensity": 20, **aim}][index % 3])
    return lamps


def _pbr(**keys):
    return {"type": "pbr", "color": [0.8, 0.7, 0.4]} | keys


def _glass(**keys):
    return {"type": "glass"} | keys


def _with_ball(material):
    return room(things=[coarse_ball("ball")], paints={"ball": material}, bounces=6)


def _textures(texture):
    surface = {"baseColorTexture": texture(1), "metallicRoughnessTexture": texture(2, 80), "metallicFactor": 0.5}
    return {"pbrMetallicRoughness": surface, "normalTexture": texture(3, 100, 200)}


def _alpha(mode):
    return lambda texture: {
        "pbrMetallicRoughness": {"baseColorTexture": texture(4), "metallicFactor": 0},
        "alphaMode": mode,
    }


def _glowing(texture):
    return _alpha("BLEND")(texture) | {"emissiveTexture": texture(5), "emissiveFactor": [1, 1, 1]}


_GLOW = {"glow": {"type": "diffuse", "color": 0.3, "emission": [5, 4, 2]}}
_EMBER = {"type": "sphere", "position": [0.3, 1.9, 0], "radius": 0.8, "density": 1, "emission": [3, 2, 1]}
_BALL = {"type": "sphere", "position": _EMBER["position"], "radius": 0.7}
_EGG = {"type": "sphere", "position": [0.5, 2.3, 0], "scale": [0.6, 0.2, 0.3], "rotation": [0, 20, 30]}
_CONE = {"type": "cone", "position": [0, 1.5, -0.5], "radius": 1.5, "height": 3, "density": 0.4, "softness": 1}
_TINT = HAZE | {"size": 3, "rotation": [10, 30, 0], "softness": 0.7, "density": [0.6, 0.3, 0], "anisotropy": -0.3}
_GROUND_FOG = {"type": "height", "density": 0.5, "falloff": 4, "base_height": 0.3}
_DARK = {"lights": [], "sky": {"color": 0}}


def _under_a_pane(roughness, sun):
    pane, paints = wall([-1.25, 3, 0], [0, 1, 0], [1.5, 4], "pane"), {"pane": _glass(thin=True, roughness=roughness)}
    return room(things=[pane], paints=paints, skylight=True, lights=[sun])


MATTE_ROOMS = {
    "spot": lambda _: room(lights=[UPLIGHT]),
    "bulb-and-depth-of-field": lambda _: room(
        fog=[HAZE], lights=[BULB], camera={"aperture": 0.3, "focus_distance": 1, "shift": [0.2, 0.1]}
    ),
    "uniform-fog-in-a-panorama": lambda _: room(
        fog=[{"type": "uniform", "density": [0.05, 0.1, 0.3]}], lights=[BULB], camera={"type": "panorama"}
    ),
    "orthographic-soft-fogs": lambda _: room(
        fog=[_CONE, _TINT], lights=[BULB], camera={"type": "orthographic", "height": 2}
    ),
    "sun-in-height-fog": lambda _: room(skylight=True, lights=[SUN], fog=[_GROUND_FOG]),
    "image-sky-and-wide-sun": lambda _: room(skylight=True, lights=[SUN | {"angle": 20}], sky=patchy_sky()),
    "many-lamps": lambda _: room(lights=many_lamps(), fog=[HAZE]),
    "emissive-egg": lambda _: room(things=[_EGG | {"material": "glow"}], paints=_GLOW, lights=[], fog=[HAZE]),
    "glowing-fog-at-three-bounces": lambda _: room(fog=[_EMBER | {"softness": 0.5}], bounces=3, **_DARK),
    "glowing-grid-in-haze": lambda _: room(fog=[lumps(density=[1, 2, 3], emission=0.3), HAZE]),
    "bulb-inside-a-grid": lambda _: room(fog=[lumps()], lights=[BULB | {"position": [0, 2, 0]}], bounces=4),
    "smooth-normals": lambda _: _with_ball({"type": "diffuse", "color": 0.8}),
    "two-bounces": lambda _: room(fog=[HAZE], bounces=2),
}
"""With nothing sharp in them, so that every method can find every path."""

FINISHED_ROOMS = {
    "textures": lambda folder: room(things=[screen(folder, _textures)]),
    "alpha-mask": lambda folder: room(things=[screen(folder, _alpha("MASK"))]),
    "emissive-alpha-blend": lambda folder: room(things=[screen(folder, _glowing)], lights=[], fog=[HAZE]),
    "coated-plastic": lambda _: room(finish=_pbr(clearcoat=1)),
    "smooth-normals-on-metal": lambda _: _with_ball(_pbr(metallic=1, roughness=0.4)),
    "smooth-normals-on-glass": lambda _: _with_ball(_glass(color=[1, 0.8, 0.6])),
    "mirrors-in-haze": lambda _: room(finish={"type": "mirror", "color": 0.9}, fog=[HAZE], bounces=3),
    "glass-under-a-sky": lambda _: room(
        finish=_glass(), skylight=True, lights=[], sky={"horizon": [1, 2, 3]}, bounces=5
    ),
    "rough-glass": lambda _: room(finish=_glass(roughness=0.4)),
    "frosted-skylight": lambda _: _under_a_pane(0.6, SUN),
    "clear-skylight": lambda _: _under_a_pane(0, SUN | {"angle": 30}),
    "filament-in-glass": lambda _: room(
        things=[_BALL | {"material": "glass"}, _BALL | {"radius": 0.45, "material": "glow"}],
        paints=_GLOW | {"glass": _glass()},
        lights=[],
    ),
    "glass-in-glowing-fog": lambda _: room(
        things=[_BALL | {"material": "glass"}], paints={"glass": _glass()}, fog=[_EMBER], **_DARK
    ),
}
"""What is sharp in them is lit by lights that have a size, so that backward tracing alone can find every path."""
