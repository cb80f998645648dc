"""Model the interior of the first tutorial, as a design program would export it: no lights, and solid glazing."""

from pathlib import Path

import numpy as np
import trimesh
from trimesh.visual.material import PBRMaterial

from tyndall.examples.modelling import Surface, block, joined, stepped, tube

WIDTH, HEIGHT, BAY, BAYS = 9.0, 5.4, 4.0, 4
LENGTH = BAY * BAYS
SILL, HEAD, JAMB = 1.3, 4.7, 0.75
WALL = (-0.3, 0.0)


def each_bay(surface: Surface) -> Surface:
    return joined(surface.moved(z=-BAY * (index + 0.5)) for index in range(BAYS))


def walls() -> Surface:
    piers = [block(WALL, (0, HEIGHT), side) for side in ((-BAY / 2, -JAMB), (JAMB, BAY / 2))]
    spandrels = [block(WALL, heights, (-JAMB, JAMB)) for heights in ((0, SILL), (HEAD, HEIGHT))]
    ends = [block((-0.3, WIDTH + 0.3), (0, HEIGHT), z) for z in ((0, 0.3), (-LENGTH - 0.3, -LENGTH))]
    return joined([each_bay(joined(piers + spandrels)), block((WIDTH, WIDTH + 0.3), (0, HEIGHT), (-LENGTH, 0)), *ends])


def slab(low: float, high: float) -> Surface:
    return block((-0.3, WIDTH + 0.3), (low, high), (-LENGTH - 0.3, 0.3))


def steel() -> Surface:
    bars = [block((-0.2, -0.12), (y - 0.04, y + 0.04), (-JAMB, JAMB)) for y in np.linspace(SILL, HEAD, 6)]
    bars += [block((-0.21, -0.11), (SILL, HEAD), (z - 0.03, z + 0.03)) for z in (-JAMB, 0, JAMB)]
    beams = [block((0, WIDTH), (HEIGHT - 0.45, HEIGHT), (-z - 0.1, 0.1 - z)) for z in BAY * np.arange(1, BAYS)]
    column = stepped([(0.2, 0), (0.2, 0.15), (0.09, 0.3), (0.09, HEIGHT - 0.7), (0.2, HEIGHT - 0.45)], 12)
    shade = joined([stepped([(0.3, 2.6), (0.06, 2.85), (0, 2.85)], 16), tube([(0, 2.85, 0), (0, HEIGHT, 0)], 0.01, 4)])
    columns = [column.moved(x=6, z=-z) for z in BAY * np.arange(1, BAYS)]
    return joined([each_bay(joined([*bars, shade.moved(x=3.4)])), *beams, *columns])


def table(width: float, length: float, height: float) -> Surface:
    x, z = width / 2, length / 2
    leg = block((-0.035, 0.035), (0, height - 0.05), (-0.035, 0.035))
    legs = [leg.moved(x=a * (x - 0.06), z=b * (z - 0.15)) for a in (-1, 1) for b in (-1, 1)]
    return joined([block((-x, x), (height - 0.05, height), (-z, z)), *legs])


def timber() -> Surface:
    seats = [table(0.32, 2.2, 0.45).moved(x=x) for x in (-0.85, 0.85)]
    joists = [block((x - 0.06, x + 0.06), (HEIGHT - 0.2, HEIGHT), (-LENGTH, 0)) for x in np.arange(0.5, WIDTH, 0.8)]
    back = (-LENGTH, 0.35 - LENGTH)
    shelves = [block((1.5, 7.5), (y, y + 0.04), back) for y in np.arange(0.1, 3, 0.55)]
    shelves += [block((x - 0.02, x + 0.02), (0, 2.9), (back[0], back[1] + 0.01)) for x in np.arange(1.5, 8, 1.2)]
    return joined([each_bay(joined([table(1, 2.4, 0.75), *seats]).moved(x=3.4)), *joists, *shelves])


def solid_glass(tree: dict) -> None:
    extensions = {
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_volume": {"thicknessFactor": 0.01},
    }
    next(material for material in tree["materials"] if material["name"] == "Glass")["extensions"] = extensions
    tree["extensionsUsed"] = list(extensions)


def glb() -> bytes:
    parts = {
        "Brick": (walls(), (0.3, 0.17, 0.11), 1.0),
        "Floor": (slab(-0.2, 0), (0.22, 0.21, 0.2), 0.45),
        "Ceiling": (slab(HEIGHT, HEIGHT + 0.2), (0.35, 0.33, 0.3), 1.0),
        "Steel": (steel(), (0.03, 0.03, 0.035), 0.5),
        "Oak": (timber(), (0.3, 0.18, 0.08), 0.55),
        "Glass": (each_bay(block((-0.165, -0.155), (SILL, HEAD), (-JAMB, JAMB))), (1.0, 1.0, 1.0), 0.0),
    }
    model = trimesh.Scene()
    for name, (surface, color, roughness) in parts.items():
        material = PBRMaterial(name, baseColorFactor=(*color, 1.0), metallicFactor=0.0, roughnessFactor=roughness)
        visual = trimesh.visual.TextureVisuals(material=material)
        model.add_geometry(trimesh.Trimesh(surface.positions, surface.triangles, visual=visual, process=False), name)
    return trimesh.exchange.gltf.export_glb(model, include_normals=False, tree_postprocessor=solid_glass)


if __name__ == "__main__":
    Path(__file__).with_suffix(".glb").write_bytes(glb())
