"""Materials, textures, lights and cameras."""

import base64
import math
import struct
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support.gltf_files import Gltf, encoded
from tyndall.errors import InputError
from tyndall.formats import Material, ktx2

PIXELS = np.uint8([[[255, 0, 0, 255], [0, 255, 0, 128]], [[0, 0, 255, 255], [9, 9, 9, 1]]])
FACE_DOWN = [-(0.5**0.5), 0, 0, 0.5**0.5]


@pytest.fixture
def gltf():
    return Gltf()


def material_of(gltf, folder, **material):
    return gltf.painted(**material).read(folder).parts[0].material


def color_texture_of(gltf, folder, index, **use):
    return material_of(gltf, folder, pbrMetallicRoughness={"baseColorTexture": {"index": index, **use}}).color_texture


def test_defaults(gltf, tmp_path):
    gltf.painted().add("nodes", mesh=gltf.mesh())
    empty, absent = (part.material for part in gltf.read(tmp_path).parts)
    assert empty == Material("material 0", "pbr", (1, 1, 1), metallic=1, roughness=1)
    assert absent == Material()


def test_every_factor_arrives(gltf, tmp_path):
    extensions = {
        "KHR_materials_emissive_strength": {"emissiveStrength": 8},
        "KHR_materials_ior": {"ior": 1.33},
        "KHR_materials_specular": {"specularFactor": 0.7, "specularColorFactor": [2, 1, 0.5]},
        "KHR_materials_clearcoat": {"clearcoatFactor": 0.6, "clearcoatRoughnessFactor": 0.1},
        "KHR_materials_transmission": {"transmissionFactor": 0.9},
    }
    base = {"baseColorFactor": [0.1, 0.2, 1.01, 0.4], "metallicFactor": 0.25, "roughnessFactor": 0.75}
    found = material_of(
        gltf,
        tmp_path,
        name="Pane",
        pbrMetallicRoughness=base,
        emissiveFactor=[1, 0.5, 0],
        alphaMode="MASK",
        alphaCutoff=0.3,
        extensions=extensions,
    )
    assert found == Material(
        *("Pane", "pbr", (0.1, 0.2, 1), 0.25, 0.75, 1.33, 0.7, (2, 1, 0.5), 0.9),
        thin=True,
        clearcoat=0.6,
        clearcoat_roughness=0.1,
        emission=(8, 4, 0),
        alpha=0.4,
        alpha_mode="mask",
        alpha_cutoff=0.3,
    )


def test_a_volume_leaves_its_attenuation_colour_after_its_distance(gltf, tmp_path):
    volume = {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [1, 0.5, 0]}
    extensions = {"KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_volume": volume}
    glass = material_of(gltf, tmp_path, extensions=extensions)
    assert not glass.thin
    assert_allclose(np.exp(-2 * np.array(glass.absorption)), [1, 0.5, 0], atol=1e-12)


def test_unlit_keeps_only_its_base_colour(gltf, tmp_path):
    found = material_of(gltf, tmp_path, emissiveFactor=[1, 1, 1], extensions={"KHR_materials_unlit": {}})
    assert found.unlit
    assert found.emission == (0, 0, 0)


def test_every_texture_slot_is_filled_from_one_decoding(gltf, tmp_path):
    use = {"index": gltf.texture(encoded(PIXELS))}
    extensions = {
        "KHR_materials_specular": {"specularTexture": use, "specularColorTexture": use},
        "KHR_materials_clearcoat": {"clearcoatTexture": use, "clearcoatRoughnessTexture": use},
        "KHR_materials_transmission": {"transmissionTexture": use},
    }
    base = {"baseColorTexture": use, "metallicRoughnessTexture": use}
    found = material_of(
        gltf,
        tmp_path,
        pbrMetallicRoughness=base,
        normalTexture=use | {"scale": 2},
        emissiveTexture=use,
        extensions=extensions,
    )
    assert len(found.textures()) == 9
    assert len({id(texture.pixels) for texture in found.textures()}) == 1
    assert_array_equal(found.color_texture.pixels, PIXELS)
    assert found.normal_scale == 2


def test_sampler_and_transform(gltf, tmp_path):
    index = gltf.texture(encoded(PIXELS), sampler=gltf.add("samplers", magFilter=9728, wrapS=33648, wrapT=33071))
    moved = {"offset": [0, 1], "rotation": math.pi / 2, "scale": [0.5, 0.25], "texCoord": 0}
    texture = color_texture_of(gltf, tmp_path, index, texCoord=1, extensions={"KHR_texture_transform": moved})
    assert (texture.wrap, texture.nearest, texture.uv_set) == (("mirror", "clamp"), True, 0)
    # A quarter turn anticlockwise, with V running down, takes U up the image from its lower left corner.
    assert_allclose(np.reshape(texture.transform, (2, 3)) @ [[1, 0], [0, 1], [1, 1]], [[0, 0.25], [0.5, 1]], atol=1e-9)


def test_a_missing_uv_set_is_supplied(gltf, tmp_path):
    model = gltf.painted(emissiveTexture={"index": gltf.texture(encoded(PIXELS)), "texCoord": 2}).read(tmp_path)
    assert len(model.parts[0].mesh.uvs) == 3
    assert "UV" in model.ignored[0]


