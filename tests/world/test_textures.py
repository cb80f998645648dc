"""Textures on a glTF square, which fills the picture and is lit so that a matte pixel shows its albedo."""

import numpy as np
import pytest
import trimesh
from scipy.ndimage import map_coordinates

from support.gltf_files import SQUARE_UVS, Gltf, encoded
from support.pictures import centres, flat, sharp, shot

TEXELS = np.random.default_rng(0).integers(0, 256, (3, 5, 4)).astype(np.uint8)
LINEAR = np.where(TEXELS <= 10, TEXELS / 255 / 12.92, ((TEXELS / 255 + 0.055) / 1.055) ** 2.4)[..., :3]
U, V = np.meshgrid(centres(16, 1) + 0.5, centres(16, 1) + 0.5)
WRAPS = {"grid-wrap": 10497, "nearest": 33071, "reflect": 33648}
NEAREST = 9728


@pytest.fixture
def look(tmp_path):
    def render(model, material, attributes=(), toward_sun=(0, 0, 1), behind=(), scale=(1, 1, 1)):
        material["pbrMetallicRoughness"] = material.get("pbrMetallicRoughness", {}) | {"metallicFactor": 0}
        number = model.add("materials", **material, extensions={"KHR_materials_specular": {"specularFactor": 0}})
        model.add("nodes", mesh=model.mesh({"TEXCOORD_0": SQUARE_UVS} | dict(attributes), material=number), scale=scale)
        (tmp_path / "square.glb").write_bytes(model.glb())
        sun = {"type": "sun", "direction": np.negative(toward_sun), "intensity": np.pi}
        objects, middle = [{"type": "mesh", "file": tmp_path / "square.glb"}, *behind], scale[0] / 2
        materials = {"white": {"type": "diffuse", "color": 1}}
        tables = {"lights": [sun], "objects": objects, "materials": materials}
        return sharp(shot([middle, 0.5, 1], [middle, 0.5, 0], camera=flat(1), **tables))

    return render


def textured(model, texels=TEXELS, **sampler):
    return {"index": model.texture(encoded(texels), sampler=model.add("samplers", **sampler))}


def filtered(table, u, v, mode="grid-wrap", order=1):
    places = [v * table.shape[0] - 0.5, u * table.shape[1] - 0.5]
    return np.stack(
        [map_coordinates(channel, places, order=order, mode=mode) for channel in np.moveaxis(table, 2, 0)], -1
    )


@pytest.mark.parametrize("order", [0, 1], ids=["nearest", "bilinear"])
@pytest.mark.parametrize("wrap", WRAPS)
def test_wrapping_and_filtering(look, wrap, order):
    model = Gltf()
    texture = textured(model, wrapS=WRAPS[wrap], wrapT=WRAPS[wrap], magFilter=NEAREST + order)
    picture = look(model, {"pbrMetallicRoughness": {"baseColorTexture": texture}}, {"TEXCOORD_0": SQUARE_UVS * 5 - 2})
    np.testing.assert_allclose(picture, filtered(LINEAR, 5 * U - 2, 5 * V - 2, wrap, order), atol=1e-3)


def test_a_second_set_of_coordinates_with_a_transform_and_vertex_colours(look):
    model = Gltf()
    transform = {"KHR_texture_transform": {"offset": [0.2, 0.1], "scale": [2, 0.5]}}
    surface = {"baseColorTexture": textured(model) | {"texCoord": 1, "extensions": transform}}
    colors = np.c_[SQUARE_UVS, np.ones(4)].astype(np.float32)
    picture = look(model, {"pbrMetallicRoughness": surface}, {"TEXCOORD_1": 1 - SQUARE_UVS, "COLOR_0": colors})
    expected = filtered(LINEAR, 2 * (1 - U) + 0.2, 0.5 * (1 - V) + 0.1) * np.stack([U, V, 1 + 0 * U], -1)
    np.testing.assert_allclose(picture, expected, atol=1e-3)


def test_emission(look):
    model = Gltf()
    picture = look(model, {"emissiveTexture": textured(model), "emissiveFactor": [1, 0.5, 1]}, toward_sun=(0, 0, -1))
    np.testing.assert_allclose(picture, filtered(LINEAR, U, V) * [1, 0.5, 1], atol=1e-3)


@pytest.mark.parametrize("mode", ["OPAQUE", "MASK", "BLEND"])
def test_alpha_lets_through_both_sight_and_sunlight(look, mode):
    model = Gltf()
    material = {"pbrMetallicRoughness": {"baseColorTexture": textured(model)}, "alphaMode": mode, "alphaCutoff": 0.4}
    wall = {"type": "rect", "position": [0, 0, -1], "direction": [0, 0, 1], "size": 4, "material": "white"}
    alpha = filtered(TEXELS[..., 3:] / 255, U, V)
    cover = {"OPAQUE": 1, "MASK": 1.0 * (alpha >= 0.4), "BLEND": alpha}[mode]
    expected = cover * filtered(LINEAR, U, V) + (1 - cover) ** 2
    np.testing.assert_allclose(look(model, material, behind=[wall]), expected, atol=1e-3)


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("stored", [False, True], ids=["derived-tangents", "stored-tangents"])
def test_a_normal_map_leans_right_by_red_and_up_by_green(look, stored, mirror):
    model, texel, toward_sun = Gltf(), np.array([190, 80, 220]), np.array([0.48, 0.6, 0.64])
    material = {"normalTexture": textured(model, texel[None, None].astype(np.uint8)) | {"scale": 0.5}}
    frame = {"NORMAL": np.float32([[0, 0, 1]] * 4), "TANGENT": np.float32([[1, 0, 0, 1]] * 4)} if stored else {}
    normal = (texel / 127.5 - 1) * [0.5 * mirror, 0.5, 1]
    picture = look(model, material, frame, toward_sun, scale=(mirror, 1, 1))
    np.testing.assert_allclose(picture, normal @ toward_sun / np.linalg.norm(normal), atol=1e-3)


def test_a_solid_absorbs_by_beers_law(tmp_path):
    model, cube = Gltf(), trimesh.creation.box([2, 2, 2])
    extensions = {
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_volume": {"thicknessFactor": 1, "attenuationColor": [0.9, 0.5, 0.1], "attenuationDistance": 4},
    }
    clear = model.add(
        "materials", pbrMetallicRoughness={"metallicFactor": 0, "roughnessFactor": 0}, extensions=extensions
    )
    model.add(
        "nodes", mesh=model.mesh({"POSITION": np.float32(cube.vertices)}, np.uint16(cube.faces.ravel()), material=clear)
    )
    (tmp_path / "cube.glb").write_bytes(model.glb())
    scene = shot([0, 0, 5], [0, 0, 0], sky={"color": 1}, objects=[{"type": "mesh", "file": tmp_path / "cube.glb"}])
    once = np.sqrt([0.9, 0.5, 0.1])
    np.testing.assert_allclose(sharp(scene).mean((0, 1)), 0.04 + 0.96**2 * once / (1 - 0.04 * once), rtol=1e-3)
