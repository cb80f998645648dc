"""A generated gallery of two million triangles with twelve 4K textures and no lightmap UVs. No mesh is repeated."""

import numpy as np
from PIL import Image

import tyndall

SIDE = 4096
STATUES, TEXTURES = 40, 12
LENGTH, WIDTH, HEIGHT = 30, 10, 6


def _texture(path, random):
    """Noise of every scale, as in a photograph of stone."""
    shade = np.zeros((SIDE, SIDE), np.float32)
    for cells in (8, 32, 128, 512, 2048):
        noise = Image.fromarray(random.standard_normal((cells, cells), np.float32))
        shade += np.asarray(noise.resize((SIDE, SIDE), Image.Resampling.BILINEAR)) * (8 / cells) ** 0.2
    tint = random.uniform(0.7, 1, 3).astype(np.float32)
    Image.fromarray(((180 + 16 * shade)[..., None] * tint).clip(0, 255).astype(np.uint8)).save(path, quality=90)


def _patch(cells, place):
    """A grid of quads over (u, v), with smooth normals."""
    u, v = np.meshgrid(*[np.linspace(0, 1, cells + 1)] * 2, indexing="ij")
    points = place(u, v)
    normals = np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1))
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-30
    first = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1)
    triangles = first + np.array([0, cells + 1, cells + 2, 0, cells + 2, 1])
    return points.reshape(-1, 3), normals.reshape(-1, 3), np.c_[u.ravel(), v.ravel()], triangles.ravel()


def _statue(number, random):
    centre = np.array([(-1) ** number * (1.6 + 2 * (number // 2 % 2)), 0, LENGTH * ((number // 4 + 0.5) / 10 - 0.5)])
    waves = random.uniform(1, 3, 4)

    def place(u, v):
        turn = 2 * np.pi * v
        profile = np.sin(np.pi * (0.1 + 0.89 * u)) ** 0.5 * (0.32 + 0.12 * np.sin(5 * waves[0] * u))
        radius = profile * (1 + 0.08 * np.sin(7 * turn + 9 * waves[1] * u) + 0.015 * np.sin(23 * turn) * np.sin(70 * u))
        return centre + np.stack([radius * np.cos(turn), (1.2 + waves[2] / 2) * u, radius * np.sin(turn)], axis=-1)

    return _patch(158, place)


def _walls():
    """Floor, ceiling, three walls, and piers between the windows of the fourth."""
    x, z = WIDTH / 2, LENGTH / 2
    across, up, along = np.diag([WIDTH, HEIGHT, LENGTH])
    quads = [((-x, 0, -z), along, across), ((-x, HEIGHT, -z), across, along), ((x, 0, -z), along, up)]
    quads += [((-x, 0, end), across, up) for end in (-z, z)]
    quads += [((-x, 0, -z), along, up / 3), ((-x, HEIGHT * 5 / 6, -z), along, up / 6)]
    quads += [((-x, HEIGHT / 3, start), along / 10, up / 2) for start in np.arange(-z, z, 5)]
    return [_patch(8, lambda u, v, q=quad: q[0] + u[..., None] * q[1] + v[..., None] * q[2]) for quad in quads]


def scene(folder):
    """Writes its model into `folder`."""
    from support.gltf_files import Gltf

    random, gltf = np.random.default_rng(0), Gltf()
    for number in range(TEXTURES):
        _texture(folder / f"{number}.jpg", random)
        texture = gltf.add("textures", source=gltf.add("images", uri=f"{number}.jpg"))
        keys = {"baseColorTexture": {"index": texture}, "metallicFactor": 0, "roughnessFactor": 0.7}
        gltf.add("materials", pbrMetallicRoughness=keys)
    for number, (*arrays, indices) in enumerate([*_walls(), *(_statue(number, random) for number in range(STATUES))]):
        attributes = zip(("POSITION", "NORMAL", "TEXCOORD_0"), map(np.float32, arrays), strict=True)
        gltf.add("nodes", mesh=gltf.mesh(attributes, np.uint32(indices), material=number % TEXTURES))
    (folder / "gallery.glb").write_bytes(gltf.glb())
    return tyndall.Scene(
        camera=tyndall.Camera(position=(0.3, 1.7, 14), look_at=(-1, 2, 0), fov=55),
        sky=tyndall.Sky(color=(0.6, 0.75, 1), intensity=3000),
        objects=[tyndall.Mesh(file=folder / "gallery.glb")],
        lights=[tyndall.Sun(direction=(1, -0.7, 0.3), intensity=50_000)],
        fog=[tyndall.BoxFog(position=(0, HEIGHT / 2, 0), size=(WIDTH, HEIGHT, LENGTH), density=0.03)],
    )