def test_webp_in_a_data_uri(gltf, tmp_path):
    uri = "data:image/webp;base64," + base64.b64encode(encoded(PIXELS, "WEBP", lossless=True)).decode()
    index = gltf.add("textures", extensions={"EXT_texture_webp": {"source": gltf.add("images", uri=uri)}})
    assert_array_equal(color_texture_of(gltf, tmp_path, index).pixels, PIXELS)


def test_a_16_bit_grey_is_scaled_rather_than_clipped(gltf, tmp_path):
    index = gltf.texture(encoded(np.uint16([[0, 0x8080, 0xFFFF]])))
    assert color_texture_of(gltf, tmp_path, index).pixels[0, :, 1].tolist() == [0, 128, 255]


def solid_ktx2(red, green, blue):
    """One 4 x 4 block of UASTC in its solid-colour mode, which has the 5-bit code 0x17."""
    block = (0x17 | int.from_bytes(bytes([red, green, blue, 255]), "little") << 5).to_bytes(16, "little")
    descriptor = struct.pack(
        "<IIHH4B4B8BHBB4xII", 44, 0, 2, 40, 166, 1, 2, 0, 3, 3, 0, 0, 16, *[0] * 7, 0, 127, 0, 0, 1
    )
    header = struct.pack("<9I4I2Q3Q", 0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 160, 16, 16)
    return (ktx2.MAGIC + header + descriptor).ljust(160, b"\0") + block


def ktx2_texture(gltf, **more):
    image = gltf.add("images", bufferView=gltf.view(solid_ktx2(200, 100, 50)))
    return gltf.add("textures", extensions={"KHR_texture_basisu": {"source": image}}, **more)


def test_ktx2(gltf, tmp_path):
    pytest.importorskip("opengl_basisu")
    assert_array_equal(color_texture_of(gltf, tmp_path, ktx2_texture(gltf)).pixels, [[[200, 100, 50, 255]] * 4] * 4)


def test_without_the_extra_ktx2_uses_its_fallback_or_names_the_remedy(gltf, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "opengl_basisu", None)
    index = ktx2_texture(gltf, source=gltf.add("images", bufferView=gltf.view(encoded(PIXELS))))
    assert_array_equal(color_texture_of(gltf, tmp_path, index).pixels, PIXELS)
    del gltf.tree["textures"][index]["source"]
    with pytest.raises(InputError, match=r"tyndall\[ktx2]"):
        gltf.read(tmp_path)


def test_lost_textures_are_named_and_do_not_make_a_surface_glow(gltf, tmp_path):
    lost = {"index": gltf.add("textures", source=gltf.add("images", uri="lost%20one.png"))}
    cut = {"index": gltf.texture(encoded(PIXELS)[:45])}
    model = gltf.painted(emissiveFactor=[1, 1, 1], emissiveTexture=lost, normalTexture=cut).read(tmp_path)
    assert model.parts[0].material.textures() == []
    assert model.parts[0].material.emission == (0, 0, 0)
    assert '"lost one.png" is missing' in model.ignored[0]
    assert "damaged" in model.ignored[1]
    assert tmp_path / "lost one.png" in model.side_files


def test_lights_shine_down_minus_z_whatever_their_scale(gltf, tmp_path):
    lights = [
        {"type": "point", "intensity": 20, "color": [1, 0.5, 0], "range": 3},
        {"type": "spot", "spot": {"innerConeAngle": math.pi / 6}},
        {"type": "directional", "intensity": 1e5},
    ]
    gltf.tree["extensions"] = {"KHR_lights_punctual": {"lights": lights}}
    for light in range(3):
        use = {"KHR_lights_punctual": {"light": light}}
        gltf.add("nodes", translation=[1, 2, 3], rotation=FACE_DOWN, scale=[5, 5, 5], extensions=use)
    model = gltf.read(tmp_path)
    point, spot, sun = model.lights
    assert (point.position, point.intensity, point.color) == ((1, 2, 3), 20, (1, 0.5, 0))
    assert_allclose([spot.inner_angle, spot.outer_angle, spot.intensity, sun.intensity], [30, 45, 1, 1e5])
    assert_allclose([spot.axis, sun.axis], [[0, -1, 0]] * 2, atol=1e-12)
    assert "`range`" in model.ignored[0]


def test_cameras_are_complete_and_have_different_names(gltf, tmp_path):
    gltf.add("cameras", type="perspective", perspective={"yfov": math.pi / 3, "aspectRatio": 2})
    gltf.add("cameras", type="orthographic", orthographic={"xmag": 1, "ymag": 2})
    gltf.add("cameras", type="perspective", perspective={"yfov": 0})
    for camera in range(3):
        gltf.add("nodes", name="View", camera=camera, translation=[0, 4, 0], rotation=FACE_DOWN)
    model = gltf.read(tmp_path)
    wide, plan = model.cameras
    assert (wide.name, plan.name, plan.type, plan.height) == ("View", "View 1", "orthographic", 4)
    assert wide.fov == pytest.approx(60)
    assert_allclose(wide.frame().T, [[1, 0, 0], [0, 0, -1], [0, 1, 0]], atol=1e-12)
    assert model.aspect_ratios == (2, 0.5)
    assert "View 2" in model.ignored[0]
