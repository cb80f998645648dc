"""The inputs of `timing.py`, at any size. They are its own, so that nothing has been tuned on them."""

import struct
import sys
from pathlib import Path

import model_files
import numpy as np
from in_blender import smoke_ball

import tyndall
from tyndall.examples.noise import fractal
from tyndall.image.files import write_exr

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

USUAL = {"objects": 100, "lights": 6, "fogs": 3, "triangles": 30_000, "voxels": 100_000}
"""What a village holds at scale 1."""
SMALL_PICTURE = (160, 90)


def picture_size(pixels):
    rows = round((pixels * 9 / 16) ** 0.5)
    return round(pixels / rows), rows


def grainy(pixels, aspect=None):
    """Patches of light, with a render's noise."""
    rows = round((pixels / aspect) ** 0.5) if aspect else picture_size(pixels)[1]
    random, shape = np.random.default_rng(0), (rows, round(pixels / rows))
    patches = np.exp(fractal(shape, rows / 4, 1, random))[..., None]
    return patches * (0.8 + 0.4 * random.random((*shape, 3), np.float32))


def frame(pixels, **keys):
    picture = grainy(pixels)
    normal = np.zeros_like(picture) + np.float32([0, 0, 1])
    return tyndall.Frame(picture, albedo=np.full_like(picture, 0.5), normal=normal, **keys)


def village(scale=1, **counts):
    """Huts, lamps and puffs of fog around a sculpture and a ball of smoke. `counts` replace those of the scale."""
    counts = {key: max(1, round(count * scale)) for key, count in USUAL.items()} | counts
    random, reach = np.random.default_rng(7), 4 + 1.5 * counts["objects"] ** 0.5

    def places(key, height):
        return (random.uniform((-1, 1, -1), (1, 1, 1), (counts[key], 3)) * (reach, height, reach)).tolist()

    huts = [
        tyndall.Box(position=at, size=random.uniform(0.5, 2, 3), rotation=(0, random.uniform(0, 90), 0))
        for at in places("objects", 0.25)
    ]
    ground = tyndall.Box(position=(0, -0.5, 0), size=(2 * reach + 4, 1, 2 * reach + 4))
    sculpture = tyndall.Mesh(file=file("glb", max(counts["triangles"], 200)), position=(0, 2, 0), scale=2)
    lamps = [tyndall.PointLight(position=at, intensity=30) for at in places("lights", 2.5)]
    puffs = [tyndall.SphereFog(position=at, radius=4, softness=1, density=0.15) for at in places("fogs", 2)]
    smoke = tyndall.GridFog(file=file("npy", max(counts["voxels"], 200)), position=(0, 5, 0), size=4, density=2)
    return tyndall.Scene(
        camera=tyndall.Camera(position=(3, 5, reach + 3), look_at=(0, 2, 0)),
        render=tyndall.RenderSettings(size=SMALL_PICTURE, spp=4),
        sky=tyndall.Sky(color=(0.1, 0.15, 0.3)),
        objects=[ground, sculpture, *huts],
        lights=[tyndall.Sun(direction=(0.6, -0.5, 0.3), intensity=4), *lamps],
        fog=[*puffs, smoke],
    )


def _write_npz(output, triangles):
    vertices, normals, uvs, faces = model_files.ring(triangles)
    np.savez(output, vertices=vertices, normals=normals, uvs=uvs, faces=faces)


def _write_parts(output, count):
    """As design tools export: each part has a node and a mesh of its own, and every tenth a new material."""
    from support.gltf_files import Gltf

    gltf, random = Gltf(), np.random.default_rng(0)
    positions, normals, _, triangles = model_files.ring(50)
    gltf.binary = bytearray()
    for number in range(count):
        if number % 10 == 0:
            paint = gltf.add("materials", pbrMetallicRoughness={"baseColorFactor": [*random.random(3), 1]})
        attributes = {"POSITION": positions * np.float32(random.uniform(0.5, 1)), "NORMAL": normals}
        mesh = gltf.mesh(attributes, triangles.ravel(), material=paint)
        gltf.add("nodes", mesh=mesh, translation=(random.random(3) * 3 * count ** (1 / 3)).tolist())
    output.write(gltf.glb())


def _write_vdb(output, voxels):
    from support.vdb_files import Grid, scale_map, vdb

    values = smoke_ball(voxels)
    values, leaves = np.pad(values, (0, -len(values) % 8)), {}
    for x, y, z in (8 * np.indices((len(values) // 8,) * 3).reshape(3, -1).T).tolist():
        if (leaf := values[x : x + 8, y : y + 8, z : z + 8]).any():
            leaves[x, y, z] = leaf, leaf > 0
    output.write(vdb(Grid(leaves=leaves, map=scale_map(2 / len(values)))))


def _write_vol(output, voxels):
    values = smoke_ball(voxels)
    output.writelines([struct.pack("<4s5i6f", b"VOL\3", 1, *values.shape, 1, -1, -1, -1, 1, 1, 1), values])


def _write_hdr(output, pixels):
    """Coded as photographs are: plain stretches between short runs."""
    picture = grainy(pixels, aspect=2)
    picture = picture[:, : picture.shape[1] // 16 * 16]
    exponents = np.frexp(picture.max(axis=2, keepdims=True))[1]
    rgbe = np.dstack([np.ldexp(picture, 8 - exponents), exponents + 128]).astype(np.uint8)
    rows, columns, _ = rgbe.shape
    stretches = rgbe.transpose(0, 2, 1).reshape(rows, -1, 16)[..., :13]
    coded = np.insert(stretches, [0, 12], [12, 128 + 4], axis=2).reshape(rows, -1)
    output.write(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % (rows, columns))
    output.write(np.insert(coded, [0] * 4, [2, 2, *divmod(columns, 256)], axis=1).tobytes())


_WRITERS = {
    "npz": _write_npz,
    "parts.glb": _write_parts,
    "vdb": _write_vdb,
    "vol": _write_vol,
    "npy": lambda output, voxels: np.save(output, smoke_ball(voxels)),
    "hdr": _write_hdr,
    "exr": lambda output, pixels: write_exr(output, grainy(pixels, aspect=2)),
}


def file(kind, size):
    """A file in the working folder, made if it is not there. `size` counts triangles, parts, voxels or pixels."""
    path = Path(f"{size}.{kind}").resolve()
    if not path.exists():
        with path.open("wb") as output:
            if kind in _WRITERS:
                _WRITERS[kind](output, size)
            else:
                model_files.WRITERS[kind](output, *model_files.ring(size))
    return path


def saved(scene):
    scene.save("village.toml")
    return "village.toml"
